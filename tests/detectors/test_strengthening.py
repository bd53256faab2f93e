from scoring import engine
from tests.support.pack import FOLDER


def test_sums_that_another_machine_proved_do_not_hide_the_goals_counterexample():
    [level] = engine.load_levels(FOLDER / "weighbridge.c", integers="checked")
    puzzle = engine.prepare(level, only=("source", "daikon", "arrays", "recipes"))
    assert any("sum(" in fact.text for fact in puzzle.facts if fact.proved)
    assert puzzle.machines_prove
