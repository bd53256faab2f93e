// A long enough season reaches the limit either in rainy days or in the length of a dry spell.
void weather(int limit) {
    assume(limit >= 1);
    int rainy = 0, spell = 0, longest = 0;
    for (int day = 0; day < limit * limit; day++) {
        if (unknown()) {
            rainy = rainy + 1;
            spell = 0;
        } else {
            spell = spell + 1;
            if (spell > longest) longest = spell;
        }
    }
    assert(rainy >= limit || longest >= limit);
}
