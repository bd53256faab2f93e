// Grains roll from any pile to one that is at least two lower, for as long as you name two such piles.
//@ requires n >= 2 && \valid(pile + (0 .. n - 1));
void settle(int *pile, int n) {
    while (1) {
        int from = unknown(), to = unknown();
        assume(0 <= from && from < n && 0 <= to && to < n);
        if (pile[from] < pile[to] + 2) return;
        pile[from]--;
        pile[to]++;
    }
}
