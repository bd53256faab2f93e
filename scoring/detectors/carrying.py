"""Conditions carried back through the code to a loop's head."""

from collections.abc import Sequence

from scoring.assertions.formulas import spare_variables
from scoring.assertions.scope import Scope
from scoring.assertions.tree import (
    FALSE,
    QUANTIFIERS,
    TRUE,
    Node,
    all_of,
    fold,
    free_names,
    make,
    opposite,
    substitute,
    with_args,
)
from scoring.programs.form import Allocate, Assert, Assign, Assume, Branch, Choose, Head, Instruction, Jump, Store

LARGEST = 150


def needed_at_head(code: Sequence[Instruction], head: int, goal: int) -> Node:
    """What must hold at a head for a part of the goal to hold, on the paths to it that meet no other head."""
    needed: dict[int, Node] = {}
    chosen = {each.target for each in code[head:goal] if isinstance(each, Choose)}
    for position in range(goal, head, -1):
        after = needed.get(position + 1, TRUE)
        match code[position]:
            case Assert(_, condition, _) if position == goal:
                after = FALSE if condition.op == "int" and not condition.number else condition
            case Assign(_, target, value):
                after = substitute(after, {target: value})
            case Store(_, target) | Choose(_, target) | Allocate(_, target) if target in free_names(after):
                after = TRUE
            case Assume(_, condition):
                after = _if(condition, after)
            case Branch(_, condition, otherwise):
                after = _either_way(
                    condition, after, needed.get(otherwise, TRUE), not chosen.isdisjoint(free_names(condition))
                )
            case Jump(_, to):
                after = needed.get(to, TRUE) if to > position else TRUE
            case Head():
                after = TRUE
        needed[position] = after if after.size <= LARGEST else TRUE
    return needed[head + 1]


def _if(condition: Node, consequence: Node) -> Node:
    if consequence in (TRUE, FALSE):
        return TRUE if consequence == TRUE else opposite(condition)
    return make("==>", condition, consequence)


def _either_way(condition: Node, then: Node, otherwise: Node, is_chosen: bool) -> Node:
    if then == otherwise:
        return then
    parts = (then, otherwise) if is_chosen else (_if(condition, then), _if(opposite(condition), otherwise))
    return all_of(part for part in parts if part != TRUE)


def plain(formula: Node, scope: Scope) -> Node:
    """As an assertion can say it: without the overflow checks of `checked`, or the marks on quantifiers' variables."""
    spare = spare_variables(scope)

    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        if node.op in QUANTIFIERS:
            own = next(spare)
            return make(node.op, substitute(args[0], {node.name: own}), value=own.name)
        return args[0] if node.op == "fit" else with_args(node, args)

    return fold(formula, rebuild)
