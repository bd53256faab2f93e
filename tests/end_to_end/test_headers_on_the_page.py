import pytest
from playwright.sync_api import expect

from tests.support.browser import box, play, press
from tests.support.launcher import Service

CODE = '#include "climb.h"\n\nint unused(void) {\n  return 0;\n}\n\nint climb(int n) {\n  int i = 0;\n'
CODE += "  while (i < n) i++;\n  return i;\n}\n"
HEADER = "typedef int spare_t;\n\n\n//@ ensures \\result == top;\nint climb(int top);\n"
DEFINITION = r"predicate Clear(int *a, integer n) = \forall integer k; 0 <= k<n ==> a[k] == 0;"
CLEARING = rf"""//@ {DEFINITION}
//@ requires n >= 0 && \valid(a + (0 .. n - 1)); ensures Clear(a, n);
void clear(int *a, int n) {{
  //@ loop invariant i <= n && Clear(a, i);
  for (int i = 0; i < n; i++) a[i] = 0;
}}
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("headers")
    for name, text in {"climb.c": CODE, "climb.h": HEADER, "clear.c": CLEARING}.items():
        (folder / name).write_text(text)
    with Service(folder, LOOPWRIGHT_WEB_WORKERS=1, LOOPWRIGHT_JUDGE_WORKERS=1) as started:
        started.manage("import_levels", str(folder / "climb.c"), str(folder / "clear.c"), "--without-annotations")
        yield started


def test_the_page_shows_what_is_reached_with_each_files_own_line_numbers(browser, service):
    page = browser.open(f"{service.url}/#/level/climb")
    expect(page.locator(".refutation")).to_contain_text("on line 4 of climb.h")
    numbers = ["1", "2", "7", "8", "9", "10", "11", "12", "", "1", "4", "5"]
    expect(page.locator(".line-number")).to_have_text(numbers)
    expect(page.locator(".goal-line")).to_contain_text("ensures")
    expect(page.locator(".definitions")).to_be_hidden()


def test_a_predicate_of_the_file_is_a_word_whose_definition_is_one_click_away(browser, service):
    page = browser.open(f"{service.url}/#/level/clear")
    expect(page.locator(".source")).to_contain_text("ensures Clear(a, n)")
    expect(page.locator(".source")).not_to_contain_text("loop invariant")
    definition = page.locator(".definitions pre")
    expect(definition).to_be_hidden()
    page.locator(".definitions summary", has_text="Clear(a, n)").click()
    expect(definition).to_be_visible()
    expect(definition).to_have_text(DEFINITION)
    press(page, "Put Clear in the box")
    expect(box(page)).to_have_value("Clear")
    page.keyboard.type("(a, i)")
    expect(page.locator(".tally")).to_contain_text("True on all")
    play(page, "Clear(a, n)", "False")
