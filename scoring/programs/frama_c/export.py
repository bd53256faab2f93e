"""A proof as the user's own source with ACSL annotations, which Frama-C's WP can check without Loopwright."""

import re
import shlex
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from types import MappingProxyType

from pycparser import c_ast

from scoring.assertions.tree import Node, substitute, var, walk
from scoring.errors import Refusal
from scoring.programs.c.front_end import Reading, read_again
from scoring.programs.c.syntax import descendants
from scoring.programs.form import Program
from scoring.programs.frama_c import checking, clauses, logic, loops, stand_ins
from scoring.programs.frama_c.arrays import describe_arrays, input_facts
from scoring.programs.frama_c.edits import Edits
from scoring.programs.frama_c.procedures import contracts_of
from scoring.programs.frama_c.reserved import without_reserved_words
from scoring.programs.frama_c.terms import Terms


def export_acsl(
    program: Program,
    invariants: Mapping[int, Sequence[Node]],
    credits: Sequence[str] = (),
    *,
    name: str = "",
    measures: Mapping[int, Sequence[Node]] = MappingProxyType({}),
) -> str:
    """`name` is what the export will be saved as, for the command in its first comment. Raises `Refusal`.

    `measures` has the parts of each loop's measure.
    """
    given = read_again(program)
    try:
        reading, renamed = without_reserved_words(given)
        stated, falling = {}, {}
        for number, scope in reading.program.scopes.items():
            columns = zip(given.program.scopes[number].columns, scope.columns, strict=True)
            names = {old.name: var(new.name) for old, new in columns}
            stated[number] = [substitute(each, names) for each in invariants.get(number, ())]
            falling[number] = [substitute(each, names) for each in measures.get(number, ())]
        return _export(reading, stated, falling, credits, name or f"{PurePath(program.file).stem}-proof.c", renamed)
    except Refusal as refusal:
        raise Refusal(refusal.cause, program.file, refusal.line) from refusal


def _export(
    reading: Reading,
    invariants: Mapping[int, Sequence[Node]],
    measures: Mapping[int, Sequence[Node]],
    credits: Sequence[str],
    name: str,
    renamed: Mapping[str, str],
) -> str:
    program, unit, edits = reading.program, reading.unit, Edits(reading.unit)
    includes = stand_ins.includes(reading, edits)
    standing = stand_ins.StandIns(reading, edits)
    inlined = checking.inlined(reading)

    operators = {
        node.op
        for formulas in (*invariants.values(), *measures.values())
        for formula in formulas
        for node in walk(formula)
    }
    words = {word for annotation in unit.annotations for clause in annotation.clauses for word in clause.words}
    passes_arrays = any(not isinstance(getattr(p, "type", None), c_ast.TypeDecl) for f in inlined for p in f.parameters)
    measured = {"sum", "count", "total", "strlen"} & operators or {"len", *clauses.SUMS} & words
    facts = describe_arrays(reading, edits, standing, passes_arrays or bool(measured) or reading.draft.plan.is_general)

    for annotation in unit.annotations:
        if annotation.trails:
            edits.replace(annotation.start, annotation.end, "")
        elif annotation.is_for_loop or _is_from_a_patch(unit.source[annotation.start : annotation.end]):
            edits.silence(annotation)
    for number in (number for number, site in reading.sites.items() if site.point == "loop"):
        loops.check_loop(edits, terms := Terms(reading, number))
        loops.annotate_loop(edits, terms, loops.with_own_wording(terms, number, invariants[number]), measures[number])
    added: dict[str, list[str]] = {}
    for function, listed, aside in contracts_of(reading, invariants, measures, loops.EVERY_INDEX):
        added[function] = listed
        edits.insert(edits.start_of(function), aside and f"{aside}\n")
    if program.function not in added:
        so_far = "".join([*(text for _, _, text in edits.changes), *(x for each in added.values() for x in each)])
        added[program.function] = [f"requires {x}" for x in (*input_facts(reading, so_far, sparing=False), *facts)]
    for function, listed in added.items():
        clauses.restate_checked(reading, edits, unit.functions[function], listed)
    for callee in checking.callees(reading):
        if callee in inlined:
            has_loops = any(site.function == callee.name for site in reading.sites.values())
            clauses.restate_inlined(reading, edits, callee, needs_start=has_loops)
        elif not callee.definition:
            clauses.restate_contract(reading, edits, callee)
    for function in (*added, *(each.name for each in inlined)):
        _give_returns_a_value(reading, edits, standing, function)

    texts = [edits.text(), *standing.lines()]
    (body, *prototypes), definitions = logic.with_definitions(texts, reading)
    ranges = [f"#define {loops.EVERY_INDEX} {loops.ALL_INDICES}"] * (loops.EVERY_INDEX in body)
    text = "\n\n".join(filter(None, ["\n".join([*includes, *definitions, *prototypes, *ranges]), body]))
    command = checking.command(reading, text, re.sub(r"[^\w.+-]|^-", "_", PurePath(name).name, flags=re.ASCII))
    given = f"Each `admit`, and the contract of each function named {logic.PREFIX}*, is taken as given."
    assumptions = [*checking.assumptions(reading, command, definitions, body), given]
    return f"{_header(program, command, _shown(measures), assumptions, credits, renamed)}\n\n{text}"


def _is_from_a_patch(annotation: str) -> bool:
    """A definition or a label that an earlier patch added, and that the export makes again if it needs it."""
    return bool(re.match(rf"/\*@\s*(axiomatic|logic integer|predicate|lemma|ghost) {logic.PREFIX}", annotation))


def _give_returns_a_value(reading: Reading, edits: Edits, standing: stand_ins.StandIns, name: str) -> None:
    """gcc lets a function that should return an integer say only `return;`. Frama-C does not."""
    function, returned = reading.unit.functions[name], reading.draft.types.get(name)
    if returned and not (function.contracts and name != reading.program.function):
        for node in descendants(function.definition):
            if isinstance(node, c_ast.Return) and node.expr is None:
                keyword = edits.written(reading.unit.place(node), "a return without a value")
                edits.insert(keyword.end, f" {standing.any_value(returned)}")


def _shown(measures: Mapping[int, Sequence[Node]]) -> str:
    counts = [len(each) for each in measures.values()]
    ending = (
        "not that runs end"
        if 1 not in counts
        else "that each loop with a `loop variant` ends, and each recursion with a `decreases`"
    )
    unchecked = " Frama-C does not check a measure of several parts, which is a comment." * (max(counts) > 1)
    return f"It shows that the goal holds in every run, and {ending}.{unchecked}"


def _header(
    program: Program,
    command: list[str],
    shown: str,
    assumptions: list[str],
    credits: Sequence[str],
    renamed: Mapping[str, str],
) -> str:
    lines = [
        f"/* A proof of {program.function}() in {checking.inert(program.file)}, made with Loopwright.",
        textwrap.fill(f"{shown} To check it with Frama-C 25:", 110, initial_indent="   ", subsequent_indent="   "),
        "",
        f"     {shlex.join(command)}",
        "",
        "   It assumes:",
        *(textwrap.fill(each, 110, initial_indent="   - ", subsequent_indent="     ") for each in assumptions),
    ]
    if renamed:
        lines += [
            "",
            "   ACSL reserves some of the file's names:",
            *(f"   - {a} is {b} here." for a, b in renamed.items()),
        ]
    if credits:
        lines += ["", "   The invariants were found by:", *(f"   - {checking.inert(each)}" for each in credits)]
    return "\n".join([*lines, "*/"])
