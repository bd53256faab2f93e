"""Giving what a file holds its place: as a new level, as a new version of one, or as one that is there already."""

import uuid
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from django.db import transaction
from django.db.models import Q, QuerySet

from games.models import Level, LevelData, Replacement, Upload
from games.models.levels import Goal
from games.services.errors import Conflict
from games.services.levels import adjusting, candidates, replacing, versions
from games.services.levels.candidates import Candidate, Options, Whereabouts, slug_of
from games.services.work import locks, waking
from scoring.errors import Refusal

# Routes that a level's address must not shadow.
RESERVED_SLUGS = frozenset({"next"})
UNPREPARED = (Level.State.PREPARING, Level.State.FAILED)


@dataclass(frozen=True)
class Imported:
    level: Level
    # "added", "replaced" or "unchanged".
    change: str
    notes: list[str] = field(default_factory=list)
    # The new version, where the level stays in play until that is ready.
    replacement: Replacement | None = None


def import_file(
    path: Path, options: Options, where: Whereabouts | None = None, upload: Upload | None = None
) -> list[Imported]:
    """Store the file's levels and new versions, to be prepared. Raises Refusal. This may run the solver."""
    where = where or candidates.whereabouts(path)
    found = candidates.read(path, where, *as_before(where, options))
    with locks.hold(locks.SCHEMA, wait=True), transaction.atomic():
        return [place(each, options, upload) for each in chosen_among(found, options)]


def current() -> QuerySet[Level]:
    return Level.objects.filter(current=None).order_by("pk")


def as_before(where: Whereabouts, options: Options) -> tuple[Options, bytes]:
    """The options, with termination still asked if it was, and the program that the file is likely to give again."""
    level = _of_origin(where, options.function or "", options.function or "", options)
    if level is None or level.kind != Level.Kind.PROGRAM:
        return options, b""
    return replace(options, termination=options.termination or level.termination != Goal.NONE), _sampled(level)


def chosen_among(found: list[Candidate], options: Options) -> list[Candidate]:
    """Only one of a trace's functions can be a level's new version."""
    if options.replaces is None or len(found) == 1:
        return found
    origin = Level.objects.get(pk=options.replaces).origin
    if same := [each for each in found if origin.endswith(f"#{each.chosen}")]:
        return same
    raise Refusal("this holds several functions, and none is the level's", found[0].where.path)


def _sampled(level: Level) -> bytes:
    return bytes(LevelData.objects.values_list("sampled", flat=True).get(level=level))


def _of_origin(where: Whereabouts, chosen: str, function: str, options: Options) -> Level | None:
    if options.replaces is not None:
        return current().filter(pk=options.replaces).first()
    of_file = current().filter(origin__startswith=f"{where.origin}#")
    # A function is the same one whether it was named or was the obvious entry.
    return (of_file.filter(function=function).last() if function else None) or of_file.filter(
        origin=f"{where.origin}#{chosen}"
    ).last()


def _is_same(level: Level, candidate: Candidate) -> bool:
    if candidate.kind == level.kind == Level.Kind.TABLE and level.digest in (candidate.digest, candidate.other_digest):
        return level.origin.endswith(f"#{candidate.chosen}")
    return candidates.stored_fingerprint(_sampled(level)) == candidate.fingerprint


def _earlier(candidate: Candidate, options: Options, upload: Upload | None) -> Level | None:
    """The level from the same place; else one from the same file elsewhere; else, to ask about, one of its name."""
    if level := _of_origin(candidate.where, candidate.chosen, candidate.function, options):
        return level
    twins = current().filter(digest__in=(candidate.digest, candidate.other_digest))
    if upload and options.private and not options.may_change:
        # Two teachers may set one exercise, and neither can use the other's level.
        twins = twins.filter(upload__uploaded_by=upload.uploaded_by)
    if level := next((each for each in twins if _is_same(each, candidate)), None):
        return level
    if not (options.asks_first and options.may_change):
        return None
    named = current().filter(Q(path=candidate.where.path) | Q(path__endswith=f"/{candidate.where.path}"))
    part = Q(function=candidate.function) if candidate.function else Q(origin__endswith=f"#{candidate.chosen}")
    return named.filter(part).exclude(state__in=UNPREPARED).last()


def place(
    candidate: Candidate, options: Options, upload: Upload | None = None, namesakes: Collection[str] = ()
) -> Imported:
    """Inside a transaction, with the schema's lock. `namesakes` are the paths of the other files being imported."""
    earlier = _earlier(candidate, options, upload)
    if earlier is None:
        return _add(candidate, options, upload, namesakes)
    level = Level.objects.select_for_update(no_key=True).get(pk=earlier.pk)
    chosen = level.origin.rpartition("#")[2] if upload else candidate.chosen
    candidate = replace(candidate, where=_settled(level, candidate, upload), chosen=chosen)
    if not candidate.sampled or _is_same(level, candidate):
        return _keep(level, candidate, options, upload)
    is_offer = options.asks_first and options.replaces is None
    notes = [] if is_offer else adjusting.adjust(level, options)
    if level.integers != candidate.integers:
        notes.append(f"It is now read with {candidate.integers} integers, where they were {level.integers}.")
    if level.state not in UNPREPARED:
        new = replacing.propose(level, candidate, confirmed=not options.asks_first, upload=upload)
        return Imported(level, "replaced", notes, new)
    fresh = {"state": Level.State.PREPARING, "attempts": 0, "stamp": uuid.uuid4()}
    Level.objects.filter(pk=level.pk).update(
        **candidate.level_fields(), **fresh, digest=candidate.digest, upload=upload
    )
    LevelData(level=level, **candidate.data_fields()).save()
    return Imported(level, "replaced", notes)


