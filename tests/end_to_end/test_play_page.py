"""The play page in real Chromium, against real web and worker processes."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, box, expect_verdict, play, press
from tests.support.launcher import Service, wait_until
from tests.support.pack import write_tutorial
from tests.support.service import CUBE, FIRST, LEVELS

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
GRID = f"""// {MARKUP}
void grid(int n) {{
    assume(n >= 0);
    int cells = 0;
    for (int row = 0; row < n; row++) {{}}
    for (int b = 0; b < n; b++) {{
        cells += b;
    }}
    assert(cells >= 0);
}}
"""
FORKS = """void forks(int n) {
    assume(n >= 0);
    int k = 0, cube = 0, gap = 1;
    while (k < n) {
        k++;
        if (k > 1000000) cube = k * k * k;
        else cube += gap;
        gap += 6 * k;
    }
    assert(cube == n * n * n);
}
"""
SET_UP = f"""
from games.models import Level, Season
from django.utils import timezone
Level.objects.filter(slug="grid").update(title={MARKUP!r}, hint={MARKUP!r})
Level.objects.filter(slug="secret").update(hide_source=True)
Season.objects.create(slug="next-year", name="Next year", starts_at=timezone.now() + timezone.timedelta(days=365))
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    pack, levels = tmp_path_factory.mktemp("pack"), tmp_path_factory.mktemp("levels")
    write_tutorial(pack)
    for name in ("cubes", "secret"):
        shutil.copy(LEVELS / "cubes.c", levels / f"{name}.c")
    shutil.copy(LEVELS / "broken.c", levels)
    (levels / "forks.c").write_text(FORKS)
    (levels / "grid.c").write_text(GRID)
    (levels / "powers.csv").write_text("i,a,power\n" + "".join(f"{i},[{i} 1],{7 ** (9 * i)}\n" for i in range(60)))
    few = {"LOOPWRIGHT_WEB_WORKERS": 1, "LOOPWRIGHT_JUDGE_WORKERS": 1}
    with Service(tmp_path_factory.mktemp("service"), LOOPWRIGHT_PACK=pack, **few) as service:
        service.manage("import_levels", levels)
        service.manage("shell", "--command", SET_UP)
        yield service


def open_level(browser, service, slug, **options):
    page = browser.open(f"{service.url}/#/level/{slug}", **options)
    expect(box(page)).to_be_visible()
    return page


def tab_to(page, target):
    for _ in range(40):
        if target.and_(page.locator(":focus")).count():
            return
        page.keyboard.press("Tab")
    pytest.fail(f"the Tab key never reaches {target}")


def test_a_newcomer_is_led_through_the_tutorial_to_a_real_level(browser, service):
    page = browser.open(service.url)
    press(page, "Play as a guest")
    lessons = [["False"], ["Trivial"], ["Detectable"], ["Unproved", "Novel"], ["Novel"], ["False", "Novel"], ["Novel"]]
    for place, verdicts in enumerate(lessons, 1):
        expect(page.locator(".level-head")).to_contain_text(f"Lesson {place} of 7")
        for step, verdict in enumerate(verdicts):
            expect(page.locator(".onward")).to_be_empty()
            page.locator(".suggestion").nth(step).click()
            press(page, "Submit")
            expect_verdict(page, verdict)
        if place == 1:
            expect(page.locator(".onward")).to_contain_text("Lesson learnt")
            page.get_by_role("link", name="Levels").click()
            expect(page.get_by_role("heading", name="Tutorial")).to_contain_text("1 of 7")
            page.go_back()
        press(page, "Next lesson" if place < 7 else "Play for points")
    expect(page.get_by_role("link", name="Leaders", exact=True)).to_be_visible()
    expect(page.locator("#score")).to_contain_text("0 points")
    page.get_by_role("link", name="Levels").click()
    expect(page.get_by_role("heading", name="Tutorial")).to_contain_text("7 of 7")


