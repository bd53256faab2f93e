// Hens, goats and bees come through the gate in any order, and the farmer counts heads and legs.
int count(int animals) {
    assume(animals >= 0);
    int hens = 0, goats = 0, bees = 0;
    int heads = 0, legs = 0;
    while (heads < animals) {
        if (unknown()) {
            hens = hens + 1;
            legs = legs + 2;
        } else if (unknown()) {
            goats = goats + 1;
            legs = legs + 4;
        } else {
            bees = bees + 1;
            legs = legs + 6;
        }
        heads = heads + 1;
    }
    assert(legs != 4 * animals || hens == bees);
    return legs;
}
