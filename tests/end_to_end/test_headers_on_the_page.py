import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import box, play, press
from tests.support.launcher import MANAGE, Service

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
SHELVES = """struct item { int price; int stock; };
void fill(int v) {
  struct item items[3];
  int m[2][3];
  struct item *it = items;
  for (int r = 0; r < 2; r++, it++)
    for (int c = 0; c < 3; c++) m[r][c] = it->price = it->stock = 10*r + c;
}
"""
GUIDE = (MANAGE.parent / "docs" / "c.md").read_text().partition("\n## ")[0]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("headers")
    for name, text in {"climb.c": CODE, "climb.h": HEADER, "clear.c": CLEARING, "shelves.c": SHELVES}.items():
        (folder / name).write_text(text)
    with Service(folder, LOOPWRIGHT_WEB_WORKERS=1, LOOPWRIGHT_JUDGE_WORKERS=1) as started:
        started.manage("import_levels", *folder.glob("*.c"), "--without-annotations")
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


def marked(drawing, name):
    """The index under which the name stands."""
    cells = drawing.locator(".marks td").all_inner_texts()
    (place,) = [place for place, text in enumerate(cells) if name in re.findall(r"\w+", text)]
    return int(drawing.locator(".indices > *").nth(place).inner_text())


def test_the_guide_leads_from_a_strchr_and_its_header_to_its_proof(browser, service):
    *files, commands, answer = re.findall(r"```\w*\n(.*?)```", GUIDE, re.DOTALL)
    for text in files:
        path = service.folder / text.split()[1]
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    assert "goal: open" in service.manage(*commands.splitlines()[0].split()[2:]).stdout
    page = browser.open(service.url + re.search(r"8000(/#\S+)`", GUIDE)[1])

    row = service.visitor().get("levels/strchr/").json()["loops"][0]["rows"][1]["values"]
    codes = [int(each) for each in row["s0"].strip("[]").split()]
    page.locator("tbody.run tr:not(.group)").nth(1).click()
    drawing = page.locator(".drawing")
    expect(drawing.locator(".indices th")).to_have_text([str(index) for index in range(len(codes))])
    expect(drawing.locator(".cell")).to_have_text([re.compile(f"{code}$") for code in codes])
    expect(drawing.locator(".cell").last).to_have_text("\\00")
    assert (row["s"], marked(drawing, "s")) == ("s0 + 1", 1)
    press(page, "Draw the row before")
    assert marked(drawing, "s") == 0

    shown = page.locator(".machine > .facts li").all_inner_texts()
    assert r"\forall k; 0 <= k < s - s0 ==> s0[k] != 0" in shown
    assert len(shown) <= 6
    assert not any("defined(" in each for each in shown)
    play(page, answer.strip(), "Novel")
    expect(page.locator(".onward")).to_contain_text("You proved the goal!")


def test_structs_and_grids_are_drawn_with_what_points_into_them(browser, service):
    page = browser.open(f"{service.url}/#/level/shelves")
    page.get_by_role("tab", name="loop 2").click()
    rows = service.visitor().get("levels/shelves/").json()["loops"][1]["rows"]
    place = next(place for place, row in enumerate(rows) if (row["values"]["r"], row["values"]["c"]) == ("1", "2"))
    page.locator("tbody.run tr:not(.group)").nth(place).click()
    items, grid = page.locator(".drawing", has_text="items.price"), page.locator(".drawing", has_text="m[0]")
    expect(items.locator("th[scope=row]")).to_have_text(["items.price", "items.stock"])
    expect(items.locator(".marked")).to_have_text(["11", "11"])
    expect(items.locator(".mark")).to_have_text(["↑it"])
    expect(grid.locator("tr", has_text="←r").locator("th, .cell:not(.marked)")).to_have_text(["m[1]", "10", "11"])
    assert (marked(items, "it"), marked(grid, "c")) == (1, 2)


def test_facts_that_say_the_same_or_less_are_left_out_and_the_telling_ones_come_first(browser, service):
    page = browser.open(f"{service.url}/#/level/clear")
    facts = ["0 <= n", "n >= 0", "i > -2", "i >= 0", r"n == \at(n, Pre)", "defined(a[i] == 0)", "i <= n", "2 * i == n"]
    rows = [{"run": 0, "values": {"i": i, "n": "2"}} for i in "01"]
    script = "async (loop) => (await import('/static/play/level/facts.js')).sortedFacts(loop)"
    assert page.evaluate(script, {"facts": facts, "columns": ["i", "n"], "rows": rows}) == {
        "first": ["2 * i == n", "i <= n", "i >= 0", "0 <= n"],
        "more": [],
        "technical": [r"n == \at(n, Pre)", "defined(a[i] == 0)"],
    }
