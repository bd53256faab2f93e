// Dominoes are piled on a floor two squares wide, or taken off. With two rows, if one is level so is the other.
void pile(int rows, int moves) {
    assume(rows >= 2);
    int (*height)[2] = calloc(rows, sizeof *height);
    for (int move = 0; move < moves; move++) {
        int row = unknown(), by = unknown() ? 1 : -1;
        assume(0 <= row && row < rows - 1);
        if (unknown()) height[row][0] += by, height[row + 1][0] += by;
        else height[row][0] += by, height[row][1] += by;
    }
    assert(rows > 2 || height[0][0] != height[0][1] || height[1][0] == height[1][1]);
}
