// Raise x to the power n by repeated squaring.
//@ requires n >= 0;
//@ ensures \result == pow(x, n);
int power(int x, int n) {
    int result = 1;
    int base = x;
    int left = n;
    while (left > 0) {
        if (left % 2 == 1) {
            result = result * base;
        }
        base = base * base;
        left = left / 2;
    }
    return result;
}
