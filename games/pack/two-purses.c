// Each day one of two purses gets a coin. You score its lead over the other, which may be negative.
void save(int days) {
    int red = 0, blue = 0, score = 0;
    int *open = &red, *shut = &blue;
    for (int day = 0; day < days; day++) {
        if (unknown()) {
            int *held = open;
            open = shut;
            shut = held;
        }
        *open = *open + 1;
        score = score + *open - *shut;
    }
    assert(score >= 0);
}
