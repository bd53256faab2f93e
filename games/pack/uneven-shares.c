// However a total is shared out, the squares of the shares cannot all be small.
int spread(int people) {
    assume(people >= 0);
    int total = 0;
    int squares = 0;
    for (int i = 0; i < people; i++) {
        int share = unknown();
        total = total + share;
        squares = squares + share * share;
    }
    assert(total * total <= people * squares);
    return squares;
}
