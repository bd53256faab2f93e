from pathlib import Path

import pytest

from scoring.corpus import rules as rules_module
from scoring.corpus.rules import Shape, load_rules, read_rules, shape_verdict
from scoring.errors import Refusal

PUBLISHED, STRICT = load_rules("published"), load_rules("strict")
TEXT = Path(rules_module.__file__).with_name("published.toml").read_text()


@pytest.mark.parametrize(
    ("text", "detectable", "shape"),
    [
        ('FGt (Add (Const) (Var "depth")) (Mul (Const 2) (Const (-1)))', True, "FGt(VAR)(CON)"),
        ("x == q*y + r", True, "FEq(VAR)(VAR)"),
        ("list->next->size != t[3].size", True, "FNeq(VAR)(VAR)"),
        ("sizeof(4) == 8", True, "FEq(CON)(CON)"),
        ("p != NULL", True, "FNeq(VAR)Null"),
        ("x <= 1 || true", True, "FOr(FNot(FGt(VAR)(CON)))(FTrue)"),
        ("Ffalse", True, "FFalse"),
        ("NULL != p", False, "FNeq(Null)(VAR)"),
        ("0 == NULL", False, "FEq(CON)Null"),
        ("x > 0 && 1 + a[i] > 0", False, "ArrayIx(VAR)(VAR)"),
        ("\\valid(p) || !\\valid(p)", False, "FValid(VAR)(CON)(CON)"),
        ("FEq (Deref (Const 4)) Error", False, "Deref(CON)"),
        ('FEq (GetField Null "f") (Const 1)', False, "GetField(Null)NAME"),
    ],
)
def test_a_verdict_names_the_shape_or_the_part_that_no_rule_covers(text, detectable, shape):
    assert shape_verdict(text, PUBLISHED) == Shape(detectable, shape)


def test_what_stormbound_cannot_say_has_no_verdict():
    assert shape_verdict("\\forall integer k; a[k] > 0", PUBLISHED) is None


def test_strict_drops_the_five_weak_assumptions_and_nothing_else():
    assert (len(PUBLISHED.conversions), len(PUBLISHED.detectable)) == (25, 15 + 2)
    assert PUBLISHED.conversions.items() ^ STRICT.conversions.items() == {((op, "VAR", "VAR"), "VAR") for op in "+-*/%"}
    assert PUBLISHED.detectable == STRICT.detectable
    assert shape_verdict("x == q*y + 1", STRICT) == Shape(False, "Mul(VAR)(VAR)")


@pytest.mark.parametrize(("setting", "verdicts"), [("all", [1, 0, 0]), ("any", [1, 1, 0]), ("none", [0, 0, 0])])
def test_compounds_are_a_setting(setting, verdicts):
    rules = read_rules(TEXT.replace('compounds = "all"', f'compounds = "{setting}"'), "mine")
    texts = ["x > 0 || y > 0", "\\valid(p) || y > 0", "!\\valid(p)"]
    assert [shape_verdict(text, rules).detectable for text in texts] == verdicts


def test_a_copied_rule_file_can_be_extended(tmp_path):
    path = tmp_path / "mine.toml"
    edited = TEXT.replace('"FTrue",', '"FTrue", "fvalid (var) (con) (con)",') + '"ArrayIx(VAR)(VAR)" = "VAR"\n'
    path.write_text(edited, encoding="utf-8-sig", newline="\r\n")
    assert shape_verdict("\\valid(a[i])", load_rules(str(path))) == Shape(True, "FValid(VAR)(CON)(CON)")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"Deref(VAR)"', '"Dref(VAR)"', "must start with one of"),
        ('"Deref(VAR)"', '"Deref(VAR)(VAR)"', "1 operands"),
        ('"Deref(VAR)" = "VAR"', '"Deref(VAR)" = "PTR"', '"VAR" or "CON"'),
        ('compounds = "all"', 'compound = "all"', 'Did you mean "compounds"'),
        ('compounds = "all"', 'compounds = "most"', '"all", "any" or "none"'),
    ],
)
def test_a_mistake_in_a_rule_file_is_refused_with_its_line(old, new, words):
    with pytest.raises(Refusal) as caught:
        read_rules(TEXT.replace(old, new), "mine")
    assert words in caught.value.cause
    assert caught.value.line == TEXT[: TEXT.index(old)].count("\n") + 1


def test_unknown_rules_are_refused_with_the_built_in_names():
    with pytest.raises(Refusal, match="published and strict"):
        load_rules("lenient")
