// Add up 1/1 + 1/4 + 1/9 + ... as one fraction, top/bottom. It never reaches 2.
void series(int terms) {
    int top = 1, bottom = 1;
    for (int last = 1; last < terms; last++) {
        int square = (last + 1) * (last + 1);
        top = top * square + bottom;
        bottom = bottom * square;
    }
    assert(top < 2 * bottom);
}
