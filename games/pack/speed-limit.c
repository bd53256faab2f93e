// Every hour the driver picks a speed, and the car keeps it within the motorway's limits.
int drive(int hours, int slowest, int fastest) {
    assume(hours >= 0 && 0 <= slowest && slowest <= fastest);
    int distance = 0;
    for (int hour = 0; hour < hours; hour++) {
        int speed = unknown();
        if (speed < slowest) speed = slowest;
        if (speed > fastest) speed = fastest;
        distance = distance + speed;
    }
    assert(hours * slowest <= distance && distance <= hours * fastest);
    return distance;
}
