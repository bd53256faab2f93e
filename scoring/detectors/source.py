"""What anyone finds by reading the program: what the loop leaves alone, the assumptions and the goal."""

from collections.abc import Iterator, Sequence

from scoring.assertions.formulas import spare_variables
from scoring.assertions.scope import Scope, at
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
    split,
    substitute,
    var,
    with_args,
)
from scoring.detectors.protocol import Finding, Scene
from scoring.programs.form import Allocate, Assert, Assign, Assume, Branch, Choose, Head, Instruction, Jump, Store

_LARGEST = 150


def detect(scene: Scene) -> Iterator[Finding]:
    program = scene.level.program
    if program is None:
        return
    for position, head in enumerate(program.code):
        if not isinstance(head, Head):
            continue
        scope = program.scopes[head.loop]
        now = {name: var(column.name) for name, column in zip(head.variables, scope.columns, strict=True)}
        for formula in _unchanged(scope):
            yield Finding(head.loop, formula, needs_proof=True)
        for condition in _candidates(program.code, position):
            scene.deadline.check()
            for part in split(condition):
                if part.size <= _LARGEST and free_names(part) and free_names(part) <= now.keys():
                    yield Finding(head.loop, _plain(substitute(part, now), scope), needs_proof=True)
        for condition in _assumptions(program.code[:position]):
            for part in split(condition):
                if part.size <= _LARGEST and free_names(part) <= now.keys():
                    yield from _of_entry_values(head.loop, _plain(substitute(part, now), scope), scope)


def _unchanged(scope: Scope) -> Iterator[Node]:
    for column in scope.columns:
        for earlier in (at(column.name, "LoopEntry"), at(column.name, "Pre")):
            if earlier in scope.positions:
                yield make("==", var(column.name), var(earlier))


def _of_entry_values(loop: int, assumption: Node, scope: Scope) -> Iterator[Finding]:
    """An assumption about variables that the loop changes still describes where they started."""
    changing = [name for name in free_names(assumption) if scope.column(name).changes]
    if changing:
        yield Finding(loop, substitute(assumption, {name: var(at(name, "LoopEntry")) for name in changing}), True)


def _assumptions(code: Sequence[Instruction]) -> Iterator[Node]:
    for instruction in code:
        if isinstance(instruction, Assume | Branch):
            yield instruction.condition
        if isinstance(instruction, Branch):
            # `if (n < 0) return;` is an assumption too.
            yield from map(opposite, split(instruction.condition, "||"))


def _candidates(code: Sequence[Instruction], head: int) -> Iterator[Node]:
    yield from _assumptions(code[:head])
    for position, instruction in enumerate(code):
        if isinstance(instruction, Assert):
            yield instruction.condition
            if position > head:
                yield _needed_at_head(code, head, position)


def _needed_at_head(code: Sequence[Instruction], head: int, goal: int) -> Node:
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
        needed[position] = after if after.size <= _LARGEST else TRUE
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


def _plain(formula: Node, scope: Scope) -> Node:
    """As an assertion can say it: without the overflow checks of `checked`, or the marks on quantifiers' variables."""
    spare = spare_variables(scope)

    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        if node.op in QUANTIFIERS:
            own = next(spare)
            return make(node.op, substitute(args[0], {node.name: own}), value=own.name)
        return args[0] if node.op == "fit" else with_args(node, args)

    return fold(formula, rebuild)
