"""A level's rows as a trace that real Daikon reads."""

import re
from collections.abc import Iterator
from pathlib import Path

from scoring.assertions.scope import Column, Scope, Value
from scoring.level import Loop, SampledLevel
from scoring.tables.names import usable_names

_HEADING = "decl-version 2.0\nvar-comparability none\n\n"
_LONG = range(-(1 << 63), 1 << 63)


def write_trace(level: SampledLevel, folder: Path) -> list[Path]:
    """Write NAME.decls and NAME.dtrace, with one point for each loop that has rows."""
    folder.mkdir(parents=True, exist_ok=True)
    stem, loops = _stem(level), [loop for loop in level.loops if loop.rows]
    declarations, trace = folder / f"{stem}.decls", folder / f"{stem}.dtrace"
    with declarations.open("w", encoding="utf-8") as file:
        file.write(_HEADING)
        for loop in loops:
            file.writelines(f"{line}\n" for line in _declaration(level, loop))
    with trace.open("w", encoding="utf-8") as file:
        file.write(_HEADING)
        for loop in loops:
            file.writelines(_samples(level, loop))
    return [declarations, trace]


def point_name(level: SampledLevel, loop: Loop) -> str:
    return f"{_stem(level)}:::LOOP{loop.number}"


def exported_names(scope: Scope) -> list[str]:
    """Plain identifiers. Daikon gives `orig(n)`, `return` and dotted names meanings of its own."""

    def is_plain(name: str) -> bool:
        return name.isascii() and name.isidentifier() and name not in ("return", "this", "null")

    return usable_names([column.name for column in scope.columns], is_plain)


def _stem(level: SampledLevel) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "_", level.name)[:100] or "level"


def _declaration(level: SampledLevel, loop: Loop) -> Iterator[str]:
    yield from (f"ppt {point_name(level, loop)}", "  ppt-type point")
    for name, column in zip(exported_names(loop.scope), loop.scope.columns, strict=True):
        types = ("long", "int") if column.kind == "integer" else ("long*", "hashcode")
        yield from (
            f"  variable {name}",
            "    var-kind variable",
            f"    dec-type {types[0]}",
            f"    rep-type {types[1]}",
        )
        if column.kind == "array":
            yield from (f"  variable {name}[..]", "    var-kind array", f"    enclosing-var {name}", "    array 1")
            yield from ("    dec-type long[]", "    rep-type int[]")
    yield ""


def _samples(level: SampledLevel, loop: Loop) -> Iterator[str]:
    heading, columns = point_name(level, loop), list(zip(exported_names(loop.scope), loop.scope.columns, strict=True))
    for row in sorted(loop.rows, key=lambda row: row.run if level.program else row.iteration):
        values = (_value(name, column, row.state[place], place) for place, (name, column) in enumerate(columns))
        yield f"{heading}\n{''.join(values)}\n"


def _value(name: str, column: Column, value: Value, place: int) -> str:
    """Daikon's integers have 64 bits, so a larger one is written as missing."""
    numbers = value if isinstance(value, tuple) else (value,)
    fits = value is not None and all(number in _LONG for number in numbers)
    if column.kind != "array":
        text = "null" if column.kind == "pointer" and value == 0 else value
        return f"{name}\n{text}\n1\n" if fits else f"{name}\nnonsensical\n2\n"
    # Daikon wants a pointer to every array. Each gets one of its own, so that no two look like aliases.
    elements = f"[{' '.join(map(str, numbers))}]\n1" if fits else "nonsensical\n2"
    return f"{name}\n{place + 1}\n1\n{name}[..]\n{elements}\n"
