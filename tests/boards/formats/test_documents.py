"""Paradox's levels, and type constraints."""

import json

import pytest

from scoring.boards.formats.files import is_board_file, read_board, written_solution
from scoring.boards.solving import solved
from scoring.errors import Refusal


@pytest.fixture
def read(tmp_path):
    """Constraint i, from 0, is on line i + 2."""

    def read_constraints(*constraints, **more):
        listed = ",\n".join(map(json.dumps, constraints))
        (tmp_path / "level.json").write_text(
            json.dumps(more | {"version": "2"})[:-1] + f', "constraints": [\n{listed}]}}'
        )
        return read_board(tmp_path / "level.json")

    return read_constraints


def solution(source):
    result = solved(source, 60)
    return json.loads(written_solution(source, result.search, result.optimal))


def types(document, key="variables"):
    return {name: each["type_value"] for name, each in document[key].items()}


def prefer(variable, goal, weight):
    return {"constraint": "preference", "variable": variable, "goal": goal, "weight": weight}


def subtype(sub, sup):
    return {"constraint": "subtype", "sub": sub, "sup": sup}


def test_a_paradox_clause_on_the_left_wants_type_1_and_on_the_right_type_0(read):
    edges = "c:1 <= var:10", "var:9 <= c:2", "var:10 <= c:3", "c:3 <= var:9", "c:4 <= var:10", "var:9 <= c:5"
    source = read(*edges, id="x", scoring={"constraints": 2})
    assert source.problem.listed() == [([2], 2), ([-1], 2), ([-2, 1], 2), ([2], 2), ([-1], 2)]
    found = solution(source)
    assert (found["id"], types(found, "assignments")) == ("x", {"var:9": "type:0", "var:10": "type:1"})
    assert found["conflicts"] == [{"constraint": "c:3", "line": 4, "weight": 2}]


def test_a_levels_layout_file_places_its_variables_and_is_no_board_itself(read, tmp_path):
    places = {"var_1": {"x": 5, "y": 5}, "var_2": {"x": 5, "y": 25}}
    (drawing := tmp_path / "levelLayout.json").write_text(json.dumps({"layout": {"vars": places}}))
    assert read("c:1 <= var:1", "c:1 <= var:2").layout.tolist() == [[0, 0], [0, 1]]
    assert is_board_file(tmp_path / "level.json") and not is_board_file(drawing)
    assert "is not used" in read("c:1 <= var:3").notices[0]


def test_a_type_flows_up_through_subtypes_and_along_equalities(read):
    found = solution(
        read(
            "type:1 <= var:1",
            subtype("var:1", "var:2"),
            {"constraint": "equality", "lhs": "var:2", "rhs": "var:3"},
            {"constraint": "inequality", "lhs": "var:3", "rhs": "var:4"},
            {"constraint": "subtype", "lhs": "var:5", "rhs": "var:4"},
            {"constraint": "comparable", "lhs": "var:1", "rhs": "var:5"},
        )
    )
    assert [each[-1] for each in types(found).values()] == list("11100")
    assert (found["cost"], found["conflicts"], found["enabled_vars"]) == (0, [], [])


def test_a_program_that_cannot_be_typed_leaves_the_fewest_casts_and_names_them(read):
    both_ways = [subtype(a, b) for middle in ("var:2", "var:3") for a, b in (("type:1", middle), (middle, "var:4"))]
    found = solution(read(*both_ways, subtype("var:4", "type:0")))
    assert found["conflicts"] == [{"constraint": "var:4 <= type:0", "line": 6, "weight": 1}]


def test_no_preference_is_worth_a_cast_unless_the_file_scores_it_so(read):
    constraints = subtype("var:1", "type:0"), prefer("var:1", "type:1", 50), prefer("var:2", "type:1", 7)
    found = solution(read(*constraints))
    assert (found["cost"], types(found)) == (50, {"var:1": "type:0", "var:2": "type:1"})
    assert solution(read(*constraints, scoring={"constraints": 20}))["cost"] == 20


def test_a_variables_own_score_comes_before_the_files(read):
    scores = {"constraints": 1000, "variables": {"type:0": 0, "type:1": 100}}
    source = read("var:1 <= var:2", scoring=scores, variables={"var:1": {"score": {"type:0": 300}}})
    assert source.problem.listed() == [([-1, 2], 1000), ([-1], 200), ([2], 100)]


def test_an_annotation_is_enabled_when_only_that_branch_can_hold(read):
    check = {"constraint": "enabled_check", "id": "var:1", "then": ["type:1 <= var:1"], "else": ["type:1 <= type:0"]}
    found = solution(read(check))
    assert (found["enabled_vars"], types(found), found["cost"]) == (["var:1"], {"var:1": "type:1"}, 0)


def test_a_selection_check_binds_the_branch_of_its_variables_type(read):
    check = {"constraint": "selection_check", "id": "var:1", "type": "type:0"}
    source = read(check | {"then": ["var:2 <= type:0"], "else": ["type:1 <= var:3"]})
    assert source.problem.listed() == [([1, -2], 1), ([-1, 3], 1)]


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [
        ("c:1 <= var:1", "c:1 <= c:2", "is neither"),
        ("var:1 <= var:2", "var:1 <= type:2", "two qualifiers"),
        ("var:1 <= var:2", {"constraint": "map.get"}, "cannot be made into clauses"),
        ("var:1 <= var:2", {"constraint": "subtype", "sub": "var:1"}, 'has no "sup"'),
        ("var:1 <= var:2", prefer("var:1", "type:0", -1), "a whole number"),
        ("var:1 <= var:2", 7, "not a constraint"),
    ],
)
def test_a_broken_constraint_is_refused_with_its_line(read, good, bad, words):
    with pytest.raises(Refusal, match=words) as refused:
        read(good, good, bad, good)
    assert refused.value.line == 4


def test_broken_json_is_refused_with_its_line(tmp_path):
    (tmp_path / "a.json").write_text('{"constraints": [\n"var:1 <= var:2"\n"var:2 <= var:3"]}')
    with pytest.raises(Refusal, match=r"a.json:3: this is not JSON"):
        read_board(tmp_path / "a.json")
