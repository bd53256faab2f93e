"""Making levels from files. Nothing that has been played is ever overwritten."""

import hashlib
import json
import re
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePath

from django.db import transaction
from django.utils.text import slugify

from games.models import Level, LevelData, Upload
from games.services.work import locks
from scoring import engine
from scoring.errors import Refusal
from scoring.programs.options import ReadOptions, options_among

# Routes that a level's address must not shadow.
RESERVED_SLUGS = {"next"}
# Where headers are found does not matter, only what they hold.
_DIGESTED_APART = ("integers", "function", "include_folders", "contracts")


@dataclass(frozen=True)
class Options(ReadOptions):
    """How the file is read, and what its levels are to be."""

    practice: bool = False
    title: str = ""
    difficulty: int = 3
    hint: str = ""
    tutorial: int | None = None
    hide_source: bool = False
    publish: bool = True
    # Whether a played level gives way to a new version of its file, instead of staying beside it.
    retire_earlier: bool = False


@dataclass(frozen=True)
class Imported:
    level: Level
    # "added", "replaced" or "unchanged".
    change: str
    note: str = ""


def files_in(paths: Iterable[Path]) -> list[Path]:
    """A file stands for itself whatever its name, so that it gets a refusal. A folder gives what can be a level."""
    suffixes = tuple(engine.LEVEL_SUFFIXES)
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            inside = (each for each in path.rglob("*") if each.is_file() and not each.name.startswith("."))
            found += sorted(each for each in inside if each.name.lower().endswith(suffixes))
        else:
            found.append(path)
    return list(dict.fromkeys(found))


def digest_of(name: str, content_hash: str, options: Options, headers: engine.Headers = None) -> str:
    """Levels are stored under this, so the text that is hashed must never change."""
    function = "None" if options.function is None else _quoted(options.function)
    practice = "True" if options.practice else "False"
    text = f"({_quoted(name)}, '{content_hash}', '{options.integers}', {function}, {practice})"
    if others := {key: value for key, value in options.changed().items() if key not in _DIGESTED_APART}:
        text += json.dumps(others, sort_keys=True)
    if headers:
        text += json.dumps(sorted(headers.values()))
    return hashlib.sha256(text.encode()).hexdigest()


def _quoted(text: str) -> str:
    escaped = "".join(
        each if each.isprintable() and each != "\\" else each.encode("unicode_escape").decode() for each in text
    )
    return f'"{escaped}"' if "'" in text and '"' not in text else "'" + escaped.replace("'", "\\'") + "'"


def import_file(path: Path, options: Options, origin: str = "", upload: Upload | None = None) -> list[Imported]:
    """Store the file's levels, to be prepared. Raises Refusal. This may run the solver."""
    # An upload opens nothing but what came with it.
    reading, headers = options_among(vars(options)), upload.headers if upload else None
    try:
        content = "".join(map(_content_hash, engine.files_read(path)))
        included = engine.headers_of(path, reading, headers)[1] if engine.is_program(path) else None
        digest = digest_of(path.name, content, options, included)
    except OSError as error:
        raise Refusal(error.strerror or "cannot be read", str(path)) from None
    if known := _known(digest):
        return known
    sampled = engine.load_levels(path, reading, headers)
    dumps = [engine.dump_level(each) for each in sampled]
    origin = origin or str(path.resolve())
    stem = _slug(PurePath(re.sub(r"(?i)\.gz$", "", path.name)).stem) or "level"

    with locks.hold(locks.SCHEMA, wait=True), transaction.atomic():
        if known := _known(digest):
            return known
        imported = []
        for each, dump in zip(sampled, dumps, strict=True):
            part = _slug(each.name).removeprefix(stem).strip("-") if len(sampled) > 1 else ""
            level = Level(
                slug=f"{stem}-{part}".strip("-")[:90],
                title=(options.title if options.title and not part else f"{options.title or stem} {part}")[
                    :200
                ].strip(),
                difficulty=options.difficulty,
                hint=options.hint,
                practice=options.practice,
                tutorial=options.tutorial,
                hide_source=options.hide_source,
                publish=options.publish,
                kind=Level.Kind.PROGRAM if each.program else Level.Kind.TABLE,
                integers=options.integers,
                origin=f"{origin}#{options.function or part}",
                digest=digest,
                upload=upload,
            )
            imported.append(_place(level, options))
            # PostgreSQL cannot hold a NUL, which C allows in a comment.
            source = each.program.listing.replace("\0", " ") if each.program else ""
            LevelData(level=imported[-1].level, source=source, sampled=dump).save()
        return imported


def _content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _slug(name: str) -> str:
    return slugify(re.sub(r"[^\w]+", "-", name))[:60]


def _known(digest: str) -> list[Imported]:
    levels = Level.objects.filter(digest=digest).order_by("pk")
    # The cause of a failure may have been a limit that has since been raised.
    levels.filter(state=Level.State.FAILED).update(state=Level.State.PREPARING, attempts=0)
    return [Imported(level, "unchanged") for level in levels]


def _place(level: Level, options: Options) -> Imported:
    """Save the level: over an unplayed version of the same file, or else under a slug of its own."""
    earlier = Level.objects.select_for_update(no_key=True).filter(origin=level.origin).order_by("pk").last()
    if earlier and not earlier.submissions.exists():
        for name in ("kind", "integers", "practice", "digest", "upload"):
            setattr(earlier, name, getattr(level, name))
        earlier.hide_source |= level.hide_source
        earlier.publish = earlier.publish and earlier.state != Level.State.RETIRED
        earlier.state, earlier.attempts, earlier.stamp = Level.State.PREPARING, 0, uuid.uuid4()
        earlier.save()
        return Imported(earlier, "replaced", "the file has changed, and nobody had played it")

    wanted = level.slug
    taken = {*Level.objects.filter(slug__startswith=wanted).values_list("slug", flat=True), *RESERVED_SLUGS}
    note = ""
    if wanted in taken:
        level.slug = next(slug for number in count(2) if (slug := f"{wanted}-{number}") not in taken)
        note = f"the file has changed, and {earlier} keeps its play" if earlier else f"the slug {wanted} is taken"
    if earlier:
        level.hide_source |= earlier.hide_source
        if options.retire_earlier:
            Level.objects.filter(pk=earlier.pk).update(state=Level.State.RETIRED)
    level.save()
    return Imported(level, "added", note)
