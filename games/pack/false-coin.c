// Weigh two equal groups of the suspect coins. The forger always says that the false one is in the largest group.
//@ requires coins >= 1;
//@ ensures pow(3, \result) >= coins;
int weigh(int coins) {
    int suspects = coins, weighings = 0;
    while (suspects > 1) {
        int pan = unknown();
        assume(1 <= pan && 2 * pan <= suspects);
        int aside = suspects - 2 * pan;
        suspects = pan > aside ? pan : aside;
        weighings = weighings + 1;
    }
    return weighings;
}
