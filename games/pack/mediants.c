// Close in on a number with two fractions, by adding their tops and their bottoms. Neither ever needs cancelling.
struct fraction { int top, bottom; };

struct fraction between(struct fraction a, struct fraction b) {
    return (struct fraction){a.top + b.top, a.bottom + b.bottom};
}

void narrow(int steps) {
    struct fraction low = {0, 1}, high = {1, 1};
    for (int step = 0; step < steps; step++) {
        if (unknown()) low = between(low, high);
        else high = between(low, high);
    }
    assert(low.top != 2 || low.bottom != 6);
}
