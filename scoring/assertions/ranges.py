"""The range that a quantifier's guard gives its variable. Evaluation and the solver both use it, so they agree."""

from collections.abc import Iterator
from functools import lru_cache

from scoring.assertions.formulas import shifted
from scoring.assertions.tree import Node, free_names, is_quantified, make, split, var

# `a op b` as `low + gap <= high`: whether the sides swap, and the gap.
_ORDERS = {"<": [(False, 1)], "<=": [(False, 0)], ">": [(True, 1)], ">=": [(True, 0)], "==": [(False, 0), (True, 0)]}
_MOST_GUARDS = 12


def guards(quantifier: Node) -> tuple[list[str], list[Node], Node]:
    """The variables of a run of like quantifiers, the conditions outside which it says nothing, and the rest."""
    names, found, body = [], [], quantifier
    while True:
        if body.op == quantifier.op:
            names.append(body.name)
            body = body.args[0]
        elif body.op == ("==>" if quantifier.op == "forall" else "&&"):
            found += split(body.args[0])
            body = body.args[1]
        elif quantifier.op == "forall" and body.op == "||" and body.args[0].op == "!":
            found += split(body.args[0].args[0])
            body = body.args[1]
        else:
            return names, found + ([body] if quantifier.op == "exists" else []), body


def isolate(side: Node, name: str, other: Node) -> Node | None:
    """What `name` equals when `side` equals `other`, if `side` is `name` plus or minus something else."""
    if side == var(name):
        return other
    if side.op in ("+", "-") and side.args[0] == var(name):
        return make("-" if side.op == "+" else "+", other, side.args[1])
    if side.op == "+" and side.args[1] == var(name):
        return make("-", other, side.args[0])
    return None


@lru_cache(maxsize=512)
def bounds(quantifier: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """Lower and upper bounds, both included, that mention neither this variable nor the ones inside it."""
    names, conditions, _ = guards(quantifier)
    orders = [
        (condition.args[swap], gap, condition.args[not swap])
        for condition in [each for each in conditions if each.op in _ORDERS and each.size < 200][:_MOST_GUARDS]
        for swap, gap in _ORDERS[condition.op]
    ]

    def limits(name: str, upper: bool, seen: set[str]) -> Iterator[Node]:
        seen.add(name)
        for low, gap, high in orders:
            side, other, shift = (low, high, -gap) if upper else (high, low, gap)
            limit = isolate(side, name, other)
            if limit is None:
                continue
            if free_names(limit).isdisjoint(names):
                yield shifted(limit, shift)
            elif limit.op == "var" and limit.name not in seen:
                yield from (shifted(each, shift) for each in limits(limit.name, upper, seen))

    def plain(limit: Node) -> bool:
        # A quantifier inside a bound would be translated once for the bound and once for the guard, at every depth.
        return not is_quantified(limit)

    lows, highs = (tuple(filter(plain, limits(names[0], upper, set()))) for upper in (False, True))
    return lows, highs
