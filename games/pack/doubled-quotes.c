// Copy a text for a spreadsheet, in which each quotation mark is written twice.
char *quoted(const char *text) {
    char *copy = malloc(2 * strlen(text) + 1);
    char *to = copy;
    for (const char *from = text; *from; from++) {
        if (*from == '"') *to++ = '"';
        *to++ = *from;
    }
    *to = 0;
    return copy;
}
