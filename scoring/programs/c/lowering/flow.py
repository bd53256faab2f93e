"""What only a whole pass shows: pointers that are read before they are set, inputs that are strings, and more."""

from collections.abc import Sequence

from scoring.assertions.addresses import INVALID, ZERO
from scoring.assertions.tree import num, walk
from scoring.errors import Refusal
from scoring.graphs import reachable
from scoring.programs.c.lowering.bindings import TABLE_HINT, Cell
from scoring.programs.c.lowering.draft import HALT, Draft, Item, LoopSite, Mark, Note, flattened
from scoring.programs.c.lowering.storage import Slot, Stored, leaves_of
from scoring.programs.form import (
    Allocate,
    Assign,
    Branch,
    Call,
    Fill,
    Head,
    Instruction,
    Jump,
    Return,
    Store,
    expressions_of,
)

Flat = Sequence[Instruction | Mark]


def review(draft: Draft) -> None:
    items = [*flattened(draft.items), Mark(HALT)]
    _find_strings(draft, items)
    if not draft.plan.has_changed:
        _compare_copies(draft, items)
    if draft.plan.is_general and not draft.plan.has_changed:
        _follow_pointers(draft, items)


def copies_of_loops(draft: Draft, items: Flat) -> dict[int, list[LoopSite]]:
    """By the `id` of the loop's node."""
    copies: dict[int, list[LoopSite]] = {}
    for site in (draft.sites[each.loop] for each in items if isinstance(each, Head)):
        copies.setdefault(id(site.node), []).append(site)
    return copies


def _find_strings(draft: Draft, items: Flat) -> None:
    """A `char *` input is a string if the text of the program reads it before it writes it."""
    undecided = dict(draft.possible_strings)
    for each in items:
        if isinstance(each, Mark) or not undecided:
            continue
        nodes = (node for root in expressions_of(each) for node in walk(root))
        for read in [node.args[0].name for node in nodes if node.op in ("index", "strlen")]:
            if read in undecided:
                draft.plan.learn("string", undecided.pop(read))
                if not draft.plan.is_general:
                    draft.plan.generalise()
        if isinstance(each, Store | Fill):
            undecided.pop(each.target, None)


def _compare_copies(draft: Draft, items: Flat) -> None:
    """A loop has one list of columns, in however many calls it is."""
    for first, *others in copies_of_loops(draft, items).values():
        for site in others:
            if (list(site.cells), site.regions, list(site.earlier)) == (
                list(first.cells),
                first.regions,
                list(first.earlier),
            ):
                continue
            if draft.plan.is_general:
                _even_out(draft, [first, *others])
            if draft.plan.has_changed:
                break
            odd = site.cells.keys() ^ first.cells.keys()
            odd = odd or {name for name, each in site.regions.items() if first.regions.get(name) != each}
            cause = f"the calls of {site.function}() pass different kinds of value as {', '.join(sorted(odd))}"
            raise Refusal(f"{cause}, so its loop's columns differ", line=site.line)


def _even_out(draft: Draft, copies: Sequence[LoopSite]) -> None:
    """Keep the function's pointers apart, and give each as many targets in one call as it has in any other."""
    draft.plan.learn("apart", copies[0].function)
    for name in copies[0].names:
        variables = [each.storage for site in copies if isinstance(each := site.names.get(name), Stored)]
        for leaves in zip(*([leaf for _, leaf, _ in leaves_of(each)] for each in variables), strict=True):
            slots = [each for each in leaves if isinstance(each, Slot)]
            most = max((each.targets for each in slots), key=len, default=[])
            for slot in (each for each in slots if len(each.targets) < len(most)):
                slot.targets += [each for each in most if each not in slot.targets][: len(most) - len(slot.targets)]
                draft.plan.has_changed = True


def _follow_pointers(draft: Draft, items: Flat) -> None:
    plan = draft.plan
    slots = list(
        dict.fromkeys(each.subject for each in items if isinstance(each, Note) and isinstance(each.subject, Slot))
    )
    bits = {slot: 1 << place for place, slot in enumerate(slots)}
    successors = _successors(items)
    live, reached = _live(items, successors, bits), reachable([0], successors.__getitem__)
    unset = {slot for slot in slots if live[0] & bits[slot]}
    declared_unset, loop_end = set(unset), -1
    ends = {to: position for position, following in enumerate(successors) for to in following if to < position}
    for position, each in enumerate(items):
        loop_end = max(loop_end, ends.get(position, -1))
        if not isinstance(each, Note) or position not in reached:
            continue
        if each.event == "unset" and isinstance(each.subject, Slot):
            declared_unset.add(each.subject)
            if live[position + 1] & bits[each.subject]:
                unset.add(each.subject)
        elif each.event == "begins" and position < loop_end and live[position]:
            for slot in (slot for slot in slots if live[position] & bits[slot]):
                if any(plan.origins[target][0] == each.subject for target in slot.targets):
                    cause = f'this makes an object anew in a loop, while "{slot.name}" may still point to the last one'
                    raise Refusal(f"{cause}, which is not supported. {TABLE_HINT}", line=each.line)
    for slot in unset:
        plan.has_changed |= slot.habits.lowest != INVALID
        slot.habits.lowest = INVALID
    draft.prologue[:0] = _first_values([slot for slot in slots if slot.selector or slot in declared_unset])


def _first_values(slots: Sequence[Slot]) -> list[Item]:
    """What these pointers may point into is read, and is a column, on paths that have not made it."""
    items: dict[str, Item] = {}
    targets = [target for slot in slots for target in slot.targets]
    seen: set[Cell | Slot] = set()
    waiting: list[Cell | Slot] = [*slots, *(leaf for each in targets for _, leaf, _ in leaves_of(each))]
    while waiting:
        if (leaf := waiting.pop()) in seen:
            continue
        seen.add(leaf)
        if isinstance(leaf, Cell):
            name = leaf.variable
            items[name] = Allocate(0, name, ZERO, True, "") if leaf.is_array else Assign(0, name, ZERO)
            continue
        for name in filter(None, (leaf.selector, leaf.offset, *leaf.span)):
            items[name] = Assign(0, name, num(leaf.habits.lowest) if name == leaf.selector else ZERO)
        waiting += [inner for each in leaf.targets for _, inner, _ in leaves_of(each)]
    return list(items.values())


def _successors(items: Flat) -> list[tuple[int, ...]]:
    marks = {each.label: position for position, each in enumerate(items) if isinstance(each, Mark)}

    def following(position: int, each: Instruction | Mark) -> tuple[int, ...]:
        if isinstance(each, Jump):
            return (marks[each.to],)
        onward = (position + 1,) * (position + 1 < len(items) and not isinstance(each, Return))
        if isinstance(each, Call):
            return (*onward, marks[each.to])
        return (*onward, marks[each.otherwise]) if isinstance(each, Branch) else onward

    return [following(*pair) for pair in enumerate(items)]


def _live(items: Flat, successors: Sequence[tuple[int, ...]], bits: dict[Slot, int]) -> list[int]:
    """Before each item, the pointers that may be read before they are next set."""
    live, changed = [0] * len(items), bool(bits)
    while changed:
        changed = False
        for position in reversed(range(len(items))):
            each, before = items[position], 0
            for successor in successors[position]:
                before |= live[successor]
            if isinstance(each, Note) and isinstance(each.subject, Slot) and each.event != "begins":
                before = before | bits[each.subject] if each.event == "read" else before & ~bits[each.subject]
            changed |= before != live[position]
            live[position] = before
    return live
