"""Making the copy. Nothing is compiled or run."""

import codecs
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from scoring.errors import Refusal, reading


@dataclass(frozen=True)
class InstrumentedCopy:
    text: bytes
    # By function and point, the columns.
    points: dict[str, dict[str, list[str]]]
    notices: list[str]


def instrument(path: Path, flags: Sequence[str] = (), functions: Collection[str] = ()) -> InstrumentedCopy:
    """`flags` are a compiler's. With no `functions`, all record. Raises Refusal."""
    if find_spec("clang") is None:
        raise Refusal("instrument needs libclang, which is optional. Install it with: pip install libclang")
    from scoring.survey.instrumenting.functions import rewrite

    with reading(path):
        text = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Refusal("this is UTF-16, which compilers do not read. Save it as UTF-8.", str(path))
    if b"Added by `loopwright instrument`" in text[:100]:
        raise Refusal("this is an instrumented copy already. Give the original.", str(path))
    # Players see this path, so it must not be one of the owner's machine.
    here, whole = Path.cwd(), path.resolve()
    shown_as = whole.relative_to(here) if whole.is_relative_to(here) and here.parent != here else Path(path.name)
    return InstrumentedCopy(*rewrite(path, text, flags, functions, shown_as))
