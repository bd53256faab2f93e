// Two beads with one peg between them can both be moved onto that peg. Sooner or later you run out of moves.
/*@ requires n >= 3 && \valid(beads + (0 .. n - 1));
    requires \forall integer k; 0 <= k < n ==> beads[k] >= 0; */
void gather(int *beads, int n) {
    while (1) {
        int peg = unknown();
        assume(0 < peg && peg < n - 1);
        if (beads[peg - 1] == 0 || beads[peg + 1] == 0) return;
        beads[peg - 1]--;
        beads[peg + 1]--;
        beads[peg] += 2;
    }
}
