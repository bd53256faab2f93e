"""The places whose values `\\at` can ask for, such as a C label or the start of a pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from scoring.assertions.scope import at
from scoring.assertions.tree import free_names
from scoring.errors import Refusal
from scoring.programs.c.lowering.bindings import Cell
from scoring.programs.c.lowering.draft import Draft, Item
from scoring.programs.form import Assign, Call, Head, Instruction, expressions_of, successors


@dataclass(frozen=True)
class Moment:
    label: str
    line: int
    # Where a variable is copied, once something asks for its value here.
    gap: list[Item]
    cells: Mapping[str, Cell]
    copies: dict[str, str] = field(default_factory=dict)

    def names_among(self, cells: Mapping[str, Cell]) -> list[str]:
        return [name for name, cell in self.cells.items() if cells.get(name) == cell]

    def value(self, name: str, draft: Draft) -> str:
        if name not in self.copies:
            self.copies[name] = draft.remember(self.gap, self.line, at(name, self.label), self.cells[name])
            draft.labelled[self.copies[name]] = self.label
        return self.copies[name]


def check_labels(code: Sequence[Instruction], draft: Draft) -> None:
    """Refuses a use of a label that some path to it does not pass."""
    bits = {name: 1 << place for place, name in enumerate(draft.labelled)}
    # A way back to a head has passed all that the way in did, so one sweep is enough.
    passed = dict.fromkeys([0, *(each.to for each in code if isinstance(each, Call))], 0)
    for position, each in enumerate(code if bits else ()):
        if position not in passed:
            continue
        read = each.variables if isinstance(each, Head) else [n for e in expressions_of(each) for n in free_names(e)]
        if missed := sorted(name for name in read if bits.get(name, 0) & ~passed[position]):
            cause = f'a run can get here without passing the label "{draft.labelled[missed[0]]}"'
            raise Refusal(cause, line=each.line)
        after = passed[position] | (bits.get(each.target, 0) if isinstance(each, Assign) else 0)
        for following in successors(code, position):
            passed[following] = passed.get(following, after) & after
