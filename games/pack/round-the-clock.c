// Jump forward in strides so long that the position overflows, then come back in one leap.
int wander(int start, int count) {
    assume(count >= 0);
    int position = start;
    int jumps = 0;
    while (jumps < count) {
        position = position + 1000000007;
        jumps = jumps + 1;
    }
    position = position - 1000000007 * count;
    assert(position == start);
    return position;
}
