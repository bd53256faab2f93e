// Saw a log anywhere, then saw the pieces, down to unit lengths. Each cut costs the length of its piece.
int cost(int length) {
    if (length == 1) return 0;
    int cut = unknown();
    if (cut < 1 || cut >= length) cut = 1;
    return length + cost(cut) + cost(length - cut);
}

void main(int length) {
    assume(1 <= length && length <= 40);
    assert(cost(length) < 820);
}
