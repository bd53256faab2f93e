// Enlarge a draw of three-player games until everyone fits, then play it out: no game is ever short of a place.
void knockout(int players) {
    assume(players >= 1);
    int places = 1;
    int rounds = 0;
    while (places < players) {
        places = 3 * places;
        rounds = rounds + 1;
    }
    while (rounds > 0) {
        assert(places % 3 == 0);
        places = places / 3;
        rounds = rounds - 1;
    }
    assert(places == 1);
}
