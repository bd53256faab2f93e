// Hand every child one sweet, round after round, until there are too few for another round.
int share(int sweets, int children) {
    assume(sweets >= 0 && children >= 1);
    int each = 0;
    int bag = sweets;
    while (bag >= children) {
        bag = bag - children;
        each = each + 1;
    }
    assert(each == sweets / children);
    return each;
}
