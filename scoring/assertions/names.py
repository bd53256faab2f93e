"""Finds the column that a player means by a name, and says what is wrong when there is none."""

import re
from functools import cached_property

from scoring.assertions.headings import headings_of
from scoring.assertions.notation.mistakes import complaint, did_you_mean, quoted
from scoring.assertions.scope import Column, Scope, at
from scoring.assertions.tree import FALSE, TRUE, Node, num
from scoring.errors import InvalidAssertion

# Other languages' spellings, which count only where the loop has no such name.
FOREIGN_WORDS = {"true": TRUE, "false": FALSE, "null": Node("null"), "nullptr": Node("null")}
NAMES_LISTED = 12


def earlier_spellings(name: str, label: str) -> list[str]:
    """What the column for a variable's earlier value may be called, on a program level and on a table level."""
    if label != "Pre":
        return [at(name, label)]
    spellings = [at(name, "Pre"), f"orig({name})"]
    if name.startswith("address("):
        spellings.append(f"address(orig({name.removeprefix('address(')})")
    return spellings


class ColumnFinder:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def exactly(self, *spellings: str) -> Column | None:
        return next((self.scope.column(name) for name in spellings if name in self.scope.positions), None)

    def column(self, name: str, label: str | None) -> Column | None:
        """The column of this name, or of its value at `label`."""
        synonyms = [name, {"\\result": "return", "return": "\\result"}.get(name, name), _other_scope(name)]
        if label is None:
            return self.exactly(*synonyms)
        for synonym in synonyms:
            if found := self.exactly(*earlier_spellings(synonym, label)):
                return found
            now = self.exactly(synonym)
            if now and (now.earlier or now.name.startswith("orig(") or self._was_the_same(now, label)):
                return now
        return None

    def _was_the_same(self, column: Column, label: str) -> bool:
        if self.scope.point == "loop":
            return label == "LoopEntry" and not column.changes
        return label == "Pre" and (self.scope.point == "entry" or not column.changes)

    def address(self, array: str) -> Column | None:
        earlier = re.fullmatch(r"orig\((.*)\)", array)
        return self.column(f"address({earlier[1]})", "Pre") if earlier else self.exactly(f"address({array})")

    def is_taken(self, name: str) -> bool:
        """Whether a quantifier's variable of this name would hide a column."""
        spellings = [name, *earlier_spellings(name, "Pre"), *earlier_spellings(name, "LoopEntry")]
        return self.exactly(*spellings) is not None or name in self.scope.regions

    def constant(self, name: str) -> Node | None:
        if name in self.scope.constants:
            return num(self.scope.constants[name])
        return None if name.lower() in self._by_lower_case else FOREIGN_WORDS.get(name.lower())

    def in_other_case(self, name: str) -> str | None:
        """The one name that differs from this in letter case alone."""
        fitting = self._by_lower_case.get(name.lower()) or self._by_lower_case.get(_other_scope(name).lower(), [])
        return fitting[0] if len(fitting) == 1 and fitting[0] != name else None

    def unknown(self, node: Node, name: str, label: str | None) -> InvalidAssertion:
        place = self.scope.place
        if label and self.column(name, None):
            other = "LoopEntry" if label == "Pre" else "Pre"
            moment = {"Pre": "the function starts", "LoopEntry": "the loop starts"}.get(label, f"{label} is passed")
            fix = f"Did you mean \\at({name}, {other})?" if self.column(name, other) else ""
            return complaint(node, f"{place} has no value of {quoted(name)} from when {moment}.", fix)
        if len(cases := self._by_lower_case.get(name.lower(), [])) > 1:
            return complaint(node, f"{quoted(name)} could be {' or '.join(map(quoted, cases))}.", "Mind the case.")
        return complaint(node, f"{place} has no variable {quoted(name)}.", self._likely_fix(name))

    def _likely_fix(self, name: str) -> str:
        shown = [each.name for each in headings_of(self.scope) if not each.is_earlier]
        if 1 < len(name) <= 4 and all(letter in shown for letter in name):
            return f"Did you mean {quoted('*'.join(name))}?"
        pointer = self.exactly(name.partition("->")[0])
        if pointer and pointer.kind == "integer" and not any(each.startswith(f"{pointer.name}->") for each in shown):
            return 'For "implies", write "==>".'
        if close := did_you_mean(name, [*shown, *self.scope.constants]):
            return f"{close} A name with a space goes in `backticks`." if close.count(" ") > 3 else close
        more = ", …" if len(shown) > NAMES_LISTED else "."
        return f"It has {', '.join(shown[:NAMES_LISTED])}{more}" if shown else ""

    @cached_property
    def _by_lower_case(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name in dict.fromkeys([*self.scope.positions, *self.scope.constants, *self.scope.regions]):
            groups.setdefault(name.lower(), []).append(name)
        return groups


def _other_scope(name: str) -> str:
    """Daikon writes a global as `::g`, where a player may well write `g`."""
    return name[2:] if name.startswith("::") else f"::{name}"
