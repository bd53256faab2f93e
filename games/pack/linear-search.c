// Find the first place that holds the wanted value, or n if none does.
/*@ requires n >= 0 && \valid(a + (0 .. n-1));
    ensures \result == n || a[\result] == wanted;
    ensures \forall integer k; 0 <= k < \result ==> a[k] != wanted; */
int find(int *a, int n, int wanted) {
    int i = 0;
    while (i < n && a[i] != wanted) {
        i = i + 1;
    }
    return i;
}
