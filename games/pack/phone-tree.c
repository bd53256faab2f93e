// Each person who gets the news rings two others, who share the rest of the list. How many rounds does it take?
int rounds(int people) {
    if (people == 0) return 0;
    int first = unknown();
    if (first < 0 || first >= people) first = people / 2;
    int left = rounds(first), right = rounds(people - 1 - first);
    return 1 + (left > right ? left : right);
}

void main(int people) {
    assume(people >= 0);
    assert(rounds(people) > 9 || people < 512);
}
