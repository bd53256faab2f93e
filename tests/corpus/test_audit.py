import csv
import io
import json
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from benchmarks.stormbound_corpus import write_corpus
from scoring.corpus import audit as audit_module
from scoring.corpus.rules import load_rules
from scoring.spreadsheet import safe_cell
from tests.support.launcher import MANAGE
from tests.support.staff import sheet_rows

CORPUS = {
    "scan/scanP": ['FGt (Const (-1)) (Var "n")', 'FValid (Var "p") (Const 0) (Const 3)'],
    "scan/loop1I": [
        'FOr (FEq (Add (Var "k") (Var "row")) (Var "row")) (FGt (Add (Var "k") (Var "row")) (Sub (Var "k") (Var "w")))',
        'FValid (Var "p") (Const 0) (Const 3)',
        'FValid (Var "p") (Const 0) (Const 3)',
        'FOr (FValid (Var "p") (Const) (Const)) (FNot (FValid (Var "p") (Const) (Const)))',
        "=<script>alert(1)</script>",
    ],
}


@pytest.fixture
def corpus(tmp_path):
    for point, assertions in CORPUS.items():
        for number, text in enumerate(assertions, 1):
            path = tmp_path / "corpus" / point / "human" / str(number) / "prop"
            path.parent.mkdir(parents=True)
            path.write_text(text)
    return tmp_path / "corpus"


def audit(*arguments):
    output = io.StringIO()
    call_command("audit", *map(str, arguments), stdout=output)
    return output.getvalue()


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_json_has_the_totals_the_operators_and_each_unreadable_place(corpus):
    found = json.loads(audit(corpus, "--json"))
    assert (found["total"], found["unreadable"], found["detectable"]) == (7, 1, 2)
    assert found["kinds"]["I"] == {"total": 5, "unreadable": 1, "detectable": 1}
    assert found["operators"]["Var"] == {"count": 13, "mean": 13 / 6, "max": 7}
    assert found["operators"]["Const"]["count"] == 11
    assert found["distributions"]["parameters"] == {"1": 4, "4": 1, "6": 1}
    assert found["rule_sets"]["strict"]["uncovered"] == {"FValid(VAR)(CON)(CON)": 4, "Add(VAR)(VAR)": 1}
    assert [each["place"] for each in found["problems"]] == ["scan/loop1I/human/5/prop"]


def test_the_chosen_rules_decide_the_count(corpus, tmp_path):
    mine = tmp_path / "mine.toml"
    mine.write_text('detectable = ["FValid(VAR)(CON)(CON)"]\n[conversions]\n')
    counts = [json.loads(audit(corpus, "--json", "--rules", rules))["detectable"] for rules in ("strict", mine)]
    assert counts == [1, 4]


def test_logic_counts_what_remains_of_the_undetectable(corpus):
    logic = json.loads(audit(corpus, "--json", "--logic"))["logic"]
    assert logic == {"tautology": 1, "contradiction": 0, "repeat": 1, "undecided": 0, "contingent": 4, "remaining": 2}


def test_the_terminal_shows_both_rule_sets_side_by_side(corpus):
    shown = audit(corpus)
    assert re.search(r"P preconditions +2 +0 +1 \(50.0%\) +1 \(50.0%\)", shown)
    assert re.search(r"detectable +2 \(33.3%\) +1 \(16.7%\)", shown)
    assert re.search(r"FValid +5 +0.83 +2", shown)
    assert "scan/loop1I/human/5/prop, column 1" in shown


def test_the_csv_has_each_translation_and_no_cell_that_a_spreadsheet_would_run(corpus, tmp_path):
    audit(corpus, "--csv", tmp_path / "out.csv")
    listed = rows(tmp_path / "out.csv")
    assert len(listed) == 7
    assert [listed[0][name] for name in ("c", "verdict", "strict")] == [
        "k + row == row || k + row > k - w",
        "detectable",
        "not detectable",
    ]
    assert (listed[4]["verdict"], listed[4]["assertion"][:3], listed[5]["c"]) == ("unreadable", "'=<", "'-1 > n")


