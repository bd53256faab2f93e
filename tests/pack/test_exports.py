import pytest

from scoring import engine
from tests.support.frama_c import goals_left, rejects_tampering
from tests.support.pack import puzzle_of, solved


def download(slug):
    """The proof as players get it: the solution, with whichever of the baseline's facts it rests on."""
    game = solved(slug).game
    return engine.export_proof(puzzle_of(slug).level, game.proof()[0], ["a player"], game.measures()[0])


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
        "old-money",
        "chocolate-bar",
        "ring-buffer",
    ],
)
def test_frama_c_proves_the_download(slug, tmp_path):
    assert goals_left(download(slug), tmp_path) == 0


def test_frama_c_rejects_a_download_whose_code_was_changed(tmp_path):
    assert rejects_tampering(download("vector-addition"), "c[i] = a[i] + b[i];", "c[i] = a[i] - b[i];", tmp_path)
