// Count the orders in which n books can stand on a shelf.
//@ requires n >= 0;
//@ ensures \result == fact(n);
int arrange(int n) {
    int orders = 1;
    int placed = 0;
    while (placed < n) {
        placed = placed + 1;
        orders = orders * placed;
    }
    return orders;
}
