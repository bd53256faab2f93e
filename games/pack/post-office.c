// The clerk adds up the queue's length each minute, and customers add up their own waits. The totals agree.
void office(int minutes) {
    assume(minutes >= 1);
    int *came = calloc(minutes, sizeof(int));
    int joined = 0, served = 0, queued = 0, waited = 0;
    for (int now = 0; now < minutes; now++) {
        if (unknown()) {
            came[joined++] = now;
        } else if (served < joined) {
            waited = waited + now - came[served++];
        }
        queued = queued + joined - served;
    }
    assert(served < joined || queued == waited);
}
