"""The proofs of a tree's levels, as one patch with a report."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from django.db.models import QuerySet

from games.models import Level, LevelData
from games.models.levels import Goal
from games.services.levels import importing, proofs
from scoring import engine, progress
from scoring.judging.moves import Json
from scoring.survey.patching import Fate, Proved, patch_of_file, saved_text

FILE_NAME = "proofs.patch"
# It has levels' sources, and the answers of every pool.
PERMISSIONS = ("games.view_export", "games.view_level")
_TITLES = {
    "added": "Proved, and added",
    "needs-more": "Proved, but Frama-C needs more than comments. The desk has a download of each",
    "changed": "Proved, but left out",
    "present": "Proved, and there already",
    "refuted": "Refuted",
}
_LONGEST_INPUT = 200


@dataclass
class Patch:
    # The folder to apply it in, which is the server's secret. Empty where every file was uploaded.
    root: str
    fates: list[Fate] = field(default_factory=list)
    # The files that differ from what was imported, and those that are not here to be compared.
    changed: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    diff: str = ""

    @property
    def counts(self) -> dict[str, int]:
        found = Counter[str](each.status for each in self.fates)
        return {status: found[status] for status in (*_TITLES, "open")}

    def report(self) -> Iterator[str]:
        """Its lines. They hold users' text, and no control codes."""
        for line in self._lines():
            yield "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)

    @property
    def text(self) -> str:
        """git passes over the lines before the first diff."""
        return "".join(f"# {line}".rstrip() + "\n" for line in self.report()) + self.diff

    def _lines(self) -> Iterator[str]:
        for status, title in _TITLES.items():
            if found := [each for each in self.fates if each.status == status]:
                yield f"{title}:"
                yield from (line for each in found for line in _described(each))
                yield ""
        for title, files in (
            ("Files that have changed since they were imported:", self.changed),
            ("Files that are not on this machine, and are taken to be as they were imported:", self.unchecked),
        ):
            yield from [title, *(f"  {each}" for each in files), ""] if files else ()
        yield (", ".join(f"{count} {status}" for status, count in self.counts.items() if count) or "No levels") + "."


def _described(fate: Fate) -> Iterator[str]:
    yield f"  {fate.file}: {fate.function}() ({fate.level})" + f", by {', '.join(fate.players)}" * bool(fate.players)
    inputs = ", ".join(f"{each['name']} = {each['value'][:_LONGEST_INPUT]}" for each in fate.inputs)
    left_out = "Left out. " * (fate.status == "needs-more" and not fate.in_patch)
    lines = (left_out + fate.reason, inputs and f"Inputs: {inputs}", fate.command * (fate.status == "added"))
    yield from (f"    {each}" for each in lines if each)


def exportable() -> QuerySet[Level]:
    """The present version of each prepared C level."""
    unprepared = (Level.State.PREPARING, Level.State.FAILED)
    return importing.current().filter(kind=Level.Kind.PROGRAM).exclude(state__in=unprepared)


def of_trees(root: str | None = None) -> QuerySet[Level]:
    """Those that came from this folder, or from any. With no such level, the uploads other than the pack's."""
    imported = exportable().filter(root=root) if root else exportable().exclude(root="")
    if root == "":
        imported = imported.none()
    return imported if root or imported.exists() else exportable().exclude(origin__startswith="pack:")


def patch_of(levels: Sequence[Level]) -> Patch:
    """It runs no solver. Paths start from the folder that all the levels' trees are in."""
    roots = {each.root for each in levels if each.root}
    patch, by_file = Patch(os.path.commonpath(roots) if roots else ""), defaultdict[str, list[Level]](list)
    for level in levels:
        path = level.path or Path(level.origin.partition("#")[0]).name
        by_file[Path(level.root, path).relative_to(patch.root).as_posix() if level.root else path].append(level)
    for done, path in enumerate(sorted(by_file)):
        progress.report(f"{done} of {len(by_file)} files done")
        _add_file(patch, path, by_file[path])
    return patch


def _add_file(patch: Patch, path: str, levels: Sequence[Level]) -> None:
    # An upload never makes the service open a file.
    top = Path(patch.root) if all(each.root and Path(each.root).is_dir() for each in levels) else None
    proved, texts = [], set[bytes]()
    for level in levels:
        data = LevelData.objects.only("file_text", "arguments").get(level=level)
        texts.add(bytes(data.file_text))
        patch.fates.append(fate := Fate(level.slug, path, level.function, "open"))
        if not _is_refuted(level, data, fate) and (found := proofs.known_proof(level)):
            sampled = engine.load_level(bytes(data.sampled))
            if sampled.program is None:
                fate.status, fate.reason = "needs-more", sampled.unreadable
                continue
            fate.status, fate.function, fate.players = "added", sampled.program.function, list(found.credits)
            # What a release stored has no copy of the file.
            imported = bytes(data.file_text) or sampled.program.source.encode()
            proved.append(Proved(fate, sampled.program, imported, found.invariants, found.measures))
    if top is None:
        patch.unchecked += [path] * bool(proved)
    elif (saved := saved_text(top / path, b"")) is None or saved.encode() not in texts:
        patch.changed.append(path)
    patch.diff += patch_of_file(path, proved, top) if proved else ""


def _is_refuted(level: Level, data: LevelData, fate: Fate) -> bool:
    """By a run in any pool. A loop that can run for ever is reported too, and leaves the goal's proof standing."""
    pools = level.pools.filter(rehearsal=False).order_by("pk")
    view: Json | None = pools.filter(goal=Goal.REFUTED).values_list("view", flat=True).first()
    if run := view and view["refutation"]:
        fate.status, fate.inputs = "refuted", run["inputs"]
        fate.reason = f'A run breaks the goal "{run["text"]}" on line {run["line"]}.'
        return True
    view = pools.filter(termination=Goal.REFUTED).values_list("view", flat=True).first()
    shown = [*data.arguments, *(each.get("termination") or {} for each in (view or {}).get("loops", ()))]
    if witness := next((each["witness"] for each in shown if each.get("witness")), None):
        fate.status, fate.reason, fate.inputs = "refuted", "A loop can run for ever.", witness["inputs"]
    return False
