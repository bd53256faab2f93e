"""Conditions carried back through the code to a loop's head."""

from collections.abc import Mapping, Sequence

from scoring.assertions.formulas import spare_variables
from scoring.assertions.scope import Scope
from scoring.assertions.tree import (
    BINDERS,
    FALSE,
    TRUE,
    Node,
    all_of,
    fold,
    free_names,
    make,
    opposite,
    rebound,
    split,
    substitute,
    var,
    walk,
    with_args,
)
from scoring.programs.form import (
    Allocate,
    Assert,
    Assign,
    Assume,
    Branch,
    Call,
    Choose,
    Fill,
    Find,
    Head,
    Instruction,
    Jump,
    Program,
    Return,
    Store,
    expressions_of,
)

LARGEST = 150
# How many instructions before a call may be making its arguments.
_ARGUMENTS = 24


def needed_at_head(code: Sequence[Instruction], head: int, goal: int) -> Node:
    """What must hold at a head for a part of the goal to hold, on the paths to it that meet no other head."""
    [condition] = expressions_of(code[goal])
    return carried(code, head, goal, FALSE if condition.op == "int" and not condition.number else condition)


def carried(code: Sequence[Instruction], head: int, place: int, wanted: Node, *, past_stores: bool = False) -> Node:
    """What must hold at a head for `wanted` to hold on arriving at `place`, on the paths that meet no other head.

    The place may be the head of this loop, or of one around it. A path that loses track of `wanted` asks for nothing.
    """
    needed = {place: wanted}
    last = place if place > head else len(code)
    chosen = {each.target for each in code[head:last] if isinstance(each, Choose)}
    for position in range(last - 1, head, -1):
        after = needed.get(position + 1, TRUE)
        match code[position]:
            case Assign(_, target, value):
                after = substitute(after, {target: value})
            case Store() as store if past_stores:
                after = _before_store(after, store)
            case Store() | Fill() | Find() | Choose() | Allocate() as write if write.target in free_names(after):
                after = TRUE
            case Assume(_, condition):
                after = _if(condition, after)
            case Branch(_, condition, otherwise):
                after = _either_way(
                    condition, after, needed.get(otherwise, TRUE), not chosen.isdisjoint(free_names(condition))
                )
            case Jump(_, to):
                after = needed.get(to, TRUE) if to > position or to == place else TRUE
            case Head() | Call() | Return():
                after = TRUE
        needed[position] = after if after.size <= LARGEST else TRUE
    return needed.get(head + 1, TRUE)


def _before_store(after: Node, store: Store) -> Node:
    array = var(store.target)
    if any(array in node.args for node in walk(after) if node.op not in ("index", "len")):
        return TRUE

    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        node = with_args(node, args)
        if node.op != "index" or args[0] != array:
            return node
        return (
            store.value if args[1] == store.index else make("?:", make("==", args[1], store.index), store.value, node)
        )

    return fold(after, rebuild)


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
        if node.op in BINDERS:
            return rebound(node, args, next(spare).name)
        return args[0] if node.op == "fit" else with_args(node, args)

    return fold(formula, rebuild)


def goal_at_loop(program: Program, loop: int) -> list[Node]:
    """What the parts of the goal that follow a loop's head need there, in terms of its columns."""
    found = []
    for position, head in enumerate(program.code):
        if isinstance(head, Head) and head.loop == loop:
            found += _goal_in(program, position, program.columns_at(position), program.scopes[loop])
            found += goal_after_calls(program, position)
    return found


def goal_after_calls(program: Program, exit_: int) -> list[Node]:
    """What the goal needs just after each call that returns by this exit, where the exit's columns can say it."""
    code, columns, found = program.code, program.columns_at(exit_), []
    for position, call in enumerate(code):
        if isinstance(call, Call) and (procedure := program.procedures[call.to]).exit == exit_:
            names = dict(columns)
            # An argument that is a plain copy of the caller's variable gives that variable its column.
            for each in [*code[max(0, position - _ARGUMENTS) : position], *code[procedure.start : procedure.entry]][
                ::-1
            ]:
                if isinstance(each, Assign) and each.value.op == "var" and each.target in names:
                    names.setdefault(each.value.name, names[each.target])
            found += _goal_in(program, position, names, program.scopes[program.head(exit_).loop])
    return found


def _goal_in(program: Program, position: int, columns: Mapping[str, str], scope: Scope) -> list[Node]:
    code, now = program.code, {name: var(column) for name, column in columns.items()}
    goals = (at for at in range(position, len(code)) if isinstance(code[at], Assert))
    parts = (part for goal in goals for part in split(needed_at_head(code, position, goal)) if part != TRUE)
    return [plain(substitute(part, now), scope) for part in parts if free_names(part) <= now.keys()]
