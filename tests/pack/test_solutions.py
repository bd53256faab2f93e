import re

import pytest

from games.services.levels.pack import read_pack
from scoring import engine
from scoring.detectors.registry import DETECTORS
from scoring.judging.termination.given import prove_termination
from scoring.programs.proofs.prover import Prover
from tests.support.pack import (
    ENDING,
    FOLDER,
    PACK,
    RESISTING,
    SOLUTIONS,
    TRIED,
    moves,
    played,
    program_of,
    proof_of,
    puzzle_of,
    solved,
)

every_level = pytest.mark.parametrize("slug", PACK)
WITH_GOALS = [slug for slug in PACK if slug not in ENDING]
every_level_with_a_goal = pytest.mark.parametrize("slug", WITH_GOALS)
every_resisting_level = pytest.mark.parametrize("slug", TRIED)


def test_every_file_is_a_level_with_a_solution():
    listed = read_pack(FOLDER)
    assert set(listed) == set(FOLDER.glob("*.c"))
    assert {path.stem for path in listed} == set(SOLUTIONS)
    assert len({options.title for options in listed.values()}) == len(listed) >= 75


def test_the_pack_has_every_difficulty_and_integer_semantics():
    listed = read_pack(FOLDER).values()
    assert {options.difficulty for options in listed} == {1, 2, 3, 4, 5}
    assert {options.integers for options in listed} == {"math", "wrap", "checked"}


@every_level
def test_the_prover_confirms_the_solution(slug):
    prover, (invariants, claims) = Prover(program_of(slug)), proof_of(slug)
    proof = prover.prove(invariants)
    assert (proof.entry, proof.preserved, proof.goal) == ("holds", "holds", "holds")
    if slug in ENDING:
        assert ("none", prove_termination(prover, invariants, claims).status) == once_solved(slug)


def once_solved(slug):
    """Its goal and its termination."""
    if slug not in ENDING:
        return "proved", "none"
    return "none", "proved" if all(claim.is_measure for claim in proof_of(slug)[1]) else "refuted"


@every_level
def test_the_baseline_leaves_the_goal_to_the_players(slug):
    game = played(slug, []).game
    assert (game.goal, game.termination) == (("none", "open") if slug in ENDING else ("open", "none"))
    assert all(loop.rows for loop in puzzle_of(slug).level.loops)


@every_level
def test_playing_the_solution_proves_the_goal_and_earns_points(slug):
    match = solved(slug)
    assert {each.verdict for each in match.judgements.values()} <= {"novel", "detectable", "duplicate"}
    assert (match.game.goal, match.game.termination) == once_solved(slug)
    assert sum(map(match.points, match.moves)) > 0


@every_level
def test_the_solution_has_a_preview_and_reads_in_english(slug):
    previewer = engine.load_previewer(engine.dump_previewer(puzzle_of(slug).level))
    for loop, text in moves(slug, SOLUTIONS[slug]["solution"]):
        assert {row["holds"] for row in previewer.preview(loop, text)} - {None} == {True}
        assert not re.search(r"\\|==|flat\(|offset\(|base\(", previewer.check(loop, text)["english"])


@every_level_with_a_goal
def test_playing_the_solution_catches_impostors(slug):
    assert sum(each.impostors for each in solved(slug).judgements.values()) > 0


def test_at_least_25_ranked_levels_are_held_to_resisting_the_machines():
    ranked = {path.stem for path, options in read_pack(FOLDER).items() if not options.practice}
    assert len(ranked.intersection(RESISTING)) >= 25


def test_the_pack_has_resisting_levels_on_memory_and_on_termination_and_contracts():
    memory = [slug for slug in PACK if any(scope.regions for scope in program_of(slug).scopes.values())]
    beyond_invariants = [slug for slug in PACK if slug in ENDING or program_of(slug).procedures]
    for slugs, least, resisting in ((memory, 12, 4), (beyond_invariants, 15, 5)):
        ranked = {slug for slug in slugs if "tutorial" not in PACK[slug]}
        assert len(ranked) >= least
        assert len(ranked.intersection(RESISTING)) >= resisting


@every_resisting_level
def test_no_machine_proves_the_goal_at_the_default_budget(slug):
    puzzle = puzzle_of(slug)
    assert set(puzzle.detectors) == {
        name for name, each in DETECTORS.items() if puzzle.level.asks_termination or not each.termination
    }
    assert not puzzle.machines_prove
    assert not puzzle.arguments


@every_resisting_level
def test_no_machine_is_stopped_by_a_failure_and_only_spacer_by_its_budget(slug):
    assert [
        each for each in puzzle_of(slug).reports if each.problem or not (each.finished or each.detector == "horn")
    ] == []


@every_resisting_level
def test_the_solution_earns_beyond_points_for_the_goal(slug):
    assert ("termination" if slug in ENDING else "bonus") in earned_beyond(slug)


def test_most_solutions_also_rule_out_impostors_that_no_machine_or_template_does():
    slugs = [slug for slug in TRIED if slug in WITH_GOALS]
    assert 2 * sum("impostors" in earned_beyond(slug) for slug in slugs) > len(slugs)


def earned_beyond(slug):
    return {kind for (_, kind), points in solved(slug).game.beyond().items() if points}
