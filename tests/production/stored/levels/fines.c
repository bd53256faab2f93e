// After some days of grace, each day's fine is one more than the last.
int fine(int days, int grace) {
    assume(days >= 0 && grace >= 0);
    int day = 0, owed = 0;
    while (day < days) {
        day++;
        if (day > grace)
            owed += day - grace;
    }
    assert(days <= grace || 2 * owed == (days - grace) * (days - grace + 1));
    return owed;
}
