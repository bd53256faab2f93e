// The goal is wrong for every odd limit.
void by_twos(int limit) {
    assume(limit >= 0);
    int at = 0;
    while (at < limit) {
        at += 2;
    }
    assert(at == limit);
}
