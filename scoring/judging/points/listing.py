"""Tells a list of cases from an invariant that merely has a few of them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from scoring.assertions.evaluation import evaluator
from scoring.assertions.tree import COMPARISONS, Node, free_names, is_costly, make, walk
from scoring.level import Loop, SampledLevel
from scoring.programs.proofs.claims import Claim

# A term cut into this many cases is a table. Fewer do, if each picks out only a pass or two of the loop.
_MANY_CASES, _MANY_NARROW_CASES = 6, 3
_LARGEST_COMPARISON = 80
# Cases can be written in endless ways, but each needs its own numbers, or else a great deal of text.
_MOST_NUMBERS_IN_ONE, _MOST_NUMBERS_IN_A_PROOF, _MOST_NODES_IN_A_PROOF = 9, 12, 500
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def _tests(formula: Node, loop: Loop) -> Iterator[tuple[Node, bool, int]]:
    """Each comparison of a term with a number: whether it picks that one value, or cuts just after it."""
    for node in walk(formula):
        # A term is evaluated on thousands of rows here, even one that the assertion itself never gets to.
        if node.op not in COMPARISONS or node.size > _LARGEST_COMPARISON or is_costly(node):
            continue
        for op, (term, other) in ((node.op, node.args), (_MIRRORED.get(node.op, node.op), node.args[::-1])):
            if not free_names(other) and free_names(term) and free_names(term) <= loop.scope.positions.keys():
                # `n - 3 == 0` picks the same case as `n == 3`.
                if term.op in ("+", "-") and not free_names(term.args[1]):
                    term, other = term.args[0], make("-" if term.op == "+" else "+", other, term.args[1])
                if (value := evaluator(other, loop.scope)(())) is not None:
                    yield term, op in ("==", "!="), value - (op in ("<", ">="))


def _narrow_cases(term: Node, picks: set[int], cuts: Sequence[int], loop: Loop) -> int:
    value_of = evaluator(term, loop.scope)
    passes: dict[tuple[bool, int], set[int]] = defaultdict(set)
    for row in loop.rows[:5_000]:
        if (value := value_of(row.state)) is not None and (cuts or value in picks):
            passes[(True, value) if value in picks else (False, bisect_left(cuts, value))].add(loop.stage(row))
    return sum(len(each) <= 2 for each in passes.values())


def _numbers(formula: Node) -> set[int]:
    return {abs(node.number) for node in walk(formula) if node.op == "int"}


def listings_in_proof(formulas: Sequence[Node], loop: Loop) -> set[Node]:
    """Of the assertions that a proof needs at one loop, some that it must do without if it is not to be a table."""
    numbers = set[int]().union(*map(_numbers, formulas))
    if len(numbers) > _MOST_NUMBERS_IN_A_PROOF or sum(each.size for each in formulas) > _MOST_NODES_IN_A_PROOF:
        return {max(formulas, key=lambda each: (len(_numbers(each)), each.size))}
    return _by_cases(formulas, loop)


def listed_in(level: SampledLevel, proof: Sequence[Claim]) -> set[Claim]:
    """`listings_in_proof`, at every loop."""
    at = {loop: [each.formula for each in proof if each.loop == loop.number] for loop in level.loops}
    return {Claim(loop.number, each) for loop, here in at.items() for each in listings_in_proof(here, loop)}


def listings(parts: Sequence[Node], loop: Loop) -> set[Node]:
    """Those parts of an assertion that only list cases."""
    return _by_cases(parts, loop) | {part for part in parts if len(_numbers(part)) > _MOST_NUMBERS_IN_ONE}


def _by_cases(formulas: Iterable[Node], loop: Loop) -> set[Node]:
    """Those of the formulas that, between them, go through some term's values one by one."""
    tests: dict[Node, set[tuple[bool, int]]] = defaultdict(set)
    testers: dict[Node, set[Node]] = defaultdict(set)
    for formula in formulas:
        for term, picks_one, value in _tests(formula, loop):
            tests[term].add((picks_one, value))
            testers[term].add(formula)
    found: set[Node] = set()
    for term, cases in tests.items():
        picks = {value for picks_one, value in cases if picks_one}
        cuts = sorted(value for picks_one, value in cases if not picks_one)
        if len(cases) >= _MANY_CASES or (
            len(cases) >= _MANY_NARROW_CASES and _narrow_cases(term, picks, cuts, loop) >= _MANY_NARROW_CASES
        ):
            found |= testers[term]
    return found
