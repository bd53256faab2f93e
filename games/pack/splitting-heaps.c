// Split a heap of stones again and again. Each split scores the product of the two new heaps.
int split(int stones, int most) {
    assume(stones >= 1 && most >= 1);
    int heap[most];
    heap[0] = stones;
    int score = 0;
    for (int heaps = 1; heaps < most; heaps++) {
        int from = unknown();
        assume(0 <= from && from < heaps);
        int taken = heap[from] / 2;
        heap[from] = heap[from] - taken;
        heap[heaps] = taken;
        score = score + heap[from] * taken;
    }
    assert(2 * score <= stones * stones);
    return score;
}
