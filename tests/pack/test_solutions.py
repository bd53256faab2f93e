import pytest

from games.services.levels.pack import read_pack
from scoring.programs.proofs.prover import Prover
from tests.support.pack import FOLDER, PACK, SOLUTIONS, invariants_of, played, program_of, puzzle_of

every_level = pytest.mark.parametrize("slug", PACK)


def test_every_file_is_a_level_with_a_solution():
    listed = read_pack(FOLDER)
    assert set(listed) == set(FOLDER.glob("*.c"))
    assert {path.stem for path in listed} == set(SOLUTIONS)
    assert len({options.title for options in listed.values()}) == len(listed) >= 40


def test_the_pack_has_every_difficulty_and_integer_semantics():
    listed = read_pack(FOLDER).values()
    assert {options.difficulty for options in listed} == {1, 2, 3, 4, 5}
    assert {options.integers for options in listed} == {"math", "wrap", "checked"}


@every_level
def test_the_prover_confirms_the_solution(slug):
    proof = Prover(program_of(slug)).prove(invariants_of(slug))
    assert (proof.entry, proof.preserved, proof.goal) == ("holds", "holds", "holds")


@every_level
def test_the_baseline_leaves_the_goal_to_the_players(slug):
    assert played(slug, []).game.goal == "open"
    assert all(loop.rows for loop in puzzle_of(slug).level.loops)


@every_level
def test_playing_the_solution_proves_the_goal_and_catches_impostors(slug):
    match = played(slug, SOLUTIONS[slug]["solution"])
    judgements = match.judgements.values()
    assert {each.verdict for each in judgements} <= {"novel", "detectable", "duplicate"}
    assert match.game.goal == "proved"
    assert sum(each.impostors for each in judgements) > 0
    assert sum(map(match.points, match.moves)) > 0


def test_at_least_15_goals_are_proved_by_no_machine_in_the_tests_budget():
    beyond = [slug for slug in PACK if not puzzle_of(slug).machines_prove]
    assert len(beyond) >= 15