def test_a_level_is_proved_for_points_by_keyboard_alone(browser, service):
    page = open_level(browser, service, "cubes")
    expect(box(page)).to_be_focused()
    tab_to(page, page.get_by_role("button", name="cube", exact=True))
    page.keyboard.press("Enter")
    page.keyboard.type(" == k*k*k\n")
    expect(page.locator("#spoken")).to_contain_text("Unproved.")
    expect(page.locator(".verdict .lamp").nth(1)).to_contain_text("Kept by each pass not yet")
    expect(page.locator(".verdict .step h4")).to_contain_text(["Before", "Branches", "After one pass"])
    expect(page.locator(".branch-line")).to_have_text(re.compile(r"while \(k < steps\).*true"))

    page.keyboard.type(f"{FIRST}\n")
    expect(page.locator(".winnings")).to_contain_text(re.compile(r"\d+ impostors? caught"))
    expect(page.get_by_role("log")).to_contain_text(re.compile(r"cube == k\*k\*k is now proved, and earns \d"))
    expect(page.locator(".onward")).to_contain_text("You proved the goal!")
    page.keyboard.press("ArrowUp")
    expect(box(page)).to_have_value(CUBE)

    (leader,) = service.visitor().get("leaderboard/", level="cubes").json()["results"]
    expect(page.locator("#score")).to_contain_text(f"{leader['points']:,} points")
    tab_to(page, page.get_by_role("button", name="Download the proof"))
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    proof = Path(download.value.path()).read_text()
    assert "loop invariant" in proof
    assert f" {download.value.suggested_filename}" in proof

    tab_to(page, page.get_by_role("link", name="Leaderboard"))
    page.keyboard.press("Enter")
    expect(page.locator("tr.own")).to_contain_text(f"{leader['name']}you{leader['points']:,}")
    page.get_by_label("Season").select_option("next-year")
    expect(page.get_by_text("Nobody has scored here, and nobody can just now.")).to_be_visible()
    expect(page.get_by_label("Season")).to_be_focused()


def test_points_earned_while_away_are_announced_on_return(browser, service):
    page = open_level(browser, service, "secret")
    play(page, CUBE, "Unproved")
    expect(page.locator(".verdict .cause")).to_be_visible()
    expect(page.locator(".path-tree")).to_have_count(0)
    page.goto("about:blank")
    assert service.register("helper").play("secret", FIRST)["verdict"] == "novel"
    page.goto(f"{service.url}/#/history")
    expect(page.get_by_role("log")).to_contain_text(f"{CUBE} is now proved, and earns")
    page.locator(".entries").get_by_role("link").click()
    expect_verdict(page, "Novel")
    expect(page.locator(".crowd")).to_contain_text("helper")


def test_rows_follow_the_typing_and_a_counterexample_joins_them(browser, service):
    page = open_level(browser, service, "cubes")
    rows = service.visitor().get("levels/cubes/").json()["loops"][0]["rows"]
    counters = [int(row["values"]["k"]) for row in rows]
    box(page).fill("k + 1 <= 3")
    expect(page.locator("tr.breaks")).to_have_count(sum(k > 2 for k in counters))
    expect(page.locator("td.left")).to_have_text([str(k + 1) for k in counters])
    expect(page.locator(".chart .broken")).to_have_count(sum(k > 2 for k in counters))

    box(page).fill("k == cubr + 1")
    expect(page.locator(".pointer mark")).to_have_text("cubr")
    expect(page.locator(".fault")).to_have_text(re.compile(r'Column 6: .*Did you mean "cube"\?'))
    expect(page.locator("tr.breaks, tr.holds")).to_have_count(0)

    play(page, f"k <= {max(counters)}", "False")
    expect(page.locator("tr.breaks")).to_have_count(1)
    expect(page.locator(".found tr.breaks")).to_contain_text("false")
    box(page).fill("k >= 0")
    expect(page.locator(".found tr.holds")).to_have_count(1)
    # The stored row has no earlier values, so it cannot speak for or against this.
    box(page).fill(r"k >= \at(k, LoopEntry)")
    expect(page.locator(".tally")).to_contain_text(f"True on all {len(rows)} rows")


