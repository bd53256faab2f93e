from scoring import engine
from scoring.assertions.tree import make, var
from scoring.detectors import registry
from scoring.detectors.protocol import Finding
from scoring.limits import LIMITS
from tests.support.detecting import prepared
from tests.support.play import play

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


ANNOTATED = """void f(int top) {
    int n = 0, stones = 0, layer = 1, edge = 3;
    /*@ loop invariant %s; */
    while (n < top) { stones += layer; layer += edge; edge += 2; n++; }
    assert(6 * stones == n * (n + 1) * (2*n + 1));
}"""
SQUARE = "layer == (n + 1) * (n + 1)"


def test_the_files_own_invariants_are_tried_one_part_at_a_time():
    puzzle = prepared(ANNOTATED % f"edge == 2*n + 3 && n < 2; loop invariant {SQUARE}", "source")
    assert SQUARE in {fact.text for fact in puzzle.facts if fact.proved}
    assert "n < 2" not in texts(puzzle)
    assert engine.Game(puzzle).goal == "proved"


def test_copying_an_invariant_that_needs_another_earns_nothing():
    puzzle = prepared(ANNOTATED % SQUARE, "source")
    assert [fact.proved for fact in puzzle.facts if fact.text == SQUARE] == [False]
    copy, _ = play(puzzle, SQUARE, "edge == 2*n + 3")
    assert (copy.verdict, copy.points) == ("detectable", 0)


def test_an_invariant_is_also_tried_as_a_players_copy_would_be_read():
    source = """void f(int a[3]) { //@ loop invariant \\at(a, Pre)[0] + i == a[0];
        for (int i = 0; i < 5; i++) a[0]++; }"""
    assert "\\at(a, Pre)[0] + i == a[0]" in texts(prepared(source, "source"))
