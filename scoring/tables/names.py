"""Column names that a player can type."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

from scoring.assertions.fitting import read
from scoring.assertions.scope import Column, Scope
from scoring.assertions.tree import make, var
from scoring.errors import InvalidAssertion

_LONGEST = 100
_SPELLING = re.compile(r"[\w.:*()\[\]]+(?:->[\w.()\[\]]+)*", re.ASCII)


@lru_cache(maxsize=1_024)
def is_usable(name: str) -> bool:
    """Whether an assertion that spells this name means its column. The notation itself is the judge."""
    if len(name) > _LONGEST or not _SPELLING.fullmatch(name):
        return False
    try:
        return read(f"{name} == 0", Scope((Column(name),))) == make("==", var(name), 0)
    except InvalidAssertion:
        return False


def usable_names(headers: Sequence[str], usable: Callable[[str], bool] = is_usable) -> list[str]:
    """Each header, or where it cannot be used, something like it that is not taken."""
    names = [header if usable(header) else "" for header in headers]
    for place, header in enumerate(headers):
        if not names[place]:
            letters = unicodedata.normalize("NFKD", header).encode("ascii", "ignore").decode()
            stem = "_".join(re.findall(r"\w+", letters))[: _LONGEST - 20] or f"column_{place + 1}"
            stem = f"column_{stem}" if stem[0].isdigit() else stem
            name, copy = stem if usable(stem) else f"{stem}_", 1
            while name in names:
                copy += 1
                name = f"{stem}_{copy}"
            names[place] = name
    return names
