// Each bench seats two. A warden counts the couples as people come and go, and never walks round to check.
void park(int benches, int turns) {
    assume(benches >= 1);
    int (*seat)[2] = calloc(benches, sizeof *seat);
    int couples = 0;
    for (int turn = 0; turn < turns; turn++) {
        int bench = unknown(), side = unknown() ? 1 : 0;
        assume(0 <= bench && bench < benches);
        seat[bench][side] = !seat[bench][side];
        if (seat[bench][1 - side]) couples += seat[bench][side] ? 1 : -1;
    }
    assert(couples >= 0);
}