def test_an_unproved_assertion_and_an_open_goal_show_their_paths(browser, service):
    page = open_level(browser, service, "forks")
    play(page, CUBE, "Unproved")
    paths = page.locator(".verdict .path-tree", has_text="Paths of a pass: 2")
    expect(paths.locator(".path.good", has_text="k > 1000000")).to_contain_text("closed")
    expect(paths.locator(".path.bad", has_text="k <= 1000000")).to_be_visible()
    expect(page.locator(".verdict .path-tree", has_text="all closed").locator(".path")).to_be_hidden()
    page.get_by_text("Why does the goal not follow yet?").click()
    expect(page.locator(".path.bad", has_text="to the goal")).to_be_visible()


def test_an_assertion_is_sent_once_a_click_adds_to_it_and_its_loop_is_named(browser, service):
    page, sent = open_level(browser, service, "grid"), []
    page.on("request", lambda request: request.url.endswith("/grid/assertions/") and sent.append(request))
    box(page).fill("2: 2b >= b")
    expect(page.get_by_role("tab", selected=True)).to_contain_text("loop 2")
    page.get_by_role("button", name="Submit").dblclick()
    expect_verdict(page, "Detectable")
    box(page).press("Enter")
    press(page, "&&")
    page.get_by_role("button", name="cells", exact=True).click()
    expect(box(page)).to_have_value("2: 2b >= b && cells")
    play(page, "2b >= b", "Detectable")
    expect(page.locator(".where")).to_have_text(["loop 2", "loop 2"])
    assert len(sent) == 1


def test_the_api_page_is_linked_has_an_outline_and_takes_a_token_as_it_was_returned(browser, service):
    page = browser.open(service.url)
    page.get_by_role("link", name="API").click()
    expect(page.locator(".opblock-tag a").first).to_have_text("players")
    page.locator("button.authorize").click()
    page.locator("#api_key_value").fill(service.register("coder").token)
    press(page, "Apply credentials")
    page.get_by_role("button", name="Close", exact=True).click()
    submitting = page.locator(".opblock", has=page.locator("[data-path='/api/v1/levels/{slug}/assertions/']"))
    submitting.locator(".opblock-summary-control").click()
    expect(submitting).to_contain_text("sweets == each*children + bag")
    page.locator("[data-path='/api/v1/me/']").click()
    me = page.locator(".opblock", has=page.locator("[data-path='/api/v1/me/']"))
    me.get_by_role("button", name="Try it out").click()
    me.get_by_role("button", name="Execute").click()
    expect(me.locator(".live-responses-table")).to_contain_text('"coder"')
    page.goto(service.url + page.get_by_role("link", name="the syntax of assertions").get_attribute("href"))
    expect(page.locator(".syntax")).to_contain_text("For every")


def test_a_late_preview_does_not_replace_a_newer_one(browser, service):
    page, held = open_level(browser, service, "cubes"), []
    page.route("**/preview/", lambda route: held.append(route), times=1)
    box(page).fill("k < 0")
    wait_until(lambda: page.wait_for_timeout(20) or held, what="the first preview")
    box(page).fill("k >= 0")
    expect(page.locator(".tally")).to_contain_text("True on all")
    with page.expect_request_finished(lambda request: request.url.endswith("/preview/")):
        held[0].continue_()
    page.wait_for_timeout(200)
    assert "True on all" in page.locator(".tally").inner_text()


def test_a_preview_that_is_over_the_limit_waits_and_then_shows_the_latest_text(browser, service):
    browser.allow(429)
    page = open_level(browser, service, "cubes")
    refusal = {"status": 429, "headers": {"Retry-After": "2"}, "json": {"code": "over_limit", "detail": "Too many."}}
    page.route("**/preview/", lambda route: route.fulfill(**refusal), times=1)
    box(page).fill("k < 0")
    expect(page.locator(".tally")).to_contain_text("Too many.")
    box(page).fill("k >= 0")
    expect(page.locator(".tally")).to_contain_text("True on all")


