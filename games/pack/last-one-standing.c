// Every second person in a circle leaves until one is left. Follow the safe place as the circle grows.
//@ requires size >= 1;
//@ ensures \result == size ==> pow2(size + 1);
int survivor(int size) {
    int safe = 1;
    for (int people = 1; people < size; people++) {
        safe = safe + 2;
        if (safe > people + 1) safe = 1;
    }
    return safe;
}
