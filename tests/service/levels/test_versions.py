import io
from contextlib import suppress
from unittest.mock import Mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File
from django.core.management import CommandError, call_command

from games.models import Award, Level, Replacement
from games.services.accounts import erasing, merging
from games.services.cohorts import arranging, joining, progress
from games.services.errors import Conflict
from games.services.levels import offering, pack, uploads, versions
from games.services.play import rescoring, submitting
from tests.support.importing import imported, write
from tests.support.service import Client, Killed, accept, drain, drain_background, reject
from tests.support.webhooks import add_webhook, deliver

# Small, so that preparing is quick. Only a reviewer can pay for an assertion on a table.
AREA = "area == side*side + 3*side"


def rows(count, name="area"):
    return f"side,{name}\n" + "".join(f"{side},{side * side + 3 * side}\n" for side in range(count))


def points(client):
    return client.get("me/").json()["points"]


def board(client, level):
    return [(each["name"], each["points"]) for each in client.get("leaderboard/", level=level).json()["results"]]


def earn(client, level, boss, text=AREA, **body):
    played = client.play(level, text, **body)
    accept(level.submissions.filter(pk=played["id"]), boss.player)
    drain(level)
    return client.assertion(played["id"])


def offer(boss, level, text, name="plots.csv"):
    upload = uploads.queue_replacement(level, name, text.encode(), boss.player)
    drain_background()
    return upload


@pytest.fixture
def file(tmp_path):
    return write(tmp_path / "plots.csv", rows(60))


@pytest.fixture
def plots(db, file):
    imported(file, "--hide-source")
    Level.objects.update(title="Garden plots", hint="Square it.", difficulty=4)
    return Level.objects.get()


@pytest.fixture
def paid(plots, ada, boss):
    played = earn(ada, plots, boss)
    assert played["points"] > 0
    return played


def test_a_new_version_keeps_the_address_and_settings_and_pays_nobody_twice(plots, paid, file, ada, bob):
    (said,) = imported(write(file, rows(61)))
    level = bob.get("levels/plots/").json()
    kept = [level[name] for name in ("title", "hint", "difficulty", "source_hidden", "version", "path")]
    assert (said["change"], kept) == ("replaced", ["Garden plots", "Square it.", 4, True, 2, None])
    again = ada.get("assertions/", level="plots").json()["results"][0]
    assert (again["replay_of"], again["verdict"], again["review"]) == (paid["id"], "novel", "accepted")
    worth = again["points"] + again["already_paid"]
    assert (worth > 0, points(ada)) == (True, max(worth, paid["points"]))
    assert sum(each["points"] for each in said["forecast"]["gains"]) == again["points"]
    assert bob.play(plots, AREA)["verdict"] == "duplicate"


def test_an_answer_that_no_longer_fits_keeps_its_points_and_its_rewording_earns_no_more(plots, paid, file, ada, boss):
    (said,) = imported(write(file, rows(60, "size")))
    assert [each["verdict"] for each in said["forecast"]["changes"]] == [["novel", "invalid"]]
    assert points(ada) == paid["points"]
    reworded = earn(ada, Level.objects.get(slug="plots"), boss, AREA.replace("area", "size"))
    assert (reworded["points"], reworded["already_paid"], points(ada)) == (0, paid["points"], paid["points"])


def test_the_old_version_stays_readable_with_its_leaderboard_as_it_stood(plots, paid, file, ada, bob, boss):
    imported(write(file, rows(60, "size")))
    later = earn(bob, Level.objects.get(slug="plots"), boss, AREA.replace("area", "size"))
    old = ada.get(f"levels/{ada.assertion(paid['id'])['level']}/").json()
    assert (old["slug"], old["retired"], old["loops"][0]["columns"]) == ("plots-v1", True, ["side", "area"])
    assert (old["progress"]["points"], [each["slug"] for each in old["versions"]]) == (
        paid["points"],
        ["plots-v1", "plots"],
    )
    assert board(ada, "plots-v1") == [("ada", paid["points"])]
    assert board(ada, "plots") == [("ada", paid["points"]), ("bob", later["points"])]
    assert ada.post("levels/plots-v1/assertions/", text="side >= 0").status_code == 404
    with pytest.raises(Conflict, match="old version"):
        offering.publish(Level.objects.get(slug="plots-v1"))


def test_a_rescore_after_several_versions_changes_nothing(plots, paid, file, ada):
    for count in (90, 40):
        imported(write(file, rows(count)))
    before = list(Award.objects.order_by("pk").values())
    assert [rescoring.rescore(each).changed for each in rescoring.rescorable()] == [False] * 3
    assert list(Award.objects.order_by("pk").values()) == before
    worth = [each["points"] + each["already_paid"] for each in ada.get("assertions/").json()["results"]]
    assert points(ada) == max(worth)


