// Water drips from an upper tank into a lower one, and from there away. In the end both are empty.
void drain(int upper) {
    assume(upper >= 0);
    int lower = 0;
    while (upper + lower > 0) {
        if (upper > lower) {
            upper = upper - 1;
            lower = lower + 1;
        } else {
            lower = lower - 1;
        }
    }
}
