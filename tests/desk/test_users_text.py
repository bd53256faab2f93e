"""Markup and formulas in a name, an assertion, a title, a note or a C comment stay text."""

import re
from html.parser import HTMLParser

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile as File

from games.models import Level, Rescoring, Submission, Upload
from games.services.play import weights
from tests.support.service import CUBE, FIRST, LEVELS, Client, drain
from tests.support.staff import csv_rows, json_rows, scored, sheet_rows, work

NAME = '=<evil>$\\frac$ "*/ 名'
TITLE = '@SUM(1)</title><evil a="'
COMMENT = "// </td><evil> =1+1\n"
ASSERTION = "-k <= 0; // </code><evil>"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def hostile(add_level, bob, tmp_path):
    path = tmp_path / "hostile.c"
    path.write_text(COMMENT + (LEVELS / "cubes.c").read_text())
    level, lesson = add_level(path, title=TITLE), add_level(path, title=TITLE, slug="lesson", practice=True)
    eve = Client(NAME)
    eve.play(level, CUBE)
    bob.play(level, FIRST)
    eve.play(level, ASSERTION)
    eve.play(lesson, f"{CUBE} && {FIRST}")
    return level, eve.player


@pytest.mark.filterwarnings("ignore:Glyph")
def test_every_page_shows_users_text_as_text(hostile, squares, boss):
    level, eve = hostile
    said = Submission.objects.get(text=ASSERTION).pk
    boss.send(f"submission/{said}/change/", review="rejected", note=TITLE)
    drain(level)
    boss.send("weight/", **weights.current() | {"algebra": 2, "relations": 2, "horn": 2})
    boss.send("upload/add/", file=File("<evil>.c", b"#error <evil>"), difficulty=1, integers="math")
    work()
    boss.send("season/add/", name=TITLE, slug="s", starts_at_0="2020-01-01", starts_at_1="00:00")
    boss.act("player/", "unhide", [eve.pk])
    scored(squares, eve, text=ASSERTION)
    expected = {
        "submission/": [NAME, ASSERTION],
        "queue/": [NAME, ASSERTION],
        f"submission/{said}/change/": [NAME, ASSERTION, TITLE, COMMENT.strip()],
        "decision/": [ASSERTION, TITLE],
        "award/": [NAME, TITLE],
        "level/": [TITLE],
        f"level/{level.pk}/change/": [NAME, TITLE, COMMENT.strip()],
        "upload/": ["<evil>.c"],
        f"upload/{Upload.objects.get().pk}/change/": ["<evil>.c"],
        f"rescoring/{Rescoring.objects.get().pk}/change/": [NAME],
        "player/": [NAME],
        f"player/{eve.pk}/change/": [NAME],
        f"player/{eve.pk}/history/": [NAME],
        "season/": [TITLE],
        f"season/{eve.awards.first().season_id}/delete/": [TITLE],
        "export/": [TITLE],
        "dashboard/": [f"{NAME} (3)"],
        "": [],
    }
    for path, texts in expected.items():
        page = Page(boss.read(path))
        assert "evil" not in page.tags, path
        assert [text for text in texts if text not in page.text] == [], path
    for html in (boss.read("submission/", player=NAME, search=TITLE), boss.browser.get("/admin/").text):
        assert "evil" not in Page(html).tags


@pytest.mark.parametrize(
    ("name", "texts"),
    [("assertions", [NAME, TITLE, ASSERTION]), ("leaderboard", [NAME]), ("practice", [NAME, TITLE])],
)
def test_no_exported_cell_is_a_formula_and_json_keeps_the_text(hostile, boss, name, texts):
    cells = [cell for row in csv_rows(boss.get(f"staff/exports/{name}.csv")) for cell in row.values()]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    values = [value for row in json_rows(boss.get(f"staff/exports/{name}.jsonl")) for value in row.values()]
    assert all(f"'{text}" in cells and text in values for text in texts)
    book = sheet_rows(boss.open("export/", file=f"{name}.xlsx").getvalue())
    assert set(texts) <= {value for row in book for value in row.values()}


def test_a_name_cannot_leave_its_comment_in_a_proof(hostile, boss):
    download = boss.open(f"level/{Level.objects.get(slug='hostile').pk}/proof/")
    assert (download["Content-Type"], download["X-Content-Type-Options"]) == ("text/plain; charset=utf-8", "nosniff")
    assert download["Content-Disposition"].startswith("attachment") and "名" in download.text
    code = re.sub(r"/\*.*?\*/|//[^\n]*", "", download.text, flags=re.DOTALL)
    assert "<evil>" not in code and "名" not in code and "while" in code
