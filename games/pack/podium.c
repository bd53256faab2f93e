// Count the ways to fill the first places in a race.
//@ requires 0 <= places <= runners;
//@ ensures \result * fact(runners - places) == fact(runners);
int podium(int runners, int places) {
    int ways = 1;
    int waiting = runners;
    while (waiting > runners - places) {
        ways = ways * waiting;
        waiting = waiting - 1;
    }
    return ways;
}
