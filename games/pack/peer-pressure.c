// People in a row each take a side. Anyone who disagrees with both neighbours may change sides.
//@ requires n >= 3 && \valid(side + (0 .. n - 1));
void argue(_Bool *side, int n) {
    while (1) {
        int who = unknown();
        if (who < 1 || who > n - 2) return;
        if (side[who] == side[who - 1] || side[who] == side[who + 1]) return;
        side[who] = !side[who];
    }
}
