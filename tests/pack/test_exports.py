import re
import subprocess

import pytest

from scoring import engine
from scoring.programs.export import frama_c_command
from tests.pack.levels import SOLUTIONS, played, puzzle_of
from tests.tools import need


def download(slug):
    """The proof as players get it: the solution, with whichever of the baseline's facts it rests on."""
    invariants, _ = played(slug, SOLUTIONS[slug]["solution"]).game.proof()
    return engine.export_proof(puzzle_of(slug).level, invariants, ["a player"])


def goals_left(export, folder, seconds=30):
    _, *flags, name = frama_c_command(export)
    (folder / name).write_text(export, encoding="utf-8")
    command = [need("frama-c"), f"-wp-timeout={seconds}", *flags, folder / name]
    done = subprocess.run(command, capture_output=True, text=True)
    counts = re.search(r"Proved goals: *(\d+) / ([1-9]\d*)", done.stdout)
    assert counts, done.stdout + done.stderr
    return int(counts[2]) - int(counts[1])


@pytest.mark.parametrize(
    "slug",
    [
        "counting-down",
        "tiling",
        "factorial",
        "linear-search",
        "vector-addition",
        "podium",
        "knockout",
        "chain-letter",
        "round-the-clock",
        "euclid",
    ],
)
def test_frama_c_proves_the_download(slug, tmp_path):
    assert goals_left(download(slug), tmp_path) == 0


def test_frama_c_rejects_a_download_whose_code_was_changed(tmp_path):
    tampered = download("vector-addition").replace("c[i] = a[i] + b[i];", "c[i] = a[i] - b[i];")
    assert goals_left(tampered, tmp_path, seconds=2) > 0
