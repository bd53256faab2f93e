// Find the largest element in a stretch of an array.
/*@ requires 0 <= from < n && \valid(a + (0 .. n-1));
    ensures \forall integer k; from <= k < n ==> a[k] <= \result;
    ensures \exists integer k; from <= k < n && a[k] == \result; */
int largest(int *a, int from, int n) {
    int best = a[from];
    for (int i = from + 1; i < n; i++) {
        if (a[i] > best) {
            best = a[i];
        }
    }
    return best;
}
