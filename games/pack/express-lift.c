// A lift goes up two floors at a time or down two, towards the floor that was asked for.
void ride(int floor, int wanted) {
    while (floor != wanted) {
        if (floor < wanted) floor = floor + 2;
        else floor = floor - 2;
    }
}
