import pytest
from playwright.sync_api import expect

from tests.support.browser import expect_verdict, press
from tests.support.launcher import Service

SWAPPING = """void swap(int x, int y) {
    while (x > 0 && y > 0) {
        int t = x;
        x = y - 1;
        y = t;
    }
}
"""
STAIRS = """int stairs(int from, int to) {
    return from > to ? 0 : stairs(from + 1, to) + from;
}

int main(void) {
    int k = unknown();
    assume(k >= 0);
    assert(2*stairs(0, k) == k*(k + 1));
}
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("endings")
    (folder / "swap.c").write_text(SWAPPING)
    (folder / "stairs.c").write_text(STAIRS)
    with Service(folder, LOOPWRIGHT_WEB_WORKERS=1, LOOPWRIGHT_JUDGE_WORKERS=1) as started:
        started.manage("import_levels", "swap.c", "stairs.c", "--termination")
        yield started


def test_a_player_sees_a_measure_plotted_is_shown_its_failing_pass_and_then_proves_one(browser, service):
    page = browser.open(f"{service.url}/#/level/swap")
    box, card = page.get_by_role("textbox"), page.locator(".card.termination")
    expect(box).to_have_accessible_name("What is true in every row? And does the loop end?")
    expect(page.locator(".goal")).to_be_hidden()
    expect(card).to_contain_text("Termination open")

    page.get_by_role("button", name="decreases").click()
    box.press_sequentially("x, y")
    expect(page.locator(".tally")).to_contain_text("Does not fall properly")
    expect(page.get_by_role("img", name="The measure over")).to_be_visible()
    expect(page.locator(".plot .legends")).to_contain_text("part 2")
    box.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("A real pass breaks it")
    expect(page.locator(".verdict .measure")).to_have_count(2)

    box.fill("diverges x > 3")
    expect(page.locator(".tally")).to_contain_text("are in this set")
    box.fill("decreases x + y")
    expect(page.locator(".tally")).to_contain_text("Falls on every pass shown")
    box.press("Enter")
    expect(page.locator(".winnings")).to_contain_text("+250")
    expect(card).to_contain_text("Always ends")
    expect(card.get_by_role("button", name="Download the proof")).to_be_visible()
    expect(box).to_have_accessible_name("What is true in every row?")
    expect(page.locator(".onward")).to_contain_text("It always ends.")
    page.get_by_role("link", name="Levels").click()
    expect(page.locator(".tile", has_text="swap")).to_contain_text("Done")


def test_a_functions_entry_and_exit_are_played_in_the_words_of_calls_and_returns(browser, service):
    page = browser.open(f"{service.url}/#/level/stairs")
    box, verdict = page.get_by_role("textbox"), page.locator(".verdict")
    expect(page.get_by_role("tab")).to_contain_text(["entry of stairs()", "exit of stairs()"])
    expect(page.get_by_label("What is true at every call of stairs()?")).to_be_visible()
    expect(page.locator(".openings .key")).to_have_text(["requires", "decreases"])
    press(page, "requires")
    page.keyboard.type("from <= to\n")
    expect(verdict).to_contain_text("A real call breaks it")
    press(page, "decreases")
    box.fill("decreases from")
    expect(page.locator(".tally")).to_contain_text("calls")
    box.press("Enter")
    expect(verdict.locator(".step h4")).to_have_text(["A call of a real run", "The call that it makes"])

    # The clause takes the player to the exit.
    box.fill(r"ensures from == 0 ==> 2*\result == to(to + 1)")
    expect(page.get_by_role("tab", selected=True)).to_contain_text("exit of stairs()")
    expect(page.locator(".tally")).to_contain_text("True on all")
    box.press("Enter")
    expect_verdict(page, "Unproved")
    expect(verdict.locator(".where")).to_have_text("exit of stairs()")
    expect(verdict.locator(".lamp").first).to_contain_text("True at each return not yet")
    expect(verdict).to_contain_text("At the return, it is false")
    expect(verdict).not_to_contain_text("pass")

    box.fill("")
    for key in ("ensures", r"\result"):
        page.locator(".openings").get_by_role("button", name=key).click()
    page.keyboard.type(" * 2 == (to + from)(to - from + 1)\n")
    expect(page.locator(".attempt", has_text="Unproved")).to_have_count(2)
    box.fill("requires from <= to + 1")
    box.press("Enter")
    expect(page.locator(".onward")).to_contain_text("You proved the goal!")
