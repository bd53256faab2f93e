// Fold a sheet in half until it is thick enough, and no further.
//@ requires wanted >= 1;
//@ ensures wanted <= pow(2, \result) < 2 * wanted;
int fold(int wanted) {
    int layers = 1;
    int folds = 0;
    while (layers < wanted) {
        layers = 2 * layers;
        folds = folds + 1;
    }
    return folds;
}
