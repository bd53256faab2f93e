// Stack cannonballs in a square pyramid, counting from the top layer down.
int pyramid(int height) {
    assume(height >= 0);
    int layers = 0;
    int balls = 0;
    while (layers < height) {
        layers = layers + 1;
        balls = balls + layers * layers;
    }
    assert(6 * balls == 2 * height * height * height + 3 * height * height + height);
    return balls;
}
