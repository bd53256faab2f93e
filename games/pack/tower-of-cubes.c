// Pick some cubes, no two of the same size. Their volumes add up to at least the square of their total height.
int pick(int sizes) {
    int height = 0, volume = 0;
    for (int side = 1; side <= sizes; side++) {
        if (unknown()) {
            height = height + side;
            volume = volume + side * side * side;
        }
    }
    assert(height * height <= volume);
    return volume;
}
