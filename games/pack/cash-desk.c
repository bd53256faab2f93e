// A desk pays out in fives and ones. It is checked once, by its contract, however many customers come.
int fives, ones;

void pay(int amount) {
    fives += amount / 5;
    ones += amount % 5;
}

void main(int customers, int price) {
    assume(customers >= 0 && price >= 0);
    for (int served = 0; served < customers; served++) pay(price);
    assert(5 * fives + ones == customers * price);
}
