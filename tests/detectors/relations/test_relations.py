import pytest

from scoring.detectors.relations import detect
from tests.support.detecting import program, table, texts


def found(parameters, body, loop=1):
    return texts(detect, program(f"void f({parameters}) {{ {body} }}"), loop)


def test_both_branches_of_a_multiplication_keep_one_sum():
    body = """assume(b >= 0); int x = a, y = b, z = 0;
        while (y != 0) { if (y % 2 == 0) { y = y / 2; x = 2 * x; } else { z = z + x; y = y - 1; } }"""
    assert found("int a, int b", body) == ["x * y + z == a * b"]


def test_three_branches_share_only_the_sum_of_two_counters():
    body = """assume(x >= 1); int y = 2, z = 0, t = 20;
        while (x != 1) {
            if (x % 4 == 0) { x = x / 4; y = y * 4; z = z + 2; t = t - 2; }
            else if (x % 2 == 0) { x = x / 2; y = y * 2; z = z + 1; t = t - 1; }
            else { x = x - 1; y = y + y / x; }
        }"""
    assert found("int x", body) == ["t + z == 20"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("int k = 1, p = 1; while (k <= n) { p = p * k; k = k + 1; }", "p == fact(k - 1)"),
        ("int k = 0, p = 1; while (k < n) { k++; p *= k; }", "p == fact(k)"),
        ("int k = n, p = 1; while (k > 0) { p *= k; k--; }", "fact(k) * p == fact(n)"),
        ("int k = 0, p = 1; while (k < n) { p *= m; k++; }", "p == pow(m, k)"),
        ("int k = 0, p = 1; while (k < n) { p += p; k++; }", "p == pow(2, k)"),
        ("int k = 0, s = 0; while (k < n) { s += k; k++; }", "k + 2 * s == k * k"),
        ("int k = 0, s = 0; while (k < n) { s += m; k++; }", "s == k * m"),
        (
            "int b = m, e = n, r = 1; while (e > 0) { if (e % 2 == 1) r *= b; b *= b; e /= 2; }",
            "pow(b, e) * r == pow(m, n)",
        ),
        ("int x = m, y = n, z = 0; while (y > 0) { if (y & 1) z += x; x <<= 1; y >>= 1; }", "x * y + z == m * n"),
        ("int y = n, z = 0, x = m; while (y) { if (y % 2) { z += x; y--; } x *= 2; y /= 2; }", "x * y + z == m * n"),
        ("int x = m, y = n; while (y > 0) { int r = x % y; x = y; y = r; }", "gcd(x, y) == gcd(m, n)"),
    ],
)
def test_a_recurrence_is_recognized(body, expected):
    assert expected in found("int m, int n", f"assume(m >= 1 && n >= 0); {body}")


def test_an_array_sum_is_recognized():
    body = "int s = 0; for (int i = 0; i < n; i++) s += a[i];"
    assert found("int a[], int n", body) == ["s == sum(a, 0, i)"]


def test_a_sum_of_an_array_that_the_loop_writes_is_not_claimed():
    assert found("int a[], int n", "int s = 0; for (int i = 0; i < n; i++) { s += a[i]; a[i] = 0; }") == []


def test_a_relation_that_one_branch_breaks_is_dropped_though_no_run_takes_it():
    body = "int k = 0, p = 1; while (k < n) { k++; if (k * k * k != 1000000000000) p *= 3; }"
    assert found("int n", body) == []


def test_what_an_inner_loop_writes_is_unknown_to_the_outer_one():
    body = "int i = 0, j = 0, s = 0; while (i < n) { i++; j += 2; int k = 0; while (k < i) { k++; s++; } }"
    assert found("int n", body) == ["2 * i == j"]
    assert found("int n", body, loop=2) == [r"s == \at(s, LoopEntry) + k"]


def test_a_table_has_no_body_to_read():
    assert texts(detect, table("x y", [(1, 2), (2, 4)])) == []
