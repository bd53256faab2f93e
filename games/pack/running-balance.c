// Write the balance beside each payment on a bank statement.
/*@ requires n >= 0 && \valid(paid + (0 .. n-1)) && \valid(balance + (0 .. n-1));
    ensures \forall integer k; 0 <= k < n ==> balance[k] == sum(paid, 0, k + 1); */
void statement(int *paid, int *balance, int n) {
    int total = 0;
    for (int day = 0; day < n; day++) {
        total = total + paid[day];
        balance[day] = total;
    }
}
