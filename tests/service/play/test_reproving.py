"""Proofs that can be withdrawn, and machines that come and go."""

import io
import uuid

import pytest
from django.core.management import call_command

from games.models import Award, Level, Rescoring, Submission
from games.services.levels import importing, preparing
from scoring import VERSION
from scoring.assertions.fitting import read
from scoring.detectors.protocol import Finding
from scoring.detectors.registry import DETECTORS, Registration
from scoring.programs.proofs.prover import Check, Prover
from tests.support.service import CUBE, FIRST, drain_background
from tests.support.tools import slow

pytestmark = slow

# The goal is false, but only after more passes than any run makes.
LATE = """
void late(int n) {
    int i = 0, s = 0;
    while (i < n) { s += i == 70000000 ? 0 : 2*i + 3; i++; }
    assert(n < 0 || s == n*n + 2*n);
}"""
FALSE = "s == i*i + 2*i && (n < 0 || i <= n)"


def rescore(*arguments):
    said = io.StringIO()
    call_command("rescore", *arguments, stdout=said)
    return said.getvalue()


def standing(player, slug):
    level = player.get(f"levels/{slug}/").json()
    return level["goal"], len(level["provers"]), player.get("me/").json()["points"]


@pytest.fixture
def wrongly_proved(add_level, ada, tmp_path, monkeypatch):
    (tmp_path / "late.c").write_text(LATE)
    monkeypatch.delitem(DETECTORS, "horn")
    level = add_level(tmp_path / "late.c")
    with monkeypatch.context() as patch:
        patch.setattr(Prover, "keeps", lambda *_, **__: Check("holds"))
        played = ada.play(level, FALSE)
    assert (played["verdict"], standing(ada, "late")) == ("novel", ("proved", 1, played["points"]))
    assert played["points"] >= 2_500
    return played


def test_reproving_takes_back_a_false_proof_its_points_and_the_goal(wrongly_proved, ada, caplog):
    before = standing(ada, "late")
    rescore()
    preview = rescore("--reprove", "--dry-run")
    assert standing(ada, "late") == before
    assert "withdrawn: the proof of the goal" in preview

    assert rescore("--reprove").splitlines()[:-1] == preview.splitlines()[:-1]
    assert standing(ada, "late") == ("open", 0, 0)
    now = ada.assertion(wrongly_proved["id"])
    assert (now["verdict"], now["proved"], Award.objects.count()) == ("unproved", False, 0)
    assert ada.get("levels/late/proof/").status_code == 404
    assert "level=late withdrew the proof of 1: s == i" in caplog.text
    assert "withdrawn" not in rescore("--reprove")


def test_the_desk_previews_a_withdrawal_and_then_applies_it(wrongly_proved, ada, boss):
    boss.send(f"level/{Level.objects.get().pk}/change/", step="reprove")
    drain_background()
    page = f"rescoring/{Rescoring.objects.get().pk}/change/"
    assert ("withdrawn" in boss.read(page), standing(ada, "late")[0]) == (True, "proved")
    boss.send(page)
    drain_background()
    assert standing(ada, "late") == ("open", 0, 0)


def test_a_false_proof_by_the_machines_is_withdrawn_too(db, ada, tmp_path, monkeypatch):
    (tmp_path / "late.c").write_text(LATE)
    monkeypatch.delitem(DETECTORS, "horn")
    level = importing.import_file(tmp_path / "late.c", importing.Options())[0].level
    with monkeypatch.context() as patch:
        patch.setattr(Prover, "gives_goal", lambda *_, **__: Check("holds"))
        preparing.prepare(level.pk)
    assert standing(ada, "late")[0] == "proved"
    assert "Machines no longer prove the goal" in rescore("--reprove")
    assert standing(ada, "late")[0] == "open"


def test_a_version_stamp_changes_only_when_the_proof_was_checked(proved_cubes, ada):
    ada.play(proved_cubes, "k <= 5")
    before = standing(ada, "cubes")

    def old_stamps():
        return list(Submission.objects.filter(engine_version="old").order_by("pk").values_list("text", flat=True))

    Submission.objects.update(engine_version="old")
    rescore()
    assert old_stamps() == [CUBE, FIRST]
    assert rescore("--reprove").startswith("cubes: 0 of 3 assertions change\nRescored")
    assert (old_stamps(), standing(ada, "cubes")) == ([], before)


def test_a_proof_that_is_now_merely_unknown_is_kept_and_listed(proved_cubes, ada, monkeypatch):
    before, keeps = standing(ada, "cubes"), Prover.keeps

    def stalling(self, claim, *arguments, **options):
        is_cube = claim.formula == read(CUBE, self.program.scopes[1])
        return Check("unknown") if is_cube else keeps(self, claim, *arguments, **options)

    confirmed = ada.play(proved_cubes, "k >= 0")
    monkeypatch.setattr(Prover, "keeps", stalling)
    Submission.objects.update(engine_version="old")
    assert "cannot now confirm it: the proof of 1: cube == k" in rescore("--reprove")
    assert standing(ada, "cubes") == before
    stamps = dict(Submission.objects.values_list("text", "engine_version"))
    assert (stamps[CUBE], stamps[confirmed["text"]]) == ("old", VERSION)


def test_a_new_machine_reaches_an_old_level_and_a_removed_one_leaves_it(proved_cubes, ada, monkeypatch):
    def oracle(scene):
        yield from (Finding(1, read(text, scene.level.scopes[1])) for text in (CUBE, FIRST))

    before = standing(ada, "cubes")
    with monkeypatch.context() as patch:
        patch.setitem(DETECTORS, "oracle", Registration(oracle, weight=0))
        rescore()
        assert "oracle has now seen the level" in rescore("--redetect", "--dry-run")
        assert standing(ada, "cubes") == before
        rescore("--redetect")
    rescore()
    assert standing(ada, "cubes") == ("proved", 0, 0)
    assert "oracle" in ada.play(Level.objects.get(), "k*k*k == cube")["detected_by"]

    assert "oracle is gone" in rescore("--redetect")
    assert standing(ada, "cubes") == before


def test_a_detector_that_fails_costs_only_its_own_findings(cubes, boss, monkeypatch):
    def broken(scene):
        yield Finding(1, read("k >= 0", scene.level.scopes[1]))
        yield Finding(7, read("k >= 0", scene.level.scopes[1]))

    monkeypatch.setitem(DETECTORS, "broken", Registration(broken, weight=1))
    Level.objects.update(state="preparing", stamp=uuid.uuid4())
    preparing.prepare(cubes.pk)
    cubes.refresh_from_db()
    assert (cubes.state, cubes.machines_prove) == ("ready", True)
    assert [each["text"] for each in cubes.data.facts if each["detector"] == "broken"] == ["k >= 0"]
    assert "broken: It failed with KeyError(7)" in boss.read(f"level/{cubes.pk}/change/")
