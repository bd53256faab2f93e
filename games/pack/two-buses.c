// One bus comes every 6 minutes and another every 15. Wait until both are at the stop together.
void wait(int red, int green) {
    while (red != green) {
        if (red < green) red = red + 6;
        else green = green + 15;
    }
}
