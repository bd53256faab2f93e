"""The pointer parameters that a contract puts in one array, by ordering, subtracting or equating them."""

from collections.abc import Collection, Iterator, Sequence

from scoring.assertions.tree import ORDERS, Node, split
from scoring.graphs import reachable


def shared_arrays(requirements: Sequence[Node], pointers: Sequence[str]) -> list[tuple[list[str], bool]]:
    """Each group of two or more, and whether its first is known to come before the others."""
    groups = {name: [name] for name in pointers}
    for one, other in (each for whole in requirements for each in _relations(whole, pointers)):
        joined = [name for name in pointers if name in groups[one] or name in groups[other]]
        groups |= dict.fromkeys(joined, joined)
    # The pairs that are required outright to be in this order, with nothing added to either.
    ordered = {
        (part.args[0].name, part.args[1].name)[:: -1 if part.op[0] == ">" else 1]
        for whole in requirements
        for part in split(whole)
        if part.op in ORDERS and all(each.op == "var" for each in part.args)
    }

    def later(name: str) -> Iterator[str]:
        return (after for before, after in ordered if before == name)

    found = []
    for group in {id(each): each for each in groups.values() if len(each) > 1}.values():
        first = next((name for name in group if reachable([name], later) >= set(group)), None)
        found.append((sorted(group, key=lambda name: name != first), first is not None))
    return found


def _relations(root: Node, pointers: Collection[str]) -> Iterator[tuple[str, str]]:
    """To say that two pointers differ, or have no difference, is not to relate them."""
    waiting = [(root, True)]
    while waiting:
        node, is_asserted = waiting.pop()
        if node.op == "defined" and not is_asserted:
            continue
        op = node.name if node.op == "same" else node.op
        if op in (*ORDERS, "-", "==" if is_asserted else "!="):
            one, other = (_base(each, pointers) for each in node.args)
            if one and other and one != other:
                yield one, other
        waiting += [(each, is_asserted != (op == "!")) for each in node.args]


def _base(term: Node, pointers: Collection[str]) -> str | None:
    while term.op in ("at", "view", "+", "-"):
        if term.op == "-" and _base(term.args[1], pointers):
            return None
        term = term.args[0]
    return term.name if term.op == "var" and term.name in pointers else None
