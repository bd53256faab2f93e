// A train brakes, losing one unit of speed every second.
int brake(int start) {
    assume(start >= 0);
    int speed = start;
    int distance = 0;
    while (speed > 0) {
        distance = distance + speed;
        speed = speed - 1;
    }
    assert(2 * distance == start * (start + 1));
    return distance;
}
