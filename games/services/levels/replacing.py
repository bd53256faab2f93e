"""A new version on its way: prepared beside the level, which stays in play, then forecast, confirmed and installed.

Each stage is stored as it ends, so a worker that is killed costs only that stage.
"""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial

from django.db import transaction
from django.db.models import QuerySet

from games.models import Level, Replacement, Upload
from games.services.errors import Conflict
from games.services.levels import forecasts, preparing, versions
from games.services.levels.candidates import Candidate
from games.services.play import weights
from games.services.work import attempts, locks, spreading, waking
from games.services.work.spreading import Stages
from scoring import engine

State = Replacement.State
UNFINISHED = (State.WAITING, State.PROPOSED)


def propose(level: Level, candidate: Candidate, *, confirmed: bool, upload: Upload | None = None) -> Replacement:
    """Inside a transaction. One that is `confirmed` is installed without asking, and outdates any others."""
    if confirmed:
        discard_all(level.replacements.all())
    waking.background()
    return Replacement.objects.create(
        level=level,
        upload=upload,
        confirmed=confirmed,
        digest=candidate.digest,
        level_fields=candidate.level_fields(),
        **candidate.data_fields(),
    )


def confirm(replacement: Replacement) -> None:
    """Raises Conflict unless its forecast is ready."""
    chosen = Replacement.objects.filter(pk=replacement.pk)
    if chosen.filter(state=State.PROPOSED).update(state=State.WAITING, confirmed=True, attempts=0):
        waking.background()
    elif not chosen.filter(confirmed=True, state__in=[State.WAITING, State.DONE]).exists():
        raise Conflict(f"This replacement is {chosen.get().state}, so it cannot be confirmed.")
    replacement.refresh_from_db()


def discard(replacement: Replacement) -> None:
    """Raises Conflict if it has been installed."""
    discard_all(Replacement.objects.filter(pk=replacement.pk))
    replacement.refresh_from_db()
    if replacement.state == State.DONE:
        raise Conflict("This version is in place already. Replace the level again to go back.")


def discard_all(chosen: QuerySet[Replacement]) -> None:
    chosen.filter(state__in=UNFINISHED).update(state=State.DISCARDED, **Replacement.EMPTIED)


def unfinished(level: Level) -> QuerySet[Replacement]:
    return level.replacements.filter(state__in=UNFINISHED)


def waiting() -> QuerySet[Replacement]:
    return Replacement.objects.filter(state=State.WAITING)


def advance_next() -> bool:
    """Whether there was one that nobody else was working on."""
    return any(spreading.here(advance(each)) for each in waiting().order_by("pk").values_list("pk", flat=True))


def advance(
    replacement_id: int, *, wait: bool = False, foretell: Callable[[forecasts.Forecast], None] = lambda _: None
) -> Stages[bool]:
    """Take it as far as it can go. Gives whether this call dealt with it. `foretell` hears before anything changes."""
    with locks.hold(locks.REPLACEMENT, replacement_id, wait=wait) as held:
        stored = waiting().filter(pk=replacement_id)
        replacement = stored.select_related("level").first() if held else None
        if replacement is None:
            return False
        try:
            with attempts.counted(replacement):
                yield from _advance(replacement, stored, foretell)
        except attempts.OUTAGES:
            raise
        except Exception as error:
            stored.update(state=State.FAILED, error=preparing.explain(error), **Replacement.EMPTIED)
        return True


def prepared(sampled: bytes, chosen: dict[str, int], *, hidden: bool = False, ask_outside: bool = True) -> bytes:
    return engine.dump_puzzle(
        engine.prepare(engine.load_level(sampled), chosen, hidden=hidden, ask_outside=ask_outside)
    )


def _advance(
    replacement: Replacement, stored: QuerySet[Replacement], foretell: Callable[[forecasts.Forecast], None]
) -> Stages[None]:
    level = replacement.level
    if not replacement.puzzle:
        replacement.puzzle = yield partial(
            prepared, bytes(replacement.sampled), weights.current(), hidden=level.hide_source
        )
        stored.update(puzzle=replacement.puzzle)
    # The weights may have changed while it waited to be confirmed.
    puzzle = engine.reweigh(engine.load_puzzle(bytes(replacement.puzzle)), weights.current())
    if replacement.forecast is None:
        level.refresh_from_db()
        found = forecasts.forecast(level, puzzle)
        stored.update(forecast=asdict(found), state=State.WAITING if replacement.confirmed else State.PROPOSED)
        foretell(found)
    if replacement.confirmed:
        _install(replacement, stored, puzzle)


def _install(replacement: Replacement, stored: QuerySet[Replacement], puzzle: engine.Puzzle) -> None:
    summary, data = preparing.puzzle_fields(puzzle)
    summary |= replacement.level_fields | {"digest": replacement.digest, "upload": replacement.upload_id}
    data |= {name: getattr(replacement, name) for name in ("source", "sampled", "file_text")}
    level_id = replacement.level_id
    with (
        locks.hold(locks.RESCORING, level_id, wait=True),
        locks.hold(locks.LEVEL, level_id, wait=True),
        transaction.atomic(),
    ):
        if stored.update(state=State.DONE, **Replacement.EMPTIED):
            versions.install(level_id, summary, data)
            # Their forecasts are of a version that is gone.
            discard_all(Replacement.objects.filter(level=level_id, pk__lt=replacement.pk))
