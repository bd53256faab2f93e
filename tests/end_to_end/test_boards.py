"""Boards in real Chromium, against real web and worker processes."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.boards import PACK_FILE
from tests.support.browser import PHONE, press
from tests.support.launcher import Service, wait_until

SET_UP = "from tests.support.board_play import add_board; add_board()"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    pack, text = tmp_path_factory.mktemp("pack"), PACK_FILE.read_text()
    (pack / "pack.toml").touch()
    (pack / "boards.toml").write_text(text[: text.index("[a-solver-in-hand]")])
    few = {"LOOPWRIGHT_WEB_WORKERS": 1, "LOOPWRIGHT_JUDGE_WORKERS": 1}
    with Service(tmp_path_factory.mktemp("service"), LOOPWRIGHT_PACK=pack, **few) as service:
        service.manage("shell", "--command", SET_UP)
        wait_until(lambda: len(service.visitor().get("boards/").json()["results"]) == 4, 120, "the lessons", every=0.3)
        yield service


def cost(page, whose="own"):
    return page.locator(f".{whose}-cost strong")


def pixel(page, service, slug, variable):
    """Where the variable is on the canvas while the whole board is in view."""
    layout, box = service.visitor().get(f"boards/{slug}/").json()["layout"], page.locator(".graph").bounding_box()
    xs, ys = zip(*layout, strict=True)
    scale = min(box["width"] / (max(xs) - min(xs) + 1.8), box["height"] / (max(ys) - min(ys) + 2.2), 160)
    x, y = layout[variable - 1]
    return {
        "x": box["width"] / 2 + (x - (max(xs) + min(xs)) / 2) * scale,
        "y": box["height"] / 2 + (y - (max(ys) + min(ys)) / 2) * scale,
    }


def test_a_newcomer_plays_lessons_by_touch_on_a_phone(browser, service):
    page = browser.open(f"{service.url}/#/boards", PHONE, has_touch=True)
    page.get_by_role("link", name="One flow").tap()
    expect(cost(page)).to_have_text("1")
    expect(page.get_by_role("button", name="Exact")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.locator(".graph").tap(position=pixel(page, service, "one-flow", 1))
    expect(cost(page)).to_have_text("3")
    press(page, "Undo")
    for variable in (2, 3):
        page.locator(".graph").tap(position=pixel(page, service, "one-flow", variable))
    expect(page.locator(".finished")).to_contain_text("Lesson done")

    page.get_by_role("link", name="Next: Where the cast goes").tap()
    expect(cost(page)).to_have_text("3")
    press(page, "Next conflict")
    expect(page.locator(".rule")).to_contain_text("query.get(")
    press(page, "query = 0")
    expect(page.locator(".standing")).to_contain_text("breaking 1 hard rule")
    expect(cost(page, "best")).to_have_text("3")


def test_a_stroke_on_a_ranked_board_is_sent_unasked_paid_and_shared(browser, service):
    page, other = (browser.open(f"{service.url}/#/board/pairs") for _ in range(2))
    expect(cost(other)).to_have_text("200")
    press(page, "Exact")
    page.locator(".size input").fill("18")
    page.locator(".graph").click()
    expect(page.locator(".standing")).to_contain_text(re.compile(r"A new best.*\+3,000.*2,500 beyond"))
    expect(page.locator("#score")).to_contain_text("3,000 board points")
    expect(cost(other)).to_have_text("0")

    expect(page.locator(".map")).to_be_hidden()
    press(page, "Zoom in")
    expect(page.locator(".map")).to_be_visible()
    press(page, "Set to 0")
    page.locator(".size input").fill("6")
    page.locator(".graph").press("Enter")
    expect(page.locator(".standing")).to_contain_text("above the best")
    press(page, "Go to the best")
    expect(cost(page)).to_have_text("0")
    page.get_by_role("link", name="This board's leaderboard").click()
    expect(page.locator("tr.own")).to_contain_text("3,000")
