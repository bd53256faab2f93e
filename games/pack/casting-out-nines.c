// Read a number from its digits, and add the digits up. If nine goes into their total, it goes into the number.
void read(const char *digits) {
    int value = 0, total = 0;
    for (const char *p = digits; '0' <= *p && *p <= '9'; p++) {
        value = 10 * value + (*p - '0');
        total = total + (*p - '0');
    }
    assert(total % 9 != 0 || value % 9 == 0);
}
