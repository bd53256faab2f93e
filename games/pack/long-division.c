// Divide by taking away the largest doubling of the divisor that fits, again and again.
int divide(int n, int d) {
    assume(n >= 0 && d >= 1);
    int quotient = 0;
    int rest = n;
    while (rest >= d) {
        int chunk = d;
        int times = 1;
        while (2 * chunk <= rest) {
            chunk = 2 * chunk;
            times = 2 * times;
        }
        rest = rest - chunk;
        quotient = quotient + times;
    }
    assert(quotient * d <= n && n < (quotient + 1) * d);
    return quotient;
}
