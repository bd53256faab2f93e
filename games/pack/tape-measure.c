// Measure a rope in yards, feet and inches, with a ruler that is six inches long.
int measure(int rulers) {
    assume(rulers >= 0);
    int rope = 6 * rulers;
    int left = rope;
    int yards = 0, feet = 0, inches = 0;
    while (left > 0) {
        left = left - 6;
        inches = inches + 6;
        if (inches == 12) {
            inches = 0;
            feet = feet + 1;
        }
        if (feet == 3) {
            feet = 0;
            yards = yards + 1;
        }
    }
    assert(yards == rope / 36);
    return yards;
}
