// A reader owes 5 for each book that is out. A lost book becomes a fine. The desk keeps one figure for it all.
struct reader { int books, fines; };

void library(int n, int visits) {
    assume(n >= 1);
    struct reader *readers = calloc(n, sizeof(struct reader));
    int owed = 0;
    for (int visit = 0; visit < visits; visit++) {
        int who = unknown();
        assume(0 <= who && who < n);
        struct reader *r = &readers[who];
        if (unknown()) {
            r->books++;
            owed += 5;
        } else if (r->books > 0) {
            r->books--;
            r->fines += 5;
        } else if (r->fines > 0) {
            r->fines--;
            owed--;
        }
    }
    assert(owed >= 0);
}
