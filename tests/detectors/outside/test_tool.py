import json
from contextlib import suppress

import psutil
import pytest

from scoring import budgets, engine
from scoring.detectors.outside import hearing, process
from scoring.detectors.protocol import MOST_SAID
from scoring.errors import SolverUnavailable
from tests.support.detecting import program, table
from tests.support.launcher import wait_until
from tests.support.machines import SUM, TRIANGLE, install, python

DOUBLES = table("x y", [(x, 2 * x) for x in range(20)])
GOOD = "print('y == 2 * x')\n"
# It starts one process in its own group and one in another, and then waits with them.
FAMILY = """
sleep = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
started = [subprocess.Popen(sleep, start_new_session=apart).pid for apart in (False, True)]
open("draft", "w").write(json.dumps([os.getpid(), *started]))
os.rename("draft", "started")
time.sleep(600)
"""


@pytest.fixture
def ask(monkeypatch, tmp_path):
    def ask(code, level=DOUBLES, **table):
        install(monkeypatch, tmp_path, **{"command": python(code), "seconds": 600} | table)
        puzzle = engine.prepare(level, only=["mine"])
        return [fact.text for fact in puzzle.facts], puzzle.reports[0]

    return ask


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_a_command_is_given_the_level_in_the_folder_of_the_file(ask, tmp_path):
    code = f"open('given', 'w').write(sys.stdin.read()); print('loop invariant {SUM};\\n1: i <= n')"
    facts, report = ask(code, program(TRIANGLE))
    given = json.loads((tmp_path / "given").read_text())
    [loop] = given["loops"]
    rows = [dict(zip(loop["columns"], row, strict=True)) for row in loop["rows"]]
    assert (given["source"], given["goal"], loop["number"]) == (TRIANGLE, "2*s == n*n + n", 1)
    assert {row["s"] for row in rows if row["i"] == 3} == {6}
    assert (facts, report.finished, report.proves_goal) == ([SUM, "i <= n"], True, True)


def test_it_gets_only_the_variables_that_its_table_names_and_those_are_not_shown(ask, monkeypatch):
    monkeypatch.setenv("LOOPWRIGHT_SECRET_KEY", "the service's")
    monkeypatch.setenv("LICENCE", "the tool's own")
    code = "print(os.getenv('LOOPWRIGHT_SECRET_KEY'), os.getenv('LICENCE')); sys.exit(os.getenv('LICENCE'))"
    _, report = ask(code, variables=["LICENCE"])
    assert (report.said, report.problem.endswith("ends: $LICENCE")) == ("None $LICENCE\n", True)


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("1/0", "It exited with status 1. Its standard error ends: Traceback"),
        ("os.kill(os.getpid(), 9)", "It was ended by signal 9"),
        ("while True: print('?' * 999)", "It was stopped for printing more than 256 KiB."),
        ("while True: sys.stdout.write('x' * 999)", "It was stopped for printing more than 256 KiB."),
        ("while True: sys.stderr.write('x' * 99999)", "It was stopped for more than 16 MiB of standard error."),
    ],
)
def test_one_that_goes_wrong_keeps_its_good_lines(ask, code, problem):
    facts, report = ask(GOOD + code)
    assert (facts, report.finished, report.problem[: len(problem)]) == (["y == 2 * x"], False, problem)
    assert len(report.problem) < 500 and len(report.said) < MOST_SAID + 100


def test_one_that_hangs_is_stopped_with_all_that_it_started(ask, tmp_path, monkeypatch):
    class Clock:
        """The time runs out a few looks after they have all started."""

        now = 0

        def monotonic(self):
            self.now += 200 * (tmp_path / "started").exists()
            return self.now

    monkeypatch.setattr(process, "time", Clock())
    facts, report = ask(GOOD + FAMILY)
    assert (facts, report.problem) == (["y == 2 * x"], "It ran out of time, and was stopped after 600 s.")
    wait_until(lambda: all(map(is_gone, json.loads((tmp_path / "started").read_text()))))


def test_an_interruption_stops_it_and_is_not_taken_for_its_failure(ask, tmp_path, monkeypatch):
    def interrupted(*_):
        wait_until((tmp_path / "started").exists)
        raise SolverUnavailable

    monkeypatch.setattr(process, "_listen", interrupted)
    with pytest.raises(SolverUnavailable):
        ask(FAMILY)
    wait_until(lambda: all(map(is_gone, json.loads((tmp_path / "started").read_text()))))


def test_neither_unread_input_nor_a_process_left_behind_holds_it_up(ask):
    code = GOOD + "subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(600)'])"
    facts, report = ask(code, table("x y", [(x, 2 * x) for x in range(20_000)]))
    assert (facts, report.finished) == (["y == 2 * x"], True)


def test_a_missing_program_is_named(ask):
    assert ask("", command=["./absent"])[1].problem == "It could not be started: ./absent: No such file or directory."


def test_bad_lines_are_counted_and_kept_as_plain_text(ask):
    facts, report = ask(r"sys.stdout.buffer.write(b'\xff\x00\x1b[2J\r\nx > y\r\n7: x > 0\r\nz > 0\r\ny == 2 * x')")
    assert (facts, report.summary) == (["y == 2 * x"], "Its lines: 1 true on the rows, 1 false, 3 unreadable.")
    assert report.said.startswith("\ufffd\ufffd\ufffd[2J\nx > y\n")


def test_pure_nonsense_is_a_problem(ask):
    assert ask("print('I am a teapot')")[1].problem == "Nothing that it printed could be read."


def test_its_findings_are_bounded_in_number_and_size(ask):
    facts, report = ask("print('x' + ' + x' * 300 + ' >= 0')\nfor n in range(1, 300): print(f'x > -{n}')")
    assert (len(facts), facts[0]) == (hearing.MOST_FINDINGS, "x > -1")
    assert "100 past a limit" in report.summary


def test_a_line_that_the_rows_cannot_decide_is_no_fact(ask):
    assert ask("print('2 ** (2 ** (x + 40)) == y')")[0] == []


def test_a_line_that_is_not_tried_in_time_is_no_fact(ask, monkeypatch):
    monkeypatch.setattr(budgets, "OUTSIDE_LINE", 0)
    facts, report = ask(GOOD)
    assert (facts, "1 past a limit" in report.summary) == ([], True)


def test_one_that_finds_nothing_does_not_raise_the_pooled_weight(monkeypatch, tmp_path):
    install(monkeypatch, tmp_path, command=["./absent"], weight=4)
    assert engine.prepare(DOUBLES, only=["algebra", "mine"]).weight("pooled") == 1
