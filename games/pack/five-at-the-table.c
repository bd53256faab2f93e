// Five people round a table have more than nothing between them. One in debt takes that much from each neighbour.
void settle(int a, int b, int c, int d, int e) {
    assume(a + b + c + d + e > 0);
    while (a < 0 || b < 0 || c < 0 || d < 0 || e < 0) {
        if (a < 0) e += a, b += a, a = -a;
        else if (b < 0) a += b, c += b, b = -b;
        else if (c < 0) b += c, d += c, c = -c;
        else if (d < 0) c += d, e += d, d = -d;
        else d += e, a += e, e = -e;
    }
}
