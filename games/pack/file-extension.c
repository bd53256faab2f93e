// A file's extension starts at the last dot of its name.
/*@ ensures \result == \null || *\result == '.';
    ensures \forall integer k; 0 <= k < strlen(name) && name[k] == '.' ==> \result != \null && name + k <= \result; */
const char *extension(const char *name) {
    const char *dot = NULL;
    for (const char *p = name; *p; p++) {
        if (*p == '.') dot = p;
    }
    return dot;
}
