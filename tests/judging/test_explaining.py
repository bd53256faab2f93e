import json
import re
from itertools import product

import pytest

from tests.support.play import play, run

SHIFT = "void f(int m, int v[m], int d) { for (int t = 0; t < m; t++) v[t] -= d; }"
SHIFTED = r"\forall integer k; 0 <= k < t ==> v[k] == \at(v[k], LoopEntry) - d"
VOTES = """void f(int a, int b, int c) {
    int s = 0;
    while (unknown()) {
        if (a > 0) s += 1;
        if (b > 0) s -= 2;
        if (c > 0) s += 4;
    }
    assert(s >= 0);
}"""


@pytest.fixture
def prove(tmp_path):
    def proving(source, *words):
        (path := tmp_path / "f.c").write_text(source)
        shown = run("prove", str(path), *words)
        return json.loads(shown)["loops"] if "--json" in words else shown

    return proving


def leaves(tree, way=()):
    way = (*way, tree["text"]) if tree["taken"] is not None else way
    if not tree["ways"]:
        return {way: (tree["status"], tree["paths"])}
    return {key: value for each in tree["ways"] for key, value in leaves(each, way).items()}


def test_a_failure_names_the_invariant_the_index_and_the_earlier_value_that_it_rests_on(prove):
    ((failure,),) = (loop["failures"] for loop in prove(SHIFT, "t >= 0", SHIFTED, "--json"))
    cause, k = failure["cause"], failure["before"]["t"]
    assert cause["broken"].startswith(r"\forall")
    assert cause["instances"] == [{"name": "k", "value": k}]
    now, earlier = cause["reads"]
    assert (now["array"], earlier["array"], now["index"], earlier["index"]) == ("v", r"\at(v, LoopEntry)", k, k)
    assert int(now["value"]) != int(earlier["value"]) - int(failure["before"]["d"])
    assert failure["before"][r"\at(v, LoopEntry)"] != failure["before"]["v"]
    assert re.search(r"where k = (\d+), v\[\1\] = ", prove(SHIFT, "t >= 0", SHIFTED))


def test_an_index_outside_its_array_is_named_in_an_invariant_and_in_the_code(prove):
    assert "index 0 is outside v, whose length is 0" in prove(SHIFT, "t >= 0", "m > 0 || v[t] == 1")
    source = "void f(void) { int v[3]; for (int t = 0; t <= 3; t++) v[t] = 0; }"
    assert "index 3 is outside v, whose length is 3" in prove(source, "t >= 0", "--integers", "checked")


def test_an_element_that_evaluation_never_gets_to_is_not_blamed(prove):
    assert "outside" not in prove(SHIFT, "t >= 0", "(t < 0 && v[-1] == 0) || m == 7")


def test_each_path_is_open_exactly_where_a_pass_along_it_can_break_the_invariant(prove):
    (loop,) = prove(VOTES, "s >= 0", "--json")
    (tree,) = loop["paths"]["preserved"]
    found = leaves(tree)
    for a, b, c in product((True, False), repeat=3):
        way = tuple(f"{name} {'>' if taken else '<='} 0" for name, taken in zip("abc", (a, b, c), strict=True))
        (status,) = (status for start, (status, _) in found.items() if way[: len(start)] == start)
        assert status == ("holds" if a - 2 * b + 4 * c >= 0 else "fails")
    assert tree["paths"] == sum(count for _, count in found.values()) == 8
    assert [each["status"] for name in ("entry", "goal") for each in loop["paths"][name]] == ["holds", "holds"]


def test_closed_paths_are_folded_unless_they_are_asked_for(prove):
    assert "├ line 4: a > 0" not in prove(VOTES, "s == s")
    assert "├ line 4: a > 0  [closed]" in prove(VOTES, "s == s", "--paths")


def test_a_body_with_countless_paths_gets_a_small_tree_that_counts_them_all(prove):
    source = f"void f(void) {{ int s = 0; while (unknown()) {{ {'if (unknown()) s--; ' * 25} }} }}"
    (tree,) = prove(source, "s >= 0", "--json")[0]["paths"]["preserved"]
    found = leaves(tree).values()
    assert len(found) <= 17
    assert sum(count for _, count in found) == 2**25


def test_a_measure_shows_the_path_on_which_it_may_not_fall(prove):
    source = "void f(int n) { int d = 1; while (n > 0) { if (n % 2) n--; else n -= d; d++; } }"
    (check,) = prove(source, "decreases n", "--json")[0]["termination"]
    (tree,) = check["counterexample"]["paths"]["preserved"]
    assert [status for status, _ in leaves(tree).values()] == ["holds", "fails"]


def test_a_function_shows_the_paths_to_its_calls_and_its_return(prove):
    source = """int down(int n) { if (n == 0) return 0; return down(n - 2) + 1; }
        int main(void) { int k = unknown(); assume(k >= 0); down(k); }"""
    shown = prove(source, "down: requires n >= 0", r"down: ensures \result > 0")
    assert "The entry of down" in shown
    assert "to the recursive call  [open]" in shown
    assert "├ line 1: n == 0  [open]\n      └ line 1: n != 0  [closed]" in shown


def test_an_unproved_verdict_asks_for_the_state_before_the_pass_to_be_ruled_out():
    (played,) = play("pyramid", "6*stones == n*(n+1)*(2*n+1)")
    step = played.counterexample
    assert f"from top = {step['before']['top']}, n = {step['before']['n']}, " in played.reason
    assert "rule out the first of those states" in played.reason
    assert [each["status"] for name in ("entry", "preserved") for each in step["paths"][name]] == ["holds", "fails"]


def test_a_false_verdict_names_the_part_that_a_real_row_breaks():
    (played,) = play("division", "r >= 0 && q < 2 && y > 0")
    assert played.counterexample["cause"]["broken"] == "q < 2"
