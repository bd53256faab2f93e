import pytest

from scoring.assertions.notation.parsing import parse
from scoring.assertions.notation.printing import to_c
from scoring.assertions.tree import make, num, var
from scoring.errors import InvalidAssertion
from scoring.limits import LIMITS


def refusal(text):
    with pytest.raises(InvalidAssertion) as caught:
        parse(text)
    return caught.value


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a + b * c - d", "(- (+ a (* b c)) d)"),
        ("a << 1 + b < c", "(< (<< a (+ 1 b)) c)"),
        ("a | b & c", "(| a (& b c))"),
        ("a || b && c ==> d ==> e <==> f", "(<==> (==> (|| a (&& b c)) (==> d e)) f)"),
        ("a ? b : c ? d : e", "(?: a b (?: c d e))"),
        ("-2 ** 3 ** n", "(neg (** 2 (** 3 n)))"),
        ("!a == b", "(== (! a) b)"),
        ("not a == b and c", "(&& (! (== a b)) c)"),
        ("c && 0 <= i < n", "(&& (&& c (<= 0 i)) (< i n))"),
        ("a == b == c", "(&& (== a b) (== b c))"),
        ("(a < b) == c", "(== (< a b) c)"),
        ("a > 0 & b > 0", "(& (> a 0) (> b 0))"),
        ("**p * *q", "(* (deref (deref p)) (deref q))"),
        ("p->f.g[1]", "(index (field g (field f (deref p))) 1)"),
        ("(unsigned) x + (long int) y", "(+ (cast unsigned int x) (cast long y))"),
        (r"c && \forall int i, j; i < j ==> d", "(&& c (forall i (forall j (==> (< i j) d))))"),
        (r"\forall unsigned k; k < n ==> d", "(forall k (==> (&& (<= 0 k) (< k n)) d))"),
        (r"\valid_read(a + (0..n-1))", "(valid a 0 (- n 1))"),
        (r"\old(x) + orig(y)", "(+ (at Pre x) (at Pre y))"),
    ],
)
def test_operators_bind_as_in_c_and_acsl(text, tree):
    assert repr(parse(text)) == tree


def test_a_negative_literal_differs_from_a_negated_one():
    assert (parse("-5"), parse("-(5)"), parse("x -5")) == (num(-5), make("neg", 5), make("-", var("x"), 5))


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("x = 1 AND y ≠ 2 or not z ≥ 3", "x == 1 && y != 2 || !(z >= 3)"),
        ("x ≤ 2 × y − 1 => y > 0;", "x <= 2 * y - 1 ==> y > 0"),
        ("assert(x > 0);", "x > 0"),
        ("//@ loop invariant positive: x > 0; // why", "x > 0"),
        ("/*@ loop invariant -x < 0; */", "-x < 0"),
        ("x² + y mod 2 <> 0", "x**2 + y % 2 != 0"),
        ("pow(x, 2) == \\max(a, b, c)", "x**2 == max(max(a, b), c)"),
        ("0x1Fu + 0b11 + 10UL + 'a' + '\\n' + '\\0'", "31 + 3 + 10 + 97 + 10 + 0"),
        ("forall k: a[k] > 0", "\\forall integer k; a[k] > 0"),
        ("∃ k. a[k] > 0 ∧ \\true", "\\exists integer k; a[k] > 0 && true"),
        ("\\valid(&a[0 .. 3])", "\\valid(a + (0 .. 3))"),
        ("sum(a[0..i]) == size(a)", "sum(a, 0, i + 1) == len(a)"),
        ("\tx\u00a0>\r\n 0 ", "x > 0"),
    ],
)
def test_what_people_type_means_what_they_intend(typed, clean):
    assert parse(typed) == parse(clean)


