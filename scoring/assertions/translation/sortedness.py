"""Z3 cannot get from sorted neighbours to sorted pairs, which takes induction. This makes that step for it."""

from scoring.assertions.formulas import shifted
from scoring.assertions.ranges import guards, isolate
from scoring.assertions.tree import Node, all_of, free_names, make, substitute, var

_TRANSITIVE = ("<", "<=", ">", ">=", "==")


def _offset(index: Node, name: str) -> int | None:
    """The c of `name + c`."""
    if index == var(name):
        return 0
    if index.op in ("+", "-") and index.args[0] == var(name) and index.args[1].op == "int":
        return index.args[1].number * (1 if index.op == "+" else -1)
    return None


def _is_bound(condition: Node, name: str) -> bool:
    if name not in free_names(condition):
        return True
    if condition.op not in _TRANSITIVE:
        return False
    limits = (isolate(side, name, other) for side, other in (condition.args, condition.args[::-1]))
    return any(limit is not None and name not in free_names(limit) for limit in limits)


def all_pairs(formula: Node) -> Node | None:
    """For `forall k; range ==> a[k] <= a[k+1]` and its like, the same order between any two elements."""
    if formula.op != "forall":
        return None
    names, conditions, body = guards(formula)
    if len(names) > 1 or body.op not in _TRANSITIVE or any(side.op != "index" for side in body.args):
        return None
    name, (left, right) = names[0], body.args
    first, second = _offset(left.args[1], name), _offset(right.args[1], name)
    if left.args[0] != right.args[0] or first is None or second is None or abs(first - second) != 1:
        return None
    # Order carries from neighbour to neighbour only across a range with no gaps.
    if not all(_is_bound(condition, name) for condition in conditions):
        return None
    # The new variables are the indices themselves, since Z3 matches `a[k]` far better than `a[k + 1]`.
    early, late, offset = var("#early"), var("#late"), min(first, second)
    ends = (shifted(early, -offset), shifted(late, -offset - 1))
    # The formula says nothing outside its range, even where a guard has no value there. The new range may be wider.
    moved = (substitute(condition, {name: end}) for end in ends for condition in conditions)
    in_range = [each for condition in moved for each in (make("defined", condition), condition)]
    indices = (early, late) if first < second else (late, early)
    ordered = make(body.op, *(make("index", left.args[0], index) for index in indices))
    pairs = make("==>", all_of([*in_range, make("<", early, late)]), ordered)
    return make("forall", make("forall", pairs, value="#late"), value="#early")
