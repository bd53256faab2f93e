// A pond's weed doubles each day, and each day's crew clears more than the last: 1, 4, 9, 16 and so on.
void clear(int weed) {
    assume(weed <= 6);
    int day = 1;
    while (weed > 0) {
        weed = 2 * weed - day * day;
        day++;
    }
}
