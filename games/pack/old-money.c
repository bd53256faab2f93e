// A pound is 20 shillings, and a shilling 12 pence. Change them either way, for a fee of one penny.
void change(int pounds, int shillings, int pence) {
    assume(pounds >= 0 && shillings >= 0);
    while (pence > 0) {
        pence--;
        if (pounds > 0 && unknown()) pounds--, shillings += 20;
        else if (shillings >= 20 && unknown()) pounds++, shillings -= 20;
        else if (shillings > 0 && unknown()) shillings--, pence += 12;
        else if (pence >= 12) shillings++, pence -= 12;
    }
}
