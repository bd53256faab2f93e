"""What gcc accepts is read, or refused by its name."""

import subprocess

import pytest

from scoring import engine
from scoring.errors import Refusal
from scoring.programs.runs.sampling import sample_level
from tests.support.running import after, program_of, run
from tests.support.tools import need

# What comes before main, its statements, and the value that they leave in r.
READ = [
    ("", "unsigned char m = 1; __typeof__(m) t = 255; t++; int r = t;", 0),
    ("", "typeof(1u) t = 0; __typeof(int) k = 0; typeof(k++) u = 1; int r = (t - 1 > 0) + k + u;", 2),
    ("", "int a[3]; typeof(a) b; typeof(a[0]) c; int r = sizeof b + sizeof c;", 16),
    ("#define MAX(a, b) ({ typeof(a) x = (a); typeof(b) y = (b); x > y ? x : y; })", "int r = MAX(3, 8L);", 8),
    ("", "__auto_type t = (short) 1; int r = sizeof t;", 2),
    ("struct p { int x; } s = {4};", "typeof(s) t = s, *q = &t; typeof(q) u = q; int r = u->x;", 4),
    ("char *no(void) { return 0; }", 'char *s = no() ?: "hi"; int r = s[1];', 105),
    ("enum { LOW = 2 };", "int r = 3; switch (r) { case 0 ... 1: r = 7; break; case LOW ... 3: r = 8; }", 8),
    ("", "int r = 4; switch (r) { case 'a' ... 'z': case 0 ... 3: r = 0; }", 4),
    ("", "int x = 0, y = 2, r = (x ?: 4) + (y ?: 9);", 6),
    ("int n; int next(void) { return ++n; }", "int r = next() ?: 9; r += 10 * n;", 11),
    ("add(a, b) char a; { return a + b; }", "int r = add(257, 2);", 3),
    (
        "long twice(a) long a; { return 2 * a; } static g = 2; h = 3;",
        "register k = 1; int r = twice(1L) + g + h + k;",
        8,
    ),
    ("", "int r = __builtin_expect(3 > 2, 0);", 1),
    ("", "int r = L'a' + 'ab' + L'\\u00e9' + U'\\n';", 97 + 0x6162 + 0xE9 + 10),
    ("", "int a<:2:> = <%4, 5%>; int r = a<:1:>;", 5),
    ("", "int r = 1'000 + 0b11;", 1003),
    (
        "[[nodiscard]] int one(void) { return 1; }",
        "[[maybe_unused]] int r = one(); switch (r) { case 1: [[fallthrough]]; default:; }",
        1,
    ),
    ("", "__label__ out; int r = 1; goto out; r = 2; out:;", 1),
    ('#include <assert.h>\nstatic_assert(1, "");', '_Pragma("GCC diagnostic push") _Alignas(8) int r = 1;', 1),
    ("#define SUM(a, ...) a __VA_OPT__(+ (__VA_ARGS__))", "int r = SUM(1) + SUM(2, 3);", 6),
    ("#pragma\n%:define V 2\n#if __has_c_attribute(gnu::none)\n#error\n#endif", "int r = V;", 2),
    ("#ifdef NO\n#elifndef NO\n#define V 4\n#endif", "int r = V;", 4),
    ("#if L'\\0' - 1 < 0\n#define V __SIZEOF_LONG__\n#endif", "int r = V;", 8),
    ("struct last { int x };", "int a[2] = {}; int r = a[1];", 0),
    ("#include <stddef.h>\nstruct s { char c; long l[2]; };", "int r = offsetof(struct s, l[1]);", 16),
    ('void other(void *p) { goto *p; } int old(void) __attribute__((alias("main")));', "int r = 1;", 1),
]
# What comes before main, its statements, and what the refusal names.
NAMED = [
    ("", "void *p = &&out; out:;", "address of a label"),
    ("", "int inner(int x) { return x; }", "function within a function"),
    ("", "_Complex double z = 2.0i;", "complex"),
    ("", "_Complex double z; int r = __real__ z;", "complex"),
    ("", "_Float16 h = 1.0f16;", "floating-point"),
    ("", "_Decimal32 d = 1.0df;", "floating-point"),
    ("", "__uint128_t w = 1;", "__int128"),
    ("", 'register int r __asm__("eax") = 1;', "assembly"),
    ("", 'asm goto ("" :::: out); out:;', "assembly"),
    ("", "int r = __builtin_types_compatible_p(int, long);", "takes a type"),
    ("", "int a[4] = {[0 ... 3] = 1};", "range in an initializer"),
    ("", "struct { int x; } s = {x: 1};", "designator"),
    ("", "int a[2] = {[1] 2};", "designator"),
    ("", "int n = 1, r = __alignof__(n);", "_Alignof"),
    ("", "int r = __alignof__(int);", "_Alignof"),
    ("", "int r = _Generic(1, int: 1, default: 2);", "Generic"),
    ("int f(int n; int a[n], int n) { return 0; }", "f(0, 0);", "forward declaration"),
    ("", 'char *s = R"(a)";', "raw string"),
    ("", "int größe = 1;", "not ASCII"),
    ("void done(int *p) {}", "int r __attribute__((cleanup(done))) = 1;", "cleanup"),
    ('int g; extern int h __attribute__((alias("g")));', "h = 1;", "alias"),
    ("typedef int four __attribute__((vector_size(16)));", "four v = {1, 2, 3, 4};", "resized"),
    ("#include <stdarg.h>\nint f(int n, ...) { va_list l; return va_arg(l, int); }", "f(1, 2);", "variable number"),
]  # fmt: skip


@pytest.mark.parametrize(("before", "statements", "value"), READ)
def test_an_extension_is_read(before, statements, value):
    assert after(statements, before)["r"] == value


@pytest.mark.parametrize(("before", "statements", "name"), NAMED)
def test_an_extension_that_is_not_read_is_refused_by_name(before, statements, name):
    with pytest.raises(Refusal, match=name):
        after(statements, before)


def test_gcc_accepts_each_of_these_and_agrees_on_the_values(tmp_path):
    gcc = [need("gcc"), "-std=gnu2x", "-w", "-Wno-implicit-int", "-x", "c", "-"]
    for before, statements, _ in NAMED:
        source = f"{before}\nint main() {{ {statements} }}"
        subprocess.run([*gcc, "-fsyntax-only"], input=source, encoding="utf-8", check=True)
    for before, statements, value in READ:
        source = f"{before}\nint main() {{ {statements} return r != {value}; }}"
        subprocess.run([*gcc, "-o", tmp_path / "run"], input=source, encoding="utf-8", check=True)
        assert subprocess.run([tmp_path / "run"], check=False).returncode == 0, statements


def test_seahorns_names_are_an_input_and_a_goal():
    main = "int main() { int n = nd(); while (n > 0) n--; sassert(n != -7); }"
    assert run(f'#include "seahorn/seahorn.h"\nextern int nd(void);\n{main}', {"n": -7})[1].ending == "goal"


@pytest.mark.parametrize(
    ("declaration", "size"),
    [
        ("int big[2000000000];", "has 2,000,000,000 elements"),
        ("char big[50000][50000]; big[1][1] = 0;", "has 2,500,000,000 elements"),
        ("int n = 2000000000, big[n];", "is too long"),
    ],
)
def test_an_array_too_large_to_run_is_named(declaration, size):
    program = program_of(f"int main() {{\n{declaration} for (int i = 0; i < 3; i++); }}")
    with pytest.raises(Refusal, match=f'loop.c:2: the array "big" {size}'):
        engine.prepare(sample_level(program, "big"))