@pytest.mark.parametrize(
    ("text", "c"),
    [
        ('FGt (Var "n") (Const 0)', "n > 0"),
        ('FEq (Mul (Const) (Const (-3))) (Var "w")', "\\const * -3 == w"),
        ('FOr (FNeq (Var "p") Null) (Ftrue)', "p != NULL || true"),
        ('FGt("top")(Sub(Const7)(SizeOf("item")))', "top > 7 - sizeof(item)"),
        ("FEq(Var “left”)(Var “right”)", "left == right"),
        ('FNot (FValid (GetField (Deref (Var "q")) "head") (Const 0) (Const 2))', "!\\valid(q->head + (0 .. 2))"),
        ('FGt (GetField (ArrayIx (Var "t") (Const 1)) "id") Error', "t[1].id > \\error"),
        ("FAnd FTrue Ffalse", "true && false"),
        ("FEq Null Null", "NULL == NULL"),
        ("(Ftrue)", "true"),
    ],
)
def test_every_stormbound_spelling_is_read(text, c):
    assert to_c(parse(text)) == c


@pytest.mark.parametrize("text", ["fortune > 0", "fnot + feq", "Add - Sub", "invariant != 0", "not + or", "ftrue < 1"])
def test_a_variable_may_look_like_a_keyword(text):
    assert var(text.split()[0]) == parse(text).args[0]


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("y == x^2", "^", "**"),
        ("x & 1 == 0", "&", "(x & 1) == 0"),
        ("0 < x > y", "< x >", "one direction"),
        ("a != b != c", "!= b !=", "&&"),
        ("(x + (y) > 0", "(", "never closed"),
        ("x + y) > 0", ")", "closes nothing"),
        ("a[i) > 0", ")", '"]"'),
        ("x > * / 2", "/", "missing"),
        ("x < / y", "/", 'Add a value after "x <"'),
        ("y == 2x", "2x", "2*x"),
        ("y == 2 (x + 1)", "(", "operator is missing"),
        ("x < 1.5", "1.5", "whole number"),
        ("x < 010", "010", "octal"),
        ("x // 2 == 1", "//", '"/"'),
        ("x =< 2", "=<", '"<="'),
        ("x > 0, y > 0", ",", "&&"),
        ("x > 0 -> y > 0", "->", "==>"),
        ("f == n!", "!", "fact(n)"),
        ("facts(n) > 0", "facts", '"fact"'),
        ("min(x) > 0", "min", "min(x, y)"),
        ("\\at(x, Start) > 0", "Start", "LoopEntry"),
        ("a[0..n] > 0", "0..n", "\\forall"),
        ("\\forall real r; r > 0", "real r", "integers"),
        ('FGe (Var "x") (Const 1)', "FGe", '"FGt"'),
        ('FNot (Var "x")', "Var", "a formula"),
        ('FGt (Var "x") FTrue', "FTrue", "a term"),
    ],
)
def test_an_error_marks_the_place_and_says_what_to_do(text, marked, words):
    error = refusal(text)
    assert text[error.column - 1 :][: error.width] == marked
    assert words in str(error)


@pytest.mark.parametrize("text", ["", "  ", "x +", "x ? 1", "FGt (Const 1)", "\0", "\ud800", "assert", "'", "`"])
def test_an_unfinished_assertion_is_invalid(text):
    assert 1 <= refusal(text).column <= len(text) + 1


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("x" * 70_000, "65,536 bytes"),
        ("≤" * 30_000, "65,536 bytes"),
        ("(" * 3_001 + "x" + ")" * 3_001, "3,000 levels"),
        ("!" * 3_000 + "x", "3,000 levels"),
        ("x" + "+1" * 3_000, "3,000 levels"),
        ("FNot " * 3_000 + "FTrue", "3,000 levels"),
        ("x < " + "9" * 5_000, "4,096 bits"),
        ("x < 0x1" + "0" * 1_024, "4,096 bits"),
        (f'FGt (Var "x") (Const {"9" * 5_000})', "4,096 bits"),
        ("0 < (" * 60 + "x && y" + ") < 1" * 60, "65,536 bytes"),
    ],
    ids=lambda value: value[:12],
)
def test_an_assertion_past_a_limit_is_refused_by_name(text, limit):
    assert limit in str(refusal(text))


def test_the_limits_are_settings(monkeypatch):
    monkeypatch.setattr(LIMITS, "assertion_depth", 3)
    assert parse("-x > 0").depth == 3
    assert "3 levels" in str(refusal("--x > 0"))
    assert parse("--x > 0", limited=False).depth == 4
