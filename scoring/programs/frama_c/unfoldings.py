"""One step of `pow` and `fact`, at the very terms that a loop's invariants use.

Given only a recursive definition, Z3 seldom finds the instance that a pass needs. These hold of all integers.
"""

from collections.abc import Collection, Iterable

from scoring.assertions.tree import Node, bound_names, free_names, make, walk

_MOST_TERMS, _LARGEST = 8, 30


def unfoldings(invariants: Iterable[Node], changing: Collection[str]) -> list[Node]:
    """`changing` names the columns that the loop writes."""
    terms: dict[Node, None] = {}
    for formula in invariants:
        bound = bound_names(formula)
        for node in walk(formula):
            if node.op in ("**", "fact") and node.size <= _LARGEST and bound.isdisjoint(free_names(node)):
                terms[node] = None
    moving = [each for each in terms if not free_names(each.args[-1]).isdisjoint(changing)]
    return [step for term in moving[:_MOST_TERMS] for step in _steps(term, changing)]


def _steps(term: Node, changing: Collection[str]) -> list[Node]:
    *base, count = term.args

    def step(lower: Node, upper: Node) -> Node:
        product = make("*", base[0] if base else upper, make(term.op, *base, lower))
        return make("==>", make(">", upper, 0), make("==", make(term.op, *base, upper), product))

    first = make("==>", make("==", count, 0), make("==", term, 1))
    if base and not free_names(base[0]).isdisjoint(changing):
        squared = make("**", make("*", base[0], base[0]), make("/", count, 2))
        halvings = [
            make("==>", make("&&", make(">", count, 0), make("==", make("%", count, 2), rest)), make("==", term, whole))
            for rest, whole in enumerate((squared, make("*", base[0], squared)))
        ]
        return [first, *halvings, step(make("-", count, 1), count)]
    return [first, step(count, make("+", count, 1)), step(make("-", count, 1), count)]
