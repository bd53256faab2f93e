// Flights are booked and cancelled. The waiting list grows only past a flight's seats, and is never below 0.
int airline(int flights, int seats, int calls) {
    assume(flights >= 1 && seats >= 0);
    int *booked = calloc(flights, sizeof(int));
    int waiting = 0;
    for (int call = 0; call < calls; call++) {
        int flight = unknown();
        assume(0 <= flight && flight < flights);
        if (booked[flight] > 0 && unknown()) {
            if (booked[flight] > seats) waiting = waiting - 1;
            booked[flight] = booked[flight] - 1;
        } else {
            booked[flight] = booked[flight] + 1;
            if (booked[flight] > seats) waiting = waiting + 1;
        }
    }
    assert(waiting >= 0);
    return waiting;
}
