// Add any amount to two neighbouring boxes, or drop a coin in the first. After that, they are never all at 0.
void boxes(int n, int turns) {
    assume(n >= 2);
    int *box = calloc(n, sizeof(int));
    int dropped = 0;
    for (int turn = 0; turn < turns; turn++) {
        int left = unknown(), amount = unknown();
        if (0 <= left && left < n - 1) {
            box[left] = box[left] + amount;
            box[left + 1] = box[left + 1] + amount;
        } else {
            box[0] = box[0] + 1;
            dropped = dropped + 1;
        }
    }
    //@ assert dropped > 0 ==> \exists integer k; 0 <= k < n && box[k] != 0;
}
