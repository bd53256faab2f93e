import uuid

import pytest

from games.models import Level
from games.services.play import rescoring
from scoring.errors import Refusal


def test_an_open_level_has_no_proof(cubes, nobody):
    assert nobody.get("levels/cubes/proof/").status_code == 404


def test_a_proof_is_the_source_with_invariants_and_credits(proved_cubes, nobody):
    response = nobody.get("levels/cubes/proof/", {"Accept": "text/plain"})
    assert response["Content-Disposition"] == 'attachment; filename="cubes-proof.c"'
    assert " cubes-proof.c" in response.text
    assert all(part in response.text for part in ("cube += first;", "loop invariant", "ada", "bob"))


def test_a_level_whose_c_is_now_read_differently_keeps_its_points_and_says_that_it_cannot_be_judged(
    proved_cubes, ada, monkeypatch
):
    def refuse(**_):
        raise Refusal("no longer supported")

    points = ada.get("me/").json()["points"]
    monkeypatch.setattr("scoring.judging.storage.read_program", refuse)
    Level.objects.update(stamp=uuid.uuid4())
    played = ada.play(proved_cubes, "k < 3")
    assert (played["verdict"], "no longer supported" in played["reason"]) == ("undecided", True)
    assert "no longer supported" in Level.objects.get().error
    proof = ada.get("levels/cubes/proof/")
    assert (proof.status_code, "import it again" in proof.json()["detail"]) == (404, True)
    with pytest.raises(Refusal, match="import it again"):
        rescoring.rescore(proved_cubes)
    assert ada.get("me/").json()["points"] == points > 0
