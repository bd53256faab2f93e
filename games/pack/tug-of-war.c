// Two teams take turns, and each pull is the next square number.
int tug(int rounds) {
    assume(rounds >= 0);
    int rope = 0;
    int pull = 0;
    while (pull < 2 * rounds) {
        pull = pull + 1;
        if (pull % 2 == 1) {
            rope = rope + pull * pull;
        } else {
            rope = rope - pull * pull;
        }
    }
    assert(rope == -rounds * (2 * rounds + 1));
    return rope;
}
