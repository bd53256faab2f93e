// Move marbles one at a time from the red jar to the green, and from the green jar to the blue.
int pour(int marbles) {
    assume(marbles >= 0);
    int red = marbles, green = 0, blue = 0;
    while (red > 0 || green > 0) {
        if (red > 0 && (green == 0 || unknown())) {
            red = red - 1;
            green = green + 1;
        } else {
            green = green - 1;
            blue = blue + 1;
        }
    }
    assert(blue == marbles);
    return blue;
}
