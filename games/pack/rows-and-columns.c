// Add 1 to a whole row of a board, or to a whole column. Both diagonals keep the same total.
void board(int moves) {
    int m[3][3] = {0};
    for (int move = 0; move < moves; move++) {
        int line = unknown();
        assume(0 <= line && line < 3);
        if (unknown()) m[line][0]++, m[line][1]++, m[line][2]++;
        else m[0][line]++, m[1][line]++, m[2][line]++;
    }
    assert(m[0][0] != m[0][1] || m[2][0] == m[2][1]);
}
