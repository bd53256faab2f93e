// Cut a head from any neck of the hydra, and two grow on the neck below. Those of the lowest neck stay cut.
/*@ requires necks >= 1 && \valid(heads + (0 .. necks - 1));
    requires \forall integer k; 0 <= k < necks ==> heads[k] >= 0; */
void fight(int *heads, int necks) {
    while (1) {
        int neck = unknown();
        assume(0 <= neck && neck < necks);
        if (heads[neck] == 0) return;
        heads[neck]--;
        if (neck > 0) heads[neck - 1] += 2;
    }
}
