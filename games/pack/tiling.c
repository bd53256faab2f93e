// Tile a floor row by row, and count the tiles that are left.
int tile(int length, int width, int bought) {
    assume(length >= 0 && width >= 0);
    int tiles = bought;
    for (int row = 0; row < length; row++) {
        for (int column = 0; column < width; column++) {
            tiles = tiles - 1;
        }
    }
    assert(tiles == bought - length * width);
    return tiles;
}
