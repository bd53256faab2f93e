"""Termination through the API, the desk and rescoring."""

import io
from unittest.mock import patch

import pytest
from django.core.management import CommandError, call_command

from games.models import Level, Rescoring
from games.services.levels import importing, pack, preparing
from scoring.detectors.registry import DETECTORS
from scoring.programs.proofs.prover import Check
from scoring.programs.proofs.termination.prover import TerminationProver
from tests.support.machines import install, python
from tests.support.service import drain, drain_background
from tests.support.staff import csv_rows
from tests.support.termination import BASELINE, CLIMBING, CUBE, WAITING
from tests.support.tools import slow

MEASURE = "decreases n - i"


@pytest.fixture
def add(db, tmp_path):
    def add(source, slug="steps", **options):
        (tmp_path / f"{slug}.c").write_text(source)
        level = importing.import_file(tmp_path / f"{slug}.c", importing.Options(**{"termination": True} | options))[
            0
        ].level
        preparing.prepare(level.pk)
        return Level.objects.get(pk=level.pk)

    with patch.dict(DETECTORS, {name: DETECTORS[name] for name in (*BASELINE, "ranking")}, clear=True):
        yield add


def rescore(*arguments):
    call_command("rescore", *arguments, stdout=(said := io.StringIO()))
    return said.getvalue()


@slow
def test_two_players_prove_that_a_loop_ends_and_share_its_points(add, ada, bob, boss):
    level = add(WAITING)
    before = ada.get("levels/steps/").json()
    assert (before["termination"], before["loops"][0]["termination"]["status"]) == ("open", "open")
    assert (before["goal"], before["proof_available"]) == ("none", False)
    measure = ada.play(level, MEASURE)
    assert (measure["kind"], measure["verdict"], measure["shape"]) == ("decreases", "unproved", None)
    assert measure["translations"]["acsl"] == "loop variant n - i;"

    invariant, measure = bob.play(level, CUBE), ada.assertion(measure["id"])
    assert (measure["verdict"], measure["points"], measure["beyond"]) == ("novel", 625, 625)
    assert (measure["termination"], invariant["termination"], invariant["kind"]) == (625, 625, "invariant")
    after = ada.get("levels/steps/").json()
    assert after["loops"][0]["termination"] == {"status": "proved", "text": MEASURE, "player": "ada", "witness": None}
    assert before["beyond_left"] - after["beyond_left"] >= 1250
    assert [each["termination"] for each in ada.get("levels/").json()["results"]] == ["proved"]
    proof = ada.get("levels/steps/proof/").content.decode()
    assert all(each in proof for each in ("loop variant n - i;", "loop invariant cube ==", "- ada", "- bob"))

    [row] = csv_rows(boss.get("staff/exports/assertions.csv", kind="decreases"))
    assert (row["text"], row["kind"], row["points"], row["level_termination"]) == (
        MEASURE,
        "decreases",
        "625",
        "proved",
    )
    assert "625 for termination" in boss.read(f"submission/{measure['id']}/change/")
    assert "0 of 2 assertions change" in rescore("steps", "--reprove", "--redetect")

    boss.post("staff/decisions/", assertions=[invariant["id"]], review="rejected")
    drain(level)
    assert (bob.assertion(invariant["id"])["points"], ada.get("me/").json()["points"]) == (0, 625)


def test_a_false_measure_and_a_preview_give_its_values(add, ada, boss):
    level = add(CLIMBING)
    played = ada.play(level, "decreases x")
    example = played["counterexample"]
    assert example["measure"] == {"before": [example["state"]["x"]], "after": [example["after"]["x"]]}
    assert "The measure goes from" in boss.read(f"submission/{played['id']}/change/")
    preview = ada.post("levels/steps/preview/", text="decreases x, 1", counterexamples=[played["id"]]).json()
    rows = ada.get("levels/steps/").json()["loops"][0]["rows"]
    assert (preview["kind"], preview["holds"]) == ("decreases", False)
    assert [each["measure"] for each in preview["rows"]] == [[row["values"]["x"], "1"] for row in rows]
    again = ada.post("levels/steps/preview/", text="x > 0", counterexamples=[played["id"]]).json()
    assert [each["holds"] for each in again["counterexamples"]] == [True]