def test_the_workbook_has_the_rows_of_the_csv_with_their_text_unmarked(corpus, tmp_path):
    audit(corpus, "--csv", tmp_path / "out.csv", "--xlsx", tmp_path / "out.xlsx")
    listed = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    book = sheet_rows((tmp_path / "out.xlsx").read_bytes())
    assert [{name: safe_cell(value) for name, value in row.items()} for row in book] == listed
    assert book[5]["c"] == "-1 > n"


def test_the_csv_can_be_audited_again(corpus, tmp_path):
    first = json.loads(audit(corpus, "--json", "--logic", "--csv", tmp_path / "out.csv"))
    second = json.loads(audit(tmp_path / "out.csv", "--json", "--logic"))
    assert {**first, "problems": []} == {**second, "problems": []}


@pytest.mark.parametrize(
    ("value", "cell"),
    [("=1+1", "'=1+1"), (" -x", "' -x"), ("@a", "'@a"), ("\t1", "'\t1"), ("x - 1", "x - 1"), (-3, "-3"), (None, "")],
)
def test_only_text_that_would_run_is_marked(value, cell):
    assert safe_cell(value) == cell


def test_the_report_is_one_page_in_which_names_stay_text(corpus, tmp_path):
    audit(corpus.rename(tmp_path / "<img src=x>"), "--report", tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text()
    assert re.findall(r'(?:src|href)="([^;"]*)', page) == ["data:image/svg+xml"] * 3
    assert "2 of 6 readable assertions (33.3%)" in page
    assert "FValid(VAR)(CON)(CON)" in page
    assert "<img src=x>" not in page
    assert "<script" not in page


def test_a_sum_of_1247_additions_is_audited_and_translated(tmp_path):
    path = tmp_path / "sum.txt"
    path.write_text("FGt " + "(Add " * 1247 + '(Var "x")' + " (Const 1))" * 1247 + " (Const 0)")
    found = json.loads(audit(path, "--json", "--logic", "--csv", tmp_path / "o.csv", "--report", tmp_path / "o.html"))
    assert (found["detectable"], found["operators"]["Add"]["max"], found["logic"]["contingent"]) == (1, 1247, 1)
    assert rows(tmp_path / "o.csv")[0]["c"] == "x" + " + 1" * 1247 + " > 0"


def test_counts_are_the_same_with_and_without_trees(tmp_path):
    write_corpus(tmp_path / "c.txt", 300)
    assert audit(tmp_path / "c.txt", "--json") == audit(tmp_path / "c.txt", "--json", "--csv", tmp_path / "o.csv")


def test_memory_does_not_grow_with_the_corpus(tmp_path):
    def peak(count):
        (tmp_path / "c.txt").write_text("".join(f'FGt "v{number}" Null\n' for number in range(count)))
        tracemalloc.start()
        audit_module.audit(tmp_path / "c.txt", load_rules("published"))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(3000) < peak(500) + 100_000


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("missing.txt", None, "No such file"),
        ("empty.txt", b"\n", "no assertions"),
        ("wide.txt", "FTrue\n".encode("utf-16"), "UTF-8"),
        ("prose.txt", b"x > 0\n", "no assertion could be read"),
        ("false.zip", b"FTrue", "not a zip"),
        ("book.xlsx", b"PK", "CSV"),
    ],
)
def test_a_file_that_cannot_be_used_gets_one_message_and_spoils_no_earlier_result(tmp_path, name, content, words):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    earlier = tmp_path / "out.csv"
    earlier.write_text("earlier")
    with pytest.raises(CommandError, match=words):
        audit(tmp_path / name, "--csv", earlier)
    assert earlier.read_text() == "earlier"
    assert {path.name for path in tmp_path.iterdir()} <= {name, "out.csv"}


def test_the_command_loads_no_machine_and_no_worker(corpus):
    command = [sys.executable, "-X", "importtime", MANAGE, "audit", corpus, "--json"]
    loaded = set(re.findall(r"\| +(\S+)\n", subprocess.run(command, capture_output=True, text=True, check=True).stderr))
    assert "lark" in loaded and not loaded & {"numpy", "flint", "celery", "xlsxwriter"}


def test_the_corpus_is_never_overwritten(tmp_path):
    path = Path(tmp_path, "c.csv")
    path.write_text("assertion\nFTrue\n")
    with pytest.raises(CommandError, match="of their own"):
        audit(path, "--csv", path)
    assert path.read_text() == "assertion\nFTrue\n"
