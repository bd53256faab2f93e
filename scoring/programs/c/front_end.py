"""C source to a `Program`. docs/c.md says what is supported."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from pycparser import c_ast

from scoring.assertions.tree import free_names
from scoring.errors import Refusal
from scoring.programs.c.arithmetic import Arithmetic
from scoring.programs.c.conventions import role_of
from scoring.programs.c.lowering.columns import file_constants, scopes_of
from scoring.programs.c.lowering.draft import Draft, LoopSite
from scoring.programs.c.lowering.invariants import own_invariants
from scoring.programs.c.lowering.linking import link
from scoring.programs.c.lowering.parts import lower
from scoring.programs.c.syntax import Function, Unit, called_name, descendants, runs_once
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


def read_program(source: str, file: str, options: ReadOptions = DEFAULTS, **changes: Any) -> Program:
    """`changes` are single options, as in `integers="wrap"`."""
    return _read_with_source(source, file, replace(options, **changes)).program


def read_again(program: Program, source: str | None = None, function: str | None = None) -> Reading:
    """The program, or an edited source of it, read as it was at first."""
    options = replace(program.options, function=function or program.function)
    return _read_with_source(source or program.source, program.file, options)


def _read_with_source(source: str, file: str, options: ReadOptions) -> Reading:
    try:
        with _room_to_recurse():
            return _read(source, file, options)
    except Refusal as refusal:
        raise Refusal(refusal.cause, file, refusal.line) from refusal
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


def _read(source: str, file: str, options: ReadOptions) -> Reading:
    unit = Unit(source, options)
    entry = _entry(unit, options.function)
    draft = Draft(unit, Arithmetic(options.integers, options.data_model))
    constants = file_constants(lower(draft, entry))
    code = link(draft)

    heads = {position: each for position, each in enumerate(code) if isinstance(each, Head)}
    if not heads:
        raise Refusal(
            f"{entry.name}() has no loop, nor has anything that it calls. --function picks another entry",
            line=unit.line(entry.declaration),
        )
    starts = {position: unit.place(draft.sites[head.loop].node) for position, head in heads.items()}
    numbers = {start: number for number, start in enumerate(sorted(set(starts.values())), 1)}
    sites = {numbers[starts[position]]: draft.sites[head.loop] for position, head in heads.items()}
    for position, head in heads.items():
        copy, kept = draft.sites[head.loop], sites[numbers[starts[position]]]
        if list(copy.cells) != list(kept.cells):
            odd = ", ".join(sorted(copy.cells.keys() ^ kept.cells.keys()))
            cause = (
                f"the calls of {copy.function}() pass different kinds of value as {odd}, so its loop's columns differ"
            )
            raise Refusal(cause, line=copy.line)
        code[position] = replace(head, loop=numbers[starts[position]])

    if draft.arithmetic.has_unwrapped:
        draft.notice(UNWRAPPED)
    used = {getattr(each, "target", "") for each in code}
    used.update(name for each in code for node in expressions_of(each) for name in free_names(node))
    variables = {name: each for name, each in draft.variables.items() if name in used}
    program = Program(file, source, entry.name, options.integers, tuple(code), variables, {}, options=options)
    scopes = scopes_of(program, sites, constants)
    own = own_invariants(draft, sites, scopes)
    program = replace(program, scopes=scopes, notices=tuple(draft.notices), own_invariants=own)
    return Reading(program, unit, sites, draft)


def _entry(unit: Unit, name: str | None) -> Function:
    defined = {each.name: each for each in unit.functions.values() if each.definition}
    if not defined:
        raise Refusal("the file defines no function")
    if name is not None:
        if name not in defined:
            raise Refusal(f'there is no function "{name}". The file defines: {", ".join(defined)}')
        return defined[name]
    for usual in ("mainQ", "main"):
        if usual in defined:
            return defined[usual]
    callees = {name: set(map(called_name, descendants(each.definition))) for name, each in defined.items()}
    looping = {name for name, function in defined.items() if _has_loop(function) and not role_of(name, unit)}
    while callers := {name for name in defined if callees[name] & looping} - looping:
        looping |= callers
    called = {callee for name in defined for callee in callees[name] - {name}}
    choices = [name for name in defined if name in looping - called] or [name for name in defined if name in looping]
    if not choices:
        raise Refusal("no function in the file has a loop")
    if len(choices) > 1:
        raise Refusal(f"the entry is not obvious. Choose it with --function, from: {', '.join(choices)}")
    return defined[choices[0]]


def _has_loop(function: Function) -> bool:
    labels = set()
    for each in descendants(function.definition):
        if isinstance(each, c_ast.Label):
            labels.add(each.name)
        goes_back = isinstance(each, c_ast.Goto) and each.name in labels
        if goes_back or (isinstance(each, c_ast.While | c_ast.For | c_ast.DoWhile) and not runs_once(each)):
            return True
    return False
