from dataclasses import replace

from scoring import engine
from scoring.assertions.fitting import read
from scoring.detectors.protocol import Finding
from scoring.level import Row
from scoring.programs.proofs.prover import Check, Prover
from scoring.programs.proofs.stamps import Stamp
from tests.support.play import LAYER, STONES, play, puzzle
from tests.support.tools import slow

pytestmark = slow


def test_a_proof_that_rested_on_an_earlier_baseline_stands():
    level = puzzle("pyramid")
    with_layer = engine.add_facts(level, [Finding(1, read(LAYER, level.level.scopes[1]))], "algebra")
    [played] = play(engine.reweigh(with_layer, {"algebra": 0}), f"stones >= 0 ==> {STONES}")
    assert played.proved
    assert engine.reprove_game(with_layer, played.match.game.save())[1] == engine.Reproved()


def test_a_proof_that_a_found_run_breaks_is_withdrawn_though_the_solver_cannot_tell(monkeypatch):
    [broken] = play("pyramid", "n != 7654")
    assert broken.verdict == "false"
    saved = broken.match.game.save()
    saved["proved"].append([[1, "n != 7654"], 1])
    monkeypatch.setattr(Prover, "keeps", lambda *_, **__: Check("unknown"))
    assert engine.reprove_game(replace(puzzle("pyramid")), saved)[1].withdrawn == ["1: n != 7654"]


def test_a_row_from_a_faulty_interpreter_goes_although_the_program_is_the_same():
    stored = puzzle("twelve")
    [loop] = stored.level.loops
    wrong = Row((3, 6, *loop.rows[0].state[2:]), 0, 3)
    level = replace(stored.level, loops=(replace(loop, rows=(*loop.rows, wrong)),))
    mended, _ = engine.reprove_puzzle(replace(stored, level=level, stamp=Stamp(1, stored.stamp.program)))
    assert (mended.level.loops[0].rows, mended.stamp) == (loop.rows, stored.stamp)