def _settled(level: Level, candidate: Candidate, upload: Upload | None) -> Whereabouts:
    """A level keeps its root while its file is under it, and its whole place when a copy is uploaded."""
    new, origin = candidate.where, level.origin.rpartition("#")[0]
    if upload or (new.origin == origin and level.root and len(level.root) <= len(new.root)):
        return Whereabouts(origin, level.path or new.path, level.root)
    return new


def _keep(level: Level, candidate: Candidate, options: Options, upload: Upload | None) -> Imported:
    stored, origin = Level.objects.filter(pk=level.pk), level.origin.rpartition("#")[0]
    notes = adjusting.adjust(level, options)
    # The cause of a failure may have been a limit that has since been raised.
    stored.filter(state=Level.State.FAILED).update(state=Level.State.PREPARING, attempts=0)
    if upload:
        stored.update(digest=candidate.digest)
        return Imported(level, "unchanged", notes)
    has_moved = bool(level.root) and not Path(origin).exists()
    if origin == candidate.where.origin or has_moved or options.replaces:
        replacing.discard_all(level.replacements.filter(confirmed=True))
        stored.update(**candidate.level_fields(), digest=candidate.digest)
        LevelData.objects.filter(level=level).update(file_text=candidate.file_text)
    else:
        notes.insert(0, f"It is the same as {level.path or level.slug}, which was imported from elsewhere.")
    return Imported(level, "unchanged", notes)


def _add(candidate: Candidate, options: Options, upload: Upload | None, namesakes: Collection[str]) -> Imported:
    part = "" if candidate.part == candidate.stem else candidate.part
    slugs = _slugs(candidate, part, namesakes)
    slug = next((each for each in slugs if versions.free_slug(each, RESERVED_SLUGS) == each), None)
    title = f"{options.title or slug_of(candidate.stem) or 'level'} {part}"
    level = Level.objects.create(
        slug=slug or versions.free_slug(slugs[0], RESERVED_SLUGS),
        title=title[:200].strip(),
        difficulty=options.difficulty or 3,
        unrated=options.difficulty is None,
        hint=options.hint,
        practice=options.practice,
        tutorial=options.tutorial,
        hide_source=options.hide_source,
        private=options.private,
        publish=options.publish,
        digest=candidate.digest,
        upload=upload,
        **candidate.level_fields(),
    )
    LevelData.objects.create(level=level, **candidate.data_fields())
    if level.slug == slugs[0]:
        return Imported(level, "added")
    means = "Replace" if upload else f"--replace {slugs[0]}"
    replaceable = options.may_change and slugs[0] not in RESERVED_SLUGS
    advice = f" If this file corrects that level, use {means} instead." if replaceable else ""
    return Imported(level, "added", [f"The slug {slugs[0]} is taken.{advice}"])


def _slugs(candidate: Candidate, part: str, namesakes: Collection[str]) -> list[str]:
    """The best first. Each has as many of the file's folders as tell it from the others, or more."""
    own = PurePosixPath(candidate.where.path)
    folders = own.parts[:-1]
    others = [each.parts[:-1] for each in map(PurePosixPath, namesakes) if each.name == own.name and each != own]
    depths = range(len(folders) + 1)
    least = next(
        (n for n in depths if not any(each[max(len(each) - n, 0) :] == folders[len(folders) - n :] for each in others)),
        0,
    )
    names = ([*folders[len(folders) - depth :], candidate.stem, part] for depth in depths[least:])
    return ["-".join(filter(None, map(slug_of, each)))[-90:].strip("-") or "level" for each in names]


@transaction.atomic
def add_apart(replacement: Replacement) -> Level:
    """Make a level of its own of an upload that was taken for a new version. Raises Conflict."""
    chosen = Replacement.objects.select_for_update(no_key=True).get(pk=replacement.pk)
    if chosen.state != Replacement.State.PROPOSED or chosen.upload is None:
        raise Conflict(f"This replacement is {chosen.state}, so it cannot become a level of its own.")
    upload, fields = chosen.upload, chosen.level_fields
    suffix = fields["origin"].rpartition("#")[2]
    candidate = Candidate(
        where=Whereabouts(upload.origin, upload.name),
        digest=chosen.digest,
        other_digest="",
        **{name: fields[name] for name in ("kind", "integers", "function")},
        chosen=suffix,
        part=suffix if fields["kind"] == Level.Kind.TABLE else "",
        fingerprint="",
        sampled=bytes(chosen.sampled),
        source=chosen.source,
        file_text=bytes(chosen.file_text),
    )
    replacing.discard(chosen)
    waking.background()
    return _add(candidate, Options.stored(upload.options), upload, ()).level
