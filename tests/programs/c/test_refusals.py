import pytest

from scoring.errors import Refusal
from tests.support.running import program_of
from tests.support.tools import slow


def refusal_of(source, **options):
    with pytest.raises(Refusal) as caught:
        program_of(source, **options)
    assert caught.value.file == "loop.c"
    return caught.value


@pytest.mark.parametrize(
    ("before", "statement", "cause"),
    [
        ("", "double d = 1;", "floating-point"),
        ("", "n = n * 1.5;", "floating-point"),
        ("float f;", "f++;", "floating-point"),
        ("union u { int x; char c; } u;", "u.x = 1;", "unions"),
        ("struct s { int x; struct s *next; } s;", "n = s.next->x;", "linked structures"),
        ("struct s { int x : 3; int y; } s;", "s.x = 1;", "bit-fields"),
        ("", 'printf("abc%n", &n);', "%n"),
        ("", "char s[8]; n = *(long *) s;", "word-at-a-time"),
        ("", "char s[8]; n = (unsigned long) s % 4;", "alignment"),
        ("", "int *p = (int *) 4096;", "made from numbers"),
        ("", "int *a[2] = {&n, &n};", "arrays of pointers"),
        ("", "int *p = malloc(8); p = realloc(p, 16);", "realloc"),
        ("", "int *last = 0; while (n--) { int *p = malloc(4); if (last) *p = *last; last = p; }", "anew in a loop"),
        ("int mystery(int);", "n = mystery(n);", "no body"),
        ("", '__asm__ volatile ("nop");', "assembly"),
    ],
)
def test_what_cannot_be_modelled_is_refused_with_its_line_and_a_hint(before, statement, cause):
    refusal = refusal_of(f"{before}\nint main(int n) {{\n{statement}\nwhile (n) n--; }}")
    assert (refusal.line, cause in refusal.cause, "table level" in refusal.cause) == (3, True, True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("n = = 1;", "not valid C"),
        ("n = 1 $ 2 @;", "not valid C"),
        ("n = (1;", "never closed"),
        ("n = 1);", "matches no opening"),
        ("m = 1;", '"m" is not declared'),
        ("int k; int k;", "declared twice"),
        ("break;", "not within a loop"),
        ("goto nowhere;", "no label"),
        ("goto in; while (n) { in: n--; }", "middle of a loop"),
        ("switch (n) { case 0: while (n) { case 1: n--; } }", "middle of a loop"),
        ("switch (n) { case n: ; }", "must be a constant"),
        ("goto past; int v[n]; past: ;", "variable-length"),
        ("n = n && ({ goto on; 1; }); on: ;", "within an expression"),
        ("n = 99999999999999999999999;", "too large"),
        ("/* open", "never closed"),
        ("#error stop here", "stop here"),
        ("#if 1 << 9999999999\n#endif", "cannot evaluate"),
        ("#ifdef", "malformed"),
        ("#frobnicate", "not a directive"),
        ("//@ ghost n = 0;", "may only write ghost variables"),
        ("//@ assert m > 0;", "cannot read this annotation"),
    ],
)
def test_a_mistake_is_refused_with_its_line(line, cause):
    refusal = refusal_of(f"int main(int n) {{\n{line}\nwhile (n) n--; }}")
    assert cause in refusal.cause
    assert refusal.line == 2


@pytest.mark.parametrize("annotation", ["assumes n > 0; ensures \\false;", "global invariant never: \\false;"])
def test_an_annotation_whose_meaning_would_be_lost_is_refused(annotation):
    assert "not supported" in refusal_of(f"/*@ {annotation} */ void f(int n) {{ while (n) n--; }}").cause


def test_an_unclear_entry_is_refused_with_the_choices():
    source = "void f(int n) { while (n) n--; } void g(int n) { while (n) n++; }"
    assert refusal_of(source).cause.endswith("--function, from: f, g")
    assert refusal_of(source, function="h").cause.endswith("defines: f, g")
    assert program_of(source, function="g").function == "g"


@pytest.mark.parametrize(("source", "cause"), [("", "no function"), ("int main() { return 0; }", "has no loop")])
def test_a_file_without_a_loop_is_refused(source, cause):
    assert cause in refusal_of(source).cause


def doubling(first, template):
    return "\n".join([first, *(template.format(this=n, last=n - 1) for n in range(1, 35))])


@slow
@pytest.mark.parametrize(
    ("before", "statement"),
    [
        (doubling("#define M0 n++;", "#define M{this} M{last} M{last}"), "M34"),
        (doubling("#define M0", "#define M{this} M{last} M{last}"), "M34"),
        ("#define TWICE(x) x x", "TWICE(" * 40 + "n++;" + ")" * 40),
        (doubling("int g; void f0() { g++; }", "void f{this}() {{ f{last}(); f{last}(); }}"), "f34();"),
        ("", "n = " + "(" * 5_000 + "1" + ")" * 5_000 + ";"),
        ("", "n = " + "n + " * 5_000 + "1;"),
        ("", "while (n) " * 30 + ";"),
        ("/*" + " " * 300_000 + "*/", ""),
    ],
    ids=["macros", "empty macros", "arguments", "calls", "brackets", "sum", "loops", "size"],
)
def test_input_that_would_blow_up_is_refused_with_the_limit(before, statement):
    assert "limit of" in refusal_of(f"{before}\nint main(int n) {{ {statement} while (n) n--; }}").cause


def test_nesting_below_the_limits_is_read():
    chain = " else ".join(f"if (n == {k}) n = {'n + ' * 50}1;" for k in range(150))
    assert program_of(f"int main(int n) {{ while (n) {{ {chain} n = {'(' * 90}n{')' * 90}; }} }}").scopes
