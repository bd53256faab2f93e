// Each bet wins or loses a limited amount. If you break even, the swings cannot all have been large.
int gamble(int bets, int stake, int prize) {
    assume(bets >= 0 && stake >= 1 && prize >= 1);
    int purse = 0, squares = 0;
    for (int bet = 0; bet < bets; bet++) {
        int won = unknown();
        if (won < -stake) won = -stake;
        if (won > prize) won = prize;
        purse = purse + won;
        squares = squares + won * won;
    }
    assert(purse != 0 || squares <= bets * stake * prize);
    return purse;
}
