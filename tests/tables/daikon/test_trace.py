import gzip

import pytest

from scoring.tables.daikon.export import write_trace
from scoring.tables.files import read_tables
from tests.support.detecting import program, table
from tests.support.tables import contents, declared, refusal, sample, saved

HEADING = "input-language C/C++\ndecl-version 2.0\n\n"
ENTER, EXIT, OTHER_EXIT = "..depth():::ENTER", "..depth():::EXIT3", "..depth():::EXIT9"
DEPTH = declared(ENTER, "n:int") + declared(EXIT, "n:int", "return:int") + declared(OTHER_EXIT, "n:int", "return:int")


def levels_of(tmp_path, text):
    return read_tables(saved(tmp_path, HEADING + text, "run.dtrace"))


@pytest.mark.parametrize("nonces", [(1, 2), (None, None)])
def test_an_exit_is_paired_with_its_own_entry(tmp_path, nonces):
    outer, inner = nonces
    samples = [
        sample(ENTER, {"n": 5}, outer),
        sample(ENTER, {"n": 4}, inner),
        sample(EXIT, {"n": 0, "return": 40}, inner),
        sample(OTHER_EXIT, {"n": 0, "return": 50}, outer),
    ]
    [level] = levels_of(tmp_path, DEPTH + "".join(samples))
    assert (level.name, [loop.name for loop in level.loops]) == ("run-depth", [ENTER, "..depth():::EXIT"])
    assert contents(level.loops[1]) == {"n": [0, 0], "return": [40, 50], "orig(n)": [4, 5]}


def test_declarations_are_found_beside_a_gzipped_trace_and_each_function_is_a_level(tmp_path):
    saved(tmp_path, HEADING + DEPTH + declared("util.c.twice():::ENTER", "x:int"), "run.decls")
    samples = sample(ENTER, {"n": 5}) + sample("util.c.twice():::ENTER", {"x": 1})
    levels = read_tables(saved(tmp_path, gzip.compress(samples.encode()), "run.dtrace.gz"))
    assert [level.name for level in levels] == ["run-depth", "run-twice"]


def test_every_kind_of_variable_becomes_a_column_or_a_notice(tmp_path):
    kinds = "a:hashcode a[..]:int[] p:hashcode p->key:int ::on:boolean mean:double argv[..]:string[]"
    names = [kind.rpartition(":")[0] for kind in kinds.split()]
    rows = [
        ["0x10", "[ 1 2 ]", "0x20", 7, "true", 1.5, '[ "a b" "c" ]'],
        ["null", "nonsensical", "null", "nonsensical", 0, 2.0, "[]"],
    ]
    samples = "".join(sample(ENTER, dict(zip(names, row, strict=True))) for row in rows)
    [level] = levels_of(tmp_path, declared(ENTER, *kinds.split()) + samples)
    [loop] = level.loops
    assert contents(loop) == {
        "address(a)": [16, 0],
        "a": [(1, 2), None],
        "p": [32, 0],
        "p->key": [7, None],
        "::on": [1, 0],
        "argv_length": [2, 0],
    }
    assert [column.name for column in loop.scope.columns if column.kind == "pointer"] == ["address(a)", "p"]
    assert "Column 'mean' is left out: it holds numbers that are not integers." in level.notices


def test_strings_may_hold_any_bytes_as_kvasir_writes_them(tmp_path):
    text = declared(ENTER, "c:string", "argv[..]:string[]", "n:int")
    for byte in range(256):
        character = {"\n": r"\n", "\r": r"\r", '"': r"\"", "\\": r"\\"}.get(chr(byte), chr(byte))
        text += sample(ENTER, {"c": f'"{character}"', "argv[..]": f'[ "{character}" "caf\xe9" ]', "n": byte})
    [level] = read_tables(saved(tmp_path, text.encode("latin-1"), "run.dtrace"))
    assert contents(level.loops[0]) == {"argv_length": [2] * 256, "n": list(range(256))}


def test_a_constant_takes_its_value_from_the_declaration(tmp_path):
    text = declared(ENTER, "n:int", "MAX:int").rstrip() + "\n    constant 64\n\n" + sample(ENTER, {"n": 1})
    assert contents(levels_of(tmp_path, text)[0].loops[0]) == {"n": [1], "MAX": [64]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (sample(ENTER, {"n": 1}), "run.dtrace:1: '..depth():::ENTER' is not declared. Put the trace's .decls"),
        (f"DECLARE\n{ENTER}\n", "run.dtrace:1: only version 2"),
        (declared(ENTER, "n:int") + f"{ENTER}\nn\n", "run.dtrace:6: this sample of ..depth():::ENTER is cut short"),
        (declared(ENTER, "n:int") + sample(ENTER, {"n": "1.5"}), "run.dtrace:6: '1.5' is not a value of n"),
        (DEPTH.encode("utf-16"), "run.dtrace:1: this is not UTF-8 text"),
        (DEPTH, "run.dtrace: there are no rows"),
    ],
)
def test_a_faulty_trace_is_refused_with_the_cause(tmp_path, text, message):
    assert refusal(saved(tmp_path, text, "run.dtrace")).startswith(message)


def test_an_exported_table_reads_back_with_what_fits_in_64_bits(tmp_path):
    level = table("orig(n) a", [(-3, (1, 2)), (None, ()), (2**63, None)])
    declarations, trace = write_trace(level, tmp_path / "out")
    assert (declarations.name, trace.name) == ("table.decls", "table.dtrace")
    [again] = read_tables(trace)
    assert contents(again.loops[0]) == {"orig_n": [-3, None, None], "address(a)": [2, 2, 2], "a": [(1, 2), (), None]}


def test_an_exported_program_has_a_point_for_each_loop_and_all_its_rows(tmp_path):
    level = program("void f(int n) { int i = 0; while (i < n) i++; while (i > 0) i--; }")
    [again] = read_tables(write_trace(level, tmp_path)[1])
    assert [sorted(row.state for row in loop.rows) for loop in again.loops] == [
        sorted(row.state for row in loop.rows) for loop in level.loops
    ]
