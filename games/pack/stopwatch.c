// Time a race on a stopwatch that moves in ticks of 20 seconds.
int stopwatch(int ticks) {
    assume(ticks >= 0);
    int race = 20 * ticks;
    int left = race;
    int hours = 0, minutes = 0, seconds = 0;
    while (left > 0) {
        left = left - 20;
        seconds = seconds + 20;
        if (seconds == 60) {
            seconds = 0;
            minutes = minutes + 1;
        }
        if (minutes == 60) {
            minutes = 0;
            hours = hours + 1;
        }
    }
    assert(hours == race / 3600);
    return hours;
}
