import shutil
import tracemalloc
import zipfile
from collections import Counter

import pytest

from scoring.corpus.sources import read_corpus
from scoring.errors import Refusal

FIRST, SECOND = 'FGt (Var "n") (Const 0)', 'FNeq (Var "p") Null'
QUOTED_FIRST, QUOTED_SECOND = ('"' + text.replace('"', '""') + '"' for text in (FIRST, SECOND))


def entries(path):
    return list(read_corpus(path, Counter()))


def saved(tmp_path, name, content):
    path = tmp_path / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.fixture
def tree(tmp_path):
    saved(tmp_path, "game/push/loop1I/human/10/prop", SECOND)
    saved(tmp_path, "game/push/loop1I/human/9/prop", FIRST.replace(" (Const", "\r\n  (Const") + "\r\n")
    saved(tmp_path, "game/push/pushP()/Human/1/Prop", "\ufeff" + FIRST)
    saved(tmp_path, "game/push/push_q/HUMAN/1/PROP", FIRST)
    saved(tmp_path, "game/push/loop1I/machine/1/prop", FIRST)
    saved(tmp_path, "game/push/loop1I/human/9/notes", "nothing")
    return tmp_path / "game"


def test_a_folder_gives_the_players_assertions_with_their_points_and_kinds(tree):
    left_out = Counter()
    assert [(each.place, each.point, each.kind) for each in read_corpus(tree, left_out)] == [
        ("push/loop1I/human/9/prop", "push/loop1I", "I"),
        ("push/loop1I/human/10/prop", "push/loop1I", "I"),
        ("push/pushP()/Human/1/Prop", "push/pushP()", "P"),
        ("push/push_q/HUMAN/1/PROP", "push/push_q", "Q"),
    ]
    assert left_out.total() == 1


def test_a_part_of_the_tree_can_be_read_alone(tree):
    assert [(each.point, each.kind) for each in entries(tree / "push/loop1I/human")] == [("push/loop1I", "I")] * 2


def test_a_zip_reads_as_its_folder_does(tree, tmp_path):
    shutil.make_archive(tmp_path / "packed", "zip", tree)
    assert entries(tmp_path / "packed.zip") == entries(tree)


def zipped(path, contents, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"f/loopI/human/{number}/prop", content)
    return path


def test_a_zip_that_unpacks_out_of_all_proportion_is_refused(tmp_path):
    with pytest.raises(Refusal, match="100 times its size"):
        entries(zipped(tmp_path / "bomb.zip", ["(" * 65_000] * 300))


def test_a_zip_that_cannot_be_unpacked_in_bounded_memory_is_refused(tmp_path):
    with pytest.raises(Refusal, match="deflate"):
        entries(zipped(tmp_path / "other.zip", [FIRST], zipfile.ZIP_BZIP2))


def test_a_damaged_member_costs_one_assertion(tmp_path):
    path = zipped(tmp_path / "damaged.zip", [FIRST, SECOND], zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"Const 0", b"Const 1"))
    damaged, whole = entries(path)
    assert "damaged" in damaged.problem
    assert whole.text == SECOND


@pytest.mark.parametrize("name", ["big.txt", "big.csv", "big.zip", "f/loopI/human/0/prop"])
def test_an_oversize_assertion_is_never_held_and_the_rest_go_on(tmp_path, name):
    huge = "FNot " * 2_000_000
    if name.endswith(".zip"):
        path = zipped(tmp_path / name, [huge, SECOND])
    elif name.endswith("prop"):
        saved(tmp_path, name, huge)
        path = saved(tmp_path, "f/loopI/human/1/prop", SECOND).parents[3]
    else:
        path = saved(tmp_path, name, ("assertion\n" if name.endswith(".csv") else "") + f"{huge}\n{SECOND}\n")
    tracemalloc.start()
    oversize, next_one = entries(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "65,536 bytes" in oversize.problem
    assert next_one.text == SECOND
    assert peak < len(huge) / 3


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_text_file_keeps_its_line_numbers(tmp_path, ending):
    path = saved(tmp_path, "c.txt", ending.join(["\ufeff# from May", "", f"  {FIRST} ", QUOTED_SECOND]))
    assert [(each.place, each.text) for each in entries(path)] == [("line 3", FIRST), ("line 4", SECOND)]


def test_a_bad_byte_costs_one_line(tmp_path):
    bad, good = entries(saved(tmp_path, "c.txt", b'FGt (Var "\xe9") (Const 0)\n' + SECOND.encode()))
    assert "UTF-8" in bad.problem
    assert good.text == SECOND


@pytest.mark.parametrize(
    "content",
    [
        f"assertion\n{FIRST}\n{SECOND}",
        f"id,assertion\r\n1,{QUOTED_FIRST}\r\n,\r\n\r\n2,{QUOTED_SECOND}\r\n",
        f"Assertions\nexported in May, by hand\n\nid; Assertion ;note\n1;{FIRST};a, b\n2; {SECOND};\n",
        f"sep=\t\nASSERTION\tid\n{FIRST}\t1\nASSERTION\tid\n{SECOND}\t2\n",
        f"function,claim\nf,{FIRST}\ng,{SECOND}\n",
        f"text,assertion\nFTrue,{FIRST}\nFTrue,{SECOND}\n",
        f"1;{QUOTED_FIRST};x\n2;{QUOTED_SECOND};y\n",
        f"{FIRST},1\n{SECOND},2\n",
        f"```csv\nassertion\n{FIRST}\n# a note\n#\n{SECOND}\n```\n",
        f"# id,assertion\n#1,{FIRST}\n#2,{SECOND}\n",
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(tmp_path, content):
    assert [each.text for each in entries(saved(tmp_path, "c.CSV", content))] == [FIRST, SECOND]


def test_a_csv_may_give_points_and_kinds(tmp_path):
    by_name = saved(tmp_path, "a.csv", f"function,program_point,assertion\npop,popQ,{FIRST}\n")
    by_column = saved(tmp_path, "b.csv", f"point,Kind,assertion\nstep,Precondition,{FIRST}\nstep,,{FIRST}\n")
    assert [(each.point, each.kind) for each in entries(by_name) + entries(by_column)] == [
        ("pop/popQ", "Q"),
        ("step", "P"),
        ("step", ""),
    ]


def test_a_stray_quote_is_reported_with_every_line_that_it_swallows(tmp_path):
    path = saved(tmp_path, "c.csv", f'assertion,note\nFTrue,"open\n{FIRST},\n{SECOND},\n')
    broken, last = entries(path)
    assert (broken.place, "quotes" in broken.problem, last.text) == ("lines 2 to 3", True, SECOND)


def test_a_csv_with_no_assertion_column_is_refused(tmp_path):
    with pytest.raises(Refusal, match='headed "assertion"'):
        entries(saved(tmp_path, "c.csv", "x,y\n1,2\n"))
