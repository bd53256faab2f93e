"""An admin's day in real Chromium, against real server and worker processes."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.launcher import Service, wait_until
from tests.support.service import AREA, SQUARES

NAME = "<img src=x onerror=alert(1)>"
PASSWORD = "a long password"
# For what a worker must do first.
PATIENT = {"timeout": 90_000}


@pytest.fixture
def service(tmp_path):
    service = Service(tmp_path / "service")
    service.create_admin("boss", PASSWORD)
    with service:
        yield service


def test_an_admin_uploads_a_level_and_reviews_an_assertion(browser, service, tmp_path):
    table = tmp_path / "squares.csv"
    table.write_text(SQUARES)
    page = browser.open(f"{service.url}/admin/games/upload/add/")
    page.get_by_label("Name").fill("boss")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()

    page.get_by_label("File", exact=True).set_input_files(table)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("cell", name="draft")).to_be_visible(**PATIENT)
    page.get_by_role("link", name="squares", exact=True).click()
    expect(page.get_by_role("heading", name="Facts of loop 1")).to_be_visible()
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Published squares.")).to_be_visible()

    player = service.register(NAME)
    good, weak = player.play("squares", AREA), player.play("squares", "area >= 4*side")
    assert (good["verdict"], weak["verdict"]) == ("unproved", "unproved")

    page.get_by_role("link", name="Review queue").click()
    page.get_by_role("link", name=AREA).click()
    expect(page.get_by_role("link", name=NAME)).to_be_visible()
    page.get_by_label("Note").fill("It fits every row.")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("heading", name=f"Assertion {weak['id']}")).to_be_visible()
    [place] = wait_until(lambda: player.get("leaderboard/").json()["results"], what="the award")
    assert (place["name"], place["points"]) == (NAME, player.verdict(good["id"])["points"])

    page.goto(f"{service.url}/admin/games/queue/")
    page.locator("#action-toggle").check()
    page.get_by_label("Action:").select_option("Reject")
    page.get_by_label("Note:").fill("Too weak.")
    page.get_by_role("button", name="Go", exact=True).click()
    expect(page.get_by_text("1 assertion rejected.")).to_be_visible()
    wait_until(lambda: player.verdict(weak["id"])["review"] == "rejected", what="the rejection")

    page.get_by_role("link", name="Assertions", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert AREA in Path(download.value.path()).read_text()

    page.set_viewport_size(PHONE)
    for path in ("decision/", "submission/", f"submission/{good['id']}/change/", "export/", "weight/", "dashboard/"):
        page.goto(f"{service.url}/admin/games/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
    expect(page.locator("figure svg")).to_have_count(6)
