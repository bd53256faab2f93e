"""The page as someone finds it who comes after the levels have been proved and the leaderboard has filled."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.support.browser import box, play, press
from tests.support.launcher import Service
from tests.support.service import CUBE, FIRST, LEVELS

SET_UP = """
from django.utils import timezone
from games.models import Award, Level, Player, Pool, Submission
from games.services.ranking import awards
Pool.objects.filter(level__slug="empty").update(points_left=0, beyond_left=0)
Pool.objects.filter(level__slug="paying").update(points_left=485, beyond_left=0)
Level.objects.filter(slug="gone").update(state="retired")
Submission.objects.filter(level__slug="paying", text__startswith="first").update(review="rejected")
now, level = timezone.now(), Level.objects.get(slug="gone")
players = [Player.objects.get(username="climber"), *(Player.objects.create(username=f"p{n}") for n in range(2, 15))]
fields = {"level": level, "kind": "bonus", "submitted_at": now, "earned_at": now}
awards.settle([Award(player=each, points=n, **fields) for n, each in enumerate(players, 1)])
"""
# The baseline proves its goal, and misses what `total` is.
EASY = "void f(int n) { int i = 0, total = 0; while (i < n) { i++; total += i; } assert(i >= n); }"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("late")
    for name in ("empty", "paying"):
        shutil.copy(LEVELS / "cubes.c", folder / f"{name}.c")
    (folder / "easy.c").write_text(EASY)
    (folder / "gone.csv").write_text("i,twice\n" + "".join(f"{i},{2 * i}\n" for i in range(30)))
    with Service(folder, LOOPWRIGHT_WEB_WORKERS=1, LOOPWRIGHT_JUDGE_WORKERS=1) as started:
        started.manage("import_levels", "empty.c", "paying.c", "easy.c", "gone.csv")
        started.early, started.climber = started.register("early"), started.register("climber")
        started.early.play("empty", f"{CUBE} && {FIRST}")
        for text in (FIRST, CUBE):
            started.early.play("paying", text)
        started.manage("shell", "--command", SET_UP)
        yield started


def open_as(browser, service, player, address):
    page = browser.open(f"{service.url}/#/syntax")
    page.evaluate("token => localStorage.setItem('loopwright.token', token)", player.token)
    page.goto(f"{service.url}/#/{address}")
    return page


def test_play_offers_what_pays_says_why_nothing_is_left_and_takes_a_skip_back(browser, service):
    browser.allow(404)
    late = service.register("late")
    page = open_as(browser, service, late, "level/empty")
    expect(page.locator(".level-head")).to_contain_text("No points left")
    press(page, "Next level")
    offered = []
    for _ in range(2):
        expect(page.locator(".onward")).to_contain_text("New assertions can still earn")
        offered.append(page.locator("h1").inner_text())
        press(page, "Skip level")
        expect(page.locator("h1")).not_to_have_text(offered[-1])
    assert sorted(offered) == ["easy", "paying"]
    expect(page.get_by_text("You have skipped all the levels that still have something")).to_be_visible()
    expect(page.locator(".tile", has_text="Skipped")).to_have_count(2)

    page.locator(".tile", has_text="485 points left").click()
    press(page, "Unskip")
    expect(page.get_by_role("button", name="Skip level")).to_be_visible()
    assert late.get("levels/next/").json()["slug"] == "paying"


def test_a_solved_level_is_replayed_with_its_answers_hidden(browser, service):
    page = browser.open(f"{service.url}/#/levels")
    page.get_by_role("link", name="Replay as practice: empty").click()
    expect(page.locator(".goal")).to_contain_text("Goal open")
    expect(page.locator(".crowd")).to_have_text("You have provedNothing yet.")
    play(page, f"{CUBE} && {FIRST}", "Novel")
    expect(page.locator(".onward")).to_contain_text("You proved the goal!")
    expect(page.locator("#score")).to_have_text("★0 points")

    page.get_by_role("link", name="See the answers").click()
    expect(page.locator(".goal")).to_contain_text("Proved by early.")
    expect(page.locator(".attempt")).to_have_count(0)
    page.get_by_role("link", name="History").click()
    page.locator(".entries li", has_text="practice").get_by_role("link").click()
    expect(page.locator(".level-head")).to_contain_text("answers are hidden")
    expect(page.locator(".attempt")).to_have_count(1)
    expect(box(page)).to_be_visible()


def test_history_follows_a_verdict_and_tells_the_rejected_from_the_novel(browser, service):
    page = browser.open(f"{service.url}/#/history")
    expect(page.get_by_role("button", name="Sign in to see them")).to_be_visible()

    page, answer = open_as(browser, service, service.early, "syntax"), service.early.get("assertions/").json()
    answer["results"][0] |= {"status": "queued", "verdict": None}
    page.route("**/assertions/?limit=50", lambda route: route.fulfill(json=answer))
    page.get_by_role("link", name="History").click()
    badges = page.locator(".entries .badge")
    expect(badges).to_contain_text(["Judging", "Rejected", "Novel"])
    page.unroute("**/assertions/?limit=50")
    expect(badges.first).to_contain_text("Novel")
    for verdict, shown in (("novel", ["★Novel"] * 2), ("rejected", ["✗Rejected"])):
        page.get_by_label("Verdict").select_option(verdict)
        expect(badges).to_have_text(shown)


def test_the_leaderboard_loses_nobody_and_promises_only_what_can_be_had(browser, service):
    page = open_as(browser, service, service.climber, "leaderboard")
    around, leaders = (page.locator(".ranking", has_text=each).locator("tbody th") for each in ("Around", "leaders"))
    expect(around).to_have_count(7)
    expect(page.get_by_text("whoever got there first is ahead")).to_be_visible()
    assert service.climber.play("easy", "2*total == i*(i + 1)")["points"] > 14
    press(page, "Show more")
    expect(leaders).to_have_count(15)
    expect(leaders.nth(1)).to_contain_text("climber")
    page.get_by_role("link", name="p2").last.click()
    expect(page.locator("h1")).to_have_text("p2")
    page.go_back()
    expect(leaders).to_have_count(15)

    page.get_by_label("Level").select_option("empty")
    expect(page.get_by_text("You have no points here. None can be earned here now.")).to_be_visible()
    page.goto(f"{service.url}/#/leaderboard?level=gone&points=beyond")
    expect(page.get_by_label("Level").locator("option:checked")).to_have_text("gone (retired)")
    expect(page.get_by_text("Nobody has scored here, and nobody can just now.")).to_be_visible()
