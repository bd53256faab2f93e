// Every visitor takes a numbered ticket, and then brings two parties of guests.
int next;

void visit(int depth) {
    next++;
    if (depth == 0) return;
    visit(depth - 1);
    visit(depth - 1);
}

void main(int depth) {
    assume(0 <= depth && depth <= 40);
    visit(depth);
    int first = next;
    visit(depth);
    assert(next == 2 * first);
}
