// Sort as you would a hand of cards: slide each new one left until it fits.
/*@ requires n >= 1 && \valid(a + (0 .. n-1));
    ensures \forall integer p, q; 0 <= p < q < n ==> a[p] <= a[q]; */
void sort(int *a, int n) {
    for (int i = 1; i < n; i++) {
        for (int j = i; j > 0 && a[j - 1] > a[j]; j--) {
            int held = a[j];
            a[j] = a[j - 1];
            a[j - 1] = held;
        }
    }
}
