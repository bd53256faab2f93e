// Write two numbers in binary, digit by digit, always giving a 1 to just one of them. Their product stays small.
void write(int length) {
    assume(length >= 0);
    int mine = 0, yours = 0;
    for (int digits = 0; digits < length; digits++) {
        int bit = unknown() ? 1 : 0;
        mine = 2 * mine + bit;
        yours = 2 * yours + 1 - bit;
    }
    //@ assert 4 * mine * yours < pow(2, length) * pow(2, length);
}
