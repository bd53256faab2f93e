// Slide the curve a*x*x + b*x + c sideways, raise it, or swap its outer coefficients. It never meets the axis.
void curve(int moves) {
    int a = 1, b = 1, c = 1;
    for (int move = 0; move < moves; move++) {
        if (unknown()) {
            int by = unknown() ? 1 : -1;
            c = c + by * b + a;
            b = b + 2 * by * a;
        } else if (unknown()) {
            int held = a;
            a = c;
            c = held;
        } else {
            c = c + 1;
        }
    }
    assert(c > 0);
}
