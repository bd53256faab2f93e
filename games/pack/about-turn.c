// Turn a row round by swapping its ends, and then turning what lies between. Doing it twice changes nothing.
void turn(int *row, int first, int last) {
    if (first >= last) return;
    int held = row[first];
    row[first] = row[last];
    row[last] = held;
    turn(row, first + 1, last - 1);
}

//@ requires \valid(row + (0 .. n - 1)) && 0 <= seat < n;
void main(int *row, int n, int seat) {
    int before = row[seat];
    turn(row, 0, n - 1);
    turn(row, 0, n - 1);
    assert(row[seat] == before);
}
