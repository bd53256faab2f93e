"""Making boards from files, from seeds and from the pack. A board never changes: a changed file is a new one."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils.text import slugify

from games.models import Board, BoardData, Level
from games.services.levels.versions import free_slug
from games.services.work import locks
from scoring.boards import pack, solving, storage
from scoring.boards.brushes.registry import BRUSHES
from scoring.boards.formats.files import is_board_file, read_board, stem_of
from scoring.errors import Refusal

PACK_FILE = "boards.toml"
_FROM_PACK = "pack:"


def files_in(paths: Iterable[Path]) -> list[Path]:
    """A file stands for itself whatever its name, so that it gets a refusal. A folder gives what can be a board."""
    found: list[Path] = []
    for path in paths:
        inside = (each for each in path.rglob("*") if each.is_file() and not each.name.startswith("."))
        found += sorted(filter(is_board_file, inside)) if path.is_dir() else [path]
    return list(dict.fromkeys(found))


def import_file(path: Path, *, practice: bool = False, private: bool = False, origin: str = "") -> tuple[Board, bool]:
    """The board, to be prepared, and whether it is new. Raises Refusal. This may run the solver.

    The same clauses under another name are the same board, or its best assignment could be paid for twice.
    """
    source = read_board(path)
    problem, digest = source.problem, hashlib.sha256(json.dumps([source.problem.variables, source.names]).encode())
    for array in (problem.literals, problem.starts, problem.weights):
        digest.update(array.astype("<i8").tobytes())
    if known := _known(digest.hexdigest()):
        return known, False
    try:
        solving.feasible(source)
    except Refusal as refusal:
        raise Refusal(refusal.cause, str(path), refusal.line) from None
    # PostgreSQL can hold neither a NUL nor half of a surrogate pair, and JSON can.
    title = "".join(filter(str.isprintable, source.title or stem_of(path)))[:200] or "Board"
    fields = {"title": title, "origin": origin or str(path.resolve()), "practice": practice, "private": private}
    return _add(stem_of(path), digest.hexdigest(), storage.dump_source(source), **fields)


def find_recipe(recipe: pack.Recipe) -> Board | None:
    return _known(_digest_of(recipe))


def add_recipe(name: str, recipe: pack.Recipe, origin: str, **fields: Any) -> tuple[Board, bool]:
    """Its clauses are made when it is prepared."""
    words = {"title": recipe["title"][:200], "hint": recipe.get("hint", ""), "lesson": recipe.get("lesson")}
    return _add(name, _digest_of(recipe), b"", recipe=recipe, origin=origin, **words, **fields)


def queue_pack(folder: Path) -> int:
    """Leave new and changed boards for the background worker, and say how many there are."""
    path, queued = folder / PACK_FILE, 0
    recipes = pack.read_recipes(path) if path.exists() else {}
    stored = set(Board.objects.exclude(state=Level.State.FAILED).values_list("digest", flat=True))
    for slug, recipe in recipes.items():
        if unknown := [each for each in recipe.get("brushes", ()) if each not in list(BRUSHES)]:
            raise Refusal(f"[{slug}] has the unknown brush {unknown[0]!r}", str(path))
        if _digest_of(recipe) not in stored:
            with transaction.atomic():
                board, _ = add_recipe(slug, recipe, _FROM_PACK + slug)
                Board.objects.filter(origin=board.origin).exclude(pk=board.pk).update(state=Level.State.RETIRED)
            queued += 1
    return queued


def _digest_of(recipe: pack.Recipe) -> str:
    """Of what is played, and not of the words around it."""
    played = {key: recipe[key] for key in ("variables", "seed", "places", "clauses", "start") if key in recipe}
    return hashlib.sha256(json.dumps(played).encode()).hexdigest()


def _known(digest: str) -> Board | None:
    boards = Board.objects.filter(digest=digest)
    # The cause of a failure may have been a limit that has since been raised.
    boards.filter(state=Level.State.FAILED).update(state=Level.State.PREPARING, attempts=0)
    return boards.first()


def _add(name: str, digest: str, source: bytes, **fields: Any) -> tuple[Board, bool]:
    with locks.hold(locks.SCHEMA, wait=True), transaction.atomic():
        if known := _known(digest):
            return known, False
        slug = free_slug(slugify(name.replace(".", "-"))[:80] or "board", model=Board)
        board = Board.objects.create(slug=slug, digest=digest, **fields)
        BoardData.objects.create(board=board, source=source)
        return board, True
