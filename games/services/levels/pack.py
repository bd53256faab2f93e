"""The levels that come with the game: a folder of C files, described by its pack.toml."""

import hashlib
import math
import tomllib
from dataclasses import replace
from pathlib import Path

from games.models import Upload
from games.models.levels import Progress
from games.services.levels import candidates, importing, uploads
from games.services.levels.candidates import Options
from scoring import engine
from scoring.errors import Refusal
from scoring.integers import DATA_MODELS, SEMANTICS

REQUIRED = {"title": str, "difficulty": int, "hint": str}
KEYS = REQUIRED | {"tutorial": int, "practice": bool, "integers": str, "function": str}
KEYS |= {"include_folders": list, "defines": list, "contracts": str, "data_model": str, "modular": list}
KEYS |= dict.fromkeys(("without_annotations", "trust_lemmas", "termination"), bool)


def read_pack(folder: Path) -> dict[Path, Options]:
    """Each level's file and options: the tutorial in its order, then the rest from the easiest. Raises Refusal."""
    index = folder / "pack.toml"
    try:
        tables = tomllib.loads(index.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise Refusal(f"cannot be read: {error}", str(index)) from None
    levels = {}
    for slug, table in tables.items():
        path = folder / f"{slug}.c"
        if fault := _fault(table, path):
            raise Refusal(f"[{slug}] {fault}", str(index))
        paths = {"include_folders": [str(folder / each) for each in table.get("include_folders", ())]}
        given = table | paths | ({"contracts": str(folder / table["contracts"])} if "contracts" in table else {})
        levels[path] = Options(**{"practice": "tutorial" in table, **given})
    return dict(sorted(levels.items(), key=lambda each: (each[1].tutorial or math.inf, each[1].difficulty)))


def _fault(table: object, path: Path) -> str | None:
    if not isinstance(table, dict) or not table.keys() >= REQUIRED.keys():
        return "needs a title, a difficulty and a hint"
    for key, value in table.items():
        if key not in KEYS:
            return f'has the unknown key "{key}"; the keys are {", ".join(KEYS)}'
        if type(value) is not KEYS[key]:
            return f"{key} must be of type {KEYS[key].__name__}"
        if isinstance(value, list) and not all(isinstance(each, str) for each in value):
            return f"{key} must be a list of strings"
    if not 1 <= table["difficulty"] <= 5 or table.get("tutorial", 1) < 1:
        return "difficulty runs from 1 to 5, and tutorial from 1"
    if table.get("integers", "math") not in SEMANTICS:
        return "integers must be math, wrap or checked"
    if table.get("data_model", "LP64") not in DATA_MODELS:
        return "data_model must be LP64 or ILP32"
    return None if path.is_file() else f"has no file {path.name}"


def _with_headers(path: Path, options: Options) -> tuple[Options, dict[str, str]]:
    try:
        found, headers = engine.headers_of(path, options)
    except Refusal:
        # The worker refuses it too, where an admin will see why.
        return options, {}
    return replace(options, include_folders=found.include_folders, contracts=found.contracts), headers


def queue_pack(folder: Path) -> int:
    """Leave new and changed levels for the background worker, and say how many there are."""
    Upload.objects.filter(origin__startswith="pack:", state=Progress.FAILED).delete()
    # By its last upload too, so that a level which an admin has replaced since is not put back.
    latest = dict(Upload.objects.filter(origin__startswith="pack:").order_by("pk").values_list("origin", "digest"))
    known = {*importing.current().values_list("digest", flat=True), *latest.values()}
    queued = 0
    for path, given in read_pack(folder).items():
        content, (options, headers) = path.read_bytes(), _with_headers(path, given)
        if candidates.digest_of(path.name, hashlib.sha256(content).hexdigest(), options, headers) not in known:
            uploads.queue_upload(path.name, content, options, headers=headers, origin=f"pack:{path.stem}")
            queued += 1
    return queued
