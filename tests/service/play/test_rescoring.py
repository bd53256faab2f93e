import io

from django.core.management import call_command

from games.models import Award, Credit, Standing, Submission
from games.services.play import rescoring, rescoring_requests, weights
from tests.support.service import AREA, CUBE, FIRST, drain_background, machines_at
from tests.support.tools import slow

ONLY_WHAT_NO_MACHINE_FINDS = machines_at(0)


def stored():
    verdicts = Submission.objects.order_by("pk").values("verdict", "points", "detected_by", "counterexample")
    return [list(verdicts), *(list(model.objects.order_by("pk").values()) for model in (Award, Standing, Credit))]


def test_rescoring_with_unchanged_settings_changes_nothing(proved_cubes, ada):
    for text in ("k <= 5", "k >= 0", "k*k*k == cube"):
        ada.play(proved_cubes, text)
    before = stored()
    assert not rescoring.rescore(proved_cubes).changed
    assert stored() == before


@slow
def test_a_dry_run_says_what_the_real_one_then_does(proved_cubes, ada):
    before = stored()
    dry = rescoring_requests.request(ONLY_WHAT_NO_MACHINE_FINDS, dry_run=True)
    drain_background()
    assert (stored(), weights.current()["algebra"]) == (before, 1)

    real = rescoring_requests.request(ONLY_WHAT_NO_MACHINE_FINDS)
    drain_background()
    dry.refresh_from_db()
    real.refresh_from_db()
    assert (dry.state, dry.reports) == ("done", real.reports)
    assert [each["verdict"] for each in real.reports[0]["changes"]] == [["novel", "detectable"]] * 2
    assert ada.get("leaderboard/").json()["results"] == []
    assert ada.play(proved_cubes, "k*k*k == cube")["verdict"] == "detectable"


def test_play_goes_on_during_a_replay_and_is_part_of_its_result(cubes, ada, bob, monkeypatch):
    ada.play(cubes, CUBE)
    catch_up, live = rescoring.Replay.catch_up, []

    def with_a_move_meanwhile(*arguments):
        catch_up(*arguments)
        if not live:
            live.append(bob.play(cubes, FIRST))

    monkeypatch.setattr(rescoring.Replay, "catch_up", with_a_move_meanwhile)
    rescoring.rescore(cubes, weights.with_changes(machines_at(2)))
    assert bob.assertion(live[0]["id"])["points"] == 2 * live[0]["points"] > 0


def test_practice_pools_are_replayed_apart(add_level, ada, bob):
    lesson = add_level(practice=True)
    ada.play(lesson, CUBE)
    bob.play(lesson, f"{CUBE} && {FIRST}")
    before = stored()
    call_command("rescore", stdout=io.StringIO())
    assert stored() == before


def test_what_daikon_printed_joins_the_baseline(squares, ada, tmp_path):
    waiting = ada.play(squares, AREA)
    call_command("export_trace", "squares", "-o", tmp_path / "trace", stdout=io.StringIO())
    declarations = next((tmp_path / "trace").glob("*.decls")).read_text()
    point = next(line.removeprefix("ppt ") for line in declarations.splitlines() if line.startswith("ppt "))
    printed, said = tmp_path / "printed.txt", io.StringIO()
    printed.write_text(f"{'=' * 75}\n{point}\narea == side * side + 3 * side\nside has a colour\n")
    call_command("import_facts", "squares", printed, stdout=said)
    assert "side has a colour" in said.getvalue()
    assert (waiting["verdict"], ada.assertion(waiting["id"])["verdict"]) == ("unproved", "detectable")
