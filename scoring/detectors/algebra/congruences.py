"""What divides what on some rows: congruences such as `(x - y + 2*n) % 5 == 0`, and greatest common divisors."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import gcd, lcm

from flint import fmpq_mat, fmpz, fmpz_mat

from scoring.assertions.formulas import congruence, total
from scoring.assertions.tree import Node, make, num

_MOST_ROWS, _LARGEST_MODULUS = 200, 1_000
# With few rows to spare, some congruence holds by chance.
_SPARE_ROWS = 10


def congruences(terms: Sequence[Node], rows: Sequence[Sequence[int]]) -> Iterator[Node]:
    """All the linear ones, each modulo a prime power. A term that is a linear function of earlier ones is left out."""
    if not terms or len(rows) < len(terms) + _SPARE_ROWS:
        return
    first = rows[0]
    steps = fmpz_mat([[value - start for value, start in zip(row, first, strict=True)] for row in rows[:_MOST_ROWS]])
    basis = [line for line in steps.hnf().tolist() if any(line)]
    pivots = [next(at for at, each in enumerate(line) if each) for line in basis]
    # A step is in the lattice just when its product with each column of the basis's inverse is whole.
    inverse = fmpq_mat([[line[at] for line in basis] for at in pivots]).inv().tolist() if basis else []
    for column in inverse:
        whole = lcm(*(int(each.q) for each in column))
        for prime, power in fmpz(whole).factor() if whole <= _LARGEST_MODULUS else ():
            modulus = int(prime**power)
            weights = [int((each * whole).p) for each in column]
            # The same congruence, with a weight of 1 and the others as small as can be.
            unit = pow(next(each for each in weights if each % prime), -1, modulus)
            half = (modulus - 1) // 2
            parts = [((unit * each + half) % modulus - half, at) for each, at in zip(weights, pivots, strict=True)]
            term = total((weight, terms[at]) for weight, at in parts if weight)
            yield congruence(term, sum(weight * first[at] for weight, at in parts), modulus)


def common_divisors(terms: Sequence[Node], rows: Sequence[Sequence[int]]) -> Iterator[Node]:
    """Where the greatest common divisor of two terms is a number, one of the terms, or that of two others."""
    if len(rows) < len(terms) + _SPARE_ROWS:
        return
    columns = dict(zip(terms, zip(*rows[:_MOST_ROWS], strict=True), strict=True))
    known = {values: term for term, values in columns.items()}
    for pair in combinations(terms, 2):
        divisor, values = make("gcd", *pair), tuple(map(gcd, *map(columns.__getitem__, pair)))
        same = num(values[0]) if len(set(values)) == 1 else known.setdefault(values, divisor)
        if same != divisor and all(len(set(columns[each])) > 2 for each in pair):
            yield make("==", divisor, same)
