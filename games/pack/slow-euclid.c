// Count the divisions that Euclid's algorithm makes before one comes out exact. There are never many.
//@ requires x >= y >= 1;
//@ ensures pow(2, \result) <= x * y;
int divisions(int x, int y) {
    int large = x, small = y, steps = 0;
    while (large % small != 0) {
        int rest = large % small;
        large = small;
        small = rest;
        steps = steps + 1;
    }
    return steps;
}
