// Build a staircase in which each step is one block taller than the last.
int staircase(int height) {
    assume(height >= 0);
    int steps = 0;
    int blocks = 0;
    while (steps < height) {
        steps = steps + 1;
        blocks = blocks + steps;
    }
    assert(2 * blocks == height * (height + 1));
    return blocks;
}
