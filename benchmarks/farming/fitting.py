"""Equations, bounds and residues that some rows happen to meet."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, product

from flint import fmpz_mat

from benchmarks.farming.language import Row, meaning

# The values of terms on some rows, by the term's text.
Table = dict[str, tuple[int, ...]]
_SPARE_ROWS, _LARGEST_COEFFICIENT = 3, 400


def table_of(terms: Iterable[str], rows: Sequence[Row]) -> Table:
    """The terms that have a value on every row."""
    columns = {term: tuple(map(meaning(term), rows)) for term in terms}
    return {term: tuple(map(int, each)) for term, each in columns.items() if None not in each and ... not in each}


def monomials(names: Sequence[str], degree: int) -> list[str]:
    return ["*".join(each) for size in range(1, degree + 1) for each in combinations_with_replacement(names, size)]


def equations(table: Table, terms: Iterable[str]) -> Iterator[str]:
    terms = [term for term in terms if term in table]
    rows = {(1, *row) for row in zip(*(table[term] for term in terms), strict=True)}
    if not rows:
        return
    kernel, count = fmpz_mat(sorted(rows)).nullspace()
    if not count or len(terms) + 1 - count + _SPARE_ROWS > max(len(rows), len(table[terms[0]]) // 2):
        return
    basis = fmpz_mat(kernel.transpose().tolist()[:count]).rref()[0]
    for vector in basis.tolist():
        common = vector[0]
        for each in vector:
            common = common.gcd(each)
        constant, *factors = (int(each // common) for each in vector)
        if max(map(abs, factors)) <= _LARGEST_COEFFICIENT:
            added = (f"{factor}*{term}" for factor, term in zip(factors, terms, strict=True) if factor)
            yield f"{' + '.join(added)} == {-constant}"


def polynomials(names: Sequence[str], rows: Sequence[Row], degree: int) -> Iterator[str]:
    """There are too few rows to fit everything at once, so it also takes a few columns at a time."""
    table = table_of(monomials(names, degree), rows)
    for each in range(1, degree + 1):
        yield from equations(table, monomials(names, each))
    for few, each in product((*combinations(names, 2), *combinations(names, 3)), range(2, degree + 1)):
        yield from equations(table, dict.fromkeys([*monomials(few, each), *names]))


def bounds(term: str, values: Sequence[int], numbers: Sequence[int]) -> Iterator[str]:
    """The nearest of the numbers on each side, and weaker ones to fall back on."""
    marks = sorted({*numbers, *(-each for each in numbers), *(each - 1 for each in numbers)})
    low, high = min(values), max(values)
    below, above = [each for each in marks if each <= low], [each for each in marks if each >= high]
    yield from (f"{term} >= {each}" for each in dict.fromkeys([*below[-2:], *([0] if low >= 0 else [])]))
    yield from (f"{term} <= {each}" for each in dict.fromkeys([*above[:2], *([0] if high <= 0 else [])]))


def sums(table: Table, groups: Iterable[Sequence[str]], factors: Sequence[int]) -> Iterator[tuple[str, list[int]]]:
    """The first term of each group, plus each multiple of the others."""
    for first, *others in (group for group in groups if all(term in table for term in group)):
        for chosen in product(factors, repeat=len(others)):
            text, values = first, list(table[first])
            for factor, term in zip(chosen, others, strict=True):
                text += f" {'+' if factor > 0 else '-'} {'' if abs(factor) == 1 else f'{abs(factor)}*'}{term}"
                values = [value + factor * each for value, each in zip(values, table[term], strict=True)]
            yield text, values


def bounded(
    table: Table, groups: Iterable[Sequence[str]], numbers: Sequence[int], factors: Sequence[int] = (1, -1)
) -> Iterator[str]:
    for text, values in sums(table, groups, factors):
        yield from bounds(text, values, numbers)


def residues(table: Table, groups: Iterable[Sequence[str]], modulus: int) -> Iterator[str]:
    factors = [each for each in (1, -1, 2, -2, 3, -3) if -modulus < 2 * each <= modulus]
    for text, values in sums(table, groups, factors):
        seen = {value % modulus for value in values}
        if len(seen) == 1:
            yield f"({text} - {seen.pop()}) % {modulus} == 0"
        elif modulus <= 8 and len(values) > 4 * modulus:
            yield from (f"({text} - {each}) % {modulus} != 0" for each in range(modulus) if each not in seen)
