// People sit down and get up in a row of seats. A tally looks only at the two neighbours, yet never goes below 0.
int cinema(int n, int turns) {
    assume(n >= 3);
    int *taken = calloc(n, sizeof(int));
    int tally = 0;
    for (int turn = 0; turn < turns; turn++) {
        int seat = unknown();
        assume(0 < seat && seat < n - 1);
        int change = 1 - taken[seat - 1] - taken[seat + 1];
        tally = tally + (taken[seat] ? -change : change);
        taken[seat] = !taken[seat];
    }
    assert(tally >= 0);
    return tally;
}
