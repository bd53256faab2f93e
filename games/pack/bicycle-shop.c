// Build bikes and carts, as customers ask for them, until the wheels run low.
int build(int delivered) {
    assume(delivered >= 0);
    int wheels = delivered;
    int bikes = 0, carts = 0, pedals = 0;
    while (wheels >= 4) {
        if (unknown()) {
            bikes = bikes + 1;
            pedals = pedals + 2;
            wheels = wheels - 2;
        } else {
            carts = carts + 1;
            wheels = wheels - 4;
        }
    }
    assert(2 * bikes + 4 * carts > delivered - 4);
    return bikes + carts;
}
