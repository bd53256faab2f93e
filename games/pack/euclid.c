// Find the greatest common divisor by taking remainders.
//@ requires x >= 1 && y >= 1;
//@ ensures \result == gcd(x, y);
int euclid(int x, int y) {
    int a = x;
    int b = y;
    while (b != 0) {
        int rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}
