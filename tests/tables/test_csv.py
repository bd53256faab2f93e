import gzip

import pytest

from scoring.assertions.evaluation import checker
from scoring.assertions.fitting import read
from scoring.limits import LIMITS
from scoring.tables import lines
from scoring.tables.files import read_tables
from tests.support.tables import contents, refusal, saved


def level_of(tmp_path, text, name="table.csv"):
    [level] = read_tables(saved(tmp_path, text, name))
    return level


@pytest.mark.parametrize(
    "text",
    [
        "n,a\n-1,[1 2]\n2000,[]\n",
        "\ufeffn,a\r\n-1,[1 2]\r\n2000,[]",
        "n,a\r-1,[1 2]\r2000,[]\r",
        "n;a\n-1;[1, 2]\n2000;[]\n",
        "sep=;\nn;a\n-1;[1 2]\n2000;[]\n",
        "n\ta\n-1\t[1 2]\n2000\t[ ]\n",
        "n  a\n-1  [1 2]\n  2000 []\n",
        "n,a\n-1,[1,2]\n2000,[]\n",
        '"n", "a"\n"-1", "[1, 2]"\n"2000", "[]"\n',
        "Loop states,\nExported,2024\n,\nn,a\n-1,[1 2]\n\n,\n2000,[]\n\n",
        "# from a run\nn,a,\n−1,[1 2],\nn,a,\n+2000.0,[],\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert contents(level_of(tmp_path, text).loops[0]) == {"n": [-1, 2000], "a": [(1, 2), ()]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "table.csv: there is no header"),
        ("1,2\n3,4\n", "table.csv: there is no header"),
        ("x,y\n1,2\n3\n", "table.csv:3: the header has 2 columns, but this row has 1"),
        ("x,y\n1,2\n3,4\n5,6,7\n", "table.csv:4: the header has 2 columns, but this row has 3"),
        ("x,x\n1,2\n", "table.csv:1: 2 columns are named 'x'"),
        ("x,y\n1,2\n3,4\n5,six\n", "table.csv:4: 'six' in column 'y' is not an integer"),
        ("x,y\n1,2\n3,4\n#DIV/0!,6\n", "table.csv:4: '#DIV/0!' in column 'x' is not an integer"),
        ("x,y\n1,2\nTotal,2\n", "table.csv:3: the row 'Total' is a summary"),
        ('x,y\n1,"2,000"\n', "table.csv:2: '2,000' in column 'y' is ambiguous"),
        ("x;y\n1;2.000\n", "table.csv:2: '2.000' in column 'y' is ambiguous"),
        ("x,y\n1,1.000\n2,1.500\n", "table.csv:2: '1.000' in column 'y' is ambiguous"),
        ("x;y\n1;7\n2;1.200\n", "table.csv:3: '1.200' in column 'y' is ambiguous"),
        ("x;y\n1;1.200,00\n", "table.csv:2: '1.200,00' in column 'y' is ambiguous"),
        ("x,y\n1,[7 1.200]\n", "table.csv:2: '[7 1.200]' in column 'y' is ambiguous"),
        ("x,y\n1,(3)\n", "table.csv:2: '(3)' in column 'y' is ambiguous"),
        ("x,y\n1,3-\n", "table.csv:2: '3-' in column 'y' is ambiguous"),
        ("x,y\n1,1e+06\n", "table.csv:2: '1e+06' in column 'y' is ambiguous"),
        ("x,y\n1,9.007199254740994000e+15\n", "table.csv:2: '9.007199254740994000e+15' in column 'y' is ambiguous"),
        ("x,y\n1,1.23457E+15\n", "table.csv:2: '1.23457E+15' in column 'y' is ambiguous"),
        ("x,y\n1,[2]\n3,4\n", "table.csv:3: '4' in column 'y' mixes arrays with integers"),
        ("x\n1.5\n", "table.csv: there are no rows of integers"),
        (f"x\n1\n{'9' * 5000}\n", "table.csv:3: a number is past the limit of 4,096 bits"),
        ("x,y\n1,2\n".encode("utf-16"), "table.csv: this is not UTF-8 text"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused_with_the_cause(tmp_path, text, message):
    assert refusal(saved(tmp_path, text)).startswith(message)


def test_an_integer_with_an_exponent_is_read_when_it_shows_every_digit(tmp_path):
    level = level_of(tmp_path, "n;a\n3E+00;[1e0]\n-1,2E+01;[]\n30e-1;[]\n0.00E+00;[]\n1.234567000000000000e+06;[]\n")
    assert contents(level.loops[0]) == {"n": [3, -12, 3, 0, 1234567], "a": [(1,), (), (), (), ()]}
    assert level.notices == ()


def test_a_small_integer_that_leaves_digits_to_its_exponent_is_read_with_a_notice(tmp_path):
    level = level_of(tmp_path, "n\n7\n1.2E+03\n1e+05\n")
    assert [(type(each), each) for each in contents(level.loops[0])["n"]] == [(int, 7), (int, 1200), (int, 100000)]
    assert level.notices == ("In column 'n', numbers such as '1.2E+03' are taken as exact, not rounded.",)


@pytest.mark.parametrize("fraction", ["0.500", "2.5", "1234.567", "2.5E+00"])
def test_one_sure_fraction_shows_that_its_column_holds_floats(tmp_path, fraction):
    level = level_of(tmp_path, f"n,t\n1,1.000\n2,{fraction}\n")
    assert contents(level.loops[0]) == {"n": [1, 2]}
    assert f"not integers, such as '{fraction}' on line 3" in level.notices[0]


def test_a_stray_quote_that_swallows_rows_gets_a_notice(tmp_path):
    level = level_of(tmp_path, 'n,note\n1,first\n2,"open\n3,third\n')
    assert "Lines 3 to 4 are read as one row, since a quote opens on line 3." in level.notices


def test_a_file_that_is_not_there_is_refused(tmp_path):
    assert refusal(tmp_path / "gone.csv") == "gone.csv: cannot be read: No such file or directory"


def test_columns_of_floats_and_text_are_left_out_with_a_notice(tmp_path):
    level = level_of(tmp_path, "who,n,mean\nann,1,2\nbo,2,2.5\n")
    assert contents(level.loops[0]) == {"n": [1, 2]}
    assert level.notices == (
        "Column 'who' is left out: it holds text.",
        "Column 'mean' is left out: it holds numbers that are not integers, such as '2.5' on line 3.",
    )


def test_a_column_of_grouped_fractions_is_left_out(tmp_path):
    assert contents(level_of(tmp_path, "n;t\n1;1,234.567\n").loops[0]) == {"n": [1]}


def test_a_header_that_cannot_be_typed_gets_a_name_that_can(tmp_path):
    level = level_of(tmp_path, "row count,row_count,2nd,café,a+b,\n1,2,3,4,5,6\n")
    assert list(contents(level.loops[0])) == ["row_count_2", "row_count", "column_2nd", "cafe", "a_b", "column_6"]
    assert "Column 'row count' is called row_count_2 here." in level.notices


def test_paths_pointers_and_gaps_work_in_assertions(tmp_path):
    [loop] = level_of(tmp_path, "dctx,dctx->magic,orig(n),return\n0x1f,7,3,4\nnull,,5,6\n").loops
    claim = read(r"(dctx != NULL ==> dctx->magic == 7) && return == orig(n) + 1", loop.scope)
    assert [checker(claim, loop.scope)(row.state) for row in loop.rows] == [True, True]
    assert [checker(read("dctx->magic == 7", loop.scope), loop.scope)(row.state) for row in loop.rows] == [True, False]
    assert loop.scope.column("dctx").kind == "pointer"


def test_the_shown_rows_are_stretches_of_neighbours_and_no_row_is_lost(tmp_path):
    [loop] = level_of(tmp_path, "n\n" + "".join(f"{n}\n" for n in range(1000))).loops
    assert [row.iteration for row in loop.rows[: loop.shown]] == [s + n for s in (0, 250, 500, 750) for n in range(9)]
    assert contents(loop) == {"n": list(range(1000))}


@pytest.mark.parametrize("cell", ["1", "-1"])
def test_a_table_may_reach_the_row_limit_but_not_pass_it(tmp_path, monkeypatch, cell):
    monkeypatch.setattr(LIMITS, "table_rows", 3)
    assert len(level_of(tmp_path, "n\n" + f"{cell}\n" * 3).loops[0].rows) == 3
    assert refusal(saved(tmp_path, "n\n" + f"{cell}\n" * 4)) == "table.csv:5: the table is past the limit of 3 rows"


def test_a_table_past_the_column_limit_is_refused(tmp_path):
    text = ",".join(f"c{n}" for n in range(201)) + "\n" + ",".join("1" * 201)
    assert refusal(saved(tmp_path, text)) == "table.csv:1: 201 columns are past the limit of 200"


def test_a_gzipped_table_is_read_unless_it_unpacks_too_far_or_is_cut_short(tmp_path, monkeypatch):
    packed = gzip.compress(b"n\n1\n" + b"\n" * 2**20)
    level = level_of(tmp_path, packed, "Small.CSV.gz")
    assert (level.name, contents(level.loops[0])) == ("Small", {"n": [1]})
    assert refusal(saved(tmp_path, packed[:-20], "cut.csv.gz")) == "cut.csv.gz: this is not a complete gzip file"
    monkeypatch.setattr(lines, "MOST_UNPACKED", 2**20)
    assert "past the limit of 1 MiB" in refusal(saved(tmp_path, packed, "large.csv.gz"))
