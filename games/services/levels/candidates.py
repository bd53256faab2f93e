"""Reading a file into what may become levels. Nothing here uses the database, so it can run on any core."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path, PurePosixPath

from django.utils.text import slugify

from games.models import Level
from scoring import engine
from scoring.errors import Refusal
from scoring.judging.moves import Json
from scoring.programs.options import ReadOptions, options_among
from scoring.tables import recorded

# Where headers are found does not matter, only what they hold.
_DIGESTED_APART = ("integers", "function", "include_folders", "contracts")


@dataclass(frozen=True)
class Options(ReadOptions):
    """How the file is read, and what its levels are to be."""

    practice: bool = False
    title: str = ""
    # None has it measured.
    difficulty: int | None = None
    hint: str = ""
    tutorial: int | None = None
    hide_source: bool = False
    private: bool = False
    publish: bool = True
    # The id of the level that the file is a new version of, where its origin does not tell.
    replaces: int | None = None
    # The ways of reading that are to differ from that level's, by name.
    changes_reading: tuple[str, ...] = ()
    # Whether a new version waits until someone has seen its forecast and confirms it.
    asks_first: bool = False
    # Whether the importer may change a level that is there.
    may_change: bool = True

    @classmethod
    def stored(cls, values: Json) -> "Options":
        """An upload may have waited since a release that had other options."""
        return cls(**{each.name: values[each.name] for each in fields(cls) if each.name in values})


@dataclass(frozen=True)
class Whereabouts:
    """Where a file is."""

    # Tells it from every other file. A later file from here is a new version.
    origin: str
    # From the root of its tree. The root is empty for a file that was uploaded.
    path: str
    root: str = ""
    # An upload opens nothing but what came with it.
    headers: engine.Headers = None


@dataclass(frozen=True)
class Candidate:
    where: Whereabouts
    # Of the file and of how it was read: as asked, and with `practice` the other way.
    digest: str
    other_digest: str
    kind: str
    integers: str
    function: str
    # What follows the file's name in its origin, and in its slug and title.
    chosen: str
    part: str
    fingerprint: str
    # Empty where it was found to be the level that is stored, and so was not sampled.
    sampled: bytes
    source: str
    file_text: bytes

    @property
    def origin(self) -> str:
        return f"{self.where.origin}#{self.chosen}"

    @property
    def stem(self) -> str:
        return PurePosixPath(re.sub(r"(?i)\.gz$", "", self.where.path)).stem

    def level_fields(self) -> Json:
        read_as = {"kind": self.kind, "integers": self.integers, "function": self.function}
        return read_as | {"origin": self.origin, "root": self.where.root, "path": self.where.path}

    def data_fields(self) -> Json:
        # PostgreSQL cannot hold a NUL, which C allows in a comment.
        return {"source": self.source.replace("\0", " "), "sampled": self.sampled, "file_text": self.file_text}


def files_in(paths: Iterable[Path]) -> list[Path]:
    """A file stands for itself whatever its name, so that it gets a refusal. A folder gives what can be a level."""
    suffixes = (*engine.LEVEL_SUFFIXES, recorded.LISTING_SUFFIX)
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            inside = (each for each in path.rglob("*") if each.is_file() and not each.name.startswith("."))
            found += recorded.by_function(sorted(each for each in inside if each.name.lower().endswith(suffixes)))
        else:
            found.append(path)
    return list(dict.fromkeys(found))


def whereabouts(path: Path, root: Path | None = None) -> Whereabouts:
    """A recorded function goes by the C file that it is in, since its tables' names change with its text."""
    whole = path.resolve()
    if recorded.is_listing(path):
        file = recorded.read_listing(path).file
        return Whereabouts(f"{whole.parent}:{file}", file)
    root = root if root and whole.is_relative_to(root) else whole.parent
    return Whereabouts(str(whole), whole.relative_to(root).as_posix(), str(root))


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


def _content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stored_fingerprint(sampled: bytes) -> str:
    """It is worked out by today's front end, so a change to that makes no new versions."""
    return engine.fingerprint(engine.load_level(sampled))


def read(
    path: Path, where: Whereabouts, options: Options, stored: bytes = b"", *, named: bool = False
) -> list[Candidate]:
    """`stored` is the level that the file gave before. With `named`, its slug has its function. Raises Refusal."""
    try:
        content = "".join(map(_content_hash, engine.files_read(path)))
    except OSError as error:
        raise Refusal(error.strerror or "cannot be read", str(path)) from None
    reading = options_among(vars(options))
    program = engine.load_program(path, reading, where.headers) if engine.is_program(path) else None
    digests = [
        digest_of(path.name, content, each, program.headers if program else None)
        for each in (options, replace(options, practice=not options.practice))
    ]
    shared: Json = {"where": where, "digest": digests[0], "other_digest": digests[1], "integers": options.integers}
    if program:
        fingerprint = engine.program_fingerprint(program)
        is_known = bool(stored) and stored_fingerprint(stored) == fingerprint
        return [
            Candidate(
                kind=Level.Kind.PROGRAM,
                function=program.function,
                chosen=options.function or "",
                part=program.function if named else "",
                fingerprint=fingerprint,
                sampled=b"" if is_known else engine.dump_level(engine.sample_level(program, path.stem)),
                source=program.listing,
                file_text=path.read_bytes(),
                **shared,
            )
        ]
    levels = engine.load_levels(path, reading)
    listing = recorded.read_listing(path) if recorded.is_listing(path) else None
    tables = [
        Candidate(
            kind=Level.Kind.TABLE,
            function=listing.function if listing else "",
            chosen=options.function or "",
            part="",
            fingerprint=engine.fingerprint(each),
            sampled=engine.dump_level(each),
            source=listing.source if listing else "",
            file_text=b"",
            **shared,
        )
        for each in levels
    ]
    if listing:
        return [replace(tables[0], chosen=listing.function, part=listing.function)]
    if len(levels) == 1:
        return tables
    parts = [slug_of(each.name).removeprefix(slug_of(tables[0].stem)).strip("-") for each in levels]
    return [replace(each, chosen=part, part=part) for each, part in zip(tables, parts, strict=True)]


def slug_of(name: str) -> str:
    return slugify(re.sub(r"[^\w]+", "-", name))[:60]
