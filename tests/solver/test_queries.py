from unittest.mock import Mock

from scoring.assertions.translation.terms import call, unknown
from scoring.solver.process import Z3Process
from scoring.solver.queries import solve, start_afresh


def is_negative(low):
    return solve([call("<", unknown("x", low=low), 0)]).status


def test_a_question_that_is_asked_again_does_not_reach_the_solver(monkeypatch):
    assert is_negative(0) == "unsat"
    monkeypatch.setattr(Z3Process, "ask", Mock(side_effect=AssertionError))
    assert is_negative(0) == "unsat"


def test_an_answer_is_not_given_again_where_a_name_means_something_else():
    assert [is_negative(low) for low in (0, -5, 0)] == ["unsat", "sat", "unsat"]


def test_starting_afresh_forgets_the_answers(monkeypatch):
    is_negative(0)
    start_afresh()
    asked, ask = [], Z3Process.ask
    monkeypatch.setattr(Z3Process, "ask", lambda *given: asked.append(given[1]) or ask(*given))
    assert is_negative(0) == "unsat"
    assert any("check-sat" in each for each in asked)
