// Two frogs that share a pad jump apart, one each way. Those that reach a bank, at either end, stay there.
/*@ requires n >= 3 && \valid(frogs + (0 .. n - 1));
    requires \forall integer k; 0 <= k < n ==> frogs[k] >= 0; */
void pond(int *frogs, int n) {
    while (1) {
        int pad = unknown();
        assume(0 < pad && pad < n - 1);
        if (frogs[pad] < 2) return;
        frogs[pad] -= 2;
        frogs[pad - 1]++;
        frogs[pad + 1]++;
    }
}
