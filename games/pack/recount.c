// A district's lead is that of its two halves together, wherever it is divided.
int lead(const int *vote, int from, int to) {
    if (to - from == 1) return vote[from] ? 1 : -1;
    int middle = unknown();
    if (middle <= from || middle >= to) middle = (from + to) / 2;
    return lead(vote, from, middle) + lead(vote, middle, to);
}

//@ requires n >= 1 && \valid(vote + (0 .. n - 1));
void main(const int *vote, int n) {
    assert(lead(vote, 0, n) == lead(vote, 0, n));
}
