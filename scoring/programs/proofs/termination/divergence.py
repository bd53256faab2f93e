"""Whether, from every state that meets a condition, some choice of inputs makes a pass to another such state.

The solver is asked for a state from which none of the choices so far will do, and then for a choice that suits it.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import count

from scoring.assertions.scope import State
from scoring.assertions.translation.logic import Bindings, assumed
from scoring.assertions.translation.terms import (
    NO,
    YES,
    Array,
    Term,
    both,
    call,
    either,
    implies,
    integer,
    negation,
    parameter,
    quantified,
    use,
)
from scoring.assertions.tree import Node
from scoring.budgets import LIGHT, Deadline
from scoring.programs.form import Choose, Head, Program
from scoring.programs.proofs.claims import Claim, holds_on
from scoring.programs.proofs.failures import Failure
from scoring.programs.proofs.obligations import Obligations
from scoring.programs.proofs.prover import Check
from scoring.programs.proofs.termination.claims import TerminationClaim
from scoring.programs.proofs.termination.measures import steps
from scoring.programs.proofs.termination.passes import Chooser, Occasion, Pass
from scoring.solver.entailment import entail, every
from scoring.solver.queries import Answer, Model, mentions, solve

_MOST_CHOICES, _MOST_QUANTIFIED, _MOST_ELEMENTS = 6, 12, 64
# Past any that the obligations have used.
_FIRST_NAME = 10**7


def inner_loops(program: Program, loop: int) -> set[int]:
    heads = [(at, each) for at, each in enumerate(program.code) if isinstance(each, Head)]
    spans = [range(at + 1, each.end) for at, each in heads if each.loop == loop]
    return {each.loop for at, each in heads if any(at in span for span in spans)}


def stays(
    obligations: Obligations,
    claim: TerminationClaim,
    hypotheses: Sequence[Claim],
    ending: Set[int],
    effort: int,
    deadline: Deadline,
    likely: Mapping[int, int] | None = None,
) -> Check:
    """`ending` are the loops that are known to end. Any other within this one must be left after a few passes.

    `likely` has the inputs to try first, by position.
    """
    inner = inner_loops(obligations.program, claim.loop)

    def at(head: int) -> Check:
        result = Check("unknown")
        for unrolled in (True, False) if inner and inner <= ending else (True,):
            if result.status != "holds":
                staying = _Staying(obligations, head, claim.condition, unrolled)
                result = staying.check(likely or {}, hypotheses, effort, deadline)
        return result

    return every(at(head) for head, cut in obligations.cuts.items() if cut.loop == claim.loop)


def must_leave(obligations: Obligations, claim: TerminationClaim, state: State) -> bool:
    """Whether it is certain that no inputs make a pass from this state to one that meets the condition."""
    ways = (
        both(*_equal_to(before, state), *arrival.point.path, assumed(claim.condition, arrival.columns))
        for before, arrival in steps(obligations, claim.loop)
    )
    return solve([either(*ways)], effort=LIGHT).status == "unsat"


def _equal_to(columns: Bindings, state: State) -> Iterator[Term]:
    """Of a long array, only the first elements are pinned."""
    for meaning, value in zip(columns.values(), state, strict=True):
        if isinstance(value, int):
            yield call("=", meaning.number, value)
        elif value is not None:
            yield call("=", meaning.array.length, len(value))
            for index, element in enumerate(value[:_MOST_ELEMENTS]):
                yield call("=", use(meaning.array.element, integer(index)), element)


class _Staying:
    def __init__(self, obligations: Obligations, head: int, condition: Node, unrolled: bool) -> None:
        self.obligations, self.head, self.condition, self.unrolled = obligations, head, condition, unrolled
        self.program, self.cut, self.names = obligations.program, obligations.cuts[head], count(_FIRST_NAME)

    def check(self, likely: Mapping[int, int], hypotheses: Sequence[Claim], effort: int, deadline: Deadline) -> Check:
        free = self._pass(lambda _, unknown: unknown)
        choices = [{occasion: likely.get(occasion[0], 0) for occasion in free.inputs}]
        tries = [self._on(choices[0]) if free.inputs else free]
        while True:
            result = self._unless(tries, YES, hypotheses, effort, deadline)
            if result.model is None or not free.inputs:
                return result
            state = result.model.state_at(self.cut.loop)
            choice = self._choice(free, state, free.returns_to(self.condition))
            if choice is None and result.model.after is None:
                # It fails whatever is chosen, but a pass that comes back shows more of why.
                choice = self._choice(free, state, free.returns)
            if choice is None or choice in choices:
                return result
            if len(choices) == _MOST_CHOICES:
                return self._for_all_inputs(free, tries, hypotheses, effort, deadline)
            choices.append(choice)
            tries.append(self._on(choice))

    def _pass(self, choose: Chooser) -> Pass:
        return Pass(self.obligations, self.head, choose, self.names, unrolled=self.unrolled)

    def _on(self, choice: Mapping[Occasion, int]) -> Pass:
        return self._pass(lambda occasion, _: integer(choice.get(occasion, 0)))

    def _choice(self, free: Pass, state: State, wanted: Term) -> dict[Occasion, int] | None:
        inputs = list(free.inputs.values())
        terms = [*_equal_to(self.cut.columns, state), wanted]
        values = solve(terms, effort=LIGHT, read=lambda model: model.values(inputs), wanted=inputs).model
        return None if values is None else dict(zip(free.inputs, values, strict=True))

    def _for_all_inputs(
        self, free: Pass, tries: Sequence[Pass], hypotheses: Sequence[Claim], effort: int, deadline: Deadline
    ) -> Check:
        """Where the input has to follow the state, no list of numbers will do, and the solver gets the quantifier."""
        written = (self.program.variables[name] for name in self.program.written_in(self.head))
        if not self.unrolled or len(free.inputs) > _MOST_QUANTIFIED or any(each.is_array for each in written):
            return Check("unknown")
        bound = self._pass(lambda occasion, _: parameter("in!" + "!".join(map(str, occasion))))
        none_will_do = negation(bound.returns_to(self.condition))
        for (position, *_), value in bound.inputs.items():
            taken = self.program.code[position]
            assert isinstance(taken, Choose)
            kind = self.program.variables[taken.target].type
            fits = both(call("<=", kind.low, value), call("<=", value, kind.high))
            none_will_do = quantified("forall", value, implies(fits, none_will_do), NO)
        return self._unless(tries, none_will_do, hypotheses, effort, deadline)

    def _unless(
        self, tries: Sequence[Pass], also: Term, hypotheses: Sequence[Claim], effort: int, deadline: Deadline
    ) -> Check:
        """It holds unless there is a state from which each of the tries goes wrong, and `also` is true."""
        point = self.cut.point
        cuts = [self.obligations.cuts[head] for head in sorted(point.passed)]
        sure = [self.obligations.cuts[head] for head in point.surely_passed]
        cuts += [cut for each in tries for cut in each.cuts.values()]
        wrong = [negation(either(each.returns_to(self.condition), each.goes_round_inside)) for each in tries]
        terms = [*point.path, assumed(self.condition, self.cut.columns), *wrong, also]
        shown = [
            value for each in (*(cut.columns for cut in cuts), *(x.after for x in tries)) for value in each.values()
        ]
        flags = [*(cut.reached for cut in cuts), *(each.returns for each in tries)]
        flags += [term for each in tries for fork in each.forks for term in (fork.reached, fork.condition)]
        lengths = list({x.value.length.text: x.value.length for x in shown if isinstance(x.value, Array)}.values())

        def read(model: Model) -> Failure:
            reached = [cut for cut, true in zip(cuts, model.values(flags[: len(cuts)]), strict=True) if true]
            back = next((each for each in tries if model.values([each.returns])[0]), None)
            forks = (back or tries[0]).forks
            tests = [(fork.line, *model.values([fork.reached, fork.condition])) for fork in forks]
            return Failure(
                obligation="preserved",
                states=tuple((cut.loop, model.state(list(cut.columns.values()))) for cut in reached),
                branches=tuple((line, bool(true)) for line, tested, true in tests if tested),
                after=model.state(list(back.after.values())) if back else None,
                line=self.program.code[self.head].line,
                inputs={},
            )

        def term(claim: Claim) -> Term:
            at_loop = (cut for cut in cuts if cut.loop == claim.loop)
            return both(*(implies(YES if x in sure else x.reached, assumed(claim.formula, x.columns)) for x in at_loop))

        def ask(chosen: Sequence[Claim]) -> Answer[Failure]:
            wanted = [*flags, *mentions(shown)]
            answer = solve(terms, list(map(term, chosen)), effort=effort, read=read, wanted=wanted, lengths=lengths)
            return answer if answer.exact or answer.status == "unsat" else Answer("unknown")

        def meets(failure: Failure, claim: Claim) -> bool | None:
            return holds_on(failure.states, claim, self.program.scopes)

        loops = {cut.loop for cut in cuts}
        return entail([each for each in hypotheses if each.loop in loops], ask, meets, effort, deadline)
