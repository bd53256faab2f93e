"""Proofs back into the tree that they came from, as a patch that adds only comments."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from scoring import engine
from scoring.errors import InvalidAssertion, Refusal
from scoring.programs.c.front_end import Reading, read_again
from scoring.programs.c.includes import read_c
from scoring.programs.form import Program
from scoring.programs.frama_c.checking import inert
from scoring.programs.frama_c.in_place import Addition, Comments, as_comments
from scoring.survey.diffing import as_read, unified_diff, with_insertions

Status = Literal["added", "needs-more", "changed", "present", "refuted", "open"]
_CHANGED = "It has changed since it was imported. Import it again, and the proof is played on the new version."


@dataclass
class Fate:
    """What the patch does with one level."""

    level: str
    file: str
    function: str
    status: Status
    reason: str = ""
    # Whether the patch has annotations of it. One that `needs-more` may have some.
    in_patch: bool = False
    players: list[str] = field(default_factory=list)
    # What checks it, from the tree's top once the patch is applied, and what that takes as given.
    command: str = ""
    assumes: list[str] = field(default_factory=list)
    # [{name, value}] of the run that refutes it.
    inputs: list[dict[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Proved:
    fate: Fate
    program: Program
    # The file as it was last imported.
    imported: bytes
    invariants: Mapping[int, Sequence[str]]
    measures: Mapping[int, str]


def saved_text(file: Path | None, imported: bytes) -> str | None:
    """The file as it is now, or as it was imported where the tree is not at hand. None if it cannot be read."""
    try:
        return (file.read_bytes() if file else imported).decode()
    except (OSError, UnicodeDecodeError):
        return None


def patch_of_file(path: str, proofs: Sequence[Proved], top: Path | None) -> str:
    """The diff of one file. Fills in each proof's fate. `top` is the tree's folder, if that is on this machine."""
    saved = saved_text(top and top / path, proofs[-1].imported)
    commented = [(each.fate, found) for each in proofs if (found := _comments(each, saved, top))]
    if saved is None or not commented:
        return ""
    # A loop or a contract has one annotation. Its own function's proof comes first.
    wishes = [(fate, each) for fate, comments in commented for each in comments.additions]
    granted: dict[int, tuple[Fate, Addition]] = {}
    for fate, each in sorted(wishes, key=lambda wish: wish[0].function != wish[1].function):
        first, addition = granted.setdefault(each.place, (fate, each))
        if _promises_more(each, addition):
            granted[each.place] = fate, each
        elif not set(each.clauses) <= set(addition.clauses):
            _needs_more(fate, f"{each.function}() has the annotations of {first.level}, and this proof needs others")
    text = as_read(saved)
    definitions = dict.fromkeys(each for _, comments in commented for each in comments.definitions)
    top_of_code = min(comments.first for _, comments in commented)
    insertions = [(top_of_code, f"{each}\n") for each in definitions if _on_one_line(each) not in _on_one_line(text)]
    insertions += [(comments.entry, _credit(fate)) for fate, comments in commented]
    insertions += [each for _, addition in granted.values() for each in addition.insertions]
    if any(comments.counts_lines for _, comments in commented):
        insertions = [(offset, _on_one_line(each)) for offset, each in insertions]
    return unified_diff(path, saved, with_insertions(saved, insertions))


def _promises_more(one: Addition, other: Addition) -> bool:
    """Whether it is the same contract with more postconditions, which serves both proofs."""
    more = set(one.clauses) - set(other.clauses)
    return set(one.clauses) > set(other.clauses) and all(each.startswith("ensures ") for each in more)


def _comments(proof: Proved, saved: str | None, top: Path | None) -> Comments | None:
    fate = proof.fate
    if saved is not None and _claim(fate) in saved:
        fate.status, fate.reason = "present", "The file has a proof of it already."
        return None
    try:
        reading = None if saved is None else _as_it_is(proof, as_read(saved), top)
        if reading is None:
            fate.status, fate.reason = "changed", _CHANGED if saved is not None else "The file cannot be read."
            return None
        formulas = engine.proof_in(reading.program.scopes, proof.invariants, proof.measures)
        comments = as_comments(reading, *formulas, _flags(proof.program, fate.file))
    except InvalidAssertion:
        fate.status, fate.reason = "changed", _CHANGED
        return None
    except Refusal as refusal:
        _needs_more(fate, f"Line {refusal.line}: " * bool(refusal.line) + refusal.cause)
        return None
    fate.in_patch, fate.assumes = True, comments.assumptions
    fate.command = shlex.join([*comments.command[:-1], "./" * fate.file.startswith("-") + fate.file])
    for each in comments.wanting:
        _needs_more(fate, each)
    return comments


def _as_it_is(proof: Proved, text: str, top: Path | None) -> Reading | None:
    """The function in today's file and headers, with its own annotations. None unless it is still the level's."""
    stored = proof.program
    try:
        home = top and (top / proof.fate.file).parent
        headers = {name: read_c(home / name) for name in stored.headers} if home else stored.headers
        today = replace(stored, source=text, headers=headers)
        reading = read_again(today)
    except Refusal:
        return None
    if engine.program_fingerprint(reading.program) != engine.program_fingerprint(stored):
        return None
    if stored.options.without_annotations:
        return read_again(replace(today, options=replace(stored.options, without_annotations=False)))
    return reading


def _flags(program: Program, path: str) -> list[str]:
    """A level has its folders from the file's own, and the command runs at the tree's top."""
    folders = (posixpath.normpath(posixpath.join(posixpath.dirname(path), x)) for x in program.options.include_folders)
    return [*(f"-I{each}" for each in folders), *(f"-D{each}" for each in program.options.defines)]


def _needs_more(fate: Fate, cause: str) -> None:
    fate.status = "needs-more"
    if cause not in fate.reason:
        fate.reason = f"{fate.reason} {cause.rstrip('.')}.".lstrip()


def _claim(fate: Fate) -> str:
    return f"/* {fate.function}(): proved with Loopwright"


def _credit(fate: Fate) -> str:
    return _claim(fate) + f" by {', '.join(map(inert, fate.players))}" * bool(fate.players) + ". */\n"


def _on_one_line(text: str) -> str:
    return re.sub(r"\n\s*", " ", text)
