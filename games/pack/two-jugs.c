// Find the least amount that two jugs can measure, and how many of each it takes.
int measure(int small, int large) {
    assume(small >= 1 && large >= 1);
    int a = small, a_small = 1, a_large = 0;
    int b = large, b_small = 0, b_large = 1;
    while (a != b) {
        if (a > b) {
            a -= b, a_small -= b_small, a_large -= b_large;
        } else {
            b -= a, b_small -= a_small, b_large -= a_large;
        }
    }
    assert((a_small - b_small) * small == (b_large - a_large) * large);
    return a;
}
