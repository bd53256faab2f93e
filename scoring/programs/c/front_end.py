"""C source to a `Program`. docs/c.md says what is supported."""

import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from scoring.assertions.tree import free_names
from scoring.errors import Refusal
from scoring.programs.c.acsl.hints import without_hints
from scoring.programs.c.entries import check_syntax, entry_of, functions_with_loops
from scoring.programs.c.includes import Opener, no_headers
from scoring.programs.c.lowering.columns import file_constants, scopes_of, texts_of
from scoring.programs.c.lowering.draft import Draft, LoopSite
from scoring.programs.c.lowering.invariants import with_own_claims
from scoring.programs.c.lowering.linking import link
from scoring.programs.c.lowering.moments import check_labels
from scoring.programs.c.lowering.parts import lower
from scoring.programs.c.preprocessing import preprocess
from scoring.programs.c.reach import Reach
from scoring.programs.c.sources import HeaderLine
from scoring.programs.c.syntax import Function, Unit
from scoring.programs.form import Head, Program, expressions_of
from scoring.programs.options import DEFAULTS, ReadOptions

UNWRAPPED = (
    "An implicit conversion from long to int is assumed to keep its value, where compiled C would wrap it. "
    "--integers wrap or checked does not assume that."
)
# Enough for the deepest nesting that the limits allow. Python's own calls take no C stack.
_RECURSION_LIMIT = 12_000
# The limit is the whole process's, so one thread must not put it back while another reads.
_reading = threading.RLock()


@dataclass(frozen=True)
class Reading:
    """A program, with what is needed to point back into its source."""

    program: Program
    unit: Unit
    # By loop number.
    sites: dict[int, LoopSite]
    draft: Draft


def read_program(
    source: str, file: str, options: ReadOptions = DEFAULTS, opener: Opener = no_headers, **changes: Any
) -> Program:
    """`changes` are single options, as in `integers="wrap"`."""
    with _refusals_of(file):
        return _read(source, file, replace(options, **changes), opener).program


def read_again(program: Program, source: str | None = None, function: str | None = None) -> Reading:
    """The program, or an edited source that holds its headers too, read as it was at first."""
    options = replace(program.options, function=function or program.function)
    if source:
        options = replace(options, contracts=None, defines=())
    with _refusals_of(program.file):
        return _read(source or program.source, program.file, options, program.headers.get)


def read_outline(source: str, file: str, options: ReadOptions, opener: Opener) -> list[str]:
    """The file's functions that have a loop of their own."""
    with _refusals_of(file):
        unit = Unit(source, options, opener)
        found = functions_with_loops(unit)
        if not found:
            check_syntax(unit)
        return found


def headers_read(source: str, file: str, options: ReadOptions, opener: Opener) -> dict[str, str]:
    with _refusals_of(file):
        return preprocess(source, options, opener).sources.headers


@contextmanager
def _refusals_of(file: str) -> Iterator[None]:
    try:
        with _room_to_recurse():
            yield
    except Refusal as refusal:
        if isinstance(line := refusal.line, HeaderLine):
            raise Refusal(refusal.cause, line.file, line.number) from refusal
        raise Refusal(refusal.cause, refusal.file or file, line) from refusal
    except RecursionError as error:
        raise Refusal("the code is nested too deeply", file) from error


@contextmanager
def _room_to_recurse() -> Iterator[None]:
    with _reading:
        usual = sys.getrecursionlimit()
        sys.setrecursionlimit(max(usual, _RECURSION_LIMIT))
        try:
            yield
        finally:
            sys.setrecursionlimit(usual)


def _read(source: str, file: str, options: ReadOptions, opener: Opener) -> Reading:
    unit = Unit(source, options, opener)
    if options.without_annotations and (plain := without_hints(unit)) != (source, unit.sources.headers):
        source, unit = plain[0], Unit(plain[0], options, plain[1].get)
    name = entry_of(unit, options.function)
    reach = Reach(unit, name)
    reach.check()
    idle = reach.idle_variables()
    unit.declarations = [each for each in unit.declarations if each not in idle]
    try:
        reading = _lowered(unit, unit.functions[name], source, file)
    except Refusal as refusal:
        if unit.preprocessed.missing and re.search("is not declared|no body", refusal.cause):
            cause = f"{refusal.cause.rstrip('.')}. {unit.preprocessed.advice}"
            raise Refusal(cause, line=refusal.line) from refusal
        raise
    notices = (*_how_it_was_read(unit), *reading.program.notices)
    program = replace(reading.program, notices=notices, headers=unit.sources.headers, listing=reach.listing())
    return replace(reading, program=program)


def _how_it_was_read(unit: Unit) -> Iterator[str]:
    if unit.options.defines:
        yield f"The file is read with these macros defined: {', '.join(unit.options.defines)}."
    if unit.options.data_model == "ILP32":
        yield "The data model is ILP32: long, size_t and pointers have 32 bits."
    if missing := unit.preprocessed.missing:
        yield f"These headers were not found, and are taken to change nothing: {', '.join(missing)}."


def _lowered(unit: Unit, entry: Function, source: str, file: str) -> Reading:
    if unknown := [name for name in unit.options.modular if name not in unit.functions]:
        raise Refusal(f'--modular names "{unknown[0]}", and the file has no such function')
    expressions = lower(unit, entry)
    options, draft, constants = unit.options, expressions.draft, file_constants(expressions)
    code, procedures = link(draft)

    heads = {position: each for position, each in enumerate(code) if isinstance(each, Head)}
    if not heads:
        raise Refusal(
            f"{entry.name}() has no loop, nor has anything that it calls. --function picks another entry",
            line=unit.line(entry.declaration),
        )
    # Entries and exits are numbered after the loops.
    starts = {at: ((site := draft.sites[x.loop]).point != "loop", unit.place(site.node)) for at, x in heads.items()}
    numbers = {start: number for number, start in enumerate(sorted(set(starts.values())), 1)}
    sites = {numbers[starts[position]]: draft.sites[head.loop] for position, head in heads.items()}
    for position, head in heads.items():
        code[position] = replace(head, loop=numbers[starts[position]])

    if draft.arithmetic.has_unwrapped:
        draft.notice(UNWRAPPED)
    used = {getattr(each, "target", "") for each in code}
    used.update(name for each in code for node in expressions_of(each) for name in free_names(node))
    variables = {name: each for name, each in draft.variables.items() if name in used}
    program = Program(
        file, source, entry.name, options.integers, tuple(code), variables, {}, texts=texts_of(draft), options=options
    )
    program = replace(program, procedures=procedures)
    scopes = scopes_of(program, draft, sites, constants)
    program = with_own_claims(replace(program, scopes=scopes), draft, sites)
    check_labels(program.code, draft)
    program = replace(program, notices=tuple(draft.notices), spins=draft.spins)
    return Reading(program, unit, sites, draft)
