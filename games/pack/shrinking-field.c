// A field is reshaped, twice as long and under half as wide, or the other way round.
void reshape(int length, int width) {
    while (length > 0 && width > 0) {
        if (unknown()) {
            length = 2 * length;
            width = (width - 1) / 2;
        } else {
            width = 3 * width;
            length = (length - 1) / 3;
        }
    }
}
