// Each player in turn takes from 1 to `most` matches. With this reply, the first player never gets the last one.
void game(int bundles, int most) {
    assume(bundles >= 0 && most >= 1);
    int matches = bundles * most + bundles;
    while (matches > 0) {
        int taken = unknown();
        assume(1 <= taken && taken <= most);
        matches = matches - taken;
        assert(matches > 0);
        matches = matches - (most + 1 - taken);
    }
}
