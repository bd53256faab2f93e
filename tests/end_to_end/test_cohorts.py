"""A class and a paid study in real Chromium, from the desk to the page and back."""

import csv
import io
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, play, press
from tests.support.cohorts import BOTH
from tests.support.launcher import Service
from tests.support.pack import write_tutorial
from tests.support.service import LEVELS

PASSWORD = "a long password"
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Current Score
    Points Possible,,,,,(read only)
"Lovelace, Ada",11,S001,ada,Monday,
"Babbage, Bob",12,S002,bob,Monday,
"Hopper, Grace",13,S003,grace,Friday,
"Turing, Alan",14,S004,alan,Friday,
"Student, Test",99,,,Friday and Monday,
"""
SET_UP = f"""
from django.contrib.auth.models import Group
from games.models import Level, Player, Upload
tess = Player.objects.create_user("tess", password={PASSWORD!r}, is_staff=True)
tess.groups.add(Group.objects.get(name="Teachers"))
Level.objects.filter(slug="cubes").update(private=True, upload=Upload.objects.create(uploaded_by=tess, state="done"))
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    pack = tmp_path_factory.mktemp("pack")
    write_tutorial(pack, lessons=1)
    few = {"LOOPWRIGHT_WEB_WORKERS": 1, "LOOPWRIGHT_JUDGE_WORKERS": 1}
    with Service(tmp_path_factory.mktemp("service"), LOOPWRIGHT_PACK=pack, **few) as service:
        service.manage("import_levels", shutil.copy(LEVELS / "cubes.c", tmp_path_factory.mktemp("levels")))
        service.manage("shell", "--command", SET_UP)
        yield service


@pytest.fixture
def desk(browser, service):
    page = browser.open(f"{service.url}/admin/games/cohort/")
    page.get_by_label("Name").fill("tess")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    return page


def make_cohort(desk, name, fields=()):
    desk.get_by_role("link", name="Cohorts").first.click()
    desk.locator(".object-tools").get_by_role("link", name="Add cohort").click()
    for label, value in {"Name": name, "Slug": name.lower(), **dict(fields)}.items():
        desk.get_by_label(label, exact=True).fill(value)
    desk.get_by_label("cubes (private").check()
    press(desk, "Make the cohort")
    expect(desk.get_by_role("heading", name=name, exact=True)).to_be_visible()
    return desk.url


def close(desk):
    desk.get_by_role("link", name="Settings").click()
    desk.get_by_label("Closes").fill(f"{datetime.now(UTC) - timedelta(minutes=1):%Y-%m-%dT%H:%M}")
    press(desk, "Save")
    expect(desk.locator(".badge.closed")).to_be_visible()


def download(desk, link):
    with desk.expect_download() as started:
        desk.get_by_role("link", name=link, exact=True).click()
    return Path(started.value.path()).read_text("utf-8-sig")


def rows(text, *columns):
    return [tuple(row[each] for each in columns) for row in csv.DictReader(io.StringIO(text))]


def start(page):
    press(page, "Join")
    page.get_by_role("link", name="Start playing").click()


