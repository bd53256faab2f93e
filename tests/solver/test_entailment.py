import pytest

from scoring.assertions.tree import make, var
from scoring.budgets import LIGHT, NORMAL, Deadline
from scoring.programs.proofs.claims import Claim
from scoring.solver.entailment import entail
from scoring.solver.queries import Answer

HARD = [Claim(1, make("==", make("*", var("x"), var("x")), number)) for number in range(20)]


@pytest.mark.parametrize(("with_all", "status"), [("unsat", "holds"), ("unknown", "unknown")])
def test_large_models_are_not_sought_one_hypothesis_at_a_time(with_all, status):
    asked = []

    def ask(chosen):
        asked.append(len(chosen))
        return Answer(with_all) if len(chosen) == len(HARD) else Answer("sat", model="long", large=True)

    assert entail(HARD, ask, lambda *_: False, NORMAL, Deadline(60)).status == status
    assert asked == [0, 1, 2, 20]


@pytest.mark.parametrize(("effort", "stalls"), [(LIGHT // 2, 2), (NORMAL, 6)])
def test_a_small_effort_gives_up_after_fewer_stalls(effort, stalls):
    asked = []

    def ask(chosen):
        asked.append(chosen)
        return Answer("unknown") if chosen else Answer("sat", model="short")

    assert entail(HARD, ask, lambda *_: False, effort, Deadline(60)).status == "unknown"
    assert len(asked) == 1 + stalls
