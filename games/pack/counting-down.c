// Pay the same price for each item, one at a time.
int checkout(int items, int price) {
    assume(items >= 0 && price >= 1);
    int left = items;
    int total = 0;
    while (left > 0) {
        total = total + price;
        left = left - 1;
    }
    assert(total == items * price);
    return total;
}
