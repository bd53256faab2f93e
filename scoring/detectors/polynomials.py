"""Polynomials over terms, and how to write one as a readable equation."""

from collections.abc import Sequence
from math import gcd

from flint import fmpz_mat

from scoring.assertions.formulas import equation
from scoring.assertions.tree import Node, product

# An exponent for each variable.
Monomial = tuple[int, ...]
Polynomial = dict[Monomial, int]


def null_vectors(rows: Sequence[Sequence[int]]) -> list[list[int]]:
    """A basis of the weights that make every row's sum zero, each in lowest terms."""
    kernel, count = fmpz_mat(rows).nullspace()
    lines = (list(map(int, line)) for line in kernel.transpose().tolist()[:count])
    return [[weight // divisor for weight in line] for line in lines for divisor in [gcd(*line)]]


def defined_by(polynomial: Polynomial) -> list[int]:
    """The variables that it can be solved for: those that appear once, alone."""
    alone = [monomial.index(1) for monomial in polynomial if sum(monomial) == 1]
    return [place for place in alone if sum(monomial[place] > 0 for monomial in polynomial) == 1]


def written(polynomial: Polynomial, variables: Sequence[Node], subject: int | None) -> Node:
    """That the polynomial is zero, highest degree first, and solved for the variable at `subject` if one is given."""
    monomials = sorted(polynomial, key=lambda monomial: (sum(monomial), monomial), reverse=True)
    parts = [(polynomial[monomial], product_of(monomial, variables)) for monomial in monomials]
    if subject is None:
        return equation(parts)
    return equation(parts, next(place for place, monomial in enumerate(monomials) if monomial[subject]))


def product_of(monomial: Monomial, variables: Sequence[Node]) -> Node | None:
    """Powers are spelled out, because solvers reason about products far better than about `**`."""
    factors = [variable for variable, exponent in zip(variables, monomial, strict=True) for _ in range(exponent)]
    return product(factors) if factors else None
