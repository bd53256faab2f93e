// Reverse an array in place, from both ends inwards.
/*@ requires n >= 0 && \valid(a + (0 .. n-1));
    ensures \forall integer k; 0 <= k < n ==> a[k] == \old(a[n-1-k]); */
void reverse(int *a, int n) {
    int left = 0;
    int right = n - 1;
    while (left < right) {
        int held = a[left];
        a[left] = a[right];
        a[right] = held;
        left = left + 1;
        right = right - 1;
    }
}
