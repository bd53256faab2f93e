// Buy and sell goods at prices that never change. The till never holds more than it did at first.
/*@ requires n >= 1 && start >= 0 && \valid(price + (0 .. n-1));
    requires \forall integer k; 0 <= k < n ==> price[k] >= 0;
    ensures \result <= start; */
int trade(int *price, int n, int start, int deals) {
    int *stock = calloc(n, sizeof(int));
    int till = start;
    for (int deal = 0; deal < deals; deal++) {
        int kind = unknown();
        assume(0 <= kind && kind < n);
        if (stock[kind] > 0 && unknown()) {
            stock[kind] = stock[kind] - 1;
            till = till + price[kind];
        } else {
            stock[kind] = stock[kind] + 1;
            till = till - price[kind];
        }
    }
    return till;
}
