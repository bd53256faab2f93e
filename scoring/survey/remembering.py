"""Results on disk, each under a hash of all that it depends on. Losing them costs only time."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import scoring
from scoring import engine
from scoring.errors import Refusal
from scoring.limits import LIMITS


def usual_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "loopwright" / "survey"


def hashed(*parts: Any) -> str:
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=16).hexdigest()


@cache
def _engine() -> str:
    """Its own code counts too, since a checkout changes between two versions."""
    code = hashlib.blake2b()
    for path in sorted(each for each in Path(scoring.__file__).parent.rglob("*") if each.suffix in (".py", ".lark")):
        code.update(path.read_bytes())
    return hashed(engine.versions(), code.hexdigest())


def key_of(*parts: Any) -> str:
    return hashed(_engine(), asdict(LIMITS), parts)


@dataclass(frozen=True)
class Notebook:
    # None remembers nothing.
    folder: Path | None

    def __post_init__(self) -> None:
        try:
            if self.folder:
                self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            cause = f"results cannot be kept here: {error.strerror}. Use --cache FOLDER or --no-cache"
            raise Refusal(cause, str(self.folder)) from None

    def recall(self, key: str) -> Any:
        with suppress(OSError, ValueError):
            return self.folder and json.loads((self.folder / f"{key}.json").read_bytes())
        return None

    def note(self, key: str, value: Any) -> None:
        """Whole or not at all, whatever interrupts it, and whoever else writes it."""
        if self.folder:
            draft = self.folder / f"{key}.{os.getpid()}.part"
            with suppress(OSError):
                draft.write_text(json.dumps(value), encoding="ascii")
                draft.replace(self.folder / f"{key}.json")
