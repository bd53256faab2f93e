"""Guesses that need no idea of what a loop does. Most are false, and the rows weed those out."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations, product

from benchmarks.farming.clues import Clues
from benchmarks.farming.fitting import bounded, equations, monomials, polynomials, residues, table_of
from benchmarks.farming.language import (
    COMPARISONS,
    Row,
    Tree,
    meaning,
    operands,
    parse,
    replaced,
    rewritten,
    show,
    subtrees,
)

_ORDERS = ("==", "<", "<=", ">", ">=", "!=")
_FEWEST_ROWS, _MOST_CELLS = 4, 16


def _whole_rows(clues: Clues) -> list[Row]:
    return [row for row in clues.rows if row.keys() >= set(clues.scalars)]


def _groups(names: Sequence[str], *sizes: int) -> list[tuple[str, ...]]:
    return [group for size in sizes for group in combinations(names, size)]


def _goal_parts(clues: Clues) -> list[Tree]:
    def dropped(tree: Tree) -> list[Tree]:
        return list(tree[1:]) if tree[0] in ("&&", "||") else [tree[2]] if tree[0] == "==>" else []

    parts = [part for goal in clues.goals for part in operands(goal, "&&")]
    return list(dict.fromkeys([*parts, *(each for part in parts for each in rewritten(part, dropped))]))[:24]


def _variants(clues: Clues, tree: Tree) -> Iterator[Tree]:
    names = clues.scalars
    near: list[Tree] = [*names, *((op, name, "1") for name in names for op in "+-")]
    near += [*(("-", *pair) for pair in permutations(names, 2)), *(("/", name, "2") for name in names)]
    old = [each for each in dict.fromkeys(subtrees(tree)) if each in clues.rows[0] or str(each).isdigit()]
    old = [each for each in old if each not in clues.arrays]
    yield tree
    yield from (replaced(tree, {one: other}) for one in old for other in near)
    yield from rewritten(tree, lambda each: near[: 3 * len(names)] if each in old else [])
    yield from (replaced(tree, {one: other, other: one}) for one, other in combinations(names, 2))


def goal(clues: Clues) -> Iterator[str]:
    """With a counter for a bound, a conjunct dropped, or variables swapped."""
    return (show(each) for part in _goal_parts(clues) for each in _variants(clues, part))


def weakenings(clues: Clues) -> Iterator[str]:
    """The goal's equations as inequalities and congruences, and its terms fitted to the columns."""
    parts = [part for part in _goal_parts(clues) if part[0] in COMPARISONS]
    for _, left, right in (each for part in parts for each in _variants(clues, part) if each[0] in COMPARISONS):
        yield from (show((op, left, right)) for op in ("<=", ">="))
        yield from (f"{show(('-', left, right))} % {modulus} == 0" for modulus in (2, 3))
    yield from _related(clues, clues.usable(each for each in clues.pieces if each[0] not in ("&&", "||", "==>")))


def plants(clues: Clues) -> Iterator[str]:
    for guard, part in product(clues.guards, _goal_parts(clues)):
        yield from (show(("||", each, part)) for each in (guard, *operands(guard, "&&")))


def hints(clues: Clues) -> Iterator[str]:
    """Each run of words in the hint, or in a comment, that reads as an assertion or a term."""
    text = " ".join([clues.level["hint"], *re.findall(r"//(.*)", clues.level["code"] or "")])
    spoken = {"plus": "+", "minus": "-", "times": "*", "twice": "2 *", "equals": "==", "is": "==", "modulo": "%"}
    words = [spoken.get(word, word) for word in re.findall(r"\w+|[=!<>]=|[^\s.,`]", text)]
    runs = (parse(" ".join(words[start:end])) for start in range(len(words)) for end in range(start + 2, start + 16))
    found = clues.usable(filter(None, runs))
    yield from found
    yield from _related(clues, found)


def fits(clues: Clues) -> Iterator[str]:
    return polynomials(clues.scalars, _whole_rows(clues), 3)


def octagons(clues: Clues) -> Iterator[str]:
    names, table = clues.scalars, table_of(clues.scalars, _whole_rows(clues))
    yield from bounded(table, _groups(names, 1, 2, 3), clues.numbers)
    factors = [sign * each for each in dict.fromkeys([2, 3, *clues.numbers[2:]]) for sign in (1, -1)]
    yield from bounded(table, permutations(names, 2), clues.numbers, factors)
    yield from bounded(table, permutations(names, 3), (0, 1), (-1, -2))


