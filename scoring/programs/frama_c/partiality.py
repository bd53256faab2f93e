"""What an invariant says just by having a value.

Here `a[i] == x` holds only where i is within a, and `p == pow(3, n)` only where n >= 0. ACSL gives every term a value,
so a proof that leant on such a fact needs it spelled out.
"""

from scoring.assertions.notation.definedness import where_defined
from scoring.assertions.ranges import bounds
from scoring.assertions.tree import (
    QUANTIFIERS,
    TRUE,
    Node,
    all_of,
    free_names,
    is_quantified,
    make,
    split,
    substitute,
    walk,
)

# Each quantifier doubles the facts.
_MOST_QUANTIFIERS = 3
_LARGEST = 300


def spelled_out(formula: Node) -> list[Node]:
    """The invariant, and then facts that follow from it here and would not in ACSL."""
    if formula.size > _LARGEST or sum(node.op in QUANTIFIERS for node in walk(formula)) > _MOST_QUANTIFIERS:
        return [formula]
    return [_with_real_witnesses(formula), *_needs(formula)]


def _is_plain(formula: Node) -> bool:
    return not is_quantified(formula)


def _with_real_witnesses(formula: Node) -> Node:
    if formula.op == "exists" and _is_plain(body := formula.args[0]):
        return make("exists", all_of([body, *_needs(body)]), value=formula.name)
    if formula.op == "&&":
        return all_of(map(_with_real_witnesses, formula.args))
    if formula.op == "==>":
        return make("==>", formula.args[0], _with_real_witnesses(formula.args[1]))
    return formula


def _needs(formula: Node) -> list[Node]:
    if formula.op == "&&":
        return [need for part in split(formula) for need in _needs(part)]
    if formula.op == "==>" and _is_plain(guard := formula.args[0]):
        then = _needs(formula.args[1])
        return [*_needs_of_plain(guard), *([make("==>", guard, all_of(then))] if then else [])]
    if formula.op == "forall":
        # Z3 finds nothing to instantiate a purely arithmetic quantifier with, and the ends of its range say as much.
        ends = [side[0] for side in bounds(formula) if side]
        return [_tidied(substitute(need, {formula.name: end})) for need in _needs(formula.args[0]) for end in ends]
    return _needs_of_plain(formula) if _is_plain(formula) else []


def _needs_of_plain(formula: Node) -> list[Node]:
    return list(dict.fromkeys(each for each in split(where_defined(formula)) if free_names(each)))


def _tidied(need: Node) -> Node:
    """Without the `0 <= 0` that putting an end for the variable leaves."""

    def kept(part: Node) -> list[Node]:
        return [each for each in split(part) if each.op != "<=" or each.args[0] != each.args[1]]

    if need.op != "==>":
        return need
    guard, then = all_of(kept(need.args[0])), all_of(kept(need.args[1]))
    return then if guard == TRUE else make("==>", guard, then)
