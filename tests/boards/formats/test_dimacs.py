import bz2
import gzip
import io
import json
import lzma

import pytest
from django.core.management import CommandError, call_command

from scoring.boards.formats import files
from scoring.boards.formats.files import read_board
from scoring.boards.problem import HARD
from scoring.boards.storage import dump_source, load_source
from scoring.errors import Refusal
from scoring.limits import LIMITS

NEW = "c a comment\nh 1 2 0\n3 -1 0\n4 -2 0\n0 1 0\n"
CLAUSES = [([1, 2], HARD), ([-1], 3), ([-2], 4), ([1], 0)]


@pytest.fixture
def written(tmp_path):
    def write(content, name="board.wcnf"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("new.wcnf", NEW),
        ("old.wcnf", "p wcnf 2 4 10\n10 1 2 0\n3 -1 0\n4 -2 0\n0 1 0\n"),
        ("wrapped.wcnf", "p  wcnf 2 4 10\n99 1\n 2\t0 3 -1 0 4\n-2 0 0 1 0"),
        ("windows.WCNF", "\ufeff\r\n" + NEW.replace("\n", " \r\n")),
        ("new.wcnf.gz", gzip.compress(NEW.encode())),
        ("new.wcnf.xz", lzma.compress(NEW.encode())),
        ("new.wcnf.bz2", bz2.compress(NEW.encode())),
    ],
    ids=lambda each: each if isinstance(each, str) and "\n" not in each else "",
)
def test_every_form_of_one_board_gives_the_same_clauses(written, name, content):
    problem = load_source(dump_source(read_board(written(content, name)))).problem
    assert (problem.variables, problem.listed()) == (2, CLAUSES)


def test_every_clause_of_a_cnf_is_soft_and_a_declared_variable_need_not_be_used(written):
    problem = read_board(written("p cnf 5 3\n1 -3 0\n0\n2 0\n%\n0\n", "a.cnf")).problem
    assert (problem.variables, problem.listed()) == (5, [([1, -3], 1), ([], 1), ([2], 1)])


def test_an_old_file_with_no_top_has_no_hard_clause(written):
    assert read_board(written("p wcnf 1 1\n1000 1 0\n")).problem.listed() == [([1], 1000)]


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("h 1 0\n2 1 x 0\n", 2, '"x" is not a whole number'),
        ("\n\nh 1 0\n2 1\n2.5 0\n", 4, '"2.5" is not a whole number'),
        ("h 1 0\n2 1 2\n", 2, "does not end with 0"),
        ("h 1 0\n-2 1 0\n", 2, "a weight is from 0"),
        ("p cnf 2 2\n1 0\n1 3 0\n", 3, "there is no variable 3"),
        ("c\np cnf 2 3\n1 0\n2 0\n", 2, "declares 3 clauses, and the file has 2"),
        ("p sat 2 3\n", 1, "neither"),
        ("1 1 0\np cnf 1 1\n", 2, "one `p` line"),
        (f"{2**62} 1 0\n{2**62} -1 0\n", 2, "2\\^63 or more in all"),
        ("p cnf 5 99999999999\n", 1, "past the limit of 2,000,000 clauses"),
        ("1 99999999999999999999999 0\n", 1, "past the limit"),
        ("c nothing\n", None, "no clauses"),
        (b"h 1 0\n\xff\n", None, "not UTF-8"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(written, content, line, words):
    with pytest.raises(Refusal, match=words) as refused:
        read_board(written(content))
    assert refused.value.line == line and refused.value.file.endswith("board.wcnf")


def test_a_cnf_with_no_header_is_not_mistaken_for_weights(written):
    with pytest.raises(Refusal, match="starts with `p cnf"):
        read_board(written("1 2 0\n", "a.cnf"))


def test_a_file_is_refused_as_soon_as_it_passes_a_limit(written, monkeypatch):
    monkeypatch.setattr(LIMITS, "board_clauses", 3)
    with pytest.raises(Refusal, match=r":4: this is past the limit of 3 clauses"):
        read_board(written("1 1 0\n" * 9))
    monkeypatch.setattr(files, "MOST_CHARACTERS", 2**20)
    with pytest.raises(Refusal, match="past the limit of 1 MiB"):
        read_board(written(gzip.compress(b"c" * 2**21), "a.wcnf.gz"))


@pytest.mark.parametrize("packing", ["gz", "xz", "bz2"])
def test_a_damaged_compressed_file_is_refused(written, packing):
    with pytest.raises(Refusal, match=f"not a complete .{packing} file"):
        read_board(written(NEW, f"a.wcnf.{packing}"))


def solve(*arguments):
    call_command("solve", *map(str, arguments), stdout=(out := io.StringIO()))
    return out.getvalue()


def test_solve_prints_a_v_line_with_the_conflicts_or_json(written):
    path = written(NEW)
    assert solve(path) == "c conflicts: 1\nc clause 2, line 3, weight 3: -1 0\ns OPTIMUM FOUND\no 3\nv 10\n"
    result = json.loads(solve(path, "--json", "--seconds", 5))
    assert (result["cost"], result["optimal"], result["assignment"], result["conflicts"]) == (3, True, "10", [2])


def test_solve_refuses_hard_clauses_that_cannot_hold(written):
    with pytest.raises(CommandError, match=r"board.wcnf:3: the hard clauses cannot all hold: those on lines 1, 3"):
        solve(written("h 1 0\n1 2 0\nh -1 0\n"))
