// Walk away from home for some days, then walk back for as many.
int hike(int days, int pace) {
    assume(days >= 0 && pace >= 1);
    int position = 0;
    for (int day = 0; day < 2 * days; day++) {
        if (day < days) {
            position = position + pace;
        } else {
            position = position - pace;
        }
    }
    assert(position == 0);
    return position;
}
