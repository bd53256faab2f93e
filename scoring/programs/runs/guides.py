"""What the code just after each input asks of it, so that random runs meet preconditions and stay in loops.

Guides only steer the choice of inputs. The run still tests every condition itself, so a wrong guide costs a run and
never makes a wrong row.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from scoring.assertions.evaluation import checker, evaluator
from scoring.assertions.scope import Column, Scope, State
from scoring.assertions.tree import (
    COMPARISONS,
    CONNECTIVES,
    FALSE,
    Node,
    free_names,
    make,
    opposite,
    split,
    substitute,
    var,
)
from scoring.integers import IntegerType
from scoring.programs.form import (
    TEMPORARY,
    Allocate,
    Assert,
    Assign,
    Assume,
    Branch,
    Call,
    Choose,
    Head,
    Instruction,
    Jump,
    Program,
    successors,
)
from scoring.programs.runs.texts import TextRole, text_use

# A run must meet an `assumed` condition. It has to meet one that `leads` to arrive at a loop, and one that `stays` to
# make another pass. A `free` one only picks a branch.
Kind = Literal["assumed", "leads", "stays", "free"]

_LOOK_BACK, _LARGEST, _MOST_GUIDES = 120, 200, 12


@dataclass(frozen=True)
class Guide:
    kind: Kind
    condition: Node
    # The input comes first.
    scope: Scope

    @cached_property
    def holds(self) -> Callable[[State], bool | None]:
        return checker(self.condition, self.scope)

    @cached_property
    def gaps(self) -> list[Callable[[State], int | None]]:
        """For each comparison that the input is in, the difference of its sides."""
        parts, name = reversed(split(self.condition, *CONNECTIVES)), self.scope.columns[0].name
        atoms = [each for each in parts if each.op in COMPARISONS and name in free_names(each)]
        return [evaluator(make("-", *atom.args), self.scope) for atom in atoms[:6]]


@dataclass(frozen=True)
class Site:
    """A place where a run takes an input."""

    position: int
    label: str
    type: IntegerType
    # How many loops are around it.
    depth: int
    guides: tuple[Guide, ...]
    # The other variables that the guides read.
    others: tuple[str, ...]
    # For an input that is only ever tested against 0, the value that meets its one guide.
    coin: int | None
    # Its part in the program's texts, if it has one, and the characters that the program tests for.
    role: TextRole | None = None
    characters: tuple[int, ...] = ()


def sites_of(program: Program) -> dict[int, Site]:
    code = program.code
    heads = [(position, each) for position, each in enumerate(code) if isinstance(each, Head)]
    asked: dict[int, list[tuple[Kind, Node]]] = defaultdict(list)
    for position, kind, condition in _conditions(code, heads):
        for part in [condition] if kind in ("free", "stays") else split(condition):
            if found := _traced_to_input(code, position, kind, part):
                asked[found[0]].append(found[1:])
    sites, texts = {}, text_use(program)
    for position, each in enumerate(code):
        if isinstance(each, Choose | Allocate):
            free = [pair for pair in asked[position] if pair[0] == "free"]
            wanted = [pair for pair in asked[position] if pair[0] != "free"][:_MOST_GUIDES] + free[:1]
            others = sorted({name for _, condition in wanted for name in free_names(condition)} - {each.target})
            scope = Scope(tuple(Column(name) for name in (each.target, *others)))
            guides = tuple(Guide(kind, condition, scope) for kind, condition in wanted)
            coins = {make("!=", var(each.target), 0): 1, make("==", var(each.target), 0): 0}
            tested_once = each.target.startswith(TEMPORARY) and len(wanted) == 1
            coin = coins.get(wanted[0][1]) if tested_once else None
            depth = sum(start < position < head.end for start, head in heads)
            of = program.variables[each.target].type
            sites[position] = Site(
                position,
                each.label,
                of,
                depth,
                guides,
                tuple(others),
                coin,
                texts.roles.get(each.target),
                texts.characters,
            )
    return sites


def _conditions(code: Sequence[Instruction], heads: list[tuple[int, Head]]) -> Iterator[tuple[int, Kind, Node]]:
    # The positions from which a run can arrive at a head: any head from outside the loops, else the innermost one.
    onward = {start: _arriving(code, start, head.end) for start, head in heads}
    to_any = _arriving(code, -1, len(code))
    for position, each in enumerate(code):
        if isinstance(each, Assume):
            yield position, "assumed", each.condition
        elif isinstance(each, Branch):
            around = max((start for start, head in heads if start < position < head.end), default=None)
            good = to_any if around is None else onward[around]
            taken, not_taken = position + 1 in good, each.otherwise in good
            kind: Kind = "free" if taken == not_taken else "leads" if around is None else "stays"
            yield position, kind, each.condition if taken else opposite(each.condition)


def _arriving(code: Sequence[Instruction], start: int, end: int) -> set[int]:
    found = set()
    for position in reversed(range(start + 1, end)):
        each = code[position]
        if isinstance(each, Assert | Assume) and each.condition == FALSE:
            continue
        goes_back = isinstance(each, Jump) and start <= each.to <= position
        if (
            goes_back
            or (start < 0 and isinstance(each, Call))
            or any(following in found for following in successors(code, position))
        ):
            found.add(position)
    return found


def _traced_to_input(
    code: Sequence[Instruction], at: int, kind: Kind, condition: Node
) -> tuple[int, Kind, Node] | None:
    """The last input that a condition depends on, and the condition in the values that variables have there."""
    names = free_names(condition)
    for position in range(at - 1, max(-1, at - _LOOK_BACK), -1):
        each = code[position]
        if isinstance(each, Head) or condition.size > _LARGEST:
            break
        if isinstance(each, Branch | Jump) and kind == "assumed":
            # It may be asked on some paths only.
            kind = "leads"
        elif isinstance(each, Assign) and each.target in names:
            condition = substitute(condition, {each.target: each.value})
            names = free_names(condition) if condition.size <= _LARGEST else names
        elif isinstance(each, Choose | Allocate) and each.target in names:
            return position, kind, condition
    return None
