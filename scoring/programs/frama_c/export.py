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
from scoring.programs.c.front_end import UNWRAPPED, Reading, read_again
from scoring.programs.c.syntax import descendants
from scoring.programs.form import Program
from scoring.programs.frama_c import clauses, logic, stand_ins
from scoring.programs.frama_c.arrays import describe_arrays
from scoring.programs.frama_c.edits import Edits
from scoring.programs.frama_c.loops import EVERY_INDEX, EVERY_INDEX_MACRO, annotate_loop
from scoring.programs.frama_c.reserved import without_reserved_words

# One Z3, driven in two ways. Why3's usual way has Z3 expand pointer arithmetic early, and it then misses easy goals
# about arrays that the other way proves at once.
_PROVERS = "z3-ce,z3"
_FLAGS = {"math": [], "wrap": ["-no-warn-signed-overflow"], "checked": ["-wp-rte"]}
_INTEGERS = {
    "math": "Signed arithmetic does not overflow. Indices are not checked against lengths, nor divisors against 0.",
    "wrap": "Signed arithmetic wraps. Indices are not checked against lengths, nor divisors against 0.",
    "checked": "Nothing of overflow, indices or divisors: -wp-rte adds them to the goals.",
}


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
        clauses.refuse_unwritable(given)
        if given.draft.plan.is_general:
            raise Refusal("cannot yet export a proof about pointers that move, strings, structs or grids")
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
    own = [
        unit.functions[each] for each, role in reading.draft.called.items() if role is None and each in unit.functions
    ]
    inlined = [each for each in own if each.definition]

    operators = {
        node.op
        for formulas in (*invariants.values(), *measures.values())
        for formula in formulas
        for node in walk(formula)
    }
    words = {word for annotation in unit.annotations for clause in annotation.clauses for word in clause.words}
    passes_arrays = any(not isinstance(getattr(p, "type", None), c_ast.TypeDecl) for f in inlined for p in f.parameters)
    addressed = passes_arrays or bool({"sum", "count", "total"} & operators or {"len", *clauses.SUMS} & words)
    facts = describe_arrays(reading, edits, standing, addressed)

    entry = unit.functions[program.function]
    clauses.restate_entry(reading, edits, entry, facts)
    for function in own:
        if function.definition:
            has_loops = any(site.function == function.name for site in reading.sites.values())
            clauses.restate_inlined(reading, edits, function, needs_start=has_loops)
        else:
            clauses.restate_contract(reading, edits, function)
    for function in (entry, *inlined):
        _give_returns_a_value(reading, edits, standing, function.name)
    for annotation in unit.annotations:
        if annotation.trails:
            edits.replace(annotation.start, annotation.end, "")
        elif annotation.is_for_loop:
            edits.silence(annotation)
    for number in reading.sites:
        annotate_loop(reading, edits, number, invariants[number], measures[number])

    prototypes, types = standing.lines(), {site.cell.type.name for site in reading.draft.arrays}
    body, definitions = logic.with_definitions(edits.text(), "".join(prototypes), types)
    prelude = [*includes, *definitions, *prototypes, *([EVERY_INDEX_MACRO] if EVERY_INDEX in body else [])]
    unproved = _unproved(definitions, body)
    header = _header(reading, name, [each.name for each in inlined], _shown(measures), unproved, credits, renamed)
    return "\n\n".join(filter(None, [header, "\n".join(prelude), body]))


def _give_returns_a_value(reading: Reading, edits: Edits, standing: stand_ins.StandIns, name: str) -> None:
    """gcc lets a function that should return an integer say only `return;`. Frama-C does not."""
    function, returned = reading.unit.functions[name], reading.draft.types.get(name)
    if returned and not (function.contracts and name != reading.program.function):
        for node in descendants(function.definition):
            if isinstance(node, c_ast.Return) and node.expr is None:
                keyword = edits.written(reading.unit.place(node), "a return without a value")
                edits.insert(keyword.end, f" {standing.any_value(returned)}")


def _unproved(definitions: list[str], body: str) -> list[str]:
    """The mathematics that the export takes as given, in sentences."""
    found = []
    if lemmas := logic.lemmas_in(definitions):
        found.append(f"These lemmas, which the command leaves unproved: {', '.join(lemmas)}.")
    if "admit loop invariant" in body:
        found.append("Each `admit loop invariant`, which is one case of a definition or a lemma below.")
    return found


def _shown(measures: Mapping[int, Sequence[Node]]) -> str:
    counts = [len(each) for each in measures.values()]
    ending = "not that runs end" if 1 not in counts else "that each loop with a `loop variant` ends"
    unchecked = " Frama-C does not check a measure of several parts, which is a comment." * (max(counts) > 1)
    return f"It shows that the goal holds in every run, and {ending}.{unchecked}"


def _header(
    reading: Reading,
    name: str,
    inlined: list[str],
    shown: str,
    unproved: list[str],
    credits: Sequence[str],
    renamed: Mapping[str, str],
) -> str:
    program = reading.program
    command = ["frama-c", "-machdep", "gcc_x86_64", *(["-inline-calls", ",".join(inlined)] if inlined else [])]
    command += [*_FLAGS[program.integers], "-wp", "-wp-prover", _PROVERS, "-wp-fct", program.function]
    command.append(re.sub(r"[^\w.+-]|^-", "_", PurePath(name).name, flags=re.ASCII))
    assumptions = [_INTEGERS[program.integers], "An uninitialised variable holds any value of its type."]
    if UNWRAPPED in program.notices:
        assumptions.append(f"{UNWRAPPED} Frama-C wraps it, and may need a bound that Loopwright did not.")
    if reading.draft.arrays:
        assumptions.append("Arrays do not overlap: each is an object of its own. Allocation succeeds.")
    assumptions.append(f"Each `admit`, and the contract of each function named {logic.PREFIX}*, is taken as given.")
    assumptions += unproved
    lines = [
        f"/* A proof of {program.function}() in {_inert(program.file)}, made with Loopwright.",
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
        lines += ["", "   The invariants were found by:", *(f"   - {_inert(each)}" for each in credits)]
    return "\n".join([*lines, "*/"])


def _inert(text: str) -> str:
    """Text that cannot end its comment or its line, or start an annotation, whatever the preprocessor does."""
    return "".join(each if each.isprintable() and each not in "*@\\?" else f"<U+{ord(each):04X}>" for each in text)
