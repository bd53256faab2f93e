"""Which conditions the recipes start from at each loop, and which of their results become facts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from scoring.assertions.evaluation import evaluator
from scoring.assertions.tree import FALSE, ORDERS, QUANTIFIERS, Node, free_names, make, opposite, split
from scoring.detectors.landmarks import Landmarks, clauses, tidied, under
from scoring.detectors.protocol import Finding, Scene
from scoring.detectors.recipes.extra_terms import with_a_term
from scoring.detectors.recipes.mutations import Mutations
from scoring.detectors.sieve import Sieve, sieves_of
from scoring.detectors.strengthening import Strengthening, frame_of
from scoring.programs.form import Assert
from scoring.solver.entailment import Hardness, hardness

_MOST_AIMS, _MOST_GUESSES, _MOST_PASSED_ON = 12, 150, 3
_MOST_FACTS = 8
_ROWS_IN_A_CASE = 5

# A position in the code, and what is wanted on arriving there.
Wanted = tuple[int, Node]


def detect(scene: Scene) -> Iterator[Finding]:
    program = scene.level.program
    if program is None:
        return
    strengthening = Strengthening(scene, program)
    is_open = strengthening.is_needed()
    goal = [
        (place, FALSE if part.op == "int" and not part.number else part)
        for place, each in enumerate(program.code)
        if isinstance(each, Assert)
        for part in split(each.condition)
        if part.op != "defined"
    ]
    loops = sieves_of(scene, is_open)
    passed_on: list[Wanted] = []
    facts: list[Finding] = []
    reserve: list[Finding] = []
    for marks, sieve in loops:
        if not is_open and not sieve.decoys:
            continue
        guesses = _guesses(marks, sieve, [*passed_on[::-1], *goal], trusts_goal=not scene.level.refutation)
        guesses += _inherited(marks, [each for each, _ in loops], scene.proved)
        guesses += [Finding(marks.loop.number, each) for each in with_a_term(marks, sieve)] if is_open else []
        # A doubtful guess that is hard for the solver waits until a counterexample calls for it.
        doubtful = [each for each in guesses if each.needs_proof and hardness(each.formula) == Hardness.LINEAR]
        sure = [each for each in guesses if not each.needs_proof]
        standing_out = {each for each in sure if _stands_out(each.formula)}
        chosen = list(sieve.telling([sure, doubtful], standing_out, _MOST_FACTS))
        yield from chosen
        facts += chosen
        reserve += guesses
        strong = [each.formula for each in chosen if each.formula.op != "==>"][:_MOST_PASSED_ON]
        passed_on += [(marks.position, marks.in_variables(each)) for each in strong]
    if is_open or any(_stands_out(each.formula) for each in facts):
        frame = frame_of(loops)
        yield from frame
        yield from strengthening.proof(loops, [*frame, *facts], reserve) if is_open else ()


def _guesses(marks: Landmarks, sieve: Sieve, wanted: Sequence[Wanted], *, trusts_goal: bool) -> list[Finding]:
    """What the recipes give that a few rows do not break, shortest first."""
    aims: dict[Node, None] = {}
    exact: dict[Node, None] = {}
    for place, formula in wanted[: 2 * _MOST_AIMS]:
        for conditions, part in (*clauses(marks.needed_for(place, formula)), *clauses(formula)):
            # The outermost condition is most often that the loop has ended.
            aims.update(dict.fromkeys(_said(marks, [part, under(conditions[1:], part), *_alternatives(part)])))
            exact.update(dict.fromkeys(_said(marks, [under(conditions, part)] if conditions else [])))
    mutations = Mutations(marks, sieve)
    mutants = mutations.of(list(aims)[:_MOST_AIMS])
    found = dict.fromkeys([*filter(mutations.fits_some_rows, exact), *map(tidied, islice(mutants, _MOST_GUESSES))])
    return [
        Finding(marks.loop.number, each, needs_proof=not (trusts_goal if each in exact else _is_borne_out(each, sieve)))
        for each in sorted(found, key=lambda each: each.size)
        if free_names(each) & marks.changing
    ]


def _inherited(marks: Landmarks, loops: Sequence[Landmarks], proved: Sequence[Finding]) -> list[Finding]:
    """What other machines took pains to prove of another loop may hold at this one too."""
    formulas = [
        other.in_variables(each.formula)
        for other in loops
        for each in proved
        if each.loop == other.loop.number != marks.loop.number and hardness(each.formula) == Hardness.EQUATION
    ]
    return [Finding(marks.loop.number, each) for each in _said(marks, formulas) if free_names(each) & marks.changing]


def _said(marks: Landmarks, formulas: Iterable[Node]) -> list[Node]:
    return [tidied(said) for said in map(marks.in_columns, dict.fromkeys(formulas)) if said and free_names(said)]


def _alternatives(part: Node) -> list[Node]:
    """Each way for a disjunction to hold, and for every element of a range to differ from something."""
    if part.op == "forall" and (body := part.args[0]).op == "==>" and body.args[1].op == "!=":
        ordered = (make("==>", body.args[0], make(op, *body.args[1].args)) for op in "<>")
        return [make("forall", each, value=part.name) for each in ordered]
    if part.op == "!" and part.args[0].op == "&&":
        return list(map(opposite, split(part.args[0])))
    return [conjunct for each in split(part, "||") for conjunct in split(each)]


def _stands_out(formula: Node) -> bool:
    return formula.op == "==" or formula.op in QUANTIFIERS


def _is_borne_out(formula: Node, sieve: Sieve) -> bool:
    """Whether the rows put a guess to the test. One that they never come near to breaking may hold only so far."""
    states = sieve.states
    if formula.op == "==>":
        states, formula = sieve.meeting(formula.args[0]), formula.args[1]
    if len(states) < _ROWS_IN_A_CASE:
        return False
    if formula.op in ORDERS:
        gap = evaluator(make("-", *formula.args), sieve.scope)
        return any(each in (-1, 0, 1) for each in map(gap, states))
    return _stands_out(formula)
