// Everyone who gets the letter passes it on to the same number of friends.
int chain(int friends, int rounds) {
    assume(friends >= 2 && rounds >= 0);
    int fresh = 1;
    int sent = 0;
    for (int round = 0; round < rounds; round++) {
        sent = sent + fresh;
        fresh = fresh * friends;
    }
    assert(sent == (fresh - 1) / (friends - 1));
    return sent;
}
