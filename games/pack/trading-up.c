// Earn tokens of rank 0, and trade two of one rank for one of the next. High ranks take a long time.
void trade(int top, int turns) {
    assume(top >= 1);
    int *tokens = calloc(top + 1, sizeof(int));
    int earned = 0;
    for (int turn = 0; turn < turns; turn++) {
        int rank = unknown();
        assume(0 <= rank && rank < top);
        if (tokens[rank] >= 2) {
            tokens[rank] = tokens[rank] - 2;
            tokens[rank + 1] = tokens[rank + 1] + 1;
        } else {
            tokens[0] = tokens[0] + 1;
            earned = earned + 1;
        }
    }
    //@ assert sum(k, 0, top + 1, tokens[k] > 0 ? pow(2, k) : 0) <= earned;
}
