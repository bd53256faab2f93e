"""Measures and divergences that need no idea of what a loop does. The passes that are known weed most of them out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, product

import z3

from benchmarks.farming.clues import Clues
from benchmarks.farming.fitting import monomials, polynomials, residues, table_of
from benchmarks.farming.language import COMPARISONS, Row, meaning, operands

_INT_MAX, _LARGEST_WEIGHT, _EFFORT = 2**31 - 1, 1_000, 3_000_000


@dataclass
class Passes:
    """One loop. `seen` starts with the shown passes, and grows by each counterexample."""

    clues: Clues
    changing: Sequence[str]
    runs: Sequence[Sequence[Row]]
    seen: list[tuple[Row, Row]]

    @property
    def counters(self) -> list[str]:
        return [name for name in self.clues.scalars if name in self.changing and not name.startswith("\\")][:5]

    @property
    def guard(self) -> str:
        return " && ".join(self.clues.usable(self.clues.guards[:1])) or "1"


def borne_out(text: str, passes: Passes) -> bool:
    """Whether every known pass lowers the measure; or some row is in the set, and no known pass leaves it."""
    kind, formula = text.split(" ", 1)
    if kind == "diverges":
        inside = meaning(formula)
        stays = all(inside(after) == 1 for before, after in passes.seen if inside(before) == 1)
        return stays and any(inside(row) == 1 for row in passes.clues.rows)
    parts = [meaning(each) for each in _parts(formula)]

    def falls(before: Row, after: Row) -> bool:
        for old, new in ((part(before), part(after)) for part in parts):
            if not (isinstance(old, int) and isinstance(new, int)):
                return False
            if old != new:
                return old >= 0 and old > new
        return False

    return all(falls(*each) for each in passes.seen)


def _parts(measure: str) -> list[str]:
    """It is split at the commas outside brackets."""
    parts = [""]
    for character in measure:
        if character == "," and parts[-1].count("(") == parts[-1].count(")"):
            parts.append("")
        else:
            parts[-1] += character
    return parts


def _signed(passes: Passes) -> list[str]:
    """Each counter, and the gap in each of the code's comparisons, both ways round."""
    tests = [each for guard in passes.clues.guards for each in operands(guard, "&&")] + passes.clues.tests
    gaps = passes.clues.usable(("-", *sides) for x in tests if x[0] in COMPARISONS for sides in (x[1:], x[:0:-1]))
    return list(dict.fromkeys([*passes.counters, *gaps, *(f"(0 - {name})" for name in passes.counters)]))[:16]


def gaps(passes: Passes) -> Iterator[str]:
    """Alone and in pairs, and each counter's distance from the ends of `int`."""
    terms = _signed(passes)
    yield from (f"decreases {each}" for each in (*terms, *(f"abs({each})" for each in terms)))
    yield from (f"decreases {weight}*{a} + {b}" for weight in (1, 2, 3) for a, b in permutations(terms, 2))
    yield from (f"decreases {_INT_MAX} {op} {name}" for name in passes.counters for op in "-+")


def phases(passes: Passes) -> Iterator[str]:
    terms = _signed(passes)[:10]
    for parts in (*permutations(terms, 2), *permutations(terms, 3)):
        yield f"decreases {', '.join(parts)}"
        yield f"decreases {', '.join(f'max({each} + 1, -1)' for each in parts)}"


def curves(passes: Passes) -> Iterator[str]:
    names = passes.counters
    for group in (each for size in range(1, len(names) + 1) for each in combinations(names, size)):
        yield f"decreases {' * '.join(group)}"
        yield from (f"decreases {' + '.join(map(form.format, group))}" for form in ("{0}*{0}", "abs({0})"))
    yield from (f"decreases {a} * pow(2, {b})" for a, b in permutations(names, 2))