def test_a_class_of_two_sections_goes_from_roster_to_gradebook(browser, service, desk, tmp_path):
    roster = tmp_path / "canvas.csv"
    roster.write_text(CANVAS)
    pages, links = {}, {}
    for section in ("Monday", "Friday"):
        pages[section] = make_cohort(desk, section)
        desk.get_by_label("Roster").set_input_files(roster)
        desk.get_by_label("Only this section").fill(section)
        press(desk, "Add the students")
        expect(desk.get_by_text("Made a place for 2 students.")).to_be_visible()
        links |= dict(rows(download(desk, "a link of their own, CSV"), "external_id", "link"))
    code = desk.locator("#code").inner_text()

    ada, bob = (browser.open(links[each]) for each in ("S001", "S002"))
    for student in (ada, bob):
        start(student)
        expect(student.locator(".goal .badge").first).to_contain_text("open", ignore_case=True)
        play(student, BOTH, "Novel")
        expect(student.get_by_text("You proved the goal!")).to_be_visible()
    expect(bob.locator("#within")).to_contain_text("1 of 1 level done")
    bob.get_by_role("link", name="Leaderboard").click()
    expect(bob.locator(".ranking tbody tr")).to_have_count(2)
    press(bob, "Go to the public game")
    expect(bob.locator("#score")).to_contain_text("0 points")
    expect(bob.locator(".tile h3")).to_have_text(["Counting down"])

    grace = browser.open(service.url, PHONE)
    grace.get_by_role("link", name="Cohorts").click()
    grace.get_by_label("The code").fill(code.lower())
    press(grace, "Find it")
    grace.get_by_label("Your student id").fill("S03")
    press(grace, "Join")
    expect(grace.get_by_text("Your id, S03, is not on the roster.")).to_be_visible()
    desk.reload()
    desk.get_by_role("row").filter(has_text="not on the roster").get_by_role("link").click()
    desk.get_by_label("They are").select_option("Hopper, Grace (S003)")
    press(desk, "Give them this place")
    grace.get_by_role("link", name="Start playing").click()
    play(grace, "k <= 5", "False")
    assert grace.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    close(desk)
    browser.allow(403)
    grace.get_by_role("textbox").fill("k >= 0")
    press(grace, "Submit")
    expect(grace.get_by_text("Not submitted. Friday closed at")).to_be_visible()
    desk.get_by_role("link", name="Hopper, Grace").click()
    desk.get_by_label("Extended to").fill(f"{datetime.now(UTC) + timedelta(days=1):%Y-%m-%dT%H:%M}")
    press(desk, "Save")
    expect(desk.get_by_text("Saved the extension")).to_be_visible()
    grace.reload()
    play(grace, BOTH, "Novel")

    grades = []
    for page in pages.values():
        desk.goto(page)
        grades += rows(download(desk, "gradebook, CSV"), "external_id", "section", "cubes")
    full = grades[0][2]
    assert int(full) > 0
    assert sorted(grades) == [
        ("S001", "Monday", full),
        ("S002", "Monday", full),
        ("S003", "Friday", full),
        ("S004", "Friday", "0"),
    ]
    desk.get_by_role("link", name="Plots and comparison").click()
    desk.get_by_label("monday").check()
    press(desk, "Compare")
    expect(desk.locator("figure svg")).to_have_count(5)
    expect(desk.locator("figure").first).to_contain_text("monday")
    desk.set_viewport_size(PHONE)
    for page in (desk.url, pages["Monday"], pages["Monday"].replace("change", "settings")):
        desk.goto(page)
        assert desk.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], page


def test_a_paid_participant_goes_from_link_to_completion_code_and_payout(browser, service, desk):
    pay = {"For the tutorial": "0.01", "For each level": "0.10", "For each active period": "0.25"}
    make_cohort(desk, "Study", pay | {"Consent": "We record what you type.", "Completion code": "C0DE1234"})
    link = desk.locator("#prolific-link").inner_text()
    for name, value in {"PROLIFIC_PID": "5f3a9c", "STUDY_ID": "s1", "SESSION_ID": "v1"}.items():
        link = link.replace("{{%" + name + "%}}", value)

    worker = browser.open(link)
    expect(worker.get_by_text("0.25 for each 5 minutes in which your score rises")).to_be_visible()
    worker.get_by_label("I have read this").check()
    press(worker, "Join")
    expect(worker.locator(".tile.locked")).to_contain_text("cubes")
    worker.get_by_role("link", name="Start playing").click()
    worker.locator(".suggestion").click()
    press(worker, "Submit")
    press(worker, "Play for points")
    expect(worker.get_by_role("heading", name="cubes")).to_be_visible()
    expect(worker.get_by_text("completion code")).to_have_count(0)
    play(worker, BOTH, "Novel")
    press(worker, "Next level")
    expect(worker.locator("#completion-code")).to_have_text("C0DE1234")
    back = worker.get_by_role("link", name="Return to Prolific")
    expect(back).to_have_attribute("href", "https://app.prolific.com/submissions/complete?cc=C0DE1234")

    browser.allow(409)
    twin = browser.open(link)
    twin.get_by_label("I have read this").check()
    press(twin, "Join")
    expect(twin.get_by_role("alert")).to_contain_text("Another player has joined with this id.")
    turk = link.partition("?")[0]
    twin.goto(f"{turk}?assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=H1")
    expect(twin.get_by_text("Accept the task to take part.")).to_be_visible()
    twin.goto(f"{turk}?assignmentId=3A&hitId=H1&workerId=AW1")
    twin.get_by_label("I have read this").check()
    press(twin, "Join")
    expect(twin.get_by_role("link", name="Start playing")).to_be_visible()

    press(desk, "Close now")
    press(desk, "Make a payout")
    assert download(desk, "Prolific") == "5f3a9c,0.36\n"
    expect(desk.locator("#owed")).to_have_text("0.00")
    assert rows(download(desk, "members and consent, CSV"), "external_id", "platform", "session_id", "consent") == [
        ("5f3a9c", "prolific", "v1", "We record what you type."),
        ("AW1", "mturk", "3A", "We record what you type."),
    ]
