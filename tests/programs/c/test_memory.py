"""Pointers, structs and grids: what they compute, how they are shown, and which faults break the goal."""

import pytest

from scoring.budgets import Deadline
from scoring.programs.runs.search import Search
from tests.support.running import after, program_of, run, shown

POINT = "struct point { int x, y; };"
ITEM = "typedef struct item item; struct item { char name[4]; struct { short w, h; } size; long count; };"
SWAP = "void swap(int *a, int *b) { int t = *a; *a = *b; *b = t; }"


@pytest.mark.parametrize(
    ("before", "statements", "value"),
    [
        ("", "int a[4] = {1, 2, 3, 4}, *p = a + 1, *q = &a[3]; x = *p * 100 + (q - p) * 10 + p[-1];", 221),
        ("", "int a[2] = {5, 6}, *p = a, *q = a; *++p = 9; x = q[1] + (p > q) + (p != a) + 1[a];", 20),
        ("", "int a[1] = {1}, b[1] = {2}, *p = a; if (a[0]) p = b; *p += 5; x = a[0] * 10 + b[0];", 17),
        ("", "int y = 3, *p = 0; x = !p; p = x ? &y : NULL; x += p && *p == 3; *p = 0; x += y;", 2),
        (
            SWAP,
            "int v[3] = {1, 2, 3}, y = 9; swap(&v[0], &v[1]); swap(v + 2, &y); swap(&y, &y);"
            "x = v[0] * 100 + v[2] * 10 + y;",
            293,
        ),
        (
            "int *last(int *a, int n) { return n ? a + n - 1 : 0; }",
            "int a[3] = {0}; *last(a, 3) = 4; x = a[2] + !last(a, 0);",
            5,
        ),
        ("void skip(char **s) { ++*s; }", 'char *s = "abc"; skip(&s); skip(&s); x = *s;', 99),
        ("", "char s[2] = {-1, 0}; void *v = s; unsigned char *u = v; x = *u; u[1] = 200; x += s[1];", 199),
        ("", "int *p = alloca(sizeof(int)), *a = alloca(3 * sizeof *a); *p = 2; a[*p] = 7; x = a[2];", 7),
        (POINT, "struct point p = {1, 2}, q = p; q.x = 5; x = p.x * 100 + q.x * 10 + q.y;", 152),
        (POINT, "struct point a[3] = {1, 2, [2].y = 7}, *p = a; p[1] = *p; p += 2; x = a[1].y * 10 + p->y + p->x;", 27),
        (
            f"{POINT} struct point flip(struct point p) {{ p.x++; return (struct point) {{p.y, p.x}}; }}",
            "struct point p = {1, 5}; p = flip(p); x = p.x * 10 + flip(p).x;",
            52,
        ),
        (
            POINT,
            "struct point tmp = {1, 2}, *h = malloc(sizeof *h); *h = tmp;int *y = &h->y; ++*y; x = h->y + tmp.y;",
            5,
        ),
        (
            ITEM,
            'item a[2] = {{"ab", {1, 2}, 3}, {"xyz"}}; a[1].size = a[0].size;'
            "x = a[1].size.h + a[1].name[2] + sizeof a;",
            156,
        ),
        (
            "struct vector { int *data, n; }; int top(struct vector *v) { return v->data[v->n - 1]; }",
            "int a[2] = {3, 4}; struct vector v = {a, 2}, w = v; w.n = 1; x = top(&v) * 10 + top(&w);",
            43,
        ),
        (
            "",
            "int m[2][3] = {{1, 2, 3}, {4}}, *row = m[1], (*r)[3] = m;"
            "row[2] = 6; x = m[1][2] * 10 + r[1][0] + (*r)[1];",
            66,
        ),
        (
            "int corner(int h, int w, int m[h][w]) { return m[h - 1][w - 1]; }",
            "int w = 2, m[3][w]; w = 9; m[2][1] = 8; x = corner(3, 2, m) + sizeof m;",
            32,
        ),
        ("", "int m[2][2] = {1, 2, 3, 4}, *p = &m[0][0]; x = p[3] + ((int *) m)[2];", 7),
        ('const char *const word = "hey"; int *kept;', 'int y = 1; kept = &y; x = word[*kept] + sizeof "hey";', 105),
    ],
)
@pytest.mark.parametrize("integers", ["math", "checked"])
def test_memory_holds_what_c_says(before, statements, value, integers):
    assert after(f"int x; {statements}", before, integers=integers)["x"] == value


