import pytest

from scoring import engine

CODE = """struct pair { int x, y; };
/*@ predicate Low(int *a, integer n) = \\forall integer k; 0 <= k < n ==> a[k] < 9;
    predicate Other(integer n) = n > 4;
    logic integer Sum(int *a, integer n) = n <= 0 ? 0 : Sum(a, n - 1) + a[n - 1]; */
int scale = 1;
/*@ requires n >= 0 && \\valid(a + (0..n-1)) && Low(a, n); ensures \\result == Sum(a, n); */
int total(int *a, int n, struct pair *seen, char *s) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += scale * a[i];
    while (*s++) seen->x += unknown();
    return sum;
}
"""
OTHERS = "int grid[4]; struct pair spot; char *word;\nint other(void) { return grid[1] + spot.x + *word; }\n"


@pytest.mark.parametrize(
    ("old", "new", "is_change"),
    [
        ("struct pair {", "\n\n// Moved.\nstruct pair {", False),
        ("n > 4", "n > 5", False),
        ("int scale", OTHERS + "int scale", False),
        ("< 9", "< 8", True),
        ("? 0 :", "? 1 :", True),
        ("seen->x", "seen->y", True),
        ("int scale", "const int scale", True),
        ("    for", "    //@ loop invariant i <= n;\n    for", True),
    ],
)
def test_only_what_a_function_uses_is_in_its_fingerprint(tmp_path, old, new, is_change):
    def fingerprint(text):
        (tmp_path / "total.c").write_text(text)
        return engine.program_fingerprint(engine.load_program(tmp_path / "total.c", function="total"))

    assert (fingerprint(CODE) != fingerprint(CODE.replace(old, new))) == is_change
