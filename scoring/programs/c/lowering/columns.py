"""What assertions at each loop may speak of: its columns, and the file's constants."""

from collections.abc import Mapping
from contextlib import suppress

from pycparser import c_parser

from scoring.assertions.scope import Column, Point, Scope
from scoring.errors import Refusal
from scoring.graphs import reachable
from scoring.programs.c.lowering.bindings import constants_in
from scoring.programs.c.lowering.draft import Draft, LoopSite, flattened
from scoring.programs.c.lowering.expressions import Expressions
from scoring.programs.c.lowering.flow import copies_of_loops
from scoring.programs.c.lowering.layout import identities_of
from scoring.programs.c.syntax import has_effects
from scoring.programs.form import Assign, Fill, Find, Head, Program, Store

_ALWAYS_KNOWN = ("INT_MAX", "INT_MIN", "UINT_MAX")
# Longer macros are code, not constants.
_MACRO_TOKENS = 200


def file_constants(expressions: Expressions) -> dict[str, int]:
    unit = expressions.draft.unit
    named = (unit.words | set(_ALWAYS_KNOWN)) - {"NULL", "true", "false"}
    found = {name: entry[0] for name, entry in unit.constants.items() if name in named}
    for name, words in unit.preprocessed.macros.items():
        found.pop(name, None)
        if 0 < len(words) <= _MACRO_TOKENS and not {";", "{"} & set(words):
            text = " ".join(unit.typedefs[word][0] if word in unit.typedefs else word for word in words)
            with suppress(Refusal, c_parser.ParseError, ValueError), expressions.draft.unevaluated():
                parsed = c_parser.CParser().parse(f"int constant = ({text});").ext[0].init
                # Lowering a call would also leave its loops, arrays and notices behind.
                if not has_effects(parsed):
                    found[name] = expressions.fixed(parsed, name).node.number
    return found


def scopes_of(
    program: Program, draft: Draft, sites: Mapping[int, LoopSite], constants: Mapping[str, int]
) -> dict[int, Scope]:
    """`sites` has one copy of each loop, by its number."""
    unbounded = _may_leave_their_type(program)
    scopes, copies = {}, copies_of_loops(draft, list(flattened(draft.items)))
    every_head = [(at, each) for at, each in enumerate(program.code) if isinstance(each, Head)]
    for number, site in sorted(sites.items()):
        heads = [(at, each) for at, each in every_head if each.loop == number]
        written = [(head, _changing(program, at, site.point)) for at, head in heads]
        columns = []
        for place, name in enumerate([*site.cells, *site.earlier]):
            variable = program.variables[heads[0][1].variables[place]]
            bounded = not any(head.variables[place] in unbounded for _, head in heads)
            columns.append(
                Column(
                    name,
                    "array" if variable.is_array else "integer",
                    variable.type.low if bounded else None,
                    variable.type.high if bounded else None,
                    changes=any(head.variables[place] in targets for head, targets in written),
                    earlier=name in site.earlier,
                )
            )
        known = {
            name: value
            for name, value in {**constants, **constants_in(site.names)}.items()
            if name not in site.cells and name not in site.regions
        }
        scopes[number] = Scope(
            tuple(columns),
            known,
            f"loop {number}" if site.point == "loop" else f"the {site.point} of {site.function}()",
            point=site.point,
            function="" if site.point == "loop" else site.function,
            is_recursive=any(
                x.start in x.reaches and at in (x.entry, x.exit) for x in program.procedures.values() for at, _ in heads
            ),
            data_model=program.options.data_model,
            regions=site.regions,
            identities=identities_of([each.objects for each in copies[id(site.node)]]),
        )
    return scopes


def _changing(program: Program, position: int, point: Point) -> frozenset[str]:
    """What a loop writes, what may differ from one call to the next, or what a call changes."""
    procedures = program.procedures.values()
    if point == "loop":
        return program.written_in(position)
    if point == "exit":
        return next(each.changes for each in procedures if each.exit == position)
    loops = (program.written_in(at) for at, each in enumerate(program.code) if isinstance(each, Head))
    return frozenset[str]().union(*loops, *(each.own | each.changes for each in procedures))


def texts_of(draft: Draft) -> frozenset[str]:
    """The arrays of characters, in a program whose pointers are general."""
    arrays = (name for name, each in draft.variables.items() if each.is_array and each.type.bits == 8)
    return frozenset([*arrays, *draft.possible_strings] if draft.plan.is_general else ())


def _may_leave_their_type(program: Program) -> set[str]:
    """Under `math`, the unbounded variables that can hold more than inputs, constants that fit and copies of such."""
    writes = [each for each in program.code if isinstance(each, Assign | Store | Fill)]
    unbounded = {each.target for each in program.code if isinstance(each, Find)}
    copies: dict[str, list[str]] = {}
    for each in writes:
        kept = program.variables[each.target].type
        if kept.is_bounded(program.integers):
            continue
        source = program.variables[each.value.name].type if each.value.op == "var" else None
        if source and kept.low <= source.low and source.high <= kept.high:
            copies.setdefault(each.value.name, []).append(each.target)
        elif each.value.op != "int" or not kept.low <= each.value.number <= kept.high:
            unbounded.add(each.target)
    return reachable(unbounded, lambda name: copies.get(name, ()))
