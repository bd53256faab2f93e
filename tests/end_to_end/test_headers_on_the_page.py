from playwright.sync_api import expect

from tests.support.launcher import Service

CODE = '#include "climb.h"\n\nint unused(void) {\n  return 0;\n}\n\nint climb(int n) {\n  int i = 0;\n'
CODE += "  while (i < n) i++;\n  return i;\n}\n"
HEADER = "typedef int spare_t;\n\n\n//@ ensures \\result == top;\nint climb(int top);\n"


def test_the_page_shows_what_is_reached_with_each_files_own_line_numbers(browser, tmp_path):
    (tmp_path / "climb.c").write_text(CODE)
    (tmp_path / "climb.h").write_text(HEADER)
    with Service(tmp_path, LOOPWRIGHT_WEB_WORKERS=1, LOOPWRIGHT_JUDGE_WORKERS=1) as service:
        service.manage("import_levels", str(tmp_path / "climb.c"))
        page = browser.open(f"{service.url}/#/level/climb")
        expect(page.locator(".refutation")).to_contain_text("on line 4 of climb.h")
        numbers = ["1", "2", "7", "8", "9", "10", "11", "12", "", "1", "4", "5"]
        expect(page.locator(".line-number")).to_have_text(numbers)
        expect(page.locator(".goal-line")).to_contain_text("ensures")
        page.close()
