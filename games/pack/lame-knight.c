// A knight has only three of its jumps. Every tour that brings it home takes a multiple of 12 moves.
void knight(int moves) {
    assume(moves >= 0);
    int x = 0, y = 0;
    for (int move = 0; move < moves; move++) {
        if (unknown()) {
            x = x + 2, y = y + 1;
        } else if (unknown()) {
            x = x - 1, y = y + 2;
        } else {
            x = x - 1, y = y - 2;
        }
    }
    assert(x != 0 || y != 0 || moves % 12 == 0);
}
