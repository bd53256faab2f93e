"""Accounts in real Chromium: getting back in, bringing a guest along, and tokens that die or cannot be reached."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook as Reference

from tests.support.launcher import Service, wait_until
from tests.support.records import change
from tests.support.service import LEVELS
from tests.support.webhooks import Receiver

OLD, NEW = "analytical", "difference"
TOKEN = "localStorage.getItem('loopwright.token')"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    few = {"LOOPWRIGHT_WEB_WORKERS": 1, "LOOPWRIGHT_JUDGE_WORKERS": 1, "LOOPWRIGHT_SIGN_IN_RATE": "100/min"}
    sending = {"LOOPWRIGHT_EMAIL_URL": f"filemail:///{folder}/mail", "LOOPWRIGHT_WEBHOOK_NETWORKS": "127.0.0.1"}
    service = Service(folder, **few, **sending)
    service.environment["LOOPWRIGHT_SITE_URL"] = service.url
    service.manage("import_levels", LEVELS / "cubes.c", LOOPWRIGHT_DETECTOR_SECONDS="1")
    with service:
        yield service


def open_as(browser, service, visitor, path="history"):
    kept = {
        "origins": [{"origin": service.url, "localStorage": [{"name": "loopwright.token", "value": visitor.token}]}]
    }
    page = browser.open(f"{service.url}/#/{path}", storage_state=kept)
    expect(page.locator("#score")).to_be_visible()
    return page


def press(page, name):
    page.locator("#account").get_by_role("button", name=name, exact=True).click()


def open_dialog(page):
    page.locator("#account-button").click()
    expect(page.locator("#account")).to_be_visible()


def send(page, label, **fields):
    for name, value in fields.items():
        page.locator(f"#account input[name={name}]").fill(value)
    press(page, label)


def expect_problem(page, words):
    expect(page.locator("#account").get_by_role("alert")).to_have_text(words)


def keep_code(page):
    code = page.locator(".recovery-code").inner_text()
    press(page, "I have kept it")
    return code


def test_a_player_who_forgets_the_password_gets_back_in_by_the_code_and_by_email(browser, service):
    browser.allow(401)
    first = browser.open(service.url)
    first.get_by_role("button", name="Choose a name").click()
    send(first, "Start playing", name="Fay", password=OLD)
    with first.expect_download() as saved:
        press(first, "Save as a file")
    code = keep_code(first)
    assert code in Path(saved.value.path()).read_text()
    open_dialog(first)
    press(first, "Add an email address")
    send(first, "Save", email="fay@example.org", current_password=OLD)
    expect(first.get_by_role("log")).to_contain_text("address is saved")

    page = browser.open(service.url)
    open_dialog(page)
    press(page, "I forgot my password")
    expect(page.get_by_label("Recovery code")).to_be_visible()
    send(page, "Set password", name="fay", recovery_code=code, password=NEW)
    assert keep_code(page) != code
    open_dialog(page)
    press(page, "Sign out")

    open_dialog(page)
    press(page, "I forgot my password")
    press(page, "Get a link by email")
    send(page, "Send a link", email="fay@example.org")
    mails = (service.folder / "mail").glob
    link = wait_until(lambda: re.search(r"http\S+", "".join(each.read_text() for each in mails("*"))), every=0.2)[0]
    page.goto(link)
    page.locator("main").get_by_label("New password").fill(OLD)
    page.keyboard.press("Enter")
    keep_code(page)
    expect(page.locator("#account-button")).to_have_text("Fay")
    assert "reset" not in page.url


def test_a_guest_signs_in_from_their_dialog_brings_their_work_then_downloads_and_erases_it(browser, service):
    browser.allow(400, 401)
    service.register("Gil", password=OLD)
    guest = service.register("A guest")
    guest.play("cubes", "k == k")
    page = open_as(browser, service, guest)
    open_dialog(page)
    press(page, "Sign in")
    send(page, "Sign in", name="Gil", password=NEW)
    expect_problem(page, "The name or the password is wrong.")
    assert page.evaluate(TOKEN) == guest.token
    send(page, "Sign in", password=OLD)
    expect(page.locator("#account-button")).to_have_text("Gil")

    open_dialog(page)
    with page.expect_download() as saved:
        press(page, "Download my data")
    data = json.loads(Path(saved.value.path()).read_text())
    assert (data["name"], [each["text"] for each in data["assertions"]]) == ("Gil", ["k == k"])
    press(page, "Erase my account")
    send(page, "Erase for good", name="Gill", current_password=OLD)
    expect_problem(page, "That is not your name.")
    send(page, "Erase for good", name="Gil")
    expect(page.locator("#account-button")).to_have_text("Sign in")
    assert service.visitor().get("players/Gil/").status_code == 404


def test_a_banned_guest_keeps_the_token_and_plays_on_when_the_ban_is_lifted(browser, service):
    browser.allow(401, 403)
    page = open_as(browser, service, service.register("Ben"))
    change(service, "UPDATE games_player SET banned = TRUE WHERE username = 'Ben'")
    page.reload()
    expect(page.get_by_role("heading", name="banned")).to_be_visible()
    open_dialog(page)
    expect(page.locator("#account")).to_contain_text("keeps the account")
    change(service, "UPDATE games_player SET banned = FALSE")
    # Nor is a proxy's refusal any sign that the token is dead.
    page.route("**/me/", lambda route: route.fulfill(status=401, body="Sign in to the network."), times=1)
    page.reload()
    expect(page.get_by_text("The server answered 401.")).to_be_visible()
    page.reload()
    expect(page.locator("#account-button")).to_have_text("Ben")


def test_a_new_password_can_be_seen_and_confirmed_and_a_wrong_one_is_named_plainly(browser, service):
    browser.allow(403)
    page = open_as(browser, service, service.register("Pia", password=OLD))
    open_dialog(page)
    press(page, "Change password")
    new, again = page.get_by_label("New password"), page.get_by_label("Type it again")
    expect(new).to_have_attribute("type", "password")
    press(page, "Show what I type")
    expect(new).to_have_attribute("type", "text")
    again.fill(NEW + "x")
    send(page, "Change password", current_password="a wrong one", password=NEW)
    assert again.evaluate("input => input.validationMessage") == "These two differ."
    again.fill(NEW)
    press(page, "Change password")
    expect_problem(page, "The current password is wrong.")


def test_a_tab_whose_token_is_revoked_stops_showing_the_player_by_itself(browser, service):
    browser.allow(401)
    player = service.register("Rex")
    player.play("cubes", "k == k")
    page = open_as(browser, service, player)
    expect(page.locator(".entries")).to_contain_text("k == k")
    open_dialog(page)
    player.http.delete(f"{player.api}me/tokens/")
    expect(page.locator("#account-button")).to_have_text("Sign in")
    expect(page.locator(".entries")).to_have_count(0)
    expect(page.locator("#account")).to_be_hidden()
    assert page.evaluate(TOKEN) is None


def test_the_leaderboard_follows_a_rename_elsewhere_and_a_save_whose_answer_was_lost(browser, service):
    browser.allow(502)
    player = service.register("Ned")
    page = open_as(browser, service, player)
    player.post("me/name/", name="Nell")
    page.get_by_role("link", name="Leaderboard").click()
    expect(page.get_by_role("heading", name="Leaderboard")).to_be_visible()

    def lose_the_answer(route):
        route.fetch()
        route.fulfill(status=502)

    for path in ("name", "password"):
        page.route(f"**/me/{path}/", lose_the_answer, times=1)
    open_dialog(page)
    send(page, "Save", name="Nina")
    expect_problem(page, "The server answered 502.")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Beyond machines").click()
    expect(page.get_by_text("Only the points that no machine")).to_be_visible()
    expect(page.locator("#account-button")).to_have_text("Nina")

    open_dialog(page)
    send(page, "Save", password=OLD)
    expect_problem(page, "The server answered 502.")
    press(page, "Save")
    assert keep_code(page)


def test_signing_out_while_offline_drops_the_token_and_revokes_it_later(browser, service):
    player = service.register("Oli", password=OLD)
    page = open_as(browser, service, player)
    page.clock.install()
    page.context.set_offline(True)
    open_dialog(page)
    with page.expect_event("requestfailed", lambda request: request.method == "DELETE"):
        press(page, "Sign out")
    expect(page.locator("#account-button")).to_have_text("Sign in")
    assert (page.evaluate(TOKEN), player.get("me/").status_code) == (None, 200)
    page.context.set_offline(False)
    wait_until(lambda: page.clock.fast_forward(10_000) or player.get("me/").status_code == 401, every=0.1)
    browser.problems[:] = [each for each in browser.problems if "ERR_INTERNET_DISCONNECTED" not in each]


def test_an_admin_adds_a_webhook_at_the_desk_and_repeats_its_delivery(browser, service):
    player = service.register("Wes", password=OLD)
    change(service, "UPDATE games_player SET is_staff = TRUE, is_superuser = TRUE WHERE username = 'Wes'")
    page = browser.open(f"{service.url}/admin/games/webhook/add/")
    page.get_by_label("Name").fill("Wes")
    page.get_by_label("Password").fill(OLD)
    page.keyboard.press("Enter")
    with Receiver() as receiver:
        page.get_by_label("Address").fill(receiver.url)
        page.get_by_role("button", name="Save", exact=True).click()
        secret = page.locator(".field-secret .readonly").inner_text()
        played = player.play("cubes", "k == k")
        page.get_by_role("link", name="list", exact=True).click()
        wait_until(lambda: page.reload() and page.locator(".badge.delivered").count(), every=0.5)
        page.locator(".action-select").check()
        page.locator("select[name=action]").select_option(label="Send again")
        page.get_by_role("button", name="Go").click()
        wait_until(lambda: len(receiver.received) == 2)
    assert len({each.id for each in receiver.received}) == 1
    assert [Reference(secret).verify(body, headers)["data"]["id"] for headers, body in receiver.received] == [
        played["id"]
    ] * 2
