// Two players take turns to put a coin on a free square of a strip. The second always finds her square free.
void game(int half, int turns) {
    assume(half >= 1);
    int squares = 2 * half;
    int *covered = calloc(squares, sizeof(int));
    for (int turn = 0; turn < turns; turn++) {
        int his = unknown();
        assume(0 <= his && his < squares);
        if (!covered[his]) {
            covered[his] = 1;
            int hers = squares - 1 - his;
            assert(!covered[hers]);
            covered[hers] = 1;
        }
    }
}
