// Reach the cube of n with additions alone, as a difference engine would.
int cubed(int n) {
    assume(n >= 0);
    int i = 0;
    int cube = 0;
    int gap = 1;
    int growth = 6;
    while (i < n) {
        cube = cube + gap;
        gap = gap + growth;
        growth = growth + 6;
        i = i + 1;
    }
    assert(cube == n * n * n);
    return cube;
}
