// Add up a stretch of an array.
/*@ requires 0 <= from <= n && \valid(a + (0 .. n-1));
    ensures \result == sum(a, from, n); */
int add_up(int *a, int from, int n) {
    int total = 0;
    for (int i = from; i < n; i++) {
        total = total + a[i];
    }
    return total;
}
