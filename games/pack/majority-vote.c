// Each vote backs the leader or cancels one of the leader's votes. Whoever has a majority leads at the end.
/*@ requires n >= 0 && \valid(vote + (0 .. n-1));
    requires \forall integer k; 0 <= k < n ==> 0 <= vote[k] <= 2;
    ensures 2 * count(vote, 0, n, 1) > n ==> \result == 1; */
int elect(int *vote, int n) {
    int leader = 0, lead = 0;
    for (int i = 0; i < n; i++) {
        if (lead == 0) leader = vote[i];
        lead = lead + (vote[i] == leader ? 1 : -1);
    }
    return leader;
}
