"""Files that wait for a worker to make levels of them, since reading one can need the solver."""

import hashlib
import posixpath
import re
import tempfile
import uuid
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path, PurePath
from typing import Any

from django.db.models import Q, QuerySet

from games.models import Level, Player, Upload
from games.models.levels import Progress
from games.services.boards import uploads as board_uploads
from games.services.errors import Conflict
from games.services.levels import preparing
from games.services.levels.candidates import Options, Whereabouts, digest_of
from games.services.levels.importing import Imported, import_file
from games.services.work import attempts, locks, waking
from scoring import engine
from scoring.errors import Refusal

# An upload passes through memory and the database. The command reads its files in place.
MAX_MEGABYTES = 64
MAX_HEADERS = 500


def fault_of_headers(name: str, headers: Mapping[str, str], contracts: str | None) -> str | None:
    """Why these headers cannot go with a file of this name."""
    if headers and not engine.is_program(PurePath(name)):
        return "Only a C file has headers."
    if len(headers) > MAX_HEADERS:
        return f"The limit is {MAX_HEADERS} headers."
    if not all(path.isprintable() and 0 < len(path) <= 200 for path in headers):
        return "A header's name has from 1 to 200 characters, which must be printable."
    return (
        f'The contracts are in "{contracts}", which is not among them.' if contracts not in (None, *headers) else None
    )


def may_upload(player: Player) -> bool:
    return player.has_perm("games.add_upload") or player.has_perm("games.add_cohort")


def is_for_own_cohorts(player: Player) -> bool:
    """Whether all that they upload is private, as a teacher's is."""
    return not player.has_perm("games.add_upload")


def options_for(player: Player, **given: Any) -> Options:
    """A level is a draft until someone publishes it. One who cannot needs nobody's leave for a private one."""
    may_change, private = player.has_perm("games.change_level"), is_for_own_cohorts(player) or given.get("private")
    given["private"] = bool(private)
    return Options(**given, may_change=may_change, publish=bool(private) and not may_change)


def seen_by(player: Player) -> QuerySet[Upload]:
    """Another's may be an exam."""
    sees_all = any(player.has_perm(f"games.{each}") for each in ("view_upload", "view_level", "change_level"))
    stored = Upload.objects.defer("content", "declarations", "headers")
    return stored if sees_all else stored.filter(uploaded_by=player)


def queue_upload(
    name: str,
    content: bytes,
    options: Options,
    *,
    declarations: bytes = b"",
    headers: engine.Headers = None,
    origin: str = "",
    uploaded_by: Player | None = None,
) -> Upload:
    """Leave a file for a worker to import. Its levels appear in `upload.levels`, or the cause in `upload.error`."""
    name = PurePath(name).name
    upload = Upload.objects.create(
        name=name,
        content=content,
        declarations=declarations,
        # PostgreSQL cannot hold a NUL, which C takes for a space.
        headers={posixpath.normpath(path): text.replace("\0", " ") for path, text in (headers or {}).items()},
        options=asdict(options),
        origin=origin or f"upload:{uuid.uuid4()}",
        digest=digest_of(name, hashlib.sha256(content).hexdigest(), options, headers),
        uploaded_by=uploaded_by,
    )
    waking.background()
    return upload


def queue_replacement(
    level: Level, name: str, content: bytes, by: Player, *, reading: Mapping[str, Any] | None = None, **others: Any
) -> Upload:
    """A new version, to be forecast and then confirmed. `reading` has the options that change. Raises Conflict."""
    if level.current_id:
        raise Conflict(f"{level.slug} is an old version. Replace the present one.")
    options = Options(replaces=level.pk, asks_first=True, publish=level.publish, practice=level.practice)
    options = replace(options, **reading, changes_reading=tuple(reading)) if reading else options
    return queue_upload(name, content, options, uploaded_by=by, **others)


def read_next_upload(*, lesson: bool = False) -> bool:
    """Whether there was one. A `lesson` is read in a moment, so it is worth waiting for another worker to finish."""
    waiting = Upload.objects.filter(state=Progress.WAITING).order_by("pk")
    lessons = [pk for pk, place in waiting.values_list("pk", "options__tutorial") if place] if lesson else []
    with locks.hold(locks.UPLOADS, wait=bool(lessons)) as held:
        upload = (waiting.filter(pk__in=lessons) if lesson else waiting).first() if held else None
        if upload is None:
            return False
        stored = Upload.objects.filter(pk=upload.pk)
        try:
            with attempts.counted(upload):
                imported = _read(upload)
        except attempts.OUTAGES:
            raise
        except Exception as error:
            if isinstance(error, Refusal):
                error.file = PurePath(error.file).name
            stored.update(state=Progress.FAILED, error=preparing.explain(error))
        else:
            outcomes = [{"level": each.level.pk, "change": each.change, "notes": each.notes} for each in imported]
            stored.update(state=Progress.DONE, content=b"", declarations=b"", headers={}, outcomes=outcomes)
        return True


def _read(upload: Upload) -> list[Imported]:
    if board_uploads.is_of_a_board(upload):
        board_uploads.read(upload)
        return []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / upload.name
        path.write_bytes(upload.content)
        if upload.declarations:
            path.with_name(re.sub(r"(?i)\.dtrace(\.gz)?$", "", path.name) + ".decls").write_bytes(upload.declarations)
        options, headers = _as_it_was(upload)
        return import_file(path, options, Whereabouts(upload.origin, upload.name, headers=headers), upload)


def _as_it_was(upload: Upload) -> tuple[Options, Mapping[str, str]]:
    """A level that is replaced is read as it was, and with its own headers where no others came."""
    options = Options.stored(upload.options)
    if options.replaces is None or not engine.is_program(PurePath(upload.name)):
        return options, upload.headers
    program = preparing.sampled_level(options.replaces).program
    if program is None:
        return replace(options, integers=Level.objects.get(pk=options.replaces).integers), upload.headers  # type: ignore[arg-type]
    kept: dict[str, Any] = {
        name: value for name, value in program.options.changed().items() if name not in options.changes_reading
    }
    kept["include_folders"] = (*program.options.include_folders, ".")
    fixed = {path: upload.headers.get(PurePath(path).name, text) for path, text in program.headers.items()}
    return replace(options, **kept), fixed | upload.headers


def levels_of(upload: Upload) -> QuerySet[Level]:
    """Those that it made, or was found to be. An earlier release kept only the digest."""
    known = [each["level"] for each in upload.outcomes]
    found = Q(pk__in=known) | Q(upload=upload) if known else Q(digest=upload.digest)
    return Level.objects.filter(found, current=None).order_by("pk")
