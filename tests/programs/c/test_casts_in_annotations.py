import json

import pytest
from django.core.management import CommandError

from tests.support.frama_c import goals_left
from tests.support.play import run

SAME = r"""/*@ requires \valid_read((char *) one + (0 .. n - 1)) && \valid_read((char *) other + (0 .. n - 1));
    ensures \result ==> \forall integer k; 0 <= k < n ==> ((char *) one)[k] == ((char *) other)[k]; */
int same(const void *one, const void *other, unsigned n) {
    const char *l = one, *r = other;
    unsigned i = 0;
    while (i < n && l[i] == r[i]) i++;
    return i == n;
}
"""
INVARIANTS = "i <= n", r"\forall integer k; 0 <= k < i ==> l[k] == r[k]"


@pytest.fixture
def prove(tmp_path):
    def proving(source, *flags):
        (path := tmp_path / "same.c").write_text(source)
        result = json.loads(run("prove", str(path), *INVARIANTS, "--integers", "checked", "--json", *flags))
        return result["entry"], result["preserved"], result["goal"]

    return proving


def test_a_cast_gives_a_void_pointer_exactly_its_range_of_bytes(prove):
    assert prove(SAME) == ("holds", "holds", "holds")
    assert prove(SAME.replace("other + (0 .. n - 1)", "other + (0 .. n - 2)"))[2] == "fails"


def test_frama_c_accepts_the_cast(prove, tmp_path):
    prove(SAME, "--acsl", str(tmp_path / "proof.c"))
    assert goals_left((tmp_path / "proof.c").read_text(), tmp_path) == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [("const char *l", "const int *l"), ("const void *", "const int *"), ("(char *) one", "(int *) one")],
)
def test_a_cast_that_would_change_the_count_of_elements_is_refused(prove, old, new):
    with pytest.raises(CommandError, match=r"same\.c:1: cannot read this annotation: .* bytes"):
        prove(SAME.replace(old, new))
