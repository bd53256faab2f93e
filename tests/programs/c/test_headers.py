import pytest

from scoring import engine
from scoring.errors import Refusal
from scoring.programs.form import Assert, Head
from scoring.programs.options import ReadOptions
from tests.support.running import after, program_of

COUNT = '#include "{}"\nint f(void) {{ int i = 0; while (i < LIMIT) i++; return i; }}\n'
LIBRARY = {
    "src/total.c": """#include <total.h>

/* Nobody calls this. */
int unrelated(int secret) { return secret; }

int total(int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += twice(STEP);
  return s;
}
""",
    "include/total.h": """#pragma once
#include "logic.acsl"
#include "logic.acsl"
extern int idle_counter;
typedef struct { mystery_t inside; } idle_type;
static inline int twice(int x) {
  int y = 0;
  while (y < 2 * x) y++;
  return y;
}
/*@ requires 0 <= count <= MOST;
    ensures \\result == 2 * STEP * count; */
int total(int count);
""",
    "include/logic.acsl": "#ifndef LOGIC\n#define LOGIC\n#define MOST 50\n#define STEP 3\n#define IDLE 4\n#endif\n",
}


@pytest.fixture
def tree(tmp_path):
    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return tmp_path / next(iter(files))

    return write


@pytest.fixture
def total(tree, tmp_path):
    return engine.load_program(tree(LIBRARY), include_folders=[str(tmp_path / "include")])


def refusal_of(path, **options):
    with pytest.raises(Refusal) as caught:
        engine.load_program(path, **options)
    return str(caught.value)


def test_a_prototype_in_a_header_gives_the_contract_in_the_definitions_names(total):
    [goal] = [each for each in total.code if isinstance(each, Assert)]
    assert (total.function, str(goal.line)) == ("total", "12 of total.h")
    assert [each.name for each in total.scopes[2].columns if not each.earlier] == ["n", "s", "i"]


def test_the_listing_has_what_is_reached_at_its_lines_and_nothing_else(total):
    lines = total.listing.split("\n")
    assert [lines[each.line - 1].split()[0] for each in total.code if isinstance(each, Head)] == ["for", "while"]
    assert lines[7] == LIBRARY["src/total.c"].split("\n")[7]
    assert all(each in total.listing for each in ("ensures", "#define STEP 3", "#define MOST 50", "= total.h ="))
    assert not any(each in total.listing.lower() for each in ("unrelated", "nobody", "idle", "secret"))


def test_a_stored_level_opens_when_its_files_are_gone(tree, tmp_path):
    [level] = engine.load_levels(tree(LIBRARY), include_folders=[str(tmp_path / "include")])
    stored = engine.dump_level(level)
    for name in LIBRARY:
        (tmp_path / name).unlink()
    again = engine.load_level(stored).program
    assert (again.code, again.listing) == (level.program.code, level.program.listing)
    assert str(tmp_path) not in repr((again.options, again.headers))


@pytest.mark.parametrize("name", ["../outside/limit.h", "link.h", "folder/limit.h", "{root}/outside/limit.h"])
def test_a_header_outside_the_given_folders_is_not_opened(tree, tmp_path, name):
    path = tree({"src/f.c": COUNT.format(name.format(root=tmp_path)), "outside/limit.h": "#define LIMIT 7"})
    (tmp_path / "src/link.h").symlink_to(tmp_path / "outside/limit.h")
    (tmp_path / "src/folder").symlink_to(tmp_path / "outside")
    assert "was not found. Give its folder with -I" in refusal_of(path)
    assert engine.load_program(path, include_folders=[str(tmp_path / "outside")]).scopes[1].constants["LIMIT"] == 7


def test_with_headers_given_no_file_is_opened(tree):
    path = tree({"f.c": COUNT.format("sub/limit.h"), "sub/limit.h": "#define LIMIT 7"})
    assert "was not found" in refusal_of(path, headers={})
    assert engine.load_program(path, headers={"limit.h": "#define LIMIT 9"}).scopes[1].constants["LIMIT"] == 9


