"""The file's lemmas and axioms, as hypotheses. One is used only if it is trusted, or once it has been proved here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain, islice, zip_longest

from scoring import budgets
from scoring.assertions.translation.logic import Bindings, Meaning, broken, translate
from scoring.assertions.translation.terms import (
    ENDLESS,
    Array,
    Term,
    call,
    either,
    implies,
    negation,
    unknown,
    unknown_array,
)
from scoring.assertions.tree import Node, free_names, make, walk
from scoring.budgets import GLANCE, LIGHT, Deadline
from scoring.integers import IntegerType
from scoring.programs.form import Lemma
from scoring.programs.proofs.matching import Mention, matches, mentions_in
from scoring.solver.queries import solve

# A lemma is about endless arrays. Of real ones, that shows an instance not to be false, though it may have no value.
Instance = tuple[Node, Bindings]

_MOST_INSTANCES = 120
# A lemma's proof may wait on so many others, each on the next.
_DEEPEST = 8


class Lemmas:
    """Each is proved when it is first of use, with the help of those before it."""

    def __init__(self, lemmas: Sequence[Lemma]) -> None:
        self._lemmas = lemmas
        self._useful: dict[int, bool] = {}
        self._depth = 0

    def __bool__(self) -> bool:
        return bool(self._lemmas)

    def instances(
        self,
        formulas: Iterable[tuple[Node, Bindings]],
        type_of: Callable[[Array], IntegerType | None],
        deadline: Deadline,
    ) -> list[Instance]:
        """What the lemmas say of the parts of these formulas. The first formulas count for most."""
        return self._instances(mentions_in(formulas), type_of, len(self._lemmas), deadline)

    def _instances(
        self,
        mentions: Sequence[Mention],
        type_of: Callable[[Array], IntegerType | None] | None,
        before: int,
        deadline: Deadline,
    ) -> list[Instance]:
        found = []
        for place, lemma in enumerate(self._lemmas[:before]):
            if not deadline.left or self._useful.get(place) is False:
                continue
            fitting = [each for each in matches(lemma, mentions) if _is_typed(lemma, each, type_of)]
            if fitting and self._is_useful(place, deadline):
                found.append([_instance(lemma.formula, each) for each in fitting])
        # Each lemma's best instances come before any one's worst.
        return list(islice(filter(None, chain.from_iterable(zip_longest(*found))), _MOST_INSTANCES))

    def _is_useful(self, place: int, deadline: Deadline) -> bool:
        """Whether it may be used, and says more than the solver sees for itself."""
        if place not in self._useful and self._depth < _DEEPEST:
            lemma, own = self._lemmas[place], deadline.within(budgets.LEMMA)
            self._depth += 1
            try:
                useful = not _is_plain(lemma) and (lemma.trusted or self.proves(place, own))
            finally:
                self._depth -= 1
            # One that only ran out of its caller's time may yet be proved.
            if useful or deadline.left:
                self._useful[place] = useful
        return self._useful.get(place, False)

    def proves(self, place: int, deadline: Deadline) -> bool:
        """Directly, or by induction on one of its integers."""
        lemma = self._lemmas[place]
        values = _any_values(lemma)
        goal = broken(lemma.formula, values)
        cases = [[], *([each] for each in _induction_hypotheses(lemma, values))]

        def is_shown(help_: Sequence[Term], effort: int) -> bool:
            return any(
                deadline.left and solve([goal, *each, *help_], effort=effort).status == "unsat" for each in cases
            )

        if is_shown([], GLANCE):
            return True
        instances = self._instances(mentions_in([(lemma.formula, values)]), None, place, deadline)
        return is_shown([negation(translate(*each).fails) for each in instances], LIGHT)


def _any_values(lemma: Lemma) -> dict[str, Meaning]:
    """Its arrays may hold any integers, so what is proved of them holds of every type."""
    return {
        name: Meaning(unknown_array(f"l{place}", ENDLESS) if name in lemma.arrays else unknown(f"l{place}"))
        for place, name in enumerate(sorted(free_names(lemma.formula)))
    }


def _is_plain(lemma: Lemma) -> bool:
    """Whether the solver sees it unaided. It may still miss which ranges of two arrays have equal sums."""
    ops = {node.op for node in walk(lemma.formula)}
    if "call" in ops or (len(lemma.arrays) > 1 and "index" in ops and ops & {"total", "sum", "count"}):
        return False
    goal = broken(lemma.formula, _any_values(lemma))
    return not goal.nonlinear and solve([goal], effort=GLANCE).status == "unsat"


def _induction_hypotheses(lemma: Lemma, values: Bindings) -> Iterator[Term]:
    """The lemma one step down or up in one integer, so long as that has not passed 0 and all the others."""
    numbers = [name for name in values if name not in lemma.arrays and name not in lemma.offsets]
    for step, order in ((-1, ">="), (1, "<=")):
        for name in numbers:
            value = values[name].number
            limits: list[Term | int] = [0, *(values[other].number for other in numbers if other != name)]
            nearer = translate(lemma.formula, {**values, name: Meaning(call("+", value, step))})
            yield implies(either(*(call(order, value, limit) for limit in limits)), nearer.holds)


def _is_typed(lemma: Lemma, values: Bindings, type_of: Callable[[Array], IntegerType | None] | None) -> bool:
    """A lemma that is only trusted may be true of its own type of array alone."""
    if not lemma.trusted:
        return True
    return type_of is not None and all(
        type_of(values[name].array) == of for name, of in lemma.arrays.items() if name in values
    )


def _instance(formula: Node, values: Bindings) -> Instance:
    others = sorted(free_names(formula) - values.keys())
    return reduce(lambda inner, name: make("forall", inner, value=name), others, formula), values
