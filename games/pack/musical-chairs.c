// Everyone moves one seat to the left, and the first player runs round to the last seat.
/*@ requires n >= 1 && \valid(seat + (0 .. n-1));
    ensures seat[n-1] == \old(seat[0]);
    ensures \forall integer k; 0 <= k < n-1 ==> seat[k] == \old(seat[k+1]); */
void rotate(int *seat, int n) {
    int first = seat[0];
    for (int i = 0; i < n - 1; i++) {
        seat[i] = seat[i + 1];
    }
    seat[n - 1] = first;
}
