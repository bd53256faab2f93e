"""An admin's day in real Chromium, against real server and worker processes."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, press
from tests.support.launcher import Service, wait_until
from tests.support.service import AREA, SQUARES
from tests.support.staff import sheet_rows

NAME = "=Zoë 李 <img src=x onerror=alert(1)>"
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

    page.goto(f"{service.url}/admin/games/submission/{weak['id']}/change/")
    press(page, "Restore")
    expect(page.get_by_text("It is now duplicate, with 0 points.")).to_be_visible(**PATIENT)

    page.get_by_role("link", name="Dashboard").click()
    expect(page.locator("#detectable")).to_have_text("0.0% detectable: 0 of 2")
    with page.expect_download() as download:
        page.locator("#counted").get_by_role("link", name="Excel").click()
    exported = sheet_rows(Path(download.value.path()).read_bytes())
    assert [(row["player"], row["text"]) for row in exported] == [(NAME, AREA), (NAME, weak["text"])]

    page.get_by_role("link", name="Players").click()
    page.get_by_role("row").filter(has_text=NAME).get_by_role("checkbox").check()
    page.get_by_label("Action:").select_option("Make a reviewer")
    page.get_by_role("button", name="Go", exact=True).click()
    expect(page.get_by_text("is a guest, and cannot sign in")).to_be_visible()

    page.get_by_role("link", name="Weights").click()
    page.get_by_label("algebra").fill("0")
    press(page, "Preview the changes")
    expect(page.locator("#shifts tbody")).to_contain_text(f"1 → none {place['points']} → 0", **PATIENT)
    preview = page.url
    service.manage("rescore", "--weight", "algebra=2")
    press(page, "Apply this")
    expect(page.get_by_text("since the weights have changed. Nothing was applied.")).to_be_visible()
    expect(page.get_by_role("button", name="Preview it again")).to_be_visible()
    assert page.url == preview

    page.set_viewport_size(PHONE)
    for path in ("decision/", "submission/", f"submission/{good['id']}/change/", "export/", "weight/", "dashboard/"):
        page.goto(f"{service.url}/admin/games/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
    expect(page.locator("figure svg")).to_have_count(6)
