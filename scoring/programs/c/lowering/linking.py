"""A draft to flat code: labels become positions, and loops are checked to nest."""

from collections.abc import Sequence
from dataclasses import replace

from scoring.assertions.tree import free_names, num
from scoring.errors import Refusal
from scoring.programs.c.arithmetic import negation
from scoring.programs.c.lowering.draft import HALT, Draft, Mark, flattened
from scoring.programs.form import (
    Assign,
    Assume,
    Branch,
    Call,
    Choose,
    Head,
    Instruction,
    Jump,
    Procedure,
    Return,
    Write,
    expressions_of,
    successors,
)

MAX_INSTRUCTIONS = 20_000
MAX_LOOP_DEPTH = 12

Flat = list[Instruction | Mark]


def link(draft: Draft) -> tuple[list[Instruction], dict[int, Procedure]]:
    """The code, whose heads still name their sites, and its procedures."""
    items: Flat = [*flattened(draft.items), Mark(HALT)]
    items = _with_guards_as_assumptions(_without_idle_marks(_without_idle_jumps(items)))
    positions: dict[int, int] = {}
    code: list[Instruction] = []
    for item in items:
        if isinstance(item, Mark):
            positions[item.label] = len(code)
        else:
            code.append(item)
    if len(code) > MAX_INSTRUCTIONS:
        raise Refusal(f"with calls inlined, the program passes the limit of {MAX_INSTRUCTIONS:,} instructions")
    labels = {positions[each.to]: each.to for each in code if isinstance(each, Call)}
    for position, each in enumerate(code):
        if isinstance(each, Branch):
            code[position] = replace(each, otherwise=positions[each.otherwise])
        elif isinstance(each, Jump | Call):
            code[position] = replace(each, to=positions[each.to])
        elif isinstance(each, Head):
            code[position] = replace(each, end=positions[each.end])
    _nest_loops(code)
    _drop_unread_inputs(code)
    return code, _procedures_of(code, labels, draft)


def _without_idle_jumps(items: Flat) -> Flat:
    kept: Flat = []
    here: set[int] = set()
    for item in reversed(items):
        if isinstance(item, Mark):
            here.add(item.label)
        elif isinstance(item, Jump) and item.to in here and item.to != HALT:
            continue
        else:
            here = set()
        kept.append(item)
    return kept[::-1]


def _without_idle_marks(items: Flat) -> Flat:
    used = {HALT, *(getattr(each, field, HALT) for each in items for field in ("to", "otherwise", "end"))}
    return [each for each in items if not isinstance(each, Mark) or each.label in used]


def _with_guards_as_assumptions(items: Flat) -> Flat:
    """`if (!c) exit(1);` is an assumption, and so is `if (!c) return;` ahead of the loops."""
    last = max((place for place, each in enumerate(items) if not isinstance(each, Mark)), default=-1)
    final = {each.label for each in items[last + 1 :] if isinstance(each, Mark)}
    kept: Flat = []
    before_loops = True
    for item in items:
        before_loops &= not isinstance(item, Head)
        match kept[-2:], item:
            case [Branch() as test, Jump(to=to)], Mark(label=label) if label == test.otherwise and (
                to == HALT or (before_loops and to in final)
            ):
                kept[-2:] = [Assume(test.line, negation(test.condition))]
        kept.append(item)
    return kept


def _nest_loops(code: list[Instruction]) -> None:
    """A loop made by a goto takes in the whole of any loop that starts within it."""
    heads: list[tuple[int, Head]] = []
    for position in reversed(range(len(code))):
        if isinstance(head := code[position], Head):
            for start, inner in reversed(heads):
                if start < head.end < inner.end:
                    code[position] = head = replace(head, end=inner.end)
            heads.append((position, head))
    for position, head in heads:
        if sum(start <= position < outer.end for start, outer in heads) > MAX_LOOP_DEPTH:
            raise Refusal(f"loops are nested past the limit of {MAX_LOOP_DEPTH}", line=head.line)
    for position, each in enumerate(code):
        if isinstance(each, Branch | Jump):
            to = successors(code, position)[-1]
            if any(start < to < head.end and not start <= position < head.end for start, head in heads):
                raise Refusal("a jump into the middle of a loop is not supported", line=each.line)


def _drop_unread_inputs(code: list[Instruction]) -> None:
    """In `int n; n = unknown();` the first value is never seen, so players should not be told of it as an input."""
    bits = {each.target: 1 << position for position, each in enumerate(code) if isinstance(each, Choose)}
    reads = []
    for each in code:
        names = {name for node in expressions_of(each) for name in free_names(node)}
        if isinstance(each, Call | Return):
            names = set(bits)
        reads.append(sum(bits.get(name, 0) for name in (set(each.variables) if isinstance(each, Head) else names)))
    live, changed = [0] * (len(code) + 1), True
    while changed:
        changed = False
        for position in reversed(range(len(code))):
            each, after = code[position], 0
            for successor in successors(code, position):
                after |= live[successor]
            written = bits.get(each.target, 0) if isinstance(each, Assign | Choose) else 0
            before = reads[position] | after & ~written
            changed |= before != live[position]
            live[position] = before
    for position, each in enumerate(code):
        if isinstance(each, Choose) and not live[position + 1] & bits[each.target]:
            code[position] = Assign(each.line, each.target, num(0))


def _procedures_of(code: Sequence[Instruction], labels: dict[int, int], draft: Draft) -> dict[int, Procedure]:
    """`labels` has the label that each start had."""
    found: dict[int, Procedure] = {}
    for start in sorted({each.to for each in code if isinstance(each, Call)}):
        end = next(place for place in range(start, len(code)) if isinstance(code[place], Return))
        heads = ((place, code[place]) for place in range(start, end))
        entry, exit_ = (at for at, each in heads if isinstance(each, Head) and draft.sites[each.loop].point != "loop")
        body = next(at for at in range(entry + 1, end) if not _copies_input(code[at]))
        written = frozenset(each.target for each in code[start:end] if isinstance(each, Write))
        own = frozenset(name for name in written if draft.owners.get(name, labels[start]) == labels[start])
        called = frozenset(each.to for each in code[start:end] if isinstance(each, Call))
        found[start] = Procedure(start, entry, body, exit_, end, own, written - own, called)
    while True:
        wider = {start: _with_callees(each, [found[to] for to in each.reaches]) for start, each in found.items()}
        if wider == found:
            return found
        found = wider


def _copies_input(instruction: Instruction) -> bool:
    return isinstance(instruction, Assign) and ", Pre)" in instruction.target


def _with_callees(procedure: Procedure, callees: Sequence[Procedure]) -> Procedure:
    changes = procedure.changes.union(*(each.changes for each in callees)) - procedure.own
    return replace(procedure, changes=changes, reaches=procedure.reaches.union(*(each.reaches for each in callees)))
