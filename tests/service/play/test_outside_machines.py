"""An operator's machine in the service, and facts from a file."""

import io
import uuid

import pytest
from django.core.management import CommandError, call_command

from games.models import Level
from games.services.levels import importing, preparing
from games.services.play import pools
from scoring import engine
from scoring.judging import reproving
from tests.support.machines import chat_server, install, python

# No built-in machine finds the exclusive or.
ROWS = "x,y,z\n" + "".join(f"{x},{y},{(x ^ y) + x * y}\n" for x in range(9) for y in range(9))
SECRET = "z == (x | y) - (x & y) + x*y"
ZEROS = """
void clear(int a[], int n, int m) {
    int i = 0;
    while (i < n) { a[i] = 0; i++; }
}
"""


def command(*arguments):
    said = io.StringIO()
    call_command(*arguments, stdout=said)
    return said.getvalue()


def facts_of(detector):
    return [each["text"] for each in Level.objects.get().data.facts if each["detector"] == detector]


@pytest.fixture
def rows(add_level, tmp_path):
    (tmp_path / "rows.csv").write_text(ROWS)
    return add_level(tmp_path / "rows.csv")


@pytest.fixture
def add_tool(monkeypatch, tmp_path):
    """Returns what counts the times that it has been asked."""

    def add(code=f"print({SECRET!r}); print('<b>bold</b>')"):
        (tmp_path / "asked").write_text("")
        install(monkeypatch, tmp_path, command=python(f"open('asked', 'a').write('.')\n{code}"), weight=2)
        return lambda: len((tmp_path / "asked").read_text())

    return add


def test_a_machine_has_its_own_name_weight_and_hidden_answers(rows, add_tool, ada, boss):
    add_tool()
    command("rescore", "--redetect")
    assert len(facts_of("mine")) == 1 and facts_of("mine")[0] not in ada.get("levels/rows/").text
    assert "mine" in ada.play(Level.objects.get(), SECRET)["detected_by"]
    assert pools.puzzle_of(Level.objects.get()).weight("mine") == 2
    assert 'name="mine"' in boss.read("weight/")
    page = boss.read(f"level/{rows.pk}/change/")
    assert "&lt;b&gt;bold&lt;/b&gt;" in page and "mine: Its lines: 1 true on the rows, 0 false, 1 unreadable." in page


def test_a_dry_run_asks_nobody_and_an_answer_is_asked_for_once(rows, add_tool):
    asked = add_tool()
    assert "mine has not answered, and a dry run does not ask it" in command("rescore", "--redetect", "--dry-run")
    command("rescore", "--reprove")
    assert asked() == 0
    assert "mine has now seen the level" in command("rescore", "--redetect")
    assert "mine" not in command("rescore", "--redetect", "--dry-run") + command("rescore", "--redetect", "--reprove")
    assert (asked(), len(facts_of("mine"))) == (1, 1)


@pytest.mark.parametrize(("code", "times"), [("sys.exit(3)", 2), ("print('x > 99'); sys.exit(3)", 1)])
def test_a_machine_that_failed_is_asked_again_only_if_it_said_nothing(rows, add_tool, code, times):
    asked = add_tool(code)
    assert "mine: It exited with status 3." in command("rescore", "--redetect")
    command("rescore", "--redetect")
    assert asked() == times


def test_mending_a_level_s_proofs_asks_nobody(cubes, add_tool, monkeypatch):
    asked = add_tool("sys.exit(3)")
    puzzle = engine.prepare(preparing.sampled_level(cubes.pk), only=["source", "mine"])
    monkeypatch.setattr(reproving, "_with_real_rows", lambda _: preparing.sampled_level(cubes.pk))
    mended, _ = engine.reprove_puzzle(puzzle)
    assert (mended is puzzle, asked(), mended.reports[0].problem) == (False, 1, "It exited with status 3.")


def test_a_hidden_level_is_not_sent_to_a_model_and_the_desk_says_so(rows, boss, monkeypatch, tmp_path):
    with chat_server(SECRET) as server:
        install(monkeypatch, tmp_path, url=server.url, model="small", seconds=600)
        Level.objects.update(state="preparing", stamp=uuid.uuid4(), hide_source=True)
        preparing.prepare(rows.pk)
        command("rescore", "--redetect", "--reprove")
        assert server.requests == []
        assert "mine: The level was not sent to it" in boss.read(f"level/{rows.pk}/change/")
        Level.objects.update(hide_source=False)
        command("rescore", "--redetect")
    assert len(facts_of("mine")) == 1


def test_a_hidden_upload_that_replaces_an_open_one_is_hidden(db, tmp_path):
    for text, hide_source in ((ROWS, False), (f"{ROWS}0,0,0\n", True)):
        (tmp_path / "rows.csv").write_text(text)
        importing.import_file(tmp_path / "rows.csv", importing.Options(hide_source=hide_source))
    assert Level.objects.get().hide_source


def test_imported_facts_take_a_machine_s_name_and_outlast_redetecting(rows, add_tool, tmp_path):
    asked, found = add_tool(), tmp_path / "found.txt"
    found.write_text(f"1: loop invariant {SECRET};\n")
    assert "dry run" in command("import_facts", "rows", found, "--detector", "mine", "--dry-run")
    assert facts_of("mine") == []
    command("import_facts", "rows", found, "--detector", "mine")
    command("rescore", "--redetect")
    assert (len(facts_of("mine")), asked()) == (1, 0)
    with pytest.raises(CommandError, match=r'There is no detector "none"\. Choose one of source, '):
        command("import_facts", "rows", found, "--detector", "none")


def test_each_line_that_gives_no_fact_is_listed_with_its_reason(db, tmp_path):
    (tmp_path / "clear.c").write_text(ZEROS)
    command("import_levels", tmp_path / "clear.c")
    reasons = {
        "i < 1000000": "the rows may only happen to fit it",
        "n <= 0 || m != 54321 * n": "a run of the program breaks it",
        "0 <= i <= 0": "one of the level's rows breaks it",
        "j >= 0": 'loop 1 has no variable "j"',
        "2: i >= 0": "there is no loop 2",
    }
    (tmp_path / "found.txt").write_text("\n".join([r"\forall integer k; 0 <= k < i ==> a[k] == 0", *reasons]))
    said = command("import_facts", "clear", tmp_path / "found.txt")
    assert [line for line, reason in reasons.items() if f"{line} ({reason}" not in said] == []
    assert "Read 1 facts." in said