def array_measures(passes: Passes) -> Iterator[str]:
    plain = ("{0}[_k]", "abs({0}[_k])", "{0}[_k]*{0}[_k]", "_k*{0}[_k]", "(len({0}) - _k)*{0}[_k]", "{0}[_k] != 0")
    for array in passes.clues.arrays:
        yield from (f"decreases sum(_k, 0, len({array}), {form.format(array)})" for form in plain)
        yield from (f"decreases sum(_k, 1, len({array}), {array}[_k - 1] {op} {array}[_k])" for op in COMPARISONS)


def weights(passes: Passes) -> Iterator[str]:
    """Linear and then quadratic measures, each fitted to all the passes that are known by then."""
    for terms in (passes.clues.scalars, monomials(passes.counters, 2)):
        tried = set[str]()
        while len(tried) < 3 and (measure := _fitted(terms, passes.seen)) and measure not in tried:
            tried.add(measure)
            yield f"decreases {measure}"


def _fitted(terms: Sequence[str], seen: Sequence[tuple[Row, Row]]) -> str | None:
    before, after = (table_of(terms, [each[end] for each in seen]) for end in (0, 1))
    unknowns = {term: z3.Int(f"w{place}") for place, term in enumerate(terms) if term in before and term in after}
    solver, constant = z3.Solver(), z3.Int("constant")
    solver.set(rlimit=_EFFORT)
    for place in range(len(seen)):
        old, new = (
            z3.Sum([constant, *(x * table[t][place] for t, x in unknowns.items())]) for table in (before, after)
        )
        solver.add(old >= 0, old > new)
    for most in (1, 2, 10, _LARGEST_WEIGHT):
        if solver.check([z3.And(-most <= each, each <= most) for each in (constant, *unknowns.values())]) == z3.sat:
            found = {term: solver.model().eval(x, True).as_long() for term, x in (unknowns | {"1": constant}).items()}
            return " + ".join(f"{weight}*{term}" for term, weight in found.items() if weight)
    return None


def trapped_by_signs(passes: Passes) -> Iterator[str]:
    """The loop's condition with one or two of the signs, orders and tests."""
    names, clues = passes.clues.scalars, passes.clues
    signs = [f"{name} {op} 0" for name in names for op in (">", "<", "==", ">=", "<=")]
    signs += [f"{a} >= {size}*{b}" for a, b in permutations(names, 2) for size in clues.numbers[1:]]
    signs += [f"{sign}{test}" for test in clues.usable(clues.tests) for sign in ("", "!")]
    for some in ((), *combinations(signs, 1), *combinations(signs[:40], 2)):
        yield f"diverges {' && '.join([passes.guard, *some])}"


def trapped_by_remainders(passes: Passes) -> Iterator[str]:
    names = passes.clues.scalars
    terms = [*(f"({a} {op} {b})" for a, b in combinations(names, 2) for op in "-+"), *passes.counters]
    for modulus, term, op in product(dict.fromkeys([2, 3, 5, *passes.clues.numbers[2:]]), terms, ("!=", "==")):
        yield f"diverges {passes.guard} && {term} % {modulus} {op} 0"


def trapped_like_a_run(passes: Passes) -> Iterator[str]:
    """The equations and remainders of each run that is not seen to end, and its last row."""
    names = passes.counters
    for run in sorted((x for x in passes.runs if meaning(passes.guard)(x[-1]) == 1), key=len, reverse=True):
        table = table_of(names, run)
        for fact in (*polynomials(names, run, 2), *residues(table, combinations(names, 2), 3)):
            yield f"diverges {passes.guard} && {fact}"
        yield f"diverges {' && '.join(f'{name} == {values[-1]}' for name, values in table.items()) or 1}"


ENDINGS: dict[str, Callable[[Passes], Iterator[str]]] = {
    each.__name__.replace("_", " "): each
    for each in (
        *(gaps, phases, curves, array_measures, weights),
        *(trapped_by_signs, trapped_by_remainders, trapped_like_a_run),
    )
}