def test_a_guest_takes_a_name_and_a_password_and_signs_back_in(browser, service):
    browser.allow(401, 409)
    service.register("taken")
    page = open_level(browser, service, "cubes")
    play(page, "k == k", "Trivial")
    dialog = page.locator("#account")

    def send(label, name, password):
        dialog.get_by_label("Name").fill(name)
        dialog.get_by_label("Password").fill(password)
        dialog.get_by_role("button", name=label).click()

    press(page, "Account")
    send("Save", "TAKEN", "analytical")
    expect(dialog.get_by_role("alert")).to_contain_text("is taken")
    send("Save", "Ada L", "analytical")
    press(page, "I have kept it")
    press(page, "Account: Ada L")
    press(page, "Sign out")
    expect(page.locator(".attempt")).to_have_count(0)
    press(page, "Sign in")
    send("Sign in", "ada l", "difference")
    expect(dialog.get_by_role("alert")).to_contain_text("wrong")
    send("Sign in", "ada l", "analytical")
    expect(page.locator(".attempt")).to_contain_text("k == k")


def test_markup_stays_text(browser, service):
    page = browser.open(service.url)

    def expect_text(*selectors):
        for selector in selectors:
            expect(page.locator(selector).filter(has_text=MARKUP).first).to_be_visible()
        assert page.locator("b, img[onerror]").count() == 0

    press(page, "Choose a name")
    page.locator("#account").get_by_label("Name").fill(MARKUP)
    page.keyboard.press("Enter")
    expect_text("#account-button")
    page.goto(f"{service.url}/#/level/grid")
    press(page, "Hint")
    expect_text("h1", ".comment", ".hint")
    page.get_by_role("tab", name="loop 1").press("ArrowRight")
    expect(page.locator(".loop-line")).to_contain_text("b < n")
    box(page).fill(f"`{MARKUP}` > 0")
    expect_text(".fault")
    tagged = "-1<b && b>-1 && 2*cells == b*(b - 1)"
    play(page, tagged, "Novel")
    page.get_by_role("link", name="History").click()
    expect_text(".entries a")
    expect(page.locator(".entries code")).to_have_text(tagged)
    page.get_by_role("link", name="Levels").click()
    expect_text(".tile")
    page.get_by_role("link", name="Leaderboard").click()
    expect_text("tr.own")
    page.locator("tr.own a").click()
    expect_text("h1", ".entries a")


def test_levels_without_code_or_with_a_false_goal_fit_a_phone(browser, service):
    page = open_level(browser, service, "powers", viewport=PHONE, color_scheme="dark")

    def expect_to_fit():
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    page.get_by_role("button", name="power", exact=True).click()
    page.keyboard.type(" > a[0]")
    expect(page.locator(".tally")).to_contain_text("True on all")
    # These values are past the largest float.
    expect(page.get_by_role("img", name="Both sides")).to_have_attribute("aria-label", re.compile(r"e4\d\d"))
    heights = [float(each.get_attribute("cy")) for each in page.locator(".chart circle").all()]
    assert heights == sorted(heights, reverse=True)
    assert heights[0] > heights[-1]
    expect_to_fit()

    page.goto(f"{service.url}/#/level/secret")
    expect(page.locator(".source")).to_contain_text("source is hidden")
    play(page, "second == 6*k + 6", "Detectable")
    expect_to_fit()

    page.goto(f"{service.url}/#/level/broken")
    expect(page.locator(".refutation")).to_contain_text("A real run breaks at == limit on line 8")
    at, limit = (int(page.locator(".refutation tbody tr").last.locator("td").nth(n).inner_text()) for n in (1, 0))
    assert at == limit + 1
    expect_to_fit()


def test_the_page_may_load_nothing_from_elsewhere_and_run_nothing_inline(service):
    policy = service.visitor().http.get(service.url).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert {source for rule in policy.split("; ") for source in rule.split()[1:]} == {"'none'", "'self'", "'script'"}
