from playwright.sync_api import expect

from tests.support.launcher import Service
from tests.support.stored_data import restore, sign_in


def test_tiles_levels_verdicts_and_the_leaderboard_show_beyond_points(browser, tmp_path):
    restore(tmp_path)
    with Service(tmp_path) as service:
        cyd = sign_in(service, "cyd")
        level, (played,) = cyd.get("levels/fines/").json(), cyd.get("assertions/", level="fines").json()["results"]
        left = f"{level['points_left']:,} points left {level['beyond_left']:,} beyond"
        page = browser.open(service.url)
        page.evaluate("token => localStorage.setItem('loopwright.token', token)", cyd.token)
        page.reload()

        page.get_by_role("link", name="Levels").click()
        expect(page.locator(".tile", has_text="fines")).to_contain_text(left)
        page.goto(f"{service.url}/#/level/fines?assertion={played['id']}")
        expect(page.locator(".level-head")).to_contain_text(left)
        expect(page.locator(".winnings")).to_contain_text(f"{played['beyond']:,} beyond machines")

        page.goto(f"{service.url}/#/leaderboard?level=cubes")
        expect(page.locator("tbody th")).to_have_text(["bob"])
        page.get_by_role("link", name="Beyond machines").click()
        expect(page.get_by_text("Nobody has scored here")).to_be_visible()
        expect(page.get_by_role("link", name="Beyond machines")).to_be_focused()
        page.get_by_label("Level").select_option("fines")
        expect(page.locator("tr.own .beyond-points")).to_have_text(f"{played['beyond']:,}")
        page.close()
