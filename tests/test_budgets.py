import threading
import time

import pytest

from scoring import budgets
from scoring.budgets import Deadline, OutOfTime
from scoring.limits import LIMITS
from scoring.solver.process import Z3Process

# Three cubes do add up to 33, but they have 16 digits.
HOPELESS = (
    "".join(f"(declare-const {name} Int)" for name in "xyz") + "(assert (= (+ (* x x x) (* y y y) (* z z z)) 33))"
)


@pytest.mark.parametrize("limit", [2, 60, 600])
def test_the_stages_of_a_move_fit_within_its_limit(monkeypatch, limit):
    monkeypatch.setattr(LIMITS, "judge_seconds", limit)
    assert sum(map(float, budgets.STAGES)) == pytest.approx(0.75 * limit)


def test_waiting_and_the_work_of_other_threads_use_none_of_a_budget():
    def work():
        own = Deadline(0.2)
        while own.left:
            pass

    deadline, other = Deadline(0.1), threading.Thread(target=work)
    other.start()
    other.join()
    time.sleep(0.1)
    assert deadline.left


def test_z3_is_interrupted_by_its_cpu_time_which_the_asker_pays_for_and_it_answers_again():
    process, deadline = Z3Process(), Deadline(0.15)
    try:
        assert process.ask(f"(push){HOPELESS}(check-sat)", 0.2) == "unknown\n"
        with pytest.raises(OutOfTime):
            deadline.check()
        assert process.ask("(pop)(check-sat)", 5) == "sat\n"
    finally:
        process.close()


@pytest.mark.parametrize(("question", "is_kept"), [("(declare-const x Int)", True), (HOPELESS, False)])
def test_z3_is_reset_after_light_work_and_ended_after_an_interruption(question, is_kept):
    process = Z3Process()
    try:
        process.ask(f"{question}(check-sat)", 0.1)
        process.reset()
        assert process.usable == is_kept
        assert not is_kept or process.ask("(declare-const x Bool)(assert x)(check-sat)", 5) == "sat\n"
    finally:
        process.close()
