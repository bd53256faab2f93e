import pytest

from scoring.tables.files import read_tables
from tests.support.tables import contents, refusal, saved


def test_each_label_is_a_point(tmp_path):
    text = """# two points
head; I n; F mean; array A;
head; 1; 2.0; [4,5]
tail; I n
tail; 9
head; 2; 3.0; [6]
"""
    [level] = read_tables(saved(tmp_path, text))
    assert [(loop.number, loop.name, contents(loop)) for loop in level.loops] == [
        (1, "head", {"n": [1, 2], "A": [(4, 5), (6,)]}),
        (2, "tail", {"n": [9]}),
    ]
    assert level.notices == ("Column 'mean' is left out: it holds numbers that are not integers.",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p; I x\nq; 1\n", "table.csv:2: 'q' has a row before its declaration"),
        ("p; I x; I y\np; 1\n", "table.csv:2: p has 2 columns, but this row has 1"),
        ("p; I x\np; 1\np; I y\n", "table.csv:3: p is declared again with other columns"),
        ("p; F x\np; 1.5\n", "table.csv: there are no rows of integers or integer arrays. Column 'x' is left out"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, text, message):
    assert refusal(saved(tmp_path, text)).startswith(message)
