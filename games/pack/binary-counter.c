// Count in binary on a row of lamps, one flip a tick. A press may cause many flips, but not on average.
int counter(int width, int ticks) {
    assume(width >= 1);
    int *lit = calloc(width, sizeof(int));
    int presses = 0, place = 0;
    for (int flips = 0; flips < ticks; flips++) {
        if (place == 0) presses = presses + 1;
        lit[place] = !lit[place];
        place = lit[place] || place + 1 == width ? 0 : place + 1;
    }
    assert(ticks <= 2 * presses);
    return presses;
}
