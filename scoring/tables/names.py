"""Column names that a player can type."""

import re
import unicodedata
from collections.abc import Sequence

_PATH = r"\**(?:::)?[A-Za-z_]\w*(?:(?:->|\.)[A-Za-z_]\w*)*"
_NAME = re.compile(rf"{_PATH}|(?:orig|address)\({_PATH}\)|orig\(address\({_PATH}\)\)", re.ASCII)
_LONGEST = 100


def is_usable(name: str) -> bool:
    return len(name) <= _LONGEST and _NAME.fullmatch(name) is not None


def usable_names(headers: Sequence[str]) -> list[str]:
    """Each header, or where an assertion could not name it, something like it that is not taken."""
    names = [header if is_usable(header) else "" for header in headers]
    for place, header in enumerate(headers):
        if not names[place]:
            letters = unicodedata.normalize("NFKD", header).encode("ascii", "ignore").decode()
            stem = "_".join(re.findall(r"\w+", letters))[: _LONGEST - 20] or f"column_{place + 1}"
            stem = f"column_{stem}" if stem[0].isdigit() else stem
            name, copy = stem if is_usable(stem) else f"{stem}_", 1
            while name in names:
                copy += 1
                name = f"{stem}_{copy}"
            names[place] = name
    return names
