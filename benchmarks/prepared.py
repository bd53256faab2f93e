"""The pack's levels in the database, prepared once and kept in a folder between runs. Django must be set up."""

from collections.abc import Collection
from pathlib import Path

from django.core import serializers
from django.db import transaction

from games.models import Level, LevelData, Pool
from games.services.levels import candidates, importing, pack, preparing


def load_pack(pack_folder: Path, cache: Path, only: Collection[str] = ()) -> list[Level]:
    """A level is prepared again when its file changes. Empty the cache when the engine or the models do."""
    cache.mkdir(parents=True, exist_ok=True)
    levels = pack.read_pack(pack_folder)
    if unknown := set(only) - {path.stem for path in levels}:
        raise SystemExit(f"The pack has no level {', '.join(sorted(unknown))}.")
    for path, options in levels.items():
        if only and path.stem not in only:
            continue
        digest = candidates.digest_of(path.name, path.read_text(encoding="utf-8-sig"), options)
        kept = cache / f"{path.stem}-{digest[:12]}.json"
        if kept.exists():
            _restore(kept.read_text(encoding="utf-8"))
            continue
        print(f"Preparing {path.stem}", flush=True)
        level = importing.import_file(path, options)[0].level
        preparing.prepare(level.pk)
        level.refresh_from_db()
        if level.state != Level.State.READY:
            raise SystemExit(f"{path.name}: {level.error}")
        records = [level, LevelData.objects.get(level=level), Pool.objects.get(level=level)]
        kept.write_text(serializers.serialize("json", records), encoding="utf-8")
    return list(Level.objects.order_by("pk"))


@transaction.atomic
def _restore(text: str) -> None:
    level, *others = (each.object for each in serializers.deserialize("json", text, ignorenonexistent=True))
    level.pk = None
    level.save()
    for record in others:
        record.pk = None
        record.level = level  # type: ignore[attr-defined]
        record.save()
