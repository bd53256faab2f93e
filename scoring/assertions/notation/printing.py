"""A tree, written or fitted, in each of the four notations."""

from scoring.assertions.expansion import without_definitions
from scoring.assertions.fitting import fit
from scoring.assertions.notation.acsl import to_acsl
from scoring.assertions.notation.c_printing import to_c
from scoring.assertions.notation.english import to_english
from scoring.assertions.notation.parsing import parse
from scoring.assertions.notation.stormbound import to_stormbound
from scoring.assertions.pointers import without_pointers
from scoring.assertions.scope import Scope
from scoring.assertions.tree import walk

__all__ = ["to_acsl", "to_c", "to_english", "to_stormbound", "translations"]


def translations(text: str, scope: Scope, *, as_number: bool = False) -> dict[str, str | None]:
    """A player's assertion in every notation, with its names put right. Raises InvalidAssertion."""
    typed = parse(text, words=scope.definitions, names=scope.names)
    written = without_definitions(typed, scope)
    node = fit(written, scope)
    if without_pointers(written, scope) != written:
        # Its meaning in columns is true, but is not what the player would recognise.
        node = written
    elif any(part.op in ("null", "valid") for part in walk(written)):
        node = fit(written, scope, keep_pointers=True)
    arrays = {column.name for column in scope.columns if column.kind == "array"}
    return {
        # The file's words stay in this one, and the others say what they mean.
        "c": to_c(node if written is typed else typed),
        "acsl": to_acsl(node, arrays=arrays, as_number=as_number),
        "stormbound": to_stormbound(node),
        "english": to_english(node, as_number=as_number),
    }
