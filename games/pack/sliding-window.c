// Keep the rainfall of the last few days without adding them all up again each day.
/*@ requires 1 <= width <= n && \valid(rain + (0 .. n-1));
    ensures \result == sum(rain, n - width, n); */
int recent(int *rain, int n, int width) {
    int total = 0;
    int day = 0;
    for (; day < width; day++) {
        total = total + rain[day];
    }
    for (; day < n; day++) {
        total = total + rain[day] - rain[day - width];
    }
    return total;
}
