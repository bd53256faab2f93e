"""A move's text as what it states: an invariant, a measure, or a set of states that diverges."""

import re
from dataclasses import dataclass
from itertools import pairwise

from scoring.assertions import bounds
from scoring.assertions.aiming import Kind, kind_of
from scoring.assertions.fitting import read
from scoring.assertions.notation.printing import to_c, translations
from scoring.assertions.scope import Scope
from scoring.assertions.tree import Node
from scoring.errors import InvalidAssertion

MOST_PARTS = 12
# What a measure's commas are told from: quoted text, a quantifier's variables, and anything in brackets.
_PIECES = re.compile(r"`[^`]*`|'(?:\\.|[^'\\])'|(?:\\forall|\\exists|[∀∃])[\w\s,]*|[][(),]")


@dataclass(frozen=True)
class Statement:
    kind: Kind
    # One formula, or the parts of a measure, the first of which counts most.
    parts: tuple[Node, ...]

    @property
    def text(self) -> str:
        parts = ", ".join(map(to_c, self.parts))
        return parts if self.kind == "invariant" else f"{self.kind} {parts}"

    @property
    def stored(self) -> str:
        """Text that reads back as this statement even where a column is named `decreases`."""
        return self.text.replace(" ", ": ", self.kind != "invariant")


def read_statement(text: str, scope: Scope, *, limited: bool = True) -> Statement:
    kind, parts = _written(text, scope, limited=limited)
    return Statement(kind, tuple(read(part, scope, limited=limited) for part in parts))


def translated(text: str, scope: Scope) -> dict[str, str | None]:
    """A player's statement in every notation that has one for it. Raises InvalidAssertion."""
    kind, texts = _written(text, scope, limited=True)
    parts = [translations(part, scope, as_number=kind == "decreases") for part in texts]
    if kind == "invariant":
        return parts[0]
    c, acsl, english = ([str(part[notation]) for part in parts] for notation in ("c", "acsl", "english"))
    if kind == "diverges":
        in_acsl = f"// ACSL has no clause for it: diverges {acsl[0]}"
        in_english = f"a run gets to where {english[0]}, and from there the loop can go on so for ever"
    elif scope.point == "entry":
        in_acsl = f"// ACSL has no clause for it: decreases {', '.join(acsl)}" if parts[1:] else f"decreases {acsl[0]};"
        lowered = f"the first of these that it changes: {'; '.join(english)}" if parts[1:] else english[0]
        in_english = f"each recursive call lowers, from at least 0, {lowered}"
    elif len(parts) == 1:
        in_acsl = f"loop variant {acsl[0]};"
        in_english = f"each pass lowers {english[0]}, which is at least 0 when the pass starts"
    else:
        in_acsl = f"// ACSL has no clause for it: loop variant {', '.join(acsl)}"
        in_english = f"each pass lowers, from at least 0, the first of these that it changes: {'; '.join(english)}"
    return {"c": f"{kind} {', '.join(c)}", "acsl": in_acsl, "stormbound": None, "english": in_english}


def _written(text: str, scope: Scope, *, limited: bool) -> tuple[Kind, list[str]]:
    """Each part has spaces for all that comes before it, so that an error's column counts from what was typed."""
    kind, start = kind_of(text, scope)
    if kind == "invariant":
        return kind, [" " * start + text[start:]]
    if limited:
        bounds.check_text(text)
    end = start + len(text[start:].rstrip("; \t\r\n").removesuffix("*/").rstrip("; \t\r\n"))
    spans = _between_commas(text, start, end) if kind == "decreases" else [(start, end)]
    if len(spans) > MOST_PARTS:
        raise InvalidAssertion(f"a measure may have at most {MOST_PARTS} parts.", spans[MOST_PARTS][0])
    for first, last in spans:
        if not text[first:last].strip():
            example = "decreases n - i, or decreases i, j" if kind == "decreases" else "diverges x > 0"
            raise InvalidAssertion("something is missing here.", max(1, first), fix=f"Write something like {example}.")
    return kind, [" " * first + text[first:last] for first, last in spans]


def _between_commas(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The parts of `a, b` or of `(a, b)`."""
    depth, commas, closed = 0, {0: list[int](), 1: list[int]()}, []
    for piece in _PIECES.finditer(text, start, end):
        if piece[0] == ",":
            commas.get(depth, []).append(piece.start())
        elif piece[0] in ("(", "["):
            depth += 1
        elif piece[0] in (")", "]") and not (depth := depth - 1):
            closed.append(piece.end())
    cuts = [start - 1, *commas[0], end]
    if commas[1] and closed == [end] and text[start:].lstrip().startswith("("):
        cuts = [text.index("(", start), *commas[1], end - 1]
    return [(before + 1, after) for before, after in pairwise(cuts)]
