"""What players may say of pointers, structs and grids."""

import pytest

from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.assertions.headings import values_in
from scoring.assertions.notation.printing import to_c, translations
from scoring.assertions.translation.logic import Meaning, translate
from scoring.assertions.translation.terms import integer, negation, stored, zeros
from scoring.errors import InvalidAssertion
from scoring.judging.display import shown_shapes, shown_state
from scoring.judging.reasons import named_values
from scoring.programs.proofs.prover import Prover
from scoring.solver.queries import solve
from tests.support.running import program_of, run

PROGRAM, RUN = run("""
    struct item { int key; char name[3]; };
    struct list { int *data, n; };
    int main() {
      int a[4] = {5, 6, 7, 6}, b[2] = {1, 2}, x = 9, *p = a, *q = a + 3, *either = a, *none = 0, *one = &x;
      int w = 3, m[2][w], (*row)[w] = m + 1, **indirect = &p;
      char s[6] = "ab\\xff", *c = s + 1;
      unsigned char *u = (unsigned char *) s;
      struct item items[2] = {{1, "x"}, {2, "yz"}}, *it = items + 1, alone = {3, "w"}, *here = &alone;
      struct list l = {b, 2};
      memset(m, 0, sizeof m);
      m[1][2] = 8;
      while (p < a + 1) { *p++ = 0; either = b + 1; if (x < 0) none = a; }
    }""")
SCOPE, STATE = PROGRAM.scopes[1], RUN.rows[-1][1].state

TRUE = [
    "*p == 6 && p[1] == 7 && p[-1] == 0 && *(q - 1) == 7 && (a + 1)[1] == 7",
    "p - a == 1 && q - p == 2 && a < p <= q && p == a + 1 && p == &a[1] && p != q && 1 + p == q - 1",
    "none == NULL && !none && p && p != NULL && none != p && a != NULL && (none ? *none : 1)",
    "either == b + 1 && *either == 2 && either != a + 1 && either - b == 1",
    "one == &x && *one == 9 && one[0] == x && **indirect == 6 && *indirect == p && indirect == &p",
    r"\at(p, LoopEntry) == a && \at(*p, LoopEntry) == 5 && *\at(p, LoopEntry) == 0",
    r"\at(either, LoopEntry) == a && \at((a + 1)[-1], LoopEntry) == 5 && p - \at(p, LoopEntry) == 1",
    "strlen(s) == 3 && strlen(c) == 2 && strlen(c + 2) == 0 && strlen(it->name) == 2 && strlen(alone.name) == 1",
    "s[2] == -1 && u[2] == 255 && *(unsigned char *) (c + 1) == 255 && sum(u, 2, 3) == 255",
    "count(p, 0, 3, 6) == 2 && sum(p, 0, 2) == 13 && len(p) == 3 && sum(p) == 19 && sum(either, -1, 1) == 3",
    r"\valid(p) && \valid(p + (-1 .. 2)) && !\valid(p + (0 .. 3)) && !\valid(none) && \valid(one) && !\valid(one + 1)",
    r"\valid(it) && !\valid(it + 1) && \valid(&items[1].name[2]) && !\valid(items[0].name + 3) && len(items) == 2",
    "it->key == 2 && it[-1].key == 1 && items[1].name[1] == 'z' && it - items == 1 && sum(items.key) == 3",
    "here->key == alone.key && here == &alone && l.data[l.n - 1] == 2 && l.data == b",
    "m[1][2] == 8 && (*row)[2] == 8 && row - m == 1 && sum(m[1], 0, w) == 8 && len(m) == 2 && len(m[0]) == 3",
    r"\forall integer a; 0 <= a < 1 ==> p[a] == 6",
    r"\exists integer p; 0 <= p < 4 && a[p] == 7",
    'FGt (Deref (Var "p")) (GetField (Deref (Var "it")) "key")',
]
WITHOUT_VALUE = ["*none", "p[3]", "none - a", "either < a", "one[1]", "m[0][3]", "items[0].name[3]", "here[1].key"]


def for_the_solver(formula):
    def value(held):
        if isinstance(held, int):
            return Meaning(integer(held))
        array = zeros(integer(len(held)))
        for place, each in enumerate(held):
            array = stored(array, integer(place), integer(each))
        return Meaning(array)

    return translate(formula, {column.name: value(held) for column, held in zip(SCOPE.columns, STATE, strict=True)})


