// Each month every adult pair has a young pair, and last month's young grow up.
int rabbits(int months) {
    assume(months >= 0);
    int young = 0;
    int adults = 1;
    for (int month = 0; month < months; month++) {
        int born = adults;
        adults = adults + young;
        young = born;
    }
    assert(months % 2 == 1 || adults * adults > young * (adults + young));
    return adults + young;
}
