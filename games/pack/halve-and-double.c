// Multiply by halving one number and doubling the other.
int multiply(int x, int y) {
    assume(x >= 0);
    int small = x;
    int large = y;
    int total = 0;
    while (small > 0) {
        if (small % 2 == 1) {
            total = total + large;
        }
        small = small / 2;
        large = large * 2;
    }
    assert(total == x * y);
    return total;
}
