// Find the most that buying on one day and selling on a later one could have made.
/*@ requires n >= 1 && \valid(price + (0 .. n-1));
    ensures \forall integer b, s; 0 <= b <= s < n ==> price[s] - price[b] <= \result; */
int trade(int *price, int n) {
    int cheapest = price[0];
    int profit = 0;
    for (int day = 1; day < n; day++) {
        if (price[day] < cheapest) {
            cheapest = price[day];
        }
        if (price[day] - cheapest > profit) {
            profit = price[day] - cheapest;
        }
    }
    return profit;
}
