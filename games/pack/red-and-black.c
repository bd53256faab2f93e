// Deal a pack in pairs. If half of its cards are red (not 0), there are as many red pairs as black pairs.
/*@ requires n >= 0 && n % 2 == 0 && \valid(red + (0 .. n-1));
    requires \forall integer k; 0 <= k < n ==> 0 <= red[k] <= 1;
    ensures 2 * count(red, 0, n, 1) == n ==> \result == 0; */
int deal(int *red, int n) {
    int reds = 0, blacks = 0;
    for (int i = 0; i < n; i += 2) {
        if (red[i] && red[i + 1]) reds = reds + 1;
        if (!red[i] && !red[i + 1]) blacks = blacks + 1;
    }
    return reds - blacks;
}
