// Each second a leaf turns about the drain and is drawn a little closer.
void swirl(int x, int y) {
    while (x != 0 || y != 0) {
        int across = (2 * x - 2 * y) / 3;
        y = (2 * x + 2 * y) / 3;
        x = across;
    }
}
