import pytest

from scoring.assertions.scope import Column, Scope
from scoring.assertions.statements import read_statement, translated
from scoring.errors import InvalidAssertion

PLAIN = Scope((Column("i"), Column("n"), Column("a", "array")))
CLASHING = Scope((Column("i"), Column("decreases"), Column("diverges", "array")))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("decreases n-i", "decreases n - i"),
        ("  Decreases: n - i ;", "decreases n - i"),
        ("loop variant n - i;", "decreases n - i"),
        ("//@ loop  variant left: n - i;", "decreases n - i"),
        ("/*@ loop variant i ? n : 0; */", "decreases i ? n : 0"),
        ("decreases -i", "decreases -i"),
        ("decreases(n - i)", "decreases n - i"),
        ("decreases max(n, i), a[min(0, 1)]", "decreases max(n, i), a[min(0, 1)]"),
        ("decreases (n, i)", "decreases n, i"),
        ("decreases (n), (i)", "decreases n, i"),
        ("decreases ',' - i", "decreases 44 - i"),
        ("diverges i > 0;", "diverges i > 0"),
        ("loop invariant i <= n;", "i <= n"),
    ],
)
def test_a_move_is_read_however_it_is_typed(typed, meant):
    statement = read_statement(typed, PLAIN)
    assert statement.text == meant
    assert read_statement(statement.stored, PLAIN) == statement


@pytest.mark.parametrize(
    ("typed", "kind"),
    [
        ("decreases > 0", "invariant"),
        ("decreases - i == 3", "invariant"),
        ("decreases -i", "invariant"),
        ("decreases", "invariant"),
        ("diverges[i] > 0", "invariant"),
        ("decreases decreases", "decreases"),
        ("decreases: -i", "decreases"),
        ("loop variant -decreases", "decreases"),
        ("diverges decreases > 0", "diverges"),
    ],
)
def test_a_column_that_is_named_like_a_kind_of_move_keeps_working(typed, kind):
    statement = read_statement(typed, CLASHING)
    assert statement.kind == kind
    assert read_statement(statement.stored, CLASHING) == statement


@pytest.mark.parametrize(
    ("typed", "column", "words"),
    [
        ("decreases n, j", 14, 'no variable "j"'),
        ("decreases", 9, "something is missing"),
        ("decreases n,", 12, "something is missing"),
        ("decreases a", 11, "is an array"),
        ("decreases " + "i, " * 12 + "n", 45, "at most 12 parts"),
    ],
)
def test_a_mistake_is_pointed_at_where_it_was_typed(typed, column, words):
    with pytest.raises(InvalidAssertion, match=words) as raised:
        read_statement(typed, PLAIN)
    assert raised.value.column == column


def test_a_measure_is_translated_as_a_number():
    assert translated("decreases n - i + (i < 3)", PLAIN) | {"english": ""} == {
        "c": "decreases n - i + (i < 3)",
        "acsl": "loop variant n - i + (i < 3 ? 1 : 0);",
        "stormbound": None,
        "english": "",
    }
    assert translated("decreases n - i", PLAIN)["english"].startswith("each pass lowers n minus i, which is at least 0")
    assert translated("decreases n, i", PLAIN)["english"].endswith("that it changes: n; i")
    assert "i is greater than 0" in translated("diverges i > 0", PLAIN)["english"]
