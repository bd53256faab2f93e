import threading
import time
from itertools import repeat

import pytest

from scoring import engine
from scoring.detectors.outside import chat
from tests.support.detecting import program, table
from tests.support.machines import SUM, TRIANGLE, chat_server, completion, install

DOUBLES = table("x y", [(x, 2 * x) for x in range(20)])
KEY = "sk-not-a-real-key"
BUSY = 429, {"Retry-After": "7"}, "{}"


@pytest.fixture
def ask(monkeypatch, tmp_path):
    def ask(*answers, level=DOUBLES, hidden=False, **table):
        with chat_server(*answers) as server:
            install(monkeypatch, tmp_path, **{"url": server.url, "model": "small", "seconds": 600} | table)
            puzzle = engine.prepare(level, only=["mine"], hidden=hidden)
        return [fact.text for fact in puzzle.facts], puzzle.reports[0], server.requests

    return ask


def test_a_model_is_shown_counterexamples_until_it_proves_the_goal(ask):
    first, second = "- s == i\n- 2*s <= n*n + n\n- t > 0", f"```\nloop invariant {SUM};\n1: i <= n\n```"
    facts, report, requests = ask(first, second, level=program(TRIANGLE), rounds=5)
    opening, answer, objections = (each["content"] for each in requests[1]["messages"])
    assert (len(requests), TRIANGLE.strip() in opening, answer, report.proves_goal) == (2, True, first, True)
    assert "`1: s == i` is false on the row n = " in objections
    assert "`1: 2*s <= n*n + n` is not proved to be kept by a pass. From n = " in objections
    assert 'no variable "t"' in objections and "does not give the goal" in objections
    assert SUM in facts and second in report.said
    assert report.summary == "Rounds: 2. Its lines: 3 true on the rows, 1 false, 1 unreadable."


def test_nothing_is_taken_from_the_library_s_own_variables(ask, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: ambient")
    facts, _, [request] = ask("y == 2 * x")
    assert (facts, request["path"], request["model"]) == (["y == 2 * x"], "/v1/chat/completions", "small")
    assert "Authorization" not in request["headers"] and "ambient" not in str(request["headers"])


def test_the_named_key_is_sent_but_never_shown_and_a_late_failure_keeps_earlier_rounds(ask, monkeypatch, caplog):
    monkeypatch.setenv("MODEL_KEY", f"{KEY}\n")
    facts, report, requests = ask(f"y == 2 * x\nx > y\n{KEY}", (400, {}, f"no to {KEY}"), key_variable="MODEL_KEY")
    assert (facts, requests[0]["headers"]["Authorization"]) == (["y == 2 * x"], f"Bearer {KEY}")
    assert report.problem == "Its server answered with status 400. no to $MODEL_KEY"
    assert KEY not in f"{report}{caplog.text}"


def test_without_its_key_it_is_not_asked(ask):
    _, report, requests = ask(key_variable="ABSENT_KEY")
    assert (requests, report.problem) == ([], "It was not asked, since the variable ABSENT_KEY is not set.")


def test_a_hidden_level_is_sent_only_where_the_table_allows(ask):
    assert (ask(hidden=True)[2], ask("y == 2 * x", hidden=True, send_hidden=True)[0]) == ([], ["y == 2 * x"])


def test_empty_replies_are_no_answer(ask):
    _, report, requests = ask(None, "", rounds=2)
    assert (len(requests), report.said, report.problem) == (2, "", "Its replies were empty.")


def test_a_reply_that_trickles_for_ever_is_stopped(ask):
    trickle = (threading.Event().wait(0.05) or " " for _ in repeat(None))
    assert ask((200, {}, trickle), seconds=2)[1].problem == "It ran out of time, and was stopped after 2 s."


@pytest.mark.parametrize(
    ("answers", "waits", "result"),
    [
        ([BUSY, "x > 0"], [7], "x > 0"),
        ([BUSY] * 3, [7, 7], "Its server answered with status 429."),
        ([(429, {"Retry-After": "3600"}, "{}")], [], "Its server answered with status 429."),
        ([(503, {"Retry-After": "2"}, ""), "x > 0"], [2], "x > 0"),
        ([(401, {}, "sk-no***ey is wrong")], [], "Its server answered with status 401. Check its key."),
        ([(307, {"Location": "/elsewhere"}, "")], [], "Its server answered with status 307."),
        ([(200, {"Content-Type": "text/html"}, "<p>")], [], "Its server's answer is not a chat completion."),
        ([(200, {}, "{")], [], "Its server's answer is not a chat completion."),
        ([(200, {}, '{"choices": [{"message": null}]}')], [], "Its server's answer is not a chat completion."),
        ([(200, {}, '{"choices": []}')], [], ""),
        ([completion([{"type": "text", "text": "x > 0"}])], [], "x > 0"),
        (["<think>x < 0?</think>x > 0"], [], "x > 0"),
    ],
)
def test_a_request_is_retried_as_the_server_asks_and_any_answer_is_understood(monkeypatch, answers, waits, result):
    waited = []
    monkeypatch.setattr(time, "sleep", waited.append)
    with chat_server(*answers) as server:
        [text] = chat.complete(server.url, "", 600, {"model": "small", "messages": []}).values()
    assert (text[: len(result) or None], len(server.requests)) == (result, len(answers))
    assert waited == waits
