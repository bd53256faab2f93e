// Write a number backwards. A palindrome with an even number of digits is a multiple of 11.
long mirror(long number) {
    assume(number >= 0);
    long rest = number, reversed = 0;
    int digits = 0;
    while (rest > 0) {
        reversed = 10 * reversed + rest % 10;
        rest = rest / 10;
        digits = digits + 1;
    }
    assert(reversed != number || digits % 2 == 1 || number % 11 == 0);
    return reversed;
}
