"""What can be read off a level's page without understanding it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from benchmarks.farming.language import COMPARISONS, Row, Tree, meaning, parse, replaced, show, subtrees


def _bracketed(code: str, keyword: str) -> Iterator[str]:
    for found in re.finditer(rf"\b(?:{keyword})\s*\(", code):
        depth, end = 1, found.end()
        while depth and end < len(code):
            depth, end = depth + {"(": 1, ")": -1}.get(code[end], 0), end + 1
        yield code[found.end() : end - 1]


def _trees(texts: Iterable[str]) -> list[Tree]:
    return list(dict.fromkeys(filter(None, map(parse, texts))))


@dataclass
class Clues:
    """One loop. `rows` starts with the shown ones, and grows by each counterexample."""

    level: dict[str, Any]
    rows: list[Row]

    @cached_property
    def code(self) -> str:
        code = re.sub(r"//(?!@).*", "", self.level["code"] or "")
        for name, value in re.findall(r"#define\s+(\w+)\s+(-?\d+)", code):
            code = re.sub(rf"\b{name}\b", value, code)
        return code

    @cached_property
    def arrays(self) -> list[str]:
        return [name for name, value in self.rows[0].items() if isinstance(value, tuple)]

    @cached_property
    def scalars(self) -> list[str]:
        """One name for each different column."""
        names = [name for name in self.rows[0] if all(type(row.get(name, 0)) is int for row in self.rows)]
        columns: dict[tuple[Any, ...], str] = {}
        for name in names:
            values = tuple(row.get(name) for row in self.rows)
            if not name.startswith("\\") or len(set(values) - {None}) > 1:
                columns.setdefault(values, name)
        return list(columns.values())

    @cached_property
    def numbers(self) -> list[int]:
        return sorted({0, 1, 2, *map(int, re.findall(r"\b\d+\b", self.code + " " + self.level["hint"]))})[:10]

    @cached_property
    def guards(self) -> list[Tree]:
        fors = (each.split(";")[1] for each in _bracketed(self.code, "for") if each.count(";") == 2)
        return _trees([*_bracketed(self.code, "while"), *fors])

    @cached_property
    def goals(self) -> list[Tree]:
        texts = [*_bracketed(self.code, "assert"), *(each["text"] for each in self.level["goal_parts"])]
        trees = _trees(re.sub(r"^\s*(ensures|assert)\b|;\s*$", "", text) for text in texts)
        results = [*_trees(re.findall(r"return\s+([^;]+);", self.code)), *self.scalars]
        return list(dict.fromkeys(replaced(tree, {"\\result": each}) for tree in trees for each in results))

    @cached_property
    def pieces(self) -> list[Tree]:
        """Every expression in the code, and each part of one."""
        assigned = re.findall(r"[\w\]]\s*[-+*]?=(?!=)\s*([^;]+);", self.code)
        written = re.findall(r"\w+\[[^\[\]]+\]", self.code)
        trees = [*self.guards, *_trees([*_bracketed(self.code, "if|assume"), *assigned, *written]), *self.goals]
        return list(dict.fromkeys(part for tree in trees for part in subtrees(tree) if not isinstance(part, str)))

    @cached_property
    def tests(self) -> list[Tree]:
        return [each for each in self.pieces if each[0] in COMPARISONS]

    @cached_property
    def counters(self) -> list[str]:
        """The columns that could be places in an array."""
        return [
            name
            for name in self.scalars
            if self.arrays
            and all(-1 <= row.get(name, 0) <= 1 + max(len(row.get(a, ())) for a in self.arrays) for row in self.rows)
        ]

    def usable(self, texts: Iterable[Tree]) -> list[str]:
        """Those that have a value on the first row, or lack one only for an index or a divisor."""
        shown = dict.fromkeys(map(show, texts))
        return [text for text in shown if meaning(text)(self.rows[0]) is not ...]
