import pytest

from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import translations
from scoring.assertions.scope import Column, Scope
from scoring.errors import InvalidAssertion

SCOPE = Scope((*map(Column, ("x", "n", "u", "sum")), Column("a", "array")), {"N": 10})


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("sum == 2x", "sum == 2*x"),
        ("2sum == n(n+1)", "2*sum == n*(n + 1)"),
        ("sum == n(n+1)(2n+1)/6", "sum == n*(n + 1)*(2*n + 1)/6"),
        ("x == -3n**2 + 2(n - 1)", "x == -3*n**2 + 2*(n - 1)"),
        ("x == (n/2)(n + 1) + 2N", "x == (n/2)*(n + 1) + 2*N"),
        ("2a[n] > 3abs(x)", "2*a[n] > 3*abs(x)"),
        (r"\forall k; 0 <= k < n ==> 2a[k] == k(k + 1)", r"\forall k; 0 <= k < n ==> 2*a[k] == k*(k + 1)"),
        ("sum(a) == 0x1F + 2l", "sum(a, 0, len(a)) == 31 + 2"),
    ],
)
def test_a_product_needs_no_sign_where_nothing_else_fits(text, meant):
    assert read(text, SCOPE) == read(meant, SCOPE)
    assert translations(text, SCOPE) == translations(meant, SCOPE)


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("a(n) > 0", "a", "a[i]"),
        ("x == 1/2n", "1/2n", "ambiguous"),
        ("x == sum/n(n+1)", "sum/n(n+1)", "ambiguous"),
        ("x == 2**2n", "2**2n", "ambiguous"),
        ("x == 2u", "2u", "2*u"),
        ("x == n (x > 0)", "n", "no function"),
        ("x == g(n)", "g", "no function"),
    ],
)
def test_any_other_reading_is_refused(text, marked, words):
    with pytest.raises(InvalidAssertion) as caught:
        read(text, SCOPE)
    assert text[caught.value.column - 1 :][: caught.value.width] == marked
    assert words in str(caught.value)
