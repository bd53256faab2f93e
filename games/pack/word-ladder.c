// Change a word one letter at a time. With fewer changes than letters, some letter is still what it was.
/*@ requires 0 <= changes < n && \valid(word + (0 .. n-1));
    ensures \exists integer k; 0 <= k < n && word[k] == \old(word[k]); */
void ladder(int *word, int n, int changes) {
    for (int made = 0; made < changes; made++) {
        int place = unknown();
        assume(0 <= place && place < n);
        word[place] = unknown();
    }
}
