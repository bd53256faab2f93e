// Look for a value in a stretch of a sorted array, halving the range each time.
/*@ requires 0 <= from <= n && \valid(a + (0 .. n-1));
    requires \forall integer j, k; 0 <= j < k < n ==> a[j] <= a[k];
    ensures \result >= 0 ==> a[\result] == wanted;
    ensures \result < 0 ==> \forall integer k; from <= k < n ==> a[k] != wanted; */
int search(int *a, int from, int n, int wanted) {
    int low = from;
    int high = n - 1;
    while (low <= high) {
        int middle = low + (high - low) / 2;
        if (a[middle] == wanted) {
            return middle;
        } else if (a[middle] < wanted) {
            low = middle + 1;
        } else {
            high = middle - 1;
        }
    }
    return -1;
}
