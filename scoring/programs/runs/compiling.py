"""A program's flat code as one Python function. Only numbers and names made up here reach it, never a user's text.

Each straight stretch is guarded by `if at == N`, and each loop by `while at == N`. As control only moves forward or
back to a head, setting `at` is all that a jump takes. A procedure is a generator that yields the ones that it calls, so
that a deep recursion takes none of Python's own stack.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from scoring.assertions.evaluation import RUNTIME, python_source
from scoring.assertions.tree import Node
from scoring.limits import LIMITS
from scoring.programs.form import (
    POSITION,
    Allocate,
    Assert,
    Assign,
    Assume,
    Branch,
    Call,
    Choose,
    Fill,
    Find,
    Head,
    Jump,
    Procedure,
    Program,
    Return,
    Store,
    Write,
    successors,
)
from scoring.programs.runs.guides import Site

FILE_NAME = "<program>"
DEEPEST_CALL = 10_000
_NUMBERS = frozenset({"int", "var", "index", "+", "-", "*", "/", "%", "neg"})
_NEVER_LARGER = frozenset({"int", "var", "index", "cast", "fit", "*", "/", "%"})


@dataclass(frozen=True)
class Compiled:
    # It returns why it stopped and where, or raises `NoValue` or `TooLarge`.
    function: Callable[..., tuple[str, int]]
    # For each line of the function, the instruction that it belongs to.
    positions: Mapping[int, int]


def stretch_starts(program: Program) -> list[int]:
    starts = {0, *program.procedures}
    for position, each in enumerate(program.code):
        if isinstance(each, Branch | Jump):
            starts.update((position + 1, *successors(program.code, position)))
        elif isinstance(each, Head):
            starts.update((position, each.end))
    return sorted(starts - {len(program.code)})


def compile_program(program: Program, sites: Mapping[int, Site]) -> Compiled:
    writer = _Writer(program, sites)
    lines, positions = writer.function()
    space: dict[str, Any] = {**RUNTIME, **{f"site{position}": site for position, site in sites.items()}}
    space["drive"] = _drive
    exec("\n".join(writer.definitions), space)
    exec(compile("\n".join(lines), FILE_NAME, "exec"), space)
    return Compiled(space["run"], positions)


def _drive(calls: list[Iterator[Any]], main: Iterator[Any]) -> tuple[str, int]:
    calls.append(main)
    try:
        while True:
            if callee := next(calls[-1]):
                calls.append(callee)
            else:
                calls.pop()
    except StopIteration as ending:
        return ending.value


class _Writer:
    def __init__(self, program: Program, sites: Mapping[int, Site]) -> None:
        self.program, self.sites = program, sites
        self.names = {name: f"v{number}" for number, name in enumerate(program.variables)} | {POSITION: "index"}
        self.definitions: list[str] = []
        self.starts = set(stretch_starts(program))
        self.lines: list[str] = []
        self.positions: dict[int, int] = {}
        # The procedure that each entry, exit and `Return` belongs to.
        self.owners = {at: each for each in program.procedures.values() for at in (each.entry, each.exit, each.end)}

    def function(self) -> tuple[list[str], dict[int, int]]:
        program, lines = self.program, self.lines
        lines.append("def run(number, array, note, last, stores, calls, watch, seen, left, fuel, due):")
        lines += [f" {self.names[name]} = {[] if each.is_array else 0}" for name, each in program.variables.items()]
        lines += [
            f" visits{n} = depth{n} = returns{n} = 0; due{n} = due; watch{n} = watch.get({n})" for n in program.scopes
        ]
        lines += [" steps, cells = left", " try:"]
        if program.procedures:
            self.generator(0, min(program.procedures))
            for each in program.procedures.values():
                self.generator(each.start, each.end + 1, each)
            lines.append("  return drive(calls, call0())")
        else:
            self.stretches(0, len(program.code), 2)
        lines += [" finally:", "  left[:] = steps, cells"]
        return lines, self.positions

    def generator(self, start: int, stop: int, procedure: Procedure | None = None) -> None:
        code = self.program.code[start:stop]
        written = {*(each.target for each in code if isinstance(each, Write)), *(procedure.own if procedure else ())}
        loops = {each.loop for each in code if isinstance(each, Head)}
        counters = [f"{name}{loop}" for loop in loops for name in ("visits", "due", "depth", "returns")]
        shared = ["steps", "cells", *counters, *(self.names[name] for name in sorted(written))]
        self.lines += ["  def run():", f"   nonlocal {', '.join(shared)}"]
        self.lines += [f"   outer = {self.own(procedure)}"] if procedure else []
        self.stretches(start, stop, 3)
        self.lines += ["   yield", f"  call{start} = run"]

    def stretches(self, start: int, stop: int, depth: int) -> None:
        code, lines, ends = self.program.code, self.lines, list[int]()
        lines.append(f"{' ' * depth}at = {start}")
        for position in range(start, stop):
            each = code[position]
            while ends and ends[-1] <= position:
                ends.pop()
            if isinstance(each, Head):
                opening = (f"pass{position} = -1", f"while at == {position}:")
                lines += [f"{' ' * (depth + len(ends))}{text}" for text in opening]
                ends.append(each.end)
            indent = " " * (depth + len(ends))
            if position in self.starts:
                lines += [f"{indent}if at == {position}:", f"{indent} seen[{position}] = 1"]
            texts = self.instruction(position)
            if position + 1 in self.starts and not isinstance(each, Branch | Jump):
                texts.append(f"at = {position + 1}")
            elif position + 1 == len(code) and not isinstance(each, Branch | Jump):
                texts.append("at = -1")
            for text in texts:
                lines.append(f"{indent} {text}")
                self.positions[len(lines)] = position
        lines.append(f"{' ' * depth}return 'finished', {stop - 1}")

    def source(self, node: Node) -> str:
        return python_source(node, self.names, self.definitions)

    def number(self, node: Node) -> str:
        """Python's conditions are `bool`s, which a row must not hold."""
        return self.source(node) if node.op in _NUMBERS else f"+{self.source(node)}"

    def sized(self, node: Node, name: str) -> list[str]:
        counts = node.op in ("+", "-") and node.args[1].op == "int" and node.args[0].op == "var"
        if counts or node.op in _NEVER_LARGER or self.program.integers != "math":
            return []
        return [f"if {name}.bit_length() > {LIMITS.number_bits}: raise TooLarge"]

    def others(self, position: int) -> str:
        return "(" + "".join(f"{self.names[name]}, " for name in self.sites[position].others) + ")"

    def instruction(self, position: int) -> list[str]:
        each = self.program.code[position]
        target = self.names.get(getattr(each, "target", ""), "")
        spend = "if cells < 0: raise TooLarge"
        match each:
            case Assign() if self.program.variables[each.target].is_array:
                return [f"{target} = {self.source(each.value)}[:]", f"cells -= len({target})", spend]
            case Assign():
                return [f"{target} = {self.number(each.value)}", *self.sized(each.value, target)]
            case Store():
                return [
                    f"index = {self.source(each.index)}; value = {self.number(each.value)}",
                    *self.sized(each.value, "value"),
                    f"stores.append(({target}, index, element({target}, index))); {target}[index] = value",
                ]
            case Fill():
                return [
                    *self.stretch(each),
                    f"values = [{self.number(each.value)} for index in range(start, stop)]",
                    f"stores += [({target}, index, element({target}, index)) for index in range(start, stop)]",
                    f"if values: {target}[start:stop] = values",
                ]
            case Find():
                found = f"(index for index in range(start, stop) if {self.source(each.condition)})"
                return [
                    self.stretch(each)[0],
                    f"{target} = next({found}, stop)",
                    f"cells -= max(0, {target} - start)",
                    spend,
                ]
            case Choose():
                return [f"{target} = number(site{position}, {self.others(position)})"]
            case Allocate():
                made = "[0] * length" if each.zeroed else f"array(site{position}, length, {self.others(position)})"
                checks = ["if length < 0: raise NoValue", "if 4 * length > cells: raise TooLarge"]
                return [f"length = {self.number(each.length)}", *checks, "cells -= 4 * length", f"{target} = {made}"]
            case Assume() | Assert():
                ending = "assumption" if isinstance(each, Assume) else "goal"
                return [f"if not {self.source(each.condition)}: return '{ending}', {position}"]
            case Branch():
                return [f"at = {position + 1} if {self.source(each.condition)} else {each.otherwise}"]
            case Jump():
                return [f"at = {each.to}"]
            case Head():
                return self.head(position, each)
            case Call():
                return [f"if len(calls) > {DEEPEST_CALL}: return 'limit', {position}", f"yield call{each.to}()"]
            case Return():
                procedure = self.owners[position]
                return [f"{self.own(procedure)} = outer", f"depth{self.number_of(procedure)} -= 1", "yield"]

    def own(self, procedure: Procedure) -> str:
        return "(" + "".join(f"{self.names[name]}, " for name in sorted(procedure.own)) + ")"

    def number_of(self, procedure: Procedure) -> int:
        return self.program.head(procedure.entry).loop

    def counting(self, position: int) -> list[str]:
        """Sets the iteration of this visit to a head."""
        if position not in self.owners:
            return [f"pass{position} += 1"]
        depth, returns = (f"{name}{self.number_of(self.owners[position])}" for name in ("depth", "returns"))
        if position == self.owners[position].exit:
            return [f"pass{position} = {returns}; {returns} += 1"]
        return [f"if not {depth}: {returns} = 0", f"pass{position} = {depth}; {depth} += 1"]

    def stretch(self, each: Fill | Find) -> list[str]:
        ends = f"start = {self.number(each.start)}; stop = {self.number(each.stop)}"
        return [ends, "cells -= 4 * max(0, stop - start)", "if cells < 0: raise TooLarge"]

    def head(self, position: int, head: Head) -> list[str]:
        loop, names = head.loop, [self.names[name] for name in head.variables]
        arrays = [self.names[name] for name in head.variables if self.program.variables[name].is_array]
        state = "(" + "".join(f"{name}, " for name in names) + ")"
        copied = "(" + "".join(f"tuple({name}), " if name in arrays else f"{name}, " for name in names) + ")"
        logged = "len(stores)" if self.program.has_arrays else "0"
        watching = [f" cells -= len({name})" for name in arrays] + [" if cells < 0: raise TooLarge"] * bool(arrays)
        return [
            f"if not steps: return 'limit', {position}",
            f"steps -= 1; visits{loop} += 1",
            *self.counting(position),
            f"last[{loop}] = visit = (steps, visits{loop}, pass{position}, {logged}, {state})",
            f"if visits{loop} >= due{loop}: due{loop} = note({loop}, visit)",
            f"if watch{loop}:",
            f" if watch{loop}({copied}) is False: return 'caught', {position}",
            *watching,
        ]
