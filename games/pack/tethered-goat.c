// A goat never steps away from its post, only across or towards it. A step's length, squared, is at most `reach`.
void graze(int steps, int reach) {
    assume(steps >= 0 && reach >= 1);
    int x = 0, y = 0;
    for (int step = 0; step < steps; step++) {
        int east = unknown(), north = unknown();
        if (east * east + north * north <= reach && x * east + y * north <= 0) {
            x = x + east;
            y = y + north;
        }
    }
    assert(2 * x * y <= steps * reach);
}