def test_the_nearest_header_is_taken_and_include_next_goes_on(tree, tmp_path):
    wrapper = (
        "#if __has_include(<limit.h>) && !__has_include(<no.h>)\n#include_next <limit.h>\n#endif\n#define LIMIT (B+1)"
    )
    path = tree({"f.c": COUNT.format("limit.h"), "a/limit.h": wrapper, "b/limit.h": "#define B 4"})
    program = engine.load_program(path, include_folders=[str(tmp_path / each) for each in "ab"])
    assert program.scopes[1].constants["LIMIT"] == 5


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("\n#error old", "limit.h:2: #error old"),
        ("\n\n/* open", "limit.h:3: this comment is never closed"),
        ("\nenum { LIMIT = = 2 };", "limit.h:2: this is not valid C"),
        ("\nconst word_t LIMIT = 2;", 'limit.h:2: "word_t" is not a known type'),
        ('#include "limit.h"', "limit.h:1: headers include each other past the limit"),
        ("#define LIMIT g()\nint g() {\nreturn none; }", 'limit.h:3: "none" is not declared'),
    ],
)
def test_a_refusal_names_the_header_and_its_line(tree, header, message):
    assert refusal_of(tree({"f.c": COUNT.format("limit.h"), "limit.h": header})).startswith(message)


def test_headers_that_multiply_are_refused_with_the_limit(tree):
    files = {f"h{n}.h": f'#include "h{n + 1}.h"\n' * 2 + "/*" + " " * 9000 + "*/" for n in range(40)}
    assert "limit of" in refusal_of(tree({"f.c": COUNT.format("h0.h"), **files}))


def test_the_contract_of_an_unreadable_prototype_passes_to_no_other_function():
    source = "/*@ requires 0; */ handle_t other(int n);\nvoid f(int n) { while (n) n--; }"
    assert len(program_of(source).code) == len(program_of(source.split("\n")[1]).code)


def test_contracts_may_come_from_a_file_anywhere(tree, tmp_path):
    contracts = "/*@ ensures \\result == LIMIT; */ int f(void);\n/*@ requires p; */ void other(thing_t *p);"
    path = tree({"src/f.c": COUNT.format("none.h"), "spec/all.h": contracts})
    [level] = engine.load_levels(path, ReadOptions(defines=("LIMIT=4",), contracts=str(tmp_path / "spec/all.h")))
    stored = engine.load_level(engine.dump_level(level))
    assert [each["text"] for each in engine.goal_parts(stored)] == ["\\result == LIMIT"]
    assert "LIMIT=4" in level.notices[0] and '"none.h"' in level.notices[1]
    assert "cannot be read" in refusal_of(path, contracts=str(tmp_path / "absent.h"))


def test_defines_are_macros():
    assert after("int a = A, b = B(2);", defines=["A", "B(x)=x+5"]) == {"a": 1, "b": 7}
    with pytest.raises(Refusal, match="-D takes"):
        after("", defines=["3=4"])


@pytest.mark.parametrize(
    "before", ["handle_t h = 0;", "handle_t *h = 0;", "const handle_t *h;", "n = (handle_t) n;", "g((handle_t *) 0);"]
)
def test_an_unknown_type_says_which_header_is_missing(before):
    with pytest.raises(Refusal) as caught:
        program_of(f'#include "handle.h"\n#include <stdio.h>\nvoid f(int n) {{\n{before} while (n) n--; }}')
    assert str(caught.value).startswith('loop.c:4: "handle_t" is not a known type. #include "handle.h" was not found')


def test_what_standard_headers_declare_is_built_in():
    headers = "".join(f"#include <{each}.h>\n" for each in ("errno", "inttypes", "iso646"))
    values = "wchar_t w = WCHAR_MIN; uint_least16_t u = -1; errno = ERANGE; long l = INT64_C(1) << 40, b = 1 and not 0;"
    assert after(values, headers) == {"errno": 34, "w": -(2**31), "u": 65535, "l": 2**40, "b": 1}