def test_a_pointer_is_shown_as_its_array_and_offset():
    source = """void f(int *a, int *b) {
        int x = 4, *p = a, *none = 0, *either = b, *one = &x, *same = a;
        while (p < a + 2) { none = p++; either = a; } }"""
    rows = shown(source, {"len(a)": 2, "a": (7, 8), "len(b)": 1, "b": (9,)})
    assert rows[0] == {
        **{"a": "[7 8]", "*b": rows[0]["*b"], "x": "4"},
        **{"p": "a + 0", "none": "NULL", "either": "b + 0", "one": "&x", "same": "a + 0"},
    }
    assert [rows[2][name] for name in ("p", "none", "either")] == ["a + 2", "a + 1", "a + 0"]


def test_the_array_that_a_parameter_moves_through_has_a_name_of_its_own():
    rows = shown("void f(const char *s) { while (*s) s++; }", {"len(s)": 3, "s": (104, 105, 0)})
    assert rows[-1] == {"s0": "[104 105 0]", "s": "s0 + 2"}


def test_structs_and_grids_are_shown_by_field_and_by_row():
    variables = "struct point p = {1, 2}, a[2] = {3, 4}; int m[2][2] = {5, 6, 7}, *c = m[1];"
    source = f"{POINT} int main() {{ {variables} while (0); }}"
    assert shown(source) == [
        {"p.x": "1", "p.y": "2", "a.x": "[3 0]", "a.y": "[4 0]", "m": "[[5 6] [7 0]]", "c": "m[0] + 2"}
    ]


def test_a_loop_has_the_same_columns_whether_or_not_its_pointers_share_an_array():
    source = """void copy(int *to, int *from, int n) { while (n--) *to++ = *from++; }
        int main() { int a[3] = {1, 2, 3}, b[1] = {9}; copy(a, a + 1, 2); copy(a, b, 1); }"""
    rows = shown(source)
    assert rows[2] == {"to0": "[2 3 3]", "to": "to0 + 2", "from0": "[2 3 3]", "from": "from0 + 3", "n": "0"}
    assert (rows[-1]["to0"], rows[-1]["from0"]) == ("[9 3 3]", "[9]")


def test_a_loop_has_the_same_columns_whether_or_not_its_pointer_is_null():
    source = """int total(int n, int *steps) { int s = 0; while (n--) { s += n; if (steps) ++*steps; } return s; }
        int main() { int x = 0; total(1, NULL); total(2, &x); }"""
    rows = shown(source, integers="checked")
    assert [row["steps"] for row in rows] == ["NULL"] * 2 + ["&steps0"] * 3
    assert rows[-1]["steps0"] == "2"


def test_nested_reads_through_a_pointer_into_two_arrays_do_not_blow_up():
    nested = "p[" * 60 + "0" + "]" * 60
    assert after(f"int a[1] = {{0}}, b[1] = {{0}}, *p = a; p = b; int x = 1 + {nested};")["x"] == 1


FAULTS = [
    ("", "int a[2], *p = a + 2; *p = 0;", "outside its array"),
    ("", "int a[2], *p = a + 3;", "no pointer outside"),
    ("", "int a[2], *p = a; p--;", "no pointer outside"),
    ("", "int y, *p = &y; p[1] = 0;", "outside its array"),
    ("", "int m[2][2]; m[0][2] = 0;", "outside its array"),
    (POINT, "struct point a[2]; int *p = &a[0].x; p[1] = 0;", "outside its array"),
    (ITEM, 'item a[2]; strcpy(a[0].name, "four");', "outside its array"),
    ("", "int y, *p = 0; if (y * 0) p = &y; *p = 1;", "null"),
    (POINT, "struct point *p = NULL; int y = p->x;", "null"),
    ("", "int y, *p, *q = &y; if (y * 0) p = q; *p = 1;", "null|no value"),
    ("", "int *p = malloc(8), *q = p; free(p); q[0] = 1;", "freed"),
    ("", "int *p = malloc(4), *q = p; free(p); *q = 1;", "freed"),
    ("int *own(void) { int y = 1; return &y; }", "int y = *own();", "out of scope"),
    ("char *own(void) { return alloca(2); }", "*own() = 0;", "out of scope"),
    ("", "int *p; for (;;) { int y; p = &y; break; } *p = 1;", "out of scope"),
    ("", "int *p; { int a[2]; p = a; goto out; } out: p[0] = 1;", "out of scope"),
    ("", "int *p = malloc(8); free(p); free(p);", "second free"),
    ("", "int *p = malloc(8), *q = p; free(p); free(q);", "second free"),
    ("", "int *p = malloc(8); free(p + 1);", "malloc did not give"),
    ("", "int a[2]; free(a);", "malloc did not give"),
    ("", "int y; free(&y);", "malloc did not give"),
    ("", "int a[2], b[2], y = a < b;", "different arrays"),
    ("", "int a[2], b[2], y = a - b;", "different arrays"),
    ("", "char *s = \"ab\"; s[0] = 'x';", "literal"),
    ("void clear(char *s) { s[0] = 0; }", 'clear("ab");', "literal"),
    ("", "char s[2] = {1, 2}; int y = strlen(s);", "terminating"),
    ("", "char s[4] = {0}; memcpy(s, s + 1, 2);", "overlap"),
]


