// Find a whole square root by halving the range in which it can lie.
int root(int n) {
    assume(n >= 0);
    int low = 0;
    int high = n + 1;
    while (high - low > 1) {
        int guess = (low + high) / 2;
        if (guess * guess <= n) {
            low = guess;
        } else {
            high = guess;
        }
    }
    assert(0 <= n - low * low && n - low * low <= 2 * low);
    return low;
}
