import pytest

from scoring.detectors.daikon import detect
from tests.support.detecting import drawn, implies, texts


def with_index(change):
    """Rows of an array, an index up to its length, and what `change` makes of them: the array and one more value."""

    def draw(pick):
        array = tuple(pick(-500, 500) for _ in range(pick(2, 9)))
        index = pick(1, len(array))
        return (index, *change(array, index))

    return drawn("i a v", draw)


def each(body, low="0", high="len(a)"):
    return rf"\forall integer t; {low} <= t < {high} ==> {body}"


@pytest.mark.parametrize(
    ("change", "claim"),
    [
        (lambda a, i: (a, len(a)), "v == len(a) && i <= len(a)"),
        (lambda a, i: (a, a[i - 1]), "v == a[i-1]"),
        (lambda a, i: ((*a, 9), (*a, 9)[i]), "v == a[i]"),
        (lambda a, i: (tuple(x % 9 for x in a), 0), each("a[t] >= 0")),
        (lambda a, i: (tuple(x % 2 * 7 for x in a), 0), each("a[t] == 0 || a[t] == 7")),
        (lambda a, i: (tuple(2 ** (x % 9) for x in a), 0), each("pow2(a[t])")),
        (lambda a, i: (tuple(sorted(a)), 0), each("a[t] <= a[t+1]", high="len(a) - 1")),
        (lambda a, i: ((*sorted(a[:i], reverse=True), *a[i:]), 0), each("a[t] >= a[t+1]", high="i - 1")),
        (lambda a, i: ((*range(i), *a[i:]), 0), each("a[t] == t", high="i")),
        (lambda a, i: (a, a[a[0] % len(a)]), r"\exists integer t; 0 <= t < len(a) && a[t] == v"),
        (lambda a, i: (a, max(a[:i])), each("a[t] <= v", high="i") + r" && \exists integer u; 0 <= u < i && a[u] == v"),
        (lambda a, i: (a, min(a[i:], default=0) - 1), each("a[t] > v", low="i")),
        (lambda a, i: (a, sum(a[:i])), "v == sum(a, 0, i)"),
        (lambda a, i: (a, sum(a[i:])), "v == sum(a, i, len(a))"),
        (lambda a, i: (tuple(dict.fromkeys([*a, 501, 502, 503]))[: len(a)], 0), "a[0] != a[1] || len(a) < 2"),
        (lambda a, i: (a, a), "a == v"),
        (lambda a, i: (a, (*a[:i], *(x ^ 5 for x in a[i:]))), each("a[t] == v[t]", high="i")),
        (lambda a, i: (a, tuple(2 * x + 3 for x in a)), each("v[t] == 2*a[t] + 3")),
        (lambda a, i: (a, tuple(x + x % 4 for x in a)), each("a[t] <= v[t]")),
        (lambda a, i: (a, tuple(x * x for x in a)), each("v[t] == a[t]*a[t]")),
        (lambda a, i: (a, a[::-1]), each("a[t] == v[len(a) - 1 - t]")),
    ],
)
def test_an_array_template_is_found(change, claim):
    assert implies(detect, with_index(change), claim)


def test_a_relation_of_three_arrays_is_beyond_the_checklist():
    def draw(pick):
        a, b = (tuple(pick(-50, 50) for _ in range(4)) for _ in range(2))
        return a, b, tuple(map(sum, zip(a, b, strict=True)))

    assert implies(detect, drawn("a b c", draw), each("c[t] == a[t] + b[t]")) is False


def test_what_holds_of_an_array_is_not_repeated_for_its_slices():
    found = texts(detect, with_index(lambda a, i: (tuple(x % 9 for x in a), a[0])))
    assert [text for text in found if text.endswith("a[k] >= 0")] == [
        r"\forall integer k; 0 <= k && k < len(a) ==> a[k] >= 0"
    ]


def test_a_quantifier_avoids_the_names_of_columns():
    level = drawn("a k", lambda pick: ((pick(0, 9), pick(0, 9)), pick(-50, 50)))
    assert r"\forall integer j; 0 <= j && j < len(a) ==> a[j] >= 0" in texts(detect, level)
