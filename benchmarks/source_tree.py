"""Follows docs/source-tree.md on a copy of a C library, and gives the patched files to gcc and to Frama-C.

    python -m benchmarks.source_tree SETS musl|acsl-by-example [--sample N] [--only STATUS,...] [--work FOLDER]

On ACSL by Example the levels are made without the book's loop annotations, and a player then types those in. The
patched files still hold the book's own, so the patch is made and checked once more, for files that are without them.
With --work, the levels are kept there, and a later run only makes and checks the patch.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks import sets
from benchmarks.real_c import check_command, report
from benchmarks.survey import MANAGE, MUSL_FLAGS, MUSL_FOLDERS
from scoring import engine
from scoring.programs.c.acsl.hints import without_hints
from scoring.programs.c.syntax import Unit
from scoring.programs.options import ReadOptions

TREES = {"musl": "musl", "acsl-by-example": "acsl-by-example/StandardAlgorithms"}
MUSL_PARTS = ("src/string", "src/stdlib", "src/ctype")


def manage(tree: Path, *words: object) -> Any:
    done = subprocess.run([*MANAGE, *map(str, words), "--json"], cwd=tree, stdout=subprocess.PIPE, check=False)
    return json.loads(done.stdout)


def folders_of(name: str, tree: Path) -> list[str]:
    if name == "musl":
        return list(MUSL_FOLDERS)
    return sorted({".", *(os.path.relpath(each.parent, tree) for x in ("*.h", "*.acsl") for each in tree.rglob(x))})


def make_levels(name: str, tree: Path, sample: int | None, only: str | None) -> None:
    if name == "musl":
        files = [each for part in MUSL_PARTS for each in sorted((tree / part).glob("*.c"))]
        flags = list(MUSL_FLAGS)
    else:
        files = [each for each in sorted(tree.rglob("*.c")) if "loop invariant" in each.read_text(encoding="utf-8")]
        flags = ["--without-annotations", "--trust-lemmas"]
    flags += [*(f"-I{each}" for each in folders_of(name, tree)), *(["--only", only] if only else [])]
    found = manage(tree, "import_levels", *sets.sample(files, sample), "--each-function", "--root", ".", *flags)
    print(f"import_levels: {found['counts']}")
    print(f"  statuses: {dict(Counter(each['status'] for each in found['levels'] if each['status']))}")
    print(f"  goals: {dict(Counter(each['goal'] for each in found['levels'] if each['goal']))}", flush=True)
    if name != "musl":
        play_the_book(tree, folders_of(name, tree))


def play_the_book(tree: Path, folders: list[str]) -> None:
    import django

    django.setup()
    from games.models import Level
    from games.services.accounts import players
    from games.services.errors import Conflict
    from games.services.play import judging, submitting
    from scoring.assertions.notation.printing import to_c
    from scoring.errors import InvalidAssertion

    player, _ = players.register("reader", None)
    for level in Level.objects.filter(goal="open", state="ready", machines_prove=False):
        options = ReadOptions(function=level.function, include_folders=tuple(str(tree / x) for x in folders), own=True)
        program = engine.load_program(tree / level.path, options)
        for own in (each for each in (*program.own_invariants, *program.own_frames) if each.formula):
            try:
                submitting.submit(
                    player, level, own.text if own in program.own_invariants else to_c(own.formula), own.loop
                )
            except (InvalidAssertion, Conflict) as error:
                print(f"  {level.slug}: {own.text}: {error}")
        while level.submissions.filter(status="queued").exists():
            judging.judge_waiting(level.pk)


def tokens(tree: Path, file: str, folders: list[str]) -> list[str]:
    command = ["gcc", "-E", "-P", *(f"-I{each}" for each in folders), file]
    text = subprocess.run(command, cwd=tree, capture_output=True, text=True, check=True).stdout
    return re.findall(r"\w+|\S", text)


def check_patch(title: str, tree: Path, patch: Path, levels: list[Any], folders: list[str]) -> None:
    files = sorted({each["file"] for each in levels if each["in_patch"]})
    before = [tokens(tree, each, folders) for each in files]
    with tempfile.TemporaryDirectory() as folder:
        patched = Path(shutil.copytree(tree, Path(folder, "tree")))
        subprocess.run(["git", "apply", patch], cwd=patched, check=True)
        same = sum(old == tokens(patched, each, folders) for old, each in zip(before, files, strict=True))
        print(f"{title}: gcc's preprocessor gives the same tokens for {same} of the {len(files)} patched files")
        proofs = [each for each in levels if each["status"] in ("added", "needs-more")]
        results = [check_command(Path(x["file"]), shlex.split(x["command"]) or ["false", ""], patched) for x in proofs]
    for status in ("added", "needs-more"):
        found = [result for result, each in zip(results, proofs, strict=True) if each["status"] == status]
        report(f"{title}: Frama-C, on the proofs that are {status}", found)


def export(title: str, tree: Path, folders: list[str]) -> None:
    found = manage(tree, "export_proofs", "-o", patch := tree.parent / "proofs.patch")
    by_players = sum(bool(each["players"]) for each in found["levels"])
    print(f"export_proofs: {found['counts']}, {by_players} with a player's name")
    for each in (each for each in found["levels"] if each["status"] in ("needs-more", "changed")):
        print(f"  {each['level']}: {each['reason']}")
    check_patch(title, tree, patch, found["levels"], folders)


def export_bare(tree: Path, folders: list[str]) -> None:
    """The level is the same without the book's hints, so the patch is made for the file as it then is."""
    files = [each for each in tree.rglob("*.c") if "loop invariant" in each.read_text(encoding="utf-8")]
    originals = {each: each.read_bytes() for each in files}
    try:
        for file in files:
            source, _, options, opener = engine.opened(file, ReadOptions(include_folders=[tree / x for x in folders]))
            file.write_text(without_hints(Unit(source, options, opener))[0], encoding="utf-8")
        export("without the book's annotations", tree, folders)
    finally:
        for file, content in originals.items():
            file.write_bytes(content)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("tree", choices=TREES)
    parser.add_argument("--sample", type=int, help="so many files")
    parser.add_argument("--only", metavar="STATUS,...", help="as for import_levels")
    parser.add_argument("--work", type=Path, metavar="FOLDER")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (given.work or Path(scratch)).resolve()
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(LOOPWRIGHT_DATA=str(work / "data"), XDG_CACHE_HOME=str(work / "cache"))
        os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
        if not (tree := work / "tree").exists():
            shutil.copytree(given.sets / TREES[given.tree], tree, ignore=shutil.ignore_patterns("Session", "Results"))
            make_levels(given.tree, tree, given.sample, given.only)
        export("as it is", tree, folders := folders_of(given.tree, tree))
        if given.tree != "musl":
            export_bare(tree, folders)


if __name__ == "__main__":
    main()
