// The two ends of a line of knights duel, and the weaker leaves. The one who stays is the strongest of all.
/*@ requires n >= 1 && \valid(might + (0 .. n-1));
    ensures \forall integer k; 0 <= k < n ==> might[k] <= might[\result]; */
int duel(int *might, int n) {
    int left = 0, right = n - 1;
    while (left < right) {
        if (might[left] <= might[right]) {
            left = left + 1;
        } else {
            right = right - 1;
        }
    }
    return left;
}
