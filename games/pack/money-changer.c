// Change all your coins for ones of twice the value, or of half the value. Each time the changer keeps a coin.
void change(int coins, int rank) {
    assume(0 <= rank && rank <= 30);
    while (coins > 0) {
        if (rank > 0 && unknown()) {
            rank--;
            coins = 2 * coins - 1;
        } else {
            rank++;
            coins = (coins - 1) / 2;
        }
    }
}
