// A rocket climbs at its speed, which grows by the same amount every second.
int launch(int seconds, int thrust) {
    assume(seconds >= 0 && thrust >= 1);
    int t = 0;
    int speed = thrust;
    int height = 0;
    while (t < seconds) {
        height = height + speed;
        speed = speed + thrust;
        t = t + 1;
    }
    assert(2 * height == thrust * seconds * (seconds + 1));
    return height;
}
