"""Whether a definition's recursion ends, and whether it is just a sum. Both look at its fitted body."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from scoring.assertions.formulas import shifted, total
from scoring.assertions.tree import (
    CONDITIONS,
    ORDERS,
    Node,
    fold,
    free_names,
    make,
    num,
    split,
    substitute,
    var,
    walk,
    with_args,
)
from scoring.programs.c.acsl.linear import ONE, Form, combined, follows, form_of, forms_of, known_from

_MOST_CALLS, _MOST_GUARDS = 24, 6
_POSITION = var("#k")


class _Step(NamedTuple):
    """A call that the body makes of itself, and the comparisons that hold wherever it matters."""

    operands: Sequence[Node]
    guards: Sequence[Node]


def measure_of(formals: Sequence[str], body: Node) -> Node | None:
    """A term that is at least 0 where the body calls itself, and that each such call lowers."""
    steps = list(dict.fromkeys(_steps(body)))
    if len(steps) > _MOST_CALLS:
        return None

    def falls(measure: Node, step: _Step) -> bool:
        after = substitute(measure, dict(zip(formals, step.operands, strict=True)))
        return follows(make("&&", make(">=", measure, 0), make("<", after, measure)), step.guards)

    guards = [form for each in steps[0].guards for form in forms_of(each)]
    plain = [form for form in guards if all(term == ONE or term.value in formals for term in form)][:_MOST_GUARDS]
    for form in [*plain, *(combined((1, a), (1, b)) for a, b in combinations(plain, 2))]:
        if all(falls(_term(form), step) for step in steps):
            return _term(form)
    for place, name in enumerate(formals):
        if all(_is_remainder(step.operands[place], var(name), step.guards) for step in steps):
            return make("abs", var(name))
    return None


def _is_remainder(term: Node, divisor: Node, guards: Sequence[Node]) -> bool:
    return term.op == "%" and term.args[1] == divisor and follows(make("!=", divisor, 0), guards)


def _steps(body: Node) -> Iterator[_Step]:
    stack: list[tuple[Node, tuple[Node, ...]]] = [(body, ())]
    while stack:
        node, guards = stack.pop()
        if node.op == "again":
            yield _Step(node.args, guards)
        # What is known of the first operand, where each of the others matters.
        firsts = {"?:": (True, False), "&&": (True,), "==>": (True,), "||": (False,)}.get(node.op, ())
        known: list[Sequence[Node]] = [(), *(list(known_from(node.args[0], each)) for each in firsts)]
        if node.op == "total":
            known = [(), (), [make("<=", node.args[0], var(node.name)), make("<", var(node.name), node.args[1])]]
        known += [()] * len(node.args)
        stack += [(arg, (*guards, *more)) for arg, more in zip(node.args, known, strict=False)][::-1]


def _term(form: Form) -> Node:
    return total((weight, None if term == ONE else term) for term, weight in form.items())


def range_of(formals: Sequence[str], body: Node) -> tuple[str, int, Node, Node] | None:
    """For a recursion that only steps one operand by 1 until it meets a bound: its name, the step, and from and to."""
    calls = {node for node in walk(body) if node.op == "again"}
    changed = [pair for each in calls for pair in zip(formals, each.args, strict=True) if pair[1] != var(pair[0])]
    if len(changed) != 1 or body.op != "?:" or body.args[0].op not in ORDERS:
        return None
    (name, after), position = changed[0], var(changed[0][0])
    step = form_of(make("-", after, position))
    recurs = [_recurs(each) for each in body.args]
    if step not in ({ONE: 1}, {ONE: -1}) or recurs[0] or all(recurs[1:]):
        return None
    [[guard]] = map(forms_of, known_from(body.args[0], recurs[1]))
    if guard.get(position) != -step[ONE] or any(name in free_names(term) for term in guard if term != position):
        return None
    if step[ONE] < 0:
        # It goes on while `position - 1 >= start`.
        return name, -1, _term(combined((-1, guard), (1, {position: 1, ONE: -1}))), position
    return name, 1, position, _term(combined((1, guard), (1, {position: 1, ONE: 1})))


def as_sum(formals: Sequence[str], body: Node) -> Node | None:
    """The same function without recursion, if each step only adds a term. The solver knows much more about sums."""
    if not (found := range_of(formals, body)):
        return None
    name, step, start, stop = found
    base, onward = sorted(body.args[1:], key=_recurs)
    added = _added(onward)
    if added is None or name in free_names(base):
        return None
    moved = make("+", _POSITION, 1) if step < 0 else _POSITION
    term = fold(substitute(added, {name: moved}), _tidied)
    return _sum(term, start, stop) if base == num(0) else make("+", base, _sum(term, start, stop))


def _recurs(term: Node) -> bool:
    return any(node.op == "again" for node in walk(term))


def _added(term: Node) -> Node | None:
    """What is added to the one call that the term makes."""
    if term.op == "?:" and not _recurs(term.args[0]):
        then, otherwise = map(_added, term.args[1:])
        return then and otherwise and make("?:", term.args[0], then, otherwise)
    parts = split(term, "+")
    others = [each for each in parts if each.op != "again"]
    if len(others) != len(parts) - 1 or any(map(_recurs, others)):
        return None
    return total((1, each) for each in others)


def _tidied(node: Node, args: Sequence[Node]) -> Node:
    node = with_args(node, args)
    if node.op == "-" and args[0] == make("+", _POSITION, 1) and args[1].op == "int":
        return shifted(_POSITION, 1 - args[1].number)
    if node.op == "?:" and args[0].op in CONDITIONS and {args[1], args[2]} == {num(0), num(1)}:
        return args[0] if args[1] == num(1) else make("!", args[0])
    if node.op == "!" and args[0].op == "==":
        return make("!=", *args[0].args)
    return node


def _sum(term: Node, start: Node, stop: Node) -> Node:
    """As `sum` or `count` where it is one, which is how players and machines write it."""
    cases: list[tuple[str, Node, tuple[Node, ...]]] = [("sum", term, ())]
    if term.op == "==":
        cases = [("count", one, (other,)) for one, other in (term.args, term.args[::-1])]
    for op, read, value in cases:
        steady = not any(_POSITION.name in free_names(each) for each in value)
        if steady and read.op == "index" and read.args[1].args[1:] == (_POSITION,) and read.args[1].op == "+":
            offset = read.args[1].args[0]
            if _POSITION.name not in free_names(offset):
                return make(op, read.args[0], make("+", offset, start), make("+", offset, stop), *value)
    return make("total", start, stop, term, value=_POSITION.name)