@pytest.mark.parametrize(("before", "statements", "fault"), FAULTS)
def test_a_memory_fault_breaks_the_goal_for_the_interpreter_and_the_prover(before, statements, fault):
    source = f"{before}\nint main() {{ while (0); {statements} }}"
    program, result = run(source, integers="checked")
    assert result.ending == "goal"
    assert any(each in result.text for each in fault.split("|")), result.text
    assert Search(program).breaking_goal(Deadline(60))


@pytest.mark.parametrize(
    "statements",
    [
        "int a[2], *p = a + 2; p[-1] = 0; int *q = &a[2]; assert(p == q);",
        "int *p = malloc(8); free(p); p = NULL; free(p); free(p);",
        "int *p = malloc(0), *q = p; free(q); free(NULL);",
        "for (int i = 0; i < 3; i++) { int *p = malloc(8), *q = p + 1; *q = i; free(p); }",
        "int *p; for (int i = 0; i < 3; i++) { int y = i; p = &y; if (*p) continue; }",
        "int a[2], b[2]; assert(a != b && a + 1 != NULL);",
    ],
)
def test_what_c_allows_is_no_fault(statements):
    assert run(f"int main() {{ while (0); {statements} }}", integers="checked")[1].ending == "finished"


def test_a_fault_within_an_assertion_breaks_it_even_under_math():
    assert run("int main() { int *p = malloc(4), *q = p; while (0); free(p); assert(*q == *q); }")[1].ending == "goal"


def test_two_arrays_may_lie_in_either_order_unless_that_is_checked():
    source = "void f(char *a, char *b) { int less = a < b, more = a > b; while (0); }"
    orders = [
        {f"the place of {name} in memory": 5} | {f"the place of {other} in memory": 1} for name, other in ("ab", "ba")
    ]
    assert [(row["less"], row["more"]) for each in orders for row in shown(source, each)] == [("0", "1"), ("1", "0")]


@pytest.mark.parametrize(
    ("source", "notice", "given"),
    [
        ("int f(char *s) { int i = 0; while (s[i]) i++; return i; }", "s is taken to be a string", True),
        ("void f(char *d, char *s) { while ((*d++ = *s++)); }", "s is taken to be a string", True),
        ("void f(char *d, char *s) { while ((*d++ = *s++)); }", "d is taken to be a string", False),
        ("void f(char *d, char *s) { while ((*d++ = *s++)); }", "not to overlap", True),
        ("void f(char *d, char *s) { while ((*d++ = *s++)); }", "not to be null", True),
        ("//@ requires \\valid(s + (0 .. 3));\nvoid f(char *s) { while (*s) s++; }", "string", False),
        (f"{POINT} void f(struct point *p) {{ while (p->x) p->x--; }}", "p is taken to point to one object", True),
        (f"{POINT} void f(struct point *p) {{ while (p->x) p++; }}", "The array p may have any length", True),
    ],
)
def test_each_assumption_about_an_input_is_a_notice(source, notice, given):
    assert any(notice in each for each in program_of(source).notices) == given


def test_a_struct_or_a_grid_that_is_never_used_adds_no_column():
    assert after("struct { int x; } unused; int m[2][2], **p, n = 1;") == {"n": 1}
