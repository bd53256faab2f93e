"""Which of a file's functions can record, and the file's text with their edits."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from clang.cindex import Cursor, CursorKind, Diagnostic, LinkageKind, TranslationUnit

from scoring.errors import Refusal
from scoring.survey.instrumenting.cursors import is_inline, parse
from scoring.survey.instrumenting.recording import FunctionRecording, c_string

_RECORDER = Path(__file__).with_name("recorder.c")
_COMPILER_TEST = re.compile(rb"^[ \t]*#[ \t]*(el)?if.*(__clang|__GNUC|__has_|__OPTIMIZE|__SANITIZE)", re.MULTILINE)


def rewrite(
    path: Path, text: bytes, flags: Sequence[str], only: Collection[str], shown_as: Path
) -> tuple[bytes, dict[str, dict[str, list[str]]], list[str]]:
    """The copy, the columns of each function's points, and notices."""
    unit = parse(path, text, flags)
    functions = [each for each in unit.cursor.get_children() if _is_defined_in(each, path)]
    faults = _faults(unit, path, functions)
    if missing := sorted(set(only) - {each.spelling for each in functions}):
        raise Refusal(f"defines no function named {missing[0]}", str(path))
    threaded = any(Path(each.include.name).name in ("pthread.h", "threads.h") for each in unit.get_includes())
    definitions, edits, points, notices = "", [], {}, []
    for function in (each for each in functions if not only or each.spelling in only):
        name, body = function.spelling, list(function.get_children())[-1]
        try:
            why = faults.get(name) or next(_obstacles(function, body, text), None)
            recording = None if why else FunctionRecording(function, body, text, threaded=threaded)
        except RecursionError:
            why, recording = "it is nested too deeply", None
        except ValueError:
            # The bindings raise this for a kind of node that they do not list.
            why, recording = "it uses an extension that libclang does not describe", None
        if recording is None:
            notices.append(f"{name} is left as it is: {why}.")
            continue
        notices += [f"The loop on line {line} is inside a macro, and is not recorded." for line in recording.unreached]
        if recording.points:
            points[name] = recording.points
            written = recording.written(shown_as)
            definitions += written[0]
            edits += written[1]
    if not points:
        raise Refusal(" ".join(["has no function with anything to record.", *notices]), str(path))
    opening = f"{_RECORDER.read_text()}\n{definitions}#line 1 {c_string(str(path))}\n"
    return opening.encode() + _edited(text, edits), points, notices


def _is_defined_in(cursor: Cursor, path: Path) -> bool:
    file = cursor.location.file
    is_here = file is not None and file.name == str(path)
    return is_here and cursor.kind == CursorKind.FUNCTION_DECL and cursor.is_definition()


def _faults(unit: TranslationUnit, path: Path, functions: list[Cursor]) -> dict[str, str]:
    """An error inside a function costs only that function, since gcc may well take it. Any other is a refusal."""
    faults: dict[str, str] = {}
    for each in unit.diagnostics:
        place, is_fatal = each.location, each.severity == Diagnostic.Fatal
        # gcc's own headers use built-in functions that Clang lacks.
        if each.severity < Diagnostic.Error or (place.file and place.is_in_system_header and not is_fatal):
            continue
        file = place.file.name if place.file else ""
        holders = (
            f for f in functions if file == str(path) and f.extent.start.offset <= place.offset < f.extent.end.offset
        )
        holder = next(holders, None)
        if holder is None or is_fatal:
            advice = ". Give its folder with -I." if "file not found" in each.spelling else ""
            raise Refusal(each.spelling + advice, file or str(path), place.line if file else None)
        faults.setdefault(holder.spelling, f"line {place.line}: {each.spelling}")
    return faults


def _obstacles(function: Cursor, body: Cursor, text: bytes) -> Iterator[str]:
    own = text[body.extent.start.offset : body.extent.end.offset]
    if body.kind != CursorKind.COMPOUND_STMT or own[:1] + own[-1:] != b"{}":
        yield "a macro defines it"
    if is_inline(function) and function.linkage == LinkageKind.EXTERNAL:
        yield "it is inline and not static, so it may not use the recorder"
    if _COMPILER_TEST.search(own):
        yield "its code depends on the compiler that builds it"
    if re.search(rb"#[ \t]*pragma[ \t]+omp", own):
        yield "OpenMP fixes the form of its loops"
    if any(each.kind == CursorKind.ADDR_LABEL_EXPR for each in body.walk_preorder()):
        yield "it jumps to computed labels"


def _edited(text: bytes, edits: list[tuple[int, int, str]]) -> bytes:
    """No edit holds a line break. Insertions at one place keep their order, and come before a replacement there."""
    pieces, done = [], 0
    for start, end, new in sorted(edits, key=lambda each: each[:2]):
        pieces += [text[done:start], new.encode()]
        done = end
    return b"".join([*pieces, text[done:]])
