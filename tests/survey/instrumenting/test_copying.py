import pytest
from django.core.management import CommandError, call_command

from scoring import engine
from scoring.errors import Refusal
from scoring.survey.instrumenting import copying
from tests.support.instrumenting import PROGRAMS, STRICT, built, instrumented, ran, table

COUNTING = "int count(int n) { int i = 0; while (i < n) i++; return i; }\n"
NODE = "struct node { int key, other; struct node *next; }; void use(void *); int more(void); void free(void *);\n"


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    program = built(folder / "copy", instrumented(PROGRAMS / "awkward.c", folder), *STRICT)
    return program, folder / "trace", ran(program, folder / "trace")


def write(folder, text, name="code.c"):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def test_the_copy_behaves_as_the_original_does_whether_or_not_it_records(awkward, tmp_path):
    program, _, outcome = awkward
    assert outcome == ran(program) == ran(built(tmp_path / "original", PROGRAMS / "awkward.c", *STRICT))
    assert outcome[0] == 3


def test_no_cell_holds_unset_memory(awkward):
    cells = {cell for path in awkward[1].glob("*.csv") for cell in path.read_text().replace("\n", ",").split(",")}
    assert "7" in cells
    assert not cells & {str(0xBEBEBEBE - 2**32), str(0xFEFEFEFE - 2**32), "0x" + "be" * 8, "0x" + "fe" * 8}


def test_a_field_is_missing_where_its_pointer_is_past_the_end(awkward):
    assert [row["at->high"] for row in table(awkward[1], "past_the_end", "loop1")] == ["0", "0", "0", ""]


def test_a_loop_whose_header_is_a_macro_records_each_pass(awkward):
    assert [(row["each->key"], row["sum"]) for row in table(awkward[1], "by_macro", "loop1")] == [
        ("1", "0"),
        ("2", "5"),
    ]


def test_an_exit_has_the_result_and_what_a_changed_parameter_was(awkward):
    assert table(awkward[1], "widest", "exit") == [
        {"count": "-1", "found.high": "7", "found.low": "0", "orig(count)": "2"}
    ]
    assert table(awkward[1], "open", "exit") == [{"close": "1", "return": "2"}]


@pytest.mark.parametrize(
    ("body", "columns"),
    [
        ("while (p) p = p->next;", "p p->next"),
        ("while (p && p->key < 5) p = p->next;", "p p->key p->next"),
        ("p->key = 1; while (more()) {}", "p"),
        ("p->key = 1; for (int i = 0; i < 3; i++) {}", "p p->key i"),
        ("p->key = 1; p++; for (int i = 0; i < 3; i++) {}", "p i"),
        ("p->next->key = 1; p->next = 0; for (;;) {}", "p p->next"),
        ("struct node *q = p->next; q->key = p->next->key; q->next = 0; for (;;) {}", "p p->next q q->key q->next"),
        ("struct node *q = p; int i = q->key; free(p); while (i) i--;", "i"),
        ("struct node copy = *p; for (;;) {}", "p"),
        ("struct node made = {1}; for (;;) {}", "p made.key made.next made.other"),
        ("int n; use(&n); for (int i = 0; i < n; i++) {}", "p n i"),
        ("int n; (void)n; use(&n); while (more()) {}", "p"),
        ("int n; if (more()) n = 1; while (more()) {}", "p"),
        ("int n; switch (more()) { case 1: n = 1; break; default: n = 2; } while (more()) {}", "p n"),
        ("int n; switch (more()) { case 1: n = 1; } while (more()) {}", "p"),
        ("if (more()) goto on; int n = 1; on: while (more()) {}", "p"),
        ("for (;;) { use(p); if (p->key) break; }", "p"),
        ("for (;;) { p->key = 0; if (p->key) break; }", "p"),
        ("while (more() + p->key) {}", "p"),
        ("while (sizeof p->key) {}", "p"),
        ("volatile int port = 0; while (port) {}", "p"),
    ],
)
def test_a_loop_records_only_what_its_function_shows_to_be_readable(tmp_path, body, columns):
    copy = copying.instrument(write(tmp_path, f"{NODE}void f(struct node *p) {{ {body} }}"))
    assert copy.points["f"]["loop1"] == columns.split()


