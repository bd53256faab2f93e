"""What anyone finds by reading the program: its invariants, what stays unchanged, the assumptions and the goal."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from scoring.assertions.fitting import read
from scoring.assertions.scope import Scope, at
from scoring.assertions.tree import Node, free_names, make, opposite, split, substitute, var
from scoring.detectors.carrying import LARGEST, goal_after_calls, needed_at_head, plain
from scoring.detectors.protocol import Finding, Scene
from scoring.errors import InvalidAssertion
from scoring.programs.form import Assert, Assume, Branch, Head, Instruction, Program


def detect(scene: Scene) -> Iterator[Finding]:
    program = scene.level.program
    if program is None:
        return
    yield from _own_invariants(program, scene)
    for position, head in enumerate(program.code):
        if not isinstance(head, Head):
            continue
        scope = program.scopes[head.loop]
        now = {name: var(column) for name, column in program.columns_at(position).items()}
        for formula in _unchanged(scope):
            yield Finding(head.loop, formula, needs_proof=True)
        later = _assumptions(program.code[position:]) if scope.function else ()
        for condition in (*_candidates(program.code, position), *later):
            scene.deadline.check()
            for part in split(condition):
                if part.size <= LARGEST and free_names(part) and free_names(part) <= now.keys():
                    yield Finding(head.loop, plain(substitute(part, now), scope), needs_proof=True)
        if scope.point == "exit":
            yield from (Finding(head.loop, each, True) for each in goal_after_calls(program, position))
        for condition in _assumptions(program.code[:position]) if scope.point == "loop" else ():
            for part in split(condition):
                if part.size <= LARGEST and free_names(part) <= now.keys():
                    yield from _of_entry_values(head.loop, plain(substitute(part, now), scope), scope)


def _own_invariants(program: Program, scene: Scene) -> Iterator[Finding]:
    """Each is tried as the file means it, and as a player's copy of it would be read.

    At its own loop it stays a fact while no run breaks it, since it may be true and need another to be proved. An outer
    loop's invariant is often wanted at an inner one too, where it is only a guess.
    """
    for own in program.own_invariants:
        for loop, scope in program.scopes.items():
            scene.deadline.check()
            readings = []
            if own.formula and free_names(own.formula) <= scope.positions.keys():
                readings.append(plain(own.formula, scope))
            with suppress(InvalidAssertion):
                readings.append(read(own.text, scope))
            for part in dict.fromkeys(part for each in readings for part in split(each)):
                if free_names(part):
                    yield Finding(loop, part, needs_proof=loop != own.loop)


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
                yield needed_at_head(code, head, position)