def products(clues: Clues) -> Iterator[str]:
    names = clues.scalars
    terms = monomials(names, 2)[len(names) :]
    table = table_of([*names, *terms], _whole_rows(clues))
    yield from bounded(table, [*_groups(terms, 1, 2), *product(terms, names)], (0, 1), (1, -1, -2))
    yield from bounded(table, [(term, *pair) for term in terms for pair in combinations(names, 2)], (0,))


def parities(clues: Clues) -> Iterator[str]:
    names = clues.scalars
    table = table_of(monomials(names, 2), _whole_rows(clues))
    for modulus in dict.fromkeys([2, 3, 4, *clues.numbers[2:]]):
        yield from residues(table, [*_groups(names, 1, 2, 3), *product(list(table)[len(names) :], names)], modulus)
    yield from residues(table, _groups(names, 4, 5), 2)
    for divisor, group in product(names, _groups(names, 1, 2)):
        yield from (f"({op.join(group)}) % {divisor} == 0" for op in "+-" if divisor not in group)


def _related(clues: Clues, terms: Sequence[str]) -> Iterator[str]:
    """Equations, bounds and parities between some terms and the columns."""
    names, table = clues.scalars, table_of([*clues.scalars, *terms], _whole_rows(clues))
    terms = list({values: term for term, values in reversed(table.items()) if term not in names}.values())[::-1]
    for few in [*_groups(terms, 1), *_groups(terms[:40], 2)]:
        yield from equations(table, [*few, *names])
    yield from bounded(table, [*_groups(terms, 1), *product(terms, names), *_groups(terms[:25], 2)], (0, 1))
    yield from residues(table, product(terms, names), 2)


def functions(clues: Clues) -> Iterator[str]:
    names = clues.scalars
    terms = [f"{function}({one}, {other})" for function in ("gcd", "min", "max") for one, other in _groups(names, 2)]
    terms += [f"abs({' - '.join(group)})" for group in _groups(names, 1, 2)]
    terms += [form.format(name) for form in ("pow(2, {})", "({} / 2)", "({} % 2)", "fact({})") for name in names]
    yield from (f"pow2({name})" for name in names)
    yield from _related(clues, terms)


def _conditions(clues: Clues) -> list[str]:
    tests = [*clues.usable(clues.tests), *(f"({name} % 2 == 0)" for name in clues.scalars)]
    tests += [f"({name} {op} 0)" for name in clues.scalars for op in ("==", ">")]
    tests += [f"({one} {op} {other})" for one, other in _groups(clues.scalars, 2) for op in ("<", "==")]
    cases = [f"({name} % {size} == {rest})" for name in clues.scalars for size in (3, 4) for rest in range(size)]
    return [*(each for test in tests for each in (test, f"!{test}")), *cases]


def splits(clues: Clues) -> Iterator[str]:
    names, rows, seen = clues.scalars, _whole_rows(clues), set()
    everywhere = {*polynomials(names, rows, 1), *bounded(table_of(names, rows), _groups(names, 1, 2), (0, 1))}
    for condition in _conditions(clues):
        places = tuple(place for place, row in enumerate(rows) if meaning(condition)(row) == 1)
        if _FEWEST_ROWS <= len(places) < len(rows) and places not in seen:
            seen.add(places)
            some = [rows[place] for place in places]
            table = table_of(names, some)
            found = [*polynomials(names, some, 2), *bounded(table, _groups(names, 1, 2), (0, 1))]
            found += residues(table, _groups(names, 1, 2), 2)
            yield from (f"{condition} ==> {each}" for each in found if each not in everywhere)


def case_lists(clues: Clues) -> Iterator[str]:
    """A column's few values, and what the others are at each."""
    rows = _whole_rows(clues)
    for name in clues.scalars:
        values = sorted({row[name] for row in rows})
        if len(values) <= 5:
            yield " || ".join(f"{name} == {value}" for value in values)
        for value in values[:5]:
            table = table_of(clues.scalars, [row for row in rows if row[name] == value])
            found = [*equations(table, table), *bounded(table, _groups(clues.scalars, 1), clues.numbers)]
            yield from (f"{name} == {value} ==> {each}" for each in found)


