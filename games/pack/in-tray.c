// Finishing a project may bring any number of errands. Still, the tray empties.
void work(int projects, int errands) {
    assume(projects >= 0 && errands >= 0);
    while (projects + errands > 0) {
        if (errands > 0 && (projects == 0 || unknown())) {
            errands--;
        } else {
            int more = unknown();
            assume(more >= 0);
            projects--;
            errands += more;
        }
    }
}
