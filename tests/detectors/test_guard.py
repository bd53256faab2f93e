import pytest

from tests.support.termination import puzzle


@pytest.mark.parametrize(
    ("source", "measure"),
    [
        ("void f(int i, int n) { while (i <= n) i += 2; }", "n - i"),
        ("void f(int n) { while (n-- > 0) ; }", "n"),
        ("void f(int n) { int i = 0; do i++; while (i < n); }", "n - i"),
        ("void f(int n) { for (int i = 0; ; i++) if (i >= n) break; }", "n - i"),
        ("void f(int x) { again: x--; if (x > 3) goto again; }", "x - 3"),
        ("void f(unsigned n) { while (n) n /= 2; }", "n"),
        ("void f(int n) { assume(n >= 0); int i = 0; while (i != n) i++; }", "n - i"),
        ("void f(int a[]) { int i = 0; while (a[i] != 0) i++; }", "len(a) - i"),
        ("void f(int x) { while (x > 0) x = -1; }", "x"),
        (
            "void f(int x, int y) {\n//@ loop variant x + y;\nwhile (x > 0 && y > 0) {int t = x; x = y - 1; y = t;} }",
            "x + y",
        ),
    ],
)
def test_guard_reads_a_measure_off_the_code(source, measure):
    level = puzzle(source)
    assert [each.claim.text for each in level.known_arguments.values()] == [f"decreases {measure}"]


def test_a_files_own_variant_is_checked_before_it_is_believed():
    assert puzzle("void f(int x) {\n//@ loop variant x;\nwhile (x > 0) x++; }").arguments == ()


@pytest.mark.parametrize(
    "source",
    ["void f(char *s) { while (*s) s++; }", "void f(int *p, int n) { for (int *end = p + n; p < end; p++) ; }"],
)
def test_guard_follows_a_pointer(source):
    level = puzzle(source)
    assert level.termination_given(level.known_arguments.values()) == "proved"
