// To move a tower, move all but its base aside, move the base, and move the rest back on top.
//@ requires discs >= 0;
//@ ensures \result + 1 == pow(2, discs);
int hanoi(int discs) {
    int moves = 0;
    for (int moved = 0; moved < discs; moved++) {
        moves = moves + 1 + moves;
    }
    return moves;
}
