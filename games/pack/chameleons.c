// When two chameleons of different colours meet, both take the third colour. Can all end up grey?
void island(int size, int meetings) {
    assume(size >= 1);
    int green = size, brown = size + 1, grey = size + 2;
    for (int met = 0; met < meetings; met++) {
        if (unknown() && green > 0 && brown > 0) {
            green--, brown--, grey += 2;
        } else if (unknown() && green > 0 && grey > 0) {
            green--, grey--, brown += 2;
        } else if (brown > 0 && grey > 0) {
            brown--, grey--, green += 2;
        }
    }
    assert(green > 0 || brown > 0);
}
