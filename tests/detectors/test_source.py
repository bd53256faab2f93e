from scoring import engine
from scoring.assertions.tree import make, var
from scoring.detectors import registry
from scoring.detectors.protocol import Finding
from scoring.limits import LIMITS
from tests.support.detecting import prepared

COUNTDOWN = """void f(int n, int step) {
    assume(step > 0 && n > 10);
    int left = 0;
    while (n > 0) { n--; left = n * step; }
    assert(left == 0);
    assert(step != 0);
}"""


def texts(puzzle):
    return {fact.text for fact in puzzle.facts}


def test_it_reads_off_unchanged_variables_assumptions_and_the_goal():
    puzzle = prepared(COUNTDOWN, "source")
    assert texts(puzzle) >= {"step == \\at(step, LoopEntry)", "step > 0", "\\at(n, LoopEntry) > 10", "step != 0"}


def test_it_keeps_only_what_it_proves():
    puzzle = prepared(COUNTDOWN, "source")
    assert texts(puzzle).isdisjoint({"n > 10", "left == 0", "n == \\at(n, LoopEntry)"})
    assert all(fact.proved for fact in puzzle.facts)


def test_the_goal_under_the_exit_condition_can_be_a_whole_proof():
    puzzle = prepared("void f(void) { int i = 0; while (i < 77) i++; assert(i == 77); }", "source")
    assert "i >= 77 ==> i == 77" in texts(puzzle)
    assert engine.Game(puzzle).goal == "proved"


def test_a_new_detector_is_one_registration_and_running_out_of_time_is_recorded(monkeypatch):
    def endless(scene):
        yield Finding(1, make(">=", var("left"), 0))
        while True:
            scene.deadline.check()

    monkeypatch.setitem(registry.DETECTORS, "endless", registry.Registration(endless, weight=2))
    monkeypatch.setattr(LIMITS, "detector_seconds", 1)
    puzzle = prepared(COUNTDOWN, "endless")
    assert (texts(puzzle), puzzle.reports[0].finished, puzzle.weight("endless")) == ({"left >= 0"}, False, 2)


def test_a_quantified_precondition_is_a_fact():
    source = """/*@ requires \\valid(a + (0 .. n-1)) && \\forall integer k; 0 <= k < n ==> a[k] != 4321; */
        void f(int *a, int n) { for (int k = 0; k < n; k++); }"""
    assert any("\\forall" in text and "4321" in text for text in texts(prepared(source, "source")))