@pytest.mark.parametrize("text", TRUE)
def test_an_assertion_means_what_c_does_and_is_stored_as_text_that_means_the_same(text):
    formula = read(text, SCOPE)
    assert checker(formula, SCOPE)(STATE)
    assert solve([negation(for_the_solver(formula).holds)]).status == "unsat"
    assert read(to_c(formula), SCOPE) == formula
    assert checker(read(translations(text, SCOPE)["c"], SCOPE), SCOPE)(STATE)


@pytest.mark.parametrize("text", [*WITHOUT_VALUE, "strlen(b)"])
def test_what_c_leaves_undefined_has_no_value(text):
    formula = read(f"!defined({text})", SCOPE)
    assert checker(formula, SCOPE)(STATE)
    assert solve([negation(for_the_solver(formula).holds)]).status == "unsat"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("p > 3", "pointer or a row, not a number"),
        ("m[1] == 8", "pointer or a row, not a number"),
        ("p < c", "never in the same array"),
        ("it.key > 0", '"->key"'),
        ("it->kye > 0", '"key"'),
        ("alone > 0", "fields are key, name"),
        ("&(x + 1) == p", "has an address"),
        ("sum(items, 0, 1) > 0", "not an array of numbers"),
        pytest.param("either[" * 60 + "0" + "]" * 60, "limit of size", id="nested"),
        ("(x ? it : one)->key > 0", "different types"),
        ("strlen(x) > 0", "not an array"),
    ],
)
def test_a_mistake_with_a_pointer_is_explained(text, words):
    with pytest.raises(InvalidAssertion, match=words):
        read(text, SCOPE)


def test_a_pointer_is_read_out_as_the_player_wrote_it():
    said = translations("*p != 0 && p - a <= strlen(c)", SCOPE)
    assert said["c"] == "*p != 0 && p - a <= strlen(c)"
    assert said["english"] == "what p points to does not equal 0 and p minus a is at most the length of the string c"


def test_a_shown_row_gives_back_its_columns_and_names_the_pointers_of_a_counterexample():
    shown = shown_state(STATE, SCOPE)
    now = {column.name: value for column, value in zip(SCOPE.columns, STATE, strict=True) if not column.earlier}
    assert values_in(shown, SCOPE) == now
    assert named_values(shown, read("*either > m[0][0]", SCOPE)).endswith(
        "either = b + 1, w = 3, m = [[0 0 0] [0 0 8]]"
    )


def test_a_page_is_told_which_columns_each_pointer_is_drawn_over():
    shapes = {each["column"]: each for each in shown_shapes(SCOPE)}
    assert [shapes[name]["kind"] for name in ("a", "s", "m", "p")] == ["array", "text", "grid", "pointer"]
    assert shapes["it"]["targets"] == [{"start": "items", "columns": ["items.key", "items.name"]}]


@pytest.mark.parametrize("column", ["0", "1", "side"])
def test_a_sum_down_a_column_of_a_grid_follows_writes(column):
    program = program_of(f"""void f(int n, int side) {{
        assume(0 <= side && side < 2);
        int (*m)[2] = calloc(n, sizeof *m), total = 0;
        while (unknown()) {{ int at = unknown(); m[at][{column}]++; m[at][1 - {column}]--; total++; }}
    }}""")
    for more, expected in ((0, "holds"), ("total", "fails")):
        invariant = read(f"sum(k, 0, n, m[k][{column}]) == total + {more}", program.scopes[1])
        assert Prover(program).prove({1: [invariant]}).preserved == expected


def test_a_quantifier_over_a_small_grid_is_proved_cell_by_cell():
    program = program_of("""void f(void) {
        int m[4][4] = {0};
        while (unknown()) { int i = unknown(), j = unknown(); m[i][j]++; m[j][i]--; }
        //@ assert \\exists integer i; 0 <= i < 4 && m[i][0] + m[i][1] + m[i][2] + m[i][3] <= 0;
    }""")
    mirrored = r"\forall integer i, j; 0 <= i < %d && 0 <= j < 4 ==> m[i][j] == -m[j][i]"
    proofs = [Prover(program).prove({1: [read(mirrored % rows, program.scopes[1])]}) for rows in (4, 3)]
    assert [(each.preserved, each.goal) for each in proofs] == [("holds", "holds"), ("holds", "fails")]
