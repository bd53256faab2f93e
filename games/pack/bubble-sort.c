// Sort by swapping neighbours that are out of order, sweep after sweep.
/*@ requires n >= 1 && \valid(a + (0 .. n-1));
    ensures \forall integer p, q; 0 <= p < q < n ==> a[p] <= a[q]; */
void sort(int *a, int n) {
    for (int end = n - 1; end > 0; end--) {
        for (int i = 0; i < end; i++) {
            if (a[i] > a[i + 1]) {
                int held = a[i];
                a[i] = a[i + 1];
                a[i + 1] = held;
            }
        }
    }
}
