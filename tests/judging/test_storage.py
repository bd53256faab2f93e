from dataclasses import replace

from scoring import engine
from scoring.assertions.fitting import read
from scoring.judging.entries import key
from scoring.judging.match import Match
from scoring.programs.c.front_end import read_program
from scoring.programs.options import ReadOptions
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.stamps import REVISION, stamp_of
from scoring.programs.runs.sampling import sample_level
from tests.support.play import LAYER, SOURCES, play, puzzle


def test_a_claims_key_is_the_one_that_the_first_release_stored():
    claim = Claim(1, read("x == q*y + r && -1 < q", puzzle("division").level.scopes[1]))
    assert key(claim) == "7b6703bfb9297ccb"


def test_a_stored_proof_names_the_prover_and_the_lowered_program():
    [played] = play("pyramid", LAYER)
    source = SOURCES["pyramid"]
    same, other = (stamp_of(read_program(each, "a.c")) for each in (source, source.replace("+= 2", "+= 3")))
    stamps = [stamp for _, _, stamp in played.match.game.save()["proved"]]
    assert stamps[0] == {"prover": REVISION, "program": same.program}
    assert other.program != same.program == engine.load_puzzle(engine.dump_puzzle(puzzle("pyramid"))).stamp.program


def test_rows_that_the_program_no_longer_gives_judge_nothing_until_they_are_made_again():
    stored = puzzle("twelve")
    # Another type for a column, and other values, as after a correction to the reading of C.
    source = SOURCES["twelve"].replace("int i = 0, s = 0", "int i = 0; unsigned char s = 0")
    level = replace(stored.level, program=replace(stored.level.program, source=source))
    loaded = engine.load_puzzle(engine.dump_puzzle(replace(stored, level=level)))
    [played] = play(loaded, "s < 256")
    assert (played.verdict, "--reprove" in played.reason) == ("undecided", True)

    mended, _ = engine.reprove_puzzle(loaded)
    assert play(mended, "s < 256")[0].verdict == "trivial"
    assert Match(mended).game.goal == "refuted"


def test_a_stored_level_is_read_again_with_its_options():
    source = "void f(int n) { int i = 0; while (i < n) i++; }"
    options = ReadOptions(integers="wrap", function="f", defines=("N=3",), trust_lemmas=True)
    level = sample_level(read_program(source, "a.c", options), "a")
    assert engine.load_level(engine.dump_level(level)).program.options == options
