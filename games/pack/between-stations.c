// A tram's speed changes by at most 1 a second. How far can it get, if it has to stop at the end?
int tram(int seconds) {
    assume(seconds >= 0);
    int speed = 0, distance = 0;
    for (int t = 0; t < seconds; t++) {
        if (unknown()) {
            speed = speed + 1;
        } else if (speed > 0 && unknown()) {
            speed = speed - 1;
        }
        distance = distance + speed;
    }
    assert(speed > 0 || 4 * distance <= seconds * seconds);
    return distance;
}
