// Walk through the cubes by their differences.
int walk(int steps) {
    assume(steps >= 0);
    int k = 0, cube = 0, first = 1, second = 6;
    while (k < steps) {
        cube += first;
        first += second;
        second += 6;
        k++;
    }
    assert(cube == steps * steps * steps);
    return cube;
}
