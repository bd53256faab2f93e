from playwright.sync_api import expect

from tests.support.launcher import Service
from tests.support.stored_data import STORED, restore, sign_in


def test_a_released_level_is_replaced_under_its_player_and_the_old_version_stays_readable(browser, tmp_path):
    restore(tmp_path)
    fixed = tmp_path / "tree" / "law" / "fines.c"
    fixed.parent.mkdir(parents=True)
    fixed.write_text((STORED / "levels" / "fines.c").read_text().replace("fine(", "penalty("))
    with Service(tmp_path) as service:
        cyd = sign_in(service, "cyd")
        points = cyd.get("me/").json()["points"]
        page = browser.open(service.url)
        page.evaluate("token => localStorage.setItem('loopwright.token', token)", cyd.token)
        page.goto(f"{service.url}/#/level/fines")
        page.reload()
        expect(page.locator(".level-head")).to_contain_text("fines.c, function fine")

        assert "readable as fines-v1" in service.manage("import_levels", tmp_path / "tree", "--replace", "fines").stdout
        expect(page.locator(".level-head")).to_contain_text("law/fines.c, function penalty")
        assert points <= cyd.get("me/").json()["points"] < 2 * points

        page.get_by_role("link", name="History").click()
        expect(page.get_by_text("played again on a new version")).to_be_visible()
        page.get_by_role("link", name="fines-v1").click()
        expect(page.get_by_text("This is version 1, which is closed.")).to_be_visible()
        expect(page.locator(".winnings")).to_be_visible()
        expect(page.get_by_role("textbox")).to_have_count(0)
        page.get_by_role("link", name="Leaders").click()
        expect(page.locator("tbody th")).to_contain_text(["cyd"])
        page.close()
