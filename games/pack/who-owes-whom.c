// Three friends lend each other money. Whatever they do, they cannot all be in debt.
void lend(int loans) {
    int owes[3][3] = {0};
    for (int loan = 0; loan < loans; loan++) {
        int from = unknown(), to = unknown(), amount = unknown();
        assume(0 <= from && from < 3 && 0 <= to && to < 3);
        owes[to][from] += amount;
        owes[from][to] -= amount;
    }
    //@ assert \exists integer i; 0 <= i < 3 && owes[i][0] + owes[i][1] + owes[i][2] <= 0;
}
