// Take a square of tiles apart, from its corner outwards.
int take_apart(int side) {
    assume(side >= 0);
    int ring = 0, left = side * side;
    while (ring < side) {
        left -= 2 * ring + 1;
        ring++;
    }
    assert(left == 0);
    return left;
}