def test_when_an_old_award_is_taken_back_the_new_version_pays_in_its_place(plots, paid, file, ada, boss):
    imported(write(file, rows(61)))
    again = ada.get("assertions/", level="plots").json()["results"][0]
    old = Level.objects.get(slug="plots-v1")
    reject(old.submissions.all(), boss.player)
    drain(old)
    assert points(ada) == again["points"] + again["already_paid"] == ada.assertion(again["id"])["points"]


def test_a_guest_and_an_account_who_earned_on_different_versions_are_paid_once(plots, paid, file, ada, bob, boss):
    imported(write(file, rows(60, "size")))
    later = earn(bob, Level.objects.get(slug="plots"), boss, AREA.replace("area", "size"))
    merging.bring_along(ada.token, bob.player)
    assert points(bob) == max(paid["points"], later["points"]) < paid["points"] + later["points"]
    assert not any(rescoring.rescore(each).changed for each in rescoring.rescorable())


def test_a_webhook_hears_of_the_points_that_move_between_versions(plots, paid, file, ada, boss, receiver):
    imported(write(file, rows(61)))
    add_webhook(receiver.url)
    old = Level.objects.get(slug="plots-v1")
    reject(old.submissions.all(), boss.player)
    drain(old)
    deliver()
    told = [(each["level"], each["points"]) for each in receiver.data("assertion.judged")]
    assert told == [("plots", 0), ("plots", points(ada))]


def test_a_rejected_assertion_stays_rejected(plots, paid, file, ada, boss):
    reject(plots.submissions.all(), boss.player)
    drain(plots)
    imported(write(file, rows(61)))
    assert (points(ada), ada.get("assertions/", level="plots").json()["results"][0]["review"]) == (0, "rejected")


def test_what_arrives_meanwhile_is_judged_in_its_order_and_on_both_versions(plots, ada, bob, boss):
    upload = offer(boss, plots, rows(61))
    first = ada.submit(plots, AREA)
    assert boss.post(f"staff/replacements/{upload.pk}/confirm/").status_code == 202
    drain_background()
    with pytest.raises(Conflict, match="just changed"):
        submitting.submit(bob.player, plots, AREA)
    assert bob.play(plots, AREA)["verdict"] == "duplicate"
    drain(Level.objects.get(slug="plots-v1"))
    assert [each["verdict"] for each in ada.get("assertions/").json()["results"]] == ["unproved", "unproved"]
    assert ada.assertion(first)["level"] == "plots-v1"


def test_a_worker_that_is_killed_leaves_the_level_whole_and_the_next_one_finishes(plots, paid, boss, ada, monkeypatch):
    boss.post(f"staff/replacements/{offer(boss, plots, rows(61)).pk}/confirm/")
    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(versions.standings, "refresh", Mock(side_effect=Killed))
        drain_background()
    assert (Level.objects.get().version, ada.assertion(paid["id"])) == (1, paid)
    drain_background()
    assert list(Level.objects.order_by("pk").values_list("version", flat=True)) == [2, 1]
    assert plots.submissions.count() == 1


def test_a_new_version_stays_in_its_cohorts_with_a_pool_for_each_member(plots, file, ada, bob, boss):
    cohort = arranging.create(boss.player, slug="class", name="Class", pools="own", levels=["plots"])
    for each in (ada, bob):
        joining.join(each.player, cohort.code)
    earned = [earn(each, plots, boss, cohort="class")["points"] for each in (ada, bob)]
    imported(write(file, rows(60, "size")))
    assert [each.points for each in progress.transcripts(cohort)] == earned
    assert (plots.pools.filter(cohort=cohort).count(), points(ada)) == (3, 0)
    assert ada.get("levels/plots-v1/", cohort="class").json()["progress"]["points"] == earned[0]
    arranging.change(cohort, boss.player, name="Renamed")
    assert earn(ada, plots, boss, AREA.replace("area", "size"))["points"] == earned[0]


def test_a_dry_run_says_what_will_happen_and_stores_nothing(plots, paid, file):
    before, output = list(Level.objects.values()), io.StringIO()
    call_command("import_levels", write(file, rows(60, "size")), "--dry-run", stdout=output)
    assert "novel -> invalid" in output.getvalue() and "readable as plots-v1" in output.getvalue()
    assert (list(Level.objects.values()), Replacement.objects.exists()) == (before, False)


def test_a_file_from_elsewhere_can_be_named_as_the_new_version(plots, tmp_path):
    fixed = write(tmp_path / "fixed" / "other.csv", rows(61))
    assert [(each["slug"], each["version"]) for each in imported(fixed, "--replace", "plots")] == [("plots", 2)]
    with pytest.raises(CommandError, match="--replace takes"):
        imported(fixed, "--replace", "nothing")


