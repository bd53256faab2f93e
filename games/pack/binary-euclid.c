// Find the greatest common divisor with nothing but halving and subtraction.
//@ requires x >= 1 && y >= 1;
//@ ensures \result == gcd(x, y);
int common(int x, int y) {
    int a = x, b = y, scale = 1;
    while (a != b) {
        if (a % 2 == 0 && b % 2 == 0) {
            a /= 2, b /= 2, scale *= 2;
        } else if (a % 2 == 0) {
            a /= 2;
        } else if (b % 2 == 0) {
            b /= 2;
        } else if (a > b) {
            a -= b;
        } else {
            b -= a;
        }
    }
    return scale * a;
}
