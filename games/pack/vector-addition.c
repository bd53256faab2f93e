// Add two vectors, element by element.
/*@ requires n >= 0 && \valid(a + (0 .. n-1)) && \valid(b + (0 .. n-1)) && \valid(c + (0 .. n-1));
    ensures \forall integer k; 0 <= k < n ==> c[k] == a[k] + b[k]; */
void add(int *a, int *b, int *c, int n) {
    for (int i = 0; i < n; i++) {
        c[i] = a[i] + b[i];
    }
}
