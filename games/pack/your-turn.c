// Two players take turns to remove one match. Whoever finds none left has lost.
int theirs(int matches);

int mine(int matches) { return matches == 0 ? 0 : theirs(matches - 1); }

int theirs(int matches) { return matches == 0 ? 1 : mine(matches - 1); }

void main(int matches) {
    assume(matches >= 0);
    assert(mine(matches) != mine(matches + 3));
}
