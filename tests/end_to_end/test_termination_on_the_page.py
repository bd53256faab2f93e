from playwright.sync_api import expect

from tests.support.launcher import Service

SWAPPING = """void swap(int x, int y) {
    while (x > 0 && y > 0) {
        int t = x;
        x = y - 1;
        y = t;
    }
}
"""


def test_a_player_sees_a_measure_plotted_is_shown_its_failing_pass_and_then_proves_one(browser, tmp_path):
    (tmp_path / "swap.c").write_text(SWAPPING)
    (folder := tmp_path / "service").mkdir()
    with Service(folder, LOOPWRIGHT_WEB_WORKERS=1, LOOPWRIGHT_JUDGE_WORKERS=1) as service:
        service.manage("import_levels", tmp_path / "swap.c", "--termination")
        page = browser.open(f"{service.url}/#/level/swap")
        box, card = page.get_by_label("Or why does the loop end?"), page.locator(".card.termination")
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
        expect(page.locator(".onward")).to_contain_text("Every loop ends.")
        page.get_by_role("link", name="Levels").click()
        expect(page.locator(".tile", has_text="swap")).to_contain_text("Done")
        page.close()
