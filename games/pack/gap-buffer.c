// An editor keeps its text at the two ends of a buffer, with a gap at the cursor. It never recounts the lines.
void edit(int size, int keys) {
    assume(size >= 1);
    char *buffer = calloc(size, 1);
    char *left = buffer, *right = buffer + size;
    int breaks = 0;
    for (int key = 0; key < keys; key++) {
        if (unknown()) {
            if (left == right) continue;
            *left = unknown() ? '\n' : 'a';
            if (*left++ == '\n') breaks++;
        } else if (unknown()) {
            if (left > buffer) *--right = *--left;
        } else if (right < buffer + size) {
            if (*right++ == '\n') breaks--;
        }
    }
    assert(breaks >= 0);
}
