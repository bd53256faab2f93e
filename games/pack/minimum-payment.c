// Each month a debt grows by a tenth, and then a fixed payment is taken off.
void repay(int debt, int payment) {
    assume(payment >= 1);
    while (debt > 0) {
        debt = debt + debt / 10 - payment;
    }
}
