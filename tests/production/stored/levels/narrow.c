// A sum kept in a char. From n = 17 on, it does not fit.
int sum_below(int n) {
    assume(n >= 0);
    char total = 0;
    for (int i = 0; i < n; i++)
        total += i;
    assert(2 * total == n * (n - 1));
    return total;
}
