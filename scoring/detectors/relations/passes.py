"""The ways through a loop's body, each as what it does to the variables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from scoring.assertions.operations import COMPARE
from scoring.assertions.tree import COMPARISONS, CONNECTIVES, Node, make, substitute, var
from scoring.budgets import Deadline
from scoring.detectors.relations.expansion import Expansion, TooManyTerms, expand, without_offset
from scoring.programs.form import Allocate, Assign, Assume, Branch, Call, Choose, Fill, Find, Head, Jump, Program, Store

_MOST_PATHS = 256
_LARGEST_EXPRESSION = 400
_LARGEST_DIVISOR = 8
_MOST_REMAINDERS = 2


# Each changed column's value after one pass, in terms of the columns before it. A name that is no column is unknown.
Pass = Mapping[str, Expansion]


@dataclass(frozen=True)
class _Path:
    position: int
    values: Mapping[str, Node]
    conditions: tuple[Node, ...] = ()


def passes(program: Program, position: int, deadline: Deadline) -> list[Pass]:
    """Raises TooLarge where there are too many."""
    head = program.head(position)
    columns = dict(zip(head.variables, program.scopes[head.loop].columns, strict=True))
    written = program.written_in(position)
    start = {
        name: var(columns[name].name) if name in columns else _unknown(name, position) for name in program.variables
    }
    found: list[Pass] = []
    for path in _paths(program, position, start, deadline):
        updates = {column.name: path.values[name] for name, column in columns.items() if name in written}
        for each in _by_remainder(updates, path.conditions):
            deadline.check()
            changed = {name: value for name, value in each.items() if value != Expansion.atom(var(name))}
            if changed not in found:
                found.append(changed)
        if len(found) > _MOST_PATHS:
            raise TooManyTerms
    return found


def _unknown(name: str, position: int) -> Node:
    return var(f"?{name} at {position}")


def _paths(program: Program, position: int, start: Mapping[str, Node], deadline: Deadline) -> Iterator[_Path]:
    """Those that come back to the head. An inner loop is taken to leave anything in what it writes."""
    head = program.head(position)
    waiting, forks = [_Path(position + 1, start)], 0
    while waiting:
        deadline.check()
        path = waiting.pop()
        here, values, conditions = path.position, path.values, path.conditions
        if here == position:
            yield path
        if not position < here < head.end:
            continue
        match step := program.code[here]:
            case Jump():
                if step.to == position or step.to > here:
                    waiting.append(_Path(step.to, values, conditions))
                continue
            case Branch():
                forks += 1
                if forks > 8 * _MOST_PATHS:
                    raise TooManyTerms
                condition = substitute(step.condition, values)
                waiting.append(_Path(step.otherwise, values, (*conditions, make("!", condition))))
                conditions = (*conditions, condition)
            case Assume():
                conditions = (*conditions, substitute(step.condition, values))
            case Assign():
                value = substitute(step.value, values)
                fits = value.size <= _LARGEST_EXPRESSION
                values = {**values, step.target: value if fits else _unknown(step.target, here)}
            case Choose() | Store() | Fill() | Find() | Allocate():
                values = {**values, step.target: _unknown(step.target, here)}
            case Head() | Call():
                written = program.written_by(program.code[here : getattr(step, "end", here + 1)])
                values = {**values, **{name: _unknown(name, here) for name in written}}
        waiting.append(_Path(here + 1, values, conditions))


def _by_remainder(updates: Mapping[str, Node], conditions: tuple[Node, ...]) -> Iterator[Pass]:
    """One pass for each remainder that the conditions allow, so that `y / 2` is half of `y`, or of `y - 1`.

    Only remainders that are not negative are tried. The rows, and then the prover, have the last word.
    """
    atoms = (atom for value in updates.values() for factors in expand(value).terms for atom in factors)
    halved = [without_offset(atom) for atom in atoms if atom.op == "%" and atom.args[1].op == "int"]
    remainders = [atom for atom in dict.fromkeys(halved) if 1 < atom.args[1].number <= _LARGEST_DIVISOR]
    del remainders[_MOST_REMAINDERS:]
    for values in product(*(range(atom.args[1].number) for atom in remainders)):
        known = {atom: Expansion.number(value) for atom, value in zip(remainders, values, strict=True)}
        if all(_truth(condition, known) is not False for condition in conditions):
            yield {name: expand(value, known) for name, value in updates.items()}


def _truth(condition: Node, known: Mapping[Node, Expansion]) -> bool | None:
    """None where it depends on more than what is known."""
    op = condition.op
    if condition.size > _LARGEST_EXPRESSION:
        return None
    if op in ("true", "false"):
        return op == "true"
    if op in CONNECTIVES:
        parts = [_truth(arg, known) for arg in condition.args]
        if op == "!":
            return None if parts[0] is None else not parts[0]
        if op in ("&&", "||") and (op == "||") in parts:
            return op == "||"
        return None if None in parts or op not in ("&&", "||") else op == "&&"
    value = expand(make("-", *condition.args) if op in COMPARISONS else condition, known).constant
    return None if value is None else bool(COMPARE.get(op, COMPARE["!="])(value, 0))
