// Everyone who gets the letter passes it on to the same number of friends.
//@ requires friends >= 2 && rounds >= 0;
//@ ensures \result * (friends - 1) + 1 == pow(friends, rounds);
int chain(int friends, int rounds) {
    int fresh = 1;
    int sent = 0;
    for (int round = 0; round < rounds; round++) {
        sent = sent + fresh;
        fresh = fresh * friends;
    }
    return sent;
}
