// In one pass, move the negative numbers to the front and the positive ones to the back.
/*@ requires n >= 0 && \valid(a + (0 .. n-1));
    ensures \forall integer p, q; 0 <= p < q < n ==> (a[p] >= 0 ==> a[q] >= 0) && (a[p] > 0 ==> a[q] > 0); */
void deal(int *a, int n) {
    int low = 0, next = 0, high = n;
    while (next < high) {
        int held = a[next];
        if (held < 0) {
            a[next++] = a[low];
            a[low++] = held;
        } else if (held > 0) {
            a[next] = a[--high];
            a[high] = held;
        } else {
            next++;
        }
    }
}
