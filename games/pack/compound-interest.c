// One coin earns interest, and the interest earns interest too.
int save(int rate, int years) {
    assume(rate >= 0 && years >= 0);
    int savings = 1;
    for (int year = 0; year < years; year++) {
        savings = savings + savings * rate;
    }
    assert(savings > years * rate);
    return savings;
}
