// A ball is thrown upwards. However hard the throw, it comes down.
void fly(int height, int speed) {
    while (height > 0) {
        height = height + speed;
        speed = speed - 1;
    }
}
