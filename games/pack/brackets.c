// Read a text from left to right, and keep track of how deep in brackets you are.
//@ ensures \result == 0 ==> count(text, 0, strlen(text), '(') == count(text, 0, strlen(text), ')');
int unclosed(const char *text) {
    int depth = 0;
    for (const char *p = text; *p; p++) {
        if (*p == '(') depth++;
        if (*p == ')') depth--;
    }
    return depth;
}
