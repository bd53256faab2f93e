// Note how each stop changes the number on the bus. The market stop loses no more than earlier ones have gained.
void bus(int stops, int riders, int market) {
    assume(0 < market && market < stops);
    int *change = calloc(stops, sizeof(int));
    for (int rider = 0; rider < riders; rider++) {
        int on = unknown(), off = unknown();
        assume(0 <= on && on < stops && 0 <= off && off < stops);
        if (on < off) {
            change[on] = change[on] + 1;
            change[off] = change[off] - 1;
        }
    }
    //@ assert -change[market] <= sum(k, 0, market, max(change[k], 0));
}
