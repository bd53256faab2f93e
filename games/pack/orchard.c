// An orchard has a tree at every corner of every plot, and each year it gains a strip of plots.
int orchard(int years) {
    assume(years >= 0);
    int width = 1;
    int depth = 1;
    int trees = 4;
    for (int year = 0; year < years; year++) {
        if (unknown()) {
            width = width + 1;
            trees = trees + depth + 1;
        } else {
            depth = depth + 1;
            trees = trees + width + 1;
        }
    }
    assert(width != depth || trees == (width + 1) * (width + 1));
    return trees;
}
