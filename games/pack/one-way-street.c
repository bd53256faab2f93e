// Cars move on from one block of a one-way street to the next. The street never looks as it did at first.
/*@ requires n >= 2 && \valid(cars + (0 .. n-1));
    ensures \result > 0 ==> \exists integer k; 0 <= k < n && cars[k] != \old(cars[k]); */
int drive(int *cars, int n, int seconds) {
    int moves = 0;
    for (int second = 0; second < seconds; second++) {
        int block = unknown();
        assume(0 <= block && block < n - 1);
        if (cars[block] > 0) {
            cars[block] = cars[block] - 1;
            cars[block + 1] = cars[block + 1] + 1;
            moves = moves + 1;
        }
    }
    return moves;
}