def _ranges(clues: Clues) -> list[tuple[str, str]]:
    ends = [*clues.counters, *(f"{name} + 1" for name in clues.counters)]
    return [*product(("0", "1"), ends), *product(ends, clues.counters)]


def _at_each_place(clues: Clues) -> list[Tree]:
    """The code's expressions over arrays, with `_k` for a counter."""
    reads = [each for each in clues.pieces if any(part[0] == "[]" for part in subtrees(each))]
    moved = (replaced(each, {name: "_k"}) for each in reads for name in dict.fromkeys(subtrees(each)) if name[0] != "[")
    plain: list[Tree] = [("[]", array, "_k") for array in clues.arrays]
    indexed = (each for each in moved if any(part[0] == "[]" and "_k" in subtrees(part[2]) for part in subtrees(each)))
    known = {**clues.rows[0], "_k": 0}
    return [each for each in dict.fromkeys([*plain, *indexed]) if meaning(show(each))(known) is not ...]


def quantifiers(clues: Clues) -> Iterator[str]:
    found = _at_each_place(clues)
    cells = [show(each) for each in found if each[0] == "[]"]
    others = [*clues.scalars, "0", "1", "_k", *clues.usable(each for each in clues.pieces if each[0] == "[]")]
    others += [*(f"{array}[_k - 1]" for array in clues.arrays), *(show(each) for each in found if each[0] in "[]+-*")]
    bodies = [f"{cell} {op} {other}" for cell in cells for other in others if other != cell for op in _ORDERS]
    bodies += [f"{sign}{show(each)}" for each in found if each[0] in COMPARISONS for sign in ("", "!")]
    for (low, high), body in product(_ranges(clues), bodies):
        yield f"\\forall integer _k; {low} <= _k < {high} ==> {body}"
        if " == " in body and low == "0":
            yield f"{high} > 0 ==> \\exists integer _k; 0 <= _k < {high} && {body}"
    for (low, high), array, op in product(_ranges(clues), clues.arrays, _ORDERS[1:]):
        yield f"\\forall integer _j, _k; {low} <= _j < _k < {high} ==> {array}[_j] {op} {array}[_k]"


def totals(clues: Clues) -> Iterator[str]:
    found = [each for each in _at_each_place(clues) if each[0] not in ("\\forall", "\\exists", "sum", "count")]
    ranges = [each for each in _ranges(clues) if "+" not in "".join(each)]
    terms = [f"sum(_k, {low}, {high}, {show(each)})" for each in found for low, high in ranges]
    terms += [f"{array}[{name}{step}]" for array in clues.arrays for name in clues.counters for step in ("", " - 1")]
    yield from _related(clues, [*(f"{array}[0]" for array in clues.arrays), *terms])


def cells(clues: Clues) -> Iterator[str]:
    """Each element of a small board as a column of its own."""
    for array in clues.arrays:
        if len({len(row.get(array, ())) for row in clues.rows}) == 1 and len(clues.rows[0][array]) <= _MOST_CELLS:
            names = [f"{array}[{place}]" for place in range(len(clues.rows[0][array]))]
            table = table_of([*clues.scalars, *names], _whole_rows(clues))
            yield from equations(table, table)
            yield from bounded(table, _groups(names, 1), (0, 1))
            yield from residues(table, _groups(names, 2, 3, 4), 2)


def contracts(clues: Clues) -> Iterator[str]:
    """The result as what some `return` gives, under the code's tests, and against powers and triangular numbers."""
    if "\\result" in clues.scalars:
        returned = clues.usable(filter(None, map(parse, re.findall(r"return\s+([^;]+);", clues.code))))
        tests = [each for test in clues.usable(clues.tests) for each in (test, f"!{test}")]
        yield from (f"{test} ==> \\result {op} {value}" for test in tests for value in returned for op in _ORDERS)
        forms = ("pow(2, {0})", "({0} * ({0} + 1) / 2)", "({0} * ({0} - 1) / 2)", "({0} * {0})")
        yield from _related(clues, [form.format(name) for form in forms for name in clues.scalars])


RECIPES: dict[str, Callable[[Clues], Iterator[str]]] = {
    each.__name__.replace("_", " "): each
    for each in (
        *(octagons, parities, fits, goal, quantifiers, totals, splits, contracts, cells),
        *(functions, weakenings, products, hints, case_lists, plants),
    )
}