def test_files_that_are_linked_together_keep_their_tables_apart_and_runs_add_up(tmp_path):
    write(tmp_path, "#define START FROM\n", "include/start.h")
    one = write(tmp_path, f"static {COUNTING}int first(void) {{ return count(1); }}", "a/util.c")
    main = 'int first(void); int chdir(const char *); int main(void) { return chdir("/") + first() + count(START); }'
    two = write(tmp_path, f'#include "start.h"\nstatic {COUNTING.replace("i++", "++i")}{main}', "b/util.c")
    flags = ["-I", str(tmp_path / "include"), "-DFROM=2"]
    copies = instrumented(one, one.parent), instrumented(two, two.parent, *flags)
    program = built(tmp_path / "both", *copies, *flags, "-std=c89", "-pedantic", "-O2", *STRICT[:3])
    assert [ran(program, "deep/trace", cwd=tmp_path)[0] for _ in range(2)] == [3, 3]
    levels = [engine.load_levels(each)[0] for each in (tmp_path / "deep/trace").glob("*.count.*.json")]
    assert sorted(len(level.loop(1).rows) for level in levels) == [4, 6]


def test_a_long_run_is_thinned_and_no_number_of_runs_fills_the_disk(tmp_path):
    source = write(tmp_path, COUNTING + "int main(void) { return !count(3000000); }")
    program, trace = built(tmp_path / "long", instrumented(source, tmp_path)), tmp_path / "trace"
    ran(program, trace)
    passes = [int(row["i"]) for row in table(trace, "count", "loop1")]
    assert (passes[:512], len(passes) < 2000, passes[-1] > 2_900_000) == (list(range(512)), True, True)
    (path,) = trace.glob("*.loop1.csv")
    path.write_text(path.read_text() + "1,1\n" * 255_000)
    ran(program, trace)
    assert 2**20 - 20 < path.stat().st_size <= 2**20


def test_a_table_that_a_spreadsheet_has_saved_reads_the_same(awkward, tmp_path):
    def loop(folder):
        found = engine.load_levels(next(folder.glob("*.past_the_end.*.json")))[0].loop(1)
        return found.scope.columns, found.rows

    for path in awkward[1].glob("*.past_the_end.*"):
        saved = path.read_text().replace(",", ";").replace("\n", "\r\n") if path.suffix == ".csv" else path.read_text()
        write(tmp_path, "\ufeff" + saved, path.name)
    assert loop(tmp_path) == loop(awkward[1])
    assert loop(tmp_path)[0][0].kind == "pointer"


def test_a_file_from_windows_gives_the_same_tables(tmp_path):
    text = b"\xef\xbb\xbf/* caf\xe9 */\r\n" + COUNTING.replace(";", ";\r\n").encode()
    assert copying.instrument(write(tmp_path, text)).points == copying.instrument(write(tmp_path, COUNTING)).points


def test_a_function_that_only_gcc_reads_is_left_as_it_is(tmp_path):
    nested = "int outer(int n) { int inner(void) { return n; } return inner(); }\n"
    copy = copying.instrument(write(tmp_path, nested + COUNTING))
    assert (list(copy.points), nested.encode() in copy.text) == (["count"], True)
    assert copy.notices[0].startswith("outer is left as it is: line 1:")


@pytest.mark.parametrize(
    ("text", "cause"),
    [('#include "gone.h"\n', "code.c:1: 'gone.h' file not found. Give its folder with -I"), ("int = 3;", "code.c:1: "),
     ("int n;", "no function"), (COUNTING.encode("utf-16"), "UTF-16")],
)  # fmt: skip
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(Refusal, match=cause):
        copying.instrument(write(tmp_path, text))


def test_the_original_is_never_overwritten(tmp_path):
    source = write(tmp_path, COUNTING)
    with pytest.raises(CommandError, match="overwrite"):
        call_command("instrument", source, "-o", source)
    assert source.read_text() == COUNTING


def test_without_libclang_the_message_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(copying, "find_spec", lambda name: None)
    with pytest.raises(CommandError, match="pip install libclang"):
        instrumented(write(tmp_path, COUNTING), tmp_path)