def test_a_hidden_source_hides_the_machines_measure_and_a_witnesss_inputs(add, ada):
    add("void f(int n) { while (n > 7) n--; }", "hidden", hide_source=True)
    assert ada.get("levels/hidden/").json()["loops"][0]["termination"]["text"] is None
    ada.play(add(CLIMBING, hide_source=True), "diverges x > 0")
    shown = ada.get("levels/steps/").json()["loops"][0]["termination"]
    assert (shown["status"], shown["text"], shown["witness"]["inputs"]) == ("refuted", "diverges x > 0", [])


def test_an_admin_asks_for_termination_on_a_level_in_play(add, ada, boss):
    level = add(CLIMBING, termination=False)
    refused = ada.post("levels/steps/assertions/", text="diverges x > 0")
    assert (refused.status_code, refused.json()["code"]) == (400, "invalid")
    assert ada.get("levels/steps/").json()["loops"][0]["termination"] is None
    boss.send(f"level/{level.pk}/change/", step="termination")
    drain_background()
    page = f"rescoring/{Rescoring.objects.get().pk}/change/"
    assert "Termination goes from none to open" in boss.read(page)
    assert ada.get("levels/steps/").json()["termination"] == "none"
    boss.send(page)
    drain_background()
    assert ada.play(level, "diverges x > 0")["points"] == 250
    assert "1: diverges x &gt; 0</code>, from ranking" in boss.read(f"level/{level.pk}/change/")
    assert "0 of 1 assertions change" in rescore("steps", "--redetect")


def test_the_command_asks_only_on_levels_that_are_named(add):
    add(CLIMBING, termination=False)
    with pytest.raises(CommandError, match="by name"):
        rescore("--termination")
    assert "Machines now settle whether loop 1 ends." in rescore("steps", "--termination")


def test_a_measure_that_an_earlier_prover_got_wrong_stands_until_it_is_checked_afresh(add, ada):
    level = add(CLIMBING)
    with patch.object(TerminationProver, "check", lambda *_: Check("holds")):
        played = ada.play(level, "decreases x")
    assert "0 of 1 assertions change" in rescore("steps")
    said = rescore("steps", "--reprove")
    assert "withdrawn: the proof of 1: decreases x" in said and "Termination goes from proved to open" in said
    assert [ada.assertion(played["id"])[name] for name in ("verdict", "points")] == ["false", 0]


def test_a_level_whose_goal_the_baseline_proves_is_offered_while_its_termination_is_open(add, ada):
    level = add("void f(int x) { while (x > 0) x++; assert(x <= 0); }")
    assert (level.baseline_proves, ada.get("levels/next/").json()["slug"]) == (True, "steps")
    ada.play(level, "diverges x > 0")
    assert ada.get("levels/next/").status_code == 404


@slow
@pytest.mark.parametrize("lines", [[CUBE], [CUBE, "1: decreases 2 * (n - i)"]])
def test_an_outside_machine_prices_a_measure_and_is_not_asked_again(add, ada, monkeypatch, tmp_path, lines):
    code = f"assert json.load(sys.stdin)['termination']; open('asked', 'x'); print({chr(10).join(lines)!r})"
    install(monkeypatch, tmp_path, command=python(code), weight=2)
    level = add(WAITING)
    ada.play(level, CUBE)
    measure = ada.play(level, MEASURE)
    assert (measure["points"], measure["beyond"], "mine" in measure["detected_by"]) == (500, 0, len(lines) > 1)
    assert "0 of 2 assertions change" in rescore("steps", "--redetect")


def test_a_pack_can_ask_for_termination(tmp_path):
    (tmp_path / "up.c").write_text(CLIMBING)
    (tmp_path / "pack.toml").write_text('[up]\ntitle = "Up"\ndifficulty = 1\nhint = "Look up."\ntermination = true\n')
    assert [options.termination for options in pack.read_pack(tmp_path).values()] == [True]
