// Switches are pressed two at a time, and each turns its lamp on or off. One lamp never shines alone.
void lamps(int n, int turns) {
    assume(n >= 2);
    int *lit = calloc(n, sizeof(int));
    for (int turn = 0; turn < turns; turn++) {
        int one = unknown(), other = unknown();
        assume(0 <= one && one < n && 0 <= other && other < n);
        lit[one] = !lit[one];
        lit[other] = !lit[other];
    }
    //@ assert count(k, 0, n, lit[k] != 0) != 1;
}
