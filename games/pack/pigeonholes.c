// Post letters into pigeonholes. With more letters than holes, some letter has to share.
int post(int holes, int letters) {
    assume(holes >= 1);
    int *held = calloc(holes, sizeof(int));
    int shared = 0;
    for (int posted = 0; posted < letters; posted++) {
        int hole = unknown();
        assume(0 <= hole && hole < holes);
        if (held[hole] > 0) shared = shared + 1;
        held[hole] = held[hole] + 1;
    }
    assert(shared >= letters - holes);
    return shared;
}
