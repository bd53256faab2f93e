// Find the most that any run of consecutive days has earned.
/*@ requires n >= 0 && \valid(earned + (0 .. n-1));
    ensures \forall integer p, q; 0 <= p <= q <= n ==> sum(earned, p, q) <= \result; */
int stretch(int *earned, int n) {
    int best = 0, recent = 0;
    for (int day = 0; day < n; day++) {
        recent = recent + earned[day];
        if (recent < 0) recent = 0;
        if (recent > best) best = recent;
    }
    return best;
}
