"""One function's `goto`s. They are settled at its end, when it is known which labels are the heads of loops."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice

from pycparser import c_ast

from scoring.assertions.tree import FALSE, num
from scoring.errors import Refusal
from scoring.programs.c.lowering.bindings import Binding, Cell
from scoring.programs.c.lowering.draft import HALT, Draft, Item, Mark, flattened
from scoring.programs.c.lowering.lifetimes import Block, Lifetimes
from scoring.programs.form import Allocate, Assert, Choose, Jump

SPINS = "The goto on line {} jumps to itself. That is read as the end of a run, so termination cannot be proved."


@dataclass(frozen=True)
class Spot:
    """A label or a `goto`, with a gap for the instructions that it turns out to need."""

    node: c_ast.Node
    line: int
    gap: list[Item]
    # The gap's index among the draft's items.
    index: int
    # The variables in scope, even those that are hidden by an inner one of the same name.
    declared: dict[Cell, str]
    # At a label, everything in scope.
    names: dict[str, Binding]
    loops: frozenset[int]
    blocks: tuple[Block, ...]


@dataclass
class Jumps:
    labels: dict[str, Spot] = field(default_factory=dict)
    gotos: list[Spot] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)
    continues: list[int] = field(default_factory=list)
    # For each open `switch`, the cases met so far.
    switches: list[list[Spot]] = field(default_factory=list)

    def settle(self, lifetimes: Lifetimes, make_head: Callable[[Spot, int, int], object]) -> None:
        draft, forward, backward = lifetimes.draft, [], dict[str, list[Spot]]()
        for goto in self.gotos:
            label = self.labels.get(goto.node.name)
            if label is None:
                raise Refusal(f'there is no label "{goto.node.name}"', line=goto.line)
            goes_back = label.index < goto.index
            left = [block for block in goto.blocks if not any(block is each for each in label.blocks)]
            goto.gap.extend(lifetimes.endings((each for block in left for each in block), goto.line))
            if (goes_back or label.loops - goto.loops) and (ending := self._ending_at(label, draft)):
                goto.gap.append(ending)
            elif not goes_back:
                forward.append((goto, label))
            elif label.declared.keys() - goto.declared.keys():
                raise Refusal("a goto back into a block is not supported", line=goto.line)
            else:
                backward.setdefault(goto.node.name, []).append(goto)
        for goto, label in forward:
            skipped = skipped_declarations(goto, [label])
            if skipped and backward:
                raise Refusal("a goto cannot skip a declaration where other gotos make a loop", line=goto.line)
            label.gap.append(mark := Mark(draft.label()))
            goto.gap.extend([*skipped, Jump(goto.line, mark.label)])
        for name, gotos in backward.items():
            start, end = draft.label(), draft.label()
            make_head(self.labels[name], start, end)
            for goto in gotos:
                goto.gap.append(Jump(goto.line, start))
            gotos[-1].gap.append(Mark(end))

    def _ending_at(self, label: Spot, draft: Draft) -> Assert | Jump | None:
        """The instruction with which a run ends at once at this label, as at `ERROR: goto ERROR;`."""
        gotos = {each.index: each for each in self.gotos}
        for index, item in enumerate(islice(draft.items, label.index + 1, None), label.index + 1):
            if index in gotos:
                if gotos[index].node.name != label.node.name:
                    return None
                draft.spins = True
                if draft.unit.options.termination:
                    draft.notice(SPINS.format(label.line))
                return Jump(label.line, HALT)
            for first in flattened([item]):
                if not isinstance(first, Mark):
                    fails = isinstance(first, Assert) and first.condition == FALSE
                    halts = isinstance(first, Jump) and first.to == HALT
                    return first if isinstance(first, Assert | Jump) and (fails or halts) else None
        return None


def skipped_declarations(origin: Spot, targets: Iterable[Spot]) -> list[Item]:
    """Inputs for the variables that a jump brings into scope without passing their declarations."""
    skipped = {cell: name for each in targets for cell, name in each.declared.items() if cell not in origin.declared}
    inputs: list[Item] = []
    for cell, name in skipped.items():
        if not cell.is_array:
            inputs.append(Choose(origin.line, cell.variable, name))
        elif cell.kind == "array" and cell.length is None:
            raise Refusal(f'this jumps into the scope of the variable-length array "{name}"', line=origin.line)
        else:
            inputs.append(Allocate(origin.line, cell.variable, num(cell.length or 0), cell.length is None, name))
    return inputs
