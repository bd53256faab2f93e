// Two piles grow and shrink by each other's size. They only ever match at one stone each.
void piles(int moves) {
    int left = 1, right = 1;
    for (int move = 0; move < moves; move++) {
        if (unknown()) {
            left = left + right;
        } else if (left > right && unknown()) {
            left = left - right;
        } else {
            int held = left;
            left = right;
            right = held;
        }
    }
    assert(left != right || left == 1);
}