def test_the_same_file_with_other_settings_says_what_became_of_them(plots, file, ada, tmp_path):
    ada.play(plots, AREA)
    (said,) = imported(file, "--practice", "--draft")
    notes = ["It stays a ranked level, since it has been played.", "Its source stays hidden.", "It stays published."]
    assert (said["change"], said["notes"]) == ("unchanged", notes)
    imported(unplayed := write(tmp_path / "fresh.csv", rows(20)))
    (said,) = imported(unplayed, "--practice")
    assert (said["change"], said["notes"]) == ("unchanged", ["It is now a practice level."])
    assert Level.objects.get(slug="fresh").pools.get().per_player


def test_the_api_shows_what_will_happen_and_changes_nothing_until_it_is_confirmed(plots, paid, boss, reviewer):
    def send(staff, text):
        body = {"file": File("fixed.csv", text.encode())}
        return staff.http.post("/api/v1/staff/levels/plots/replacements/", body, format="multipart")

    assert send(reviewer, rows(61)).status_code == 403
    sent = [f"staff/replacements/{send(boss, text).json()['id']}/" for text in (rows(60), "?", rows(62), rows(61))]
    drain_background()
    assert boss.delete(sent[2]).status_code == 204
    assert [boss.get(each).json()["status"] for each in sent] == ["unchanged", "failed", "discarded", "proposed"]
    assert (boss.get(sent[3]).json()["forecast"]["assertions"], Level.objects.get().version) == (1, 1)
    assert [boss.post(f"{each}confirm/").status_code for each in sent] == [409, 409, 409, 202]
    drain_background()
    assert (boss.get(sent[3]).json()["status"], Level.objects.get(slug="plots").version) == ("done", 2)


def test_the_desk_replaces_a_level_once_its_forecast_has_been_seen(plots, paid, boss):
    boss.send(f"level/{plots.pk}/replace/", file=File("fixed.csv", rows(60, "size").encode()))
    drain_background()
    offered = Replacement.objects.get()
    page = f"upload/{offered.upload_id}/change/"
    assert "novel → invalid" in boss.read(page) and "A new version" in boss.read(f"level/{plots.pk}/change/")
    boss.send(page, step="replace", replacement=offered.pk)
    drain_background()
    assert "plots-v1" in boss.read(f"level/{plots.pk}/change/")


def test_an_upload_with_a_levels_name_is_offered_as_its_new_version_or_as_another_level(plots, boss):
    boss.send("upload/add/", file=File("plots.csv", rows(61).encode()), integers="math", title="Other plots")
    drain_background()
    offered = Replacement.objects.get()
    assert (offered.state, Level.objects.get().title) == ("proposed", "Garden plots")
    boss.send(f"upload/{offered.upload_id}/change/", step="apart", replacement=offered.pk)
    drain_background()
    assert Level.objects.values_list("title", "state").get(slug="plots-2") == ("Other plots", "draft")


def test_the_same_upload_with_other_settings_says_what_became_of_them(plots, boss):
    page = boss.send("upload/add/", file=File("plots.csv", rows(60).encode()), integers="math", difficulty=2)
    drain_background()
    text = boss.browser.get(page.redirect_chain[-1][0]).text
    assert "Already imported as plots. Its difficulty is now 2. Its source stays hidden." in text


def test_erasing_an_account_takes_its_name_out_of_forecasts(plots, paid, ada, boss):
    address = f"staff/replacements/{offer(boss, plots, rows(60, 'size')).pk}/"
    assert '"ada"' in boss.get(address).text
    erasing.erase(ada.player)
    assert '"ada"' not in boss.get(address).text


def test_a_retired_level_is_readable_unless_it_was_never_published(add_level, nobody):
    for level in (add_level(slug="seen"), add_level(slug="unseen", state="draft")):
        offering.retire(level)
        offering.retire(level)
    assert (nobody.get("levels/seen/").json()["retired"], nobody.get("levels/unseen/").status_code) == (True, 404)
    assert nobody.get("levels/").json()["results"] == []


def test_a_proof_is_played_again_and_the_pack_does_not_put_back_what_an_admin_replaced(boss, tmp_path):
    code = "void f(int n) { assume(n >= 0); int i = 0, s = 0; while (i < n) { i++; s += i; } assert(2*s == n*(n+1)); }"
    write(tmp_path / "stairs.c", code)
    write(
        tmp_path / "pack.toml", '[stairs]\ntitle = "Stairs"\ndifficulty = 1\nhint = "Pair them."\nintegers = "math"\n'
    )
    pack.queue_pack(tmp_path)
    drain_background()
    level, cleo = Level.objects.get(), Client("cleo")
    earned = cleo.play(level, "2*s == i*(i+1)")["points"]
    boss.post(f"staff/replacements/{offer(boss, level, code.replace('n >= 0', 'n >= 1'), 'new.c').pk}/confirm/")
    drain_background()
    drain(level)
    shown = cleo.get("levels/stairs/").json()
    assert (shown["goal"], shown["provers"][0]["name"], "n >= 1" in shown["code"]) == ("proved", "cleo", True)
    assert earned <= points(cleo) < 1.5 * earned
    assert pack.queue_pack(tmp_path) == 0
