// A clerk swaps two neighbouring digits while copying. A sum of running sums notices, though a plain sum would not.
/*@ requires 0 <= slip < n - 1 && \valid(digit + (0 .. n-1));
    ensures digit[slip] != digit[slip + 1] ==> \result != 0; */
int compare(int *digit, int n, int slip) {
    int plain = 0, check = 0;
    for (int i = 0; i < n; i++) {
        int copied = digit[i == slip ? i + 1 : i == slip + 1 ? i - 1 : i];
        plain = plain + copied - digit[i];
        check = check + plain;
    }
    return check;
}
