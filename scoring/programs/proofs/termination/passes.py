"""One pass of a loop from an arbitrary state, on inputs that are given to it.

A proof of divergence needs a pass that surely happens. So, unlike the other obligations, it may never assume that an
instruction ends: whatever could fail to must be run to its end here, or be known to end.
"""

from collections.abc import Callable
from itertools import count

from scoring.assertions.translation.logic import translate
from scoring.assertions.translation.terms import NO, Term, both, either
from scoring.assertions.tree import Node
from scoring.programs.form import Choose, Head, Procedure
from scoring.programs.proofs.obligations import Obligations
from scoring.programs.proofs.symbolic import SymbolicState

# Where an input is taken: its position, and which pass each unrolled loop around it is making.
Occasion = tuple[int, ...]
# Gives the input for an occasion, from an unknown of its type.
Chooser = Callable[[Occasion, Term], Term]

_UNROLLED_PASSES, _MOST_STEPS = 3, 2_000


class Pass(Obligations):
    """An inner loop is cut at its head like any other or, if `unrolled`, is given up on after a few passes.

    `names` numbers its unknowns, which it must share with nothing else in a query.
    """

    def __init__(self, whole: Obligations, head: int, choose: Chooser, names: "count[int]", *, unrolled: bool) -> None:
        self._from, self._head, self._choose, self._fresh = whole.cuts[head].point, head, choose, names
        self._unrolled, self._within, self._steps = unrolled, list[int](), 0
        self.inputs: dict[Occasion, Term] = {}
        super().__init__(whole.program)

    def start(self) -> None:
        head, self._names = self.program.head(self._head), self._fresh
        back = self.one_pass(self._head, head, self._from)
        self.returns = both(*back.path) if back else NO
        self.after = self.columns(head, back) if back else {}

    def returns_to(self, condition: Node) -> Term:
        return NO if self.returns is NO else both(self.returns, translate(condition, self.after).holds)

    @property
    def goes_round_inside(self) -> Term:
        """That it ends at the head of an inner loop, from where the cut stands for all that follows."""
        return either(*(both(*each.point.path) for each in self.arrivals if each.obligation == "preserved"))

    def arrived(self, position: int, point: SymbolicState) -> None:
        self._steps += 1
        super().arrived(position, point)

    def loop(self, position: int, head: Head, point: SymbolicState) -> None:
        if not self._unrolled:
            return super().loop(position, head, point)
        back: SymbolicState | None = point
        for made in range(_UNROLLED_PASSES + 1):
            if back is not None and self._steps < _MOST_STEPS:
                self._within.append(made)
                back = self.one_pass(position, head, back)
                self._within.pop()

    def call(self, position: int, procedure: Procedure, point: SymbolicState) -> SymbolicState | None:
        """A contract does not say that its function returns."""
        return None

    def _take_input(self, position: int, point: SymbolicState, target: str, length: Term | None) -> SymbolicState:
        """The elements of a new array are not chosen: the pass must do with any."""
        point = super()._take_input(position, point, target, length)
        if not isinstance(self.program.code[position], Choose):
            return point
        occasion = (position, *self._within)
        self.inputs[occasion] = self._choose(occasion, point.values[target].number)
        return point.setting(target, self.inputs[occasion])
