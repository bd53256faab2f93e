// Add up the crates that are within the weight limit, without ever overflowing.
/*@ requires 0 <= n <= 200 && 0 <= limit <= 10000000;
    requires \valid(crates + (0 .. n-1)); */
int weigh(int *crates, int n, int limit) {
    int load = 0;
    int loaded = 0;
    for (int i = 0; i < n; i++) {
        if (0 <= crates[i] && crates[i] <= limit) {
            load = load + crates[i];
            loaded = loaded + 1;
        }
    }
    return load;
}
