// Each guest who arrives shakes hands with everyone already in the room.
int party(int guests) {
    assume(guests >= 0);
    int shakes = 0;
    for (int inside = 0; inside < guests; inside++) {
        for (int greeted = 0; greeted < inside; greeted++) {
            shakes = shakes + 1;
        }
    }
    assert(2 * shakes == guests * (guests - 1));
    return shakes;
}
