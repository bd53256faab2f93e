"""A program's flat code as one Python function. Only numbers and names made up here reach it, never a user's text.

Each straight stretch is guarded by `if at == N`, and each loop by `while at == N`. As control only moves forward or
back to a head, setting `at` is all that a jump takes.
"""

from collections.abc import Callable, Mapping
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
    Choose,
    Fill,
    Find,
    Head,
    Jump,
    Program,
    Store,
    successors,
)
from scoring.programs.runs.guides import Site

FILE_NAME = "<program>"
_NUMBERS = frozenset({"int", "var", "index", "+", "-", "*", "/", "%", "neg"})
_NEVER_LARGER = frozenset({"int", "var", "index", "cast", "fit", "*", "/", "%"})


@dataclass(frozen=True)
class Compiled:
    # It returns why it stopped and where, or raises `NoValue` or `TooLarge`.
    function: Callable[..., tuple[str, int]]
    # For each line of the function, the instruction that it belongs to.
    positions: Mapping[int, int]


def stretch_starts(program: Program) -> list[int]:
    starts = {0}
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
    exec("\n".join(writer.definitions), space)
    exec(compile("\n".join(lines), FILE_NAME, "exec"), space)
    return Compiled(space["run"], positions)


class _Writer:
    def __init__(self, program: Program, sites: Mapping[int, Site]) -> None:
        self.program, self.sites = program, sites
        self.names = {name: f"v{number}" for number, name in enumerate(program.variables)} | {POSITION: "index"}
        self.definitions: list[str] = []

    def function(self) -> tuple[list[str], dict[int, int]]:
        code, starts = self.program.code, set(stretch_starts(self.program))
        lines = ["def run(number, array, note, last, stores, watch, seen, left, fuel, due):"]
        lines += [
            f" {self.names[name]} = {[] if each.is_array else 0}" for name, each in self.program.variables.items()
        ]
        lines += [f" visits{n} = 0; due{n} = due; watch{n} = watch.get({n})" for n in self.program.scopes]
        lines += [" steps, cells = left", " at = 0", " try:"]
        positions, ends = {}, list[int]()
        for position, each in enumerate(code):
            while ends and ends[-1] <= position:
                ends.pop()
            if isinstance(each, Head):
                lines += [
                    f"{' ' * (2 + len(ends))}{text}" for text in (f"pass{position} = -1", f"while at == {position}:")
                ]
                ends.append(each.end)
            indent = " " * (2 + len(ends))
            if position in starts:
                lines += [f"{indent}if at == {position}:", f"{indent} seen[{position}] = 1"]
            texts = self.instruction(position)
            if position + 1 in starts and not isinstance(each, Branch | Jump):
                texts.append(f"at = {position + 1}")
            elif position + 1 == len(code) and not isinstance(each, Branch | Jump):
                texts.append("at = -1")
            for text in texts:
                lines.append(f"{indent} {text}")
                positions[len(lines)] = position
        lines += [f"  return 'finished', {len(code) - 1}", " finally:", "  left[:] = steps, cells"]
        return lines, positions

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
            f"steps -= 1; pass{position} += 1; visits{loop} += 1",
            f"last[{loop}] = visit = (steps, visits{loop}, pass{position}, {logged}, {state})",
            f"if visits{loop} >= due{loop}: due{loop} = note({loop}, visit)",
            f"if watch{loop}:",
            f" if watch{loop}({copied}) is False: return 'caught', {position}",
            *watching,
        ]
