"""Takes each loop in turn, the inner ones first, and tries the cheap ways to settle it before the dear ones."""

from collections.abc import Iterator, Sequence

from scoring import budgets
from scoring.assertions.tree import is_quantified
from scoring.budgets import LIGHT, Deadline
from scoring.detectors.landmarks import Landmarks, landmarks_of
from scoring.detectors.protocol import Finding, Proposal, Scene
from scoring.detectors.ranking.lemmas import proved_lemmas
from scoring.detectors.ranking.observing import Observer
from scoring.detectors.ranking.refining import Refiner
from scoring.detectors.ranking.traps import Trapper
from scoring.detectors.ranking.vocabulary import Vocabulary
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.prover import Prover
from scoring.programs.proofs.termination.prover import TerminationProver


def detect(scene: Scene) -> Iterator[Finding]:
    if scene.level.program is None:
        return
    # What a simpler machine has found is this one's too, whatever their weights.
    scene.proposals.extend(map(Proposal, scene.settled))
    loops = sorted(landmarks_of(scene.level, unserved=True), key=lambda each: each.head.end - each.position)
    unsettled = [
        each
        for each in loops
        if each.scope.comes_round and all(claim.loop != each.loop.number for claim in scene.settled)
    ]
    if not unsettled:
        return
    prover = TerminationProver(Houdini(Prover(scene.level.program)))
    facts = [Claim(each.loop, each.formula) for each in scene.proved]
    lemmas = proved_lemmas(prover.unbounded.prover, loops, facts, scene.deadline.within(budgets.RANKING_LEMMAS))
    ending = {claim.loop for claim in scene.settled if claim.is_measure}
    # Only a total over an array has a use for these.
    of_elements = [each for each in facts if is_quantified(each.formula)]
    for place, marks in enumerate(unsettled):
        deadline = scene.deadline.within(scene.deadline.left / min(2, len(unsettled) - place))
        if proposal := _settle(prover, Observer(scene.level, marks), marks, lemmas, of_elements, ending, deadline):
            claim = proposal.claim
            support = prover.check(
                claim, [*lemmas, *of_elements], ending, 2 * LIGHT, Deadline(budgets.ONE_PROPOSAL)
            ).uses
            scene.proposals.append(proposal)
            ending |= {claim.loop} if claim.is_measure else set()
            yield from (Finding(each.loop, each.formula, needs_proof=True) for each in support)
        elif not deadline.left and place == len(unsettled) - 1:
            deadline.check()


def _settle(
    prover: TerminationProver,
    observer: Observer,
    marks: Landmarks,
    lemmas: Sequence[Claim],
    of_elements: Sequence[Claim],
    ending: set[int],
    deadline: Deadline,
) -> Proposal | None:
    words = Vocabulary(marks)
    refiner = Refiner(prover.unbounded.prover, words, lemmas, observer.passes)
    trapper = Trapper(prover.real.prover.obligations, words, lemmas, ending)

    def part(share: float) -> Deadline:
        return deadline.within(share * deadline.left)

    def by_totals() -> Proposal | None:
        family, given = words.totals(), [*lemmas, *of_elements]
        informed = Refiner(prover.unbounded.prover, words, given, observer.passes)
        return informed.find(family, part(0.3)) if family else None

    def by_rarer_measures() -> Proposal | None:
        return (
            refiner.find(words.piecewise(), part(0.4))
            or refiner.weigh(words.linear(), part(0.1))
            or refiner.find(words.curved(), part(0.1))
            or next(filter(None, (refiner.find(each, part(0.03)) for each in words.scaled())), None)
            or by_totals()
            or refiner.find(words.gated(), deadline)
        )

    if marks.scope.point == "entry":
        return refiner.find(words.linear(), part(0.4)) or by_rarer_measures()
    return (
        trapper.find(observer.cycles(), part(0.15))
        or refiner.find(words.linear(), part(0.3))
        or trapper.find(observer.long_stays(), part(0.25))
        or trapper.find(observer.contrived_stays(), part(0.25))
        or by_rarer_measures()
    )
