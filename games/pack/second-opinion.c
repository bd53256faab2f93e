// A clerk asks the grade below for a figure, and then asks again about twice that figure. Is there ever an answer?
int ask(int grade) {
    if (grade % 5 == 0) return grade / 2;
    return ask(2 * ask(grade - 1));
}

void main(int grade) {
    assume(grade >= 0);
    ask(grade);
}
