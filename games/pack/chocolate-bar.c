// Snap a bar along any line, then snap the two pieces, down to single squares. Every way takes equally long.
int snaps(int rows, int columns) {
    if (rows == 1 && columns == 1) return 0;
    int line = unknown();
    if (rows > 1 && (columns == 1 || unknown())) {
        if (line < 1 || line >= rows) line = 1;
        return 1 + snaps(line, columns) + snaps(rows - line, columns);
    }
    if (line < 1 || line >= columns) line = 1;
    return 1 + snaps(rows, line) + snaps(rows, columns - line);
}

void main(int rows, int columns) {
    assume(rows >= 1 && columns >= 1);
    assert(snaps(rows, columns) == snaps(columns, rows));
}
