from unittest.mock import Mock

from scoring.assertions.translation.terms import call, unknown
from scoring.budgets import NORMAL
from scoring.solver import queries
from scoring.solver.process import Z3Process
from scoring.solver.queries import bare_z3, narrowed, solve, start_afresh

X, Y, Z = map(unknown, "xyz")
PRODUCT_IS_NEGATIVE = [call("<", call("*", X, Y), 0)]
SIGNS = [call(">", Z, 3), call(">", X, 0), call("<", Z, call("+", X, 9)), call("=", Y, call("+", X, 1))]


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


def test_a_bare_z3_knows_no_query_and_leaves_nothing_to_the_next():
    is_negative(0)
    with bare_z3() as process:
        horn = "(set-option :produce-proofs true)(set-logic HORN)(declare-const x Bool)(assert false)(check-sat)"
        assert process.ask(horn, 5) == "unsat\n"
    assert solve([call("<", X, 0)], SIGNS).core == (1,)
    assert solve([call("=", X, 4)], read=lambda model: model.values([X, Y]), wanted=[Y]).model == [4, 0]


def test_the_core_of_a_nonlinear_query_can_be_narrowed():
    assert solve(PRODUCT_IS_NEGATIVE, SIGNS).core == (0, 1, 2, 3)
    assert list(narrowed(PRODUCT_IS_NEGATIVE, SIGNS, NORMAL)) == [1, 3]


def test_a_narrowed_core_is_not_taken_on_trust(monkeypatch):
    monkeypatch.setattr(queries._Query, "core", lambda _: (1,))
    assert list(narrowed(PRODUCT_IS_NEGATIVE, SIGNS, NORMAL)) == [0, 1, 2, 3]
