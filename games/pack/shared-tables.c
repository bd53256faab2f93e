// Guests toast everyone at their table on arriving, and undo those toasts on leaving. The tally never goes below 0.
int toast(int tables, int minutes) {
    assume(tables >= 1);
    int *seated = calloc(tables, sizeof(int));
    int toasts = 0;
    for (int minute = 0; minute < minutes; minute++) {
        int table = unknown();
        assume(0 <= table && table < tables);
        if (seated[table] > 0 && unknown()) {
            seated[table] = seated[table] - 1;
            toasts = toasts - seated[table];
        } else {
            toasts = toasts + seated[table];
            seated[table] = seated[table] + 1;
        }
    }
    assert(toasts >= 0);
    return toasts;
}
