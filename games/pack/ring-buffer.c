// A queue goes round and round an array. It is never written where something is still waiting to be read.
struct queue { int head, tail, waiting, size; };

void traffic(struct queue *q, int events) {
    assume(q->size >= 1);
    q->head = q->tail = q->waiting = 0;
    for (int event = 0; event < events; event++) {
        if (unknown() && q->waiting < q->size) {
            assert(q->waiting == 0 || q->tail != q->head);
            q->tail = q->tail + 1 == q->size ? 0 : q->tail + 1;
            q->waiting++;
        } else if (q->waiting > 0) {
            q->head = q->head + 1 == q->size ? 0 : q->head + 1;
            q->waiting--;
        }
    }
}
