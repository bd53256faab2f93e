// Pay by the hour, and double for every hour past the normal ones.
int wages(int hours, int normal, int rate) {
    assume(0 <= normal && normal <= hours && rate >= 1);
    int pay = 0;
    for (int hour = 0; hour < hours; hour++) {
        pay = pay + (hour < normal ? rate : 2 * rate);
    }
    assert(pay == rate * (2 * hours - normal));
    return pay;
}
