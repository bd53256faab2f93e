// Count the eggs in a stack of trays, and some loose ones: those in the top tray, and then the rest.
int eggs(int trays, int each, int loose) {
    if (trays == 0) return loose;
    return each + eggs(trays - 1, each, loose);
}

void main(int trays, int each, int loose) {
    assume(trays >= 0 && each >= 0);
    assert(eggs(trays, each, loose) == eggs(each, trays, loose));
}
