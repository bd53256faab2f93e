// Two dials have 101 marks each. One is doubled as the other is halved. When one shows 3, the other shows 34.
void dials(int turns) {
    int left = 1, right = 1;
    for (int turn = 0; turn < turns; turn++) {
        left = 2 * left;
        if (left > 101) left = left - 101;
        if (right % 2 == 1) right = right + 101;
        right = right / 2;
    }
    assert(left != 3 || right == 34);
}
