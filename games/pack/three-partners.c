// Three partners have more than nothing between them. One who is in debt takes that much from each of the others.
void settle(int a, int b, int c) {
    assume(a + b + c > 0);
    while (a < 0 || b < 0 || c < 0) {
        if (a < 0) b += a, c += a, a = -a;
        else if (b < 0) a += b, c += b, b = -b;
        else a += c, b += c, c = -c;
    }
}
