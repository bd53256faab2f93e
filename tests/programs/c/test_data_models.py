import subprocess

import pytest

from scoring import engine
from scoring.assertions.evaluation import evaluator
from scoring.assertions.fitting import read
from scoring.programs.c.headers import constants, typedefs
from scoring.programs.runs.sampling import sample_level
from tests.support.running import after, program_of
from tests.support.tools import need

# An expression, and its value under LP64 and under ILP32.
VALUES = [
    ("sizeof(long) + 10 * sizeof(char *) + 100 * sizeof(long long)", 888, 844),
    ("sizeof(size_t) + 10 * sizeof(int64_t) + 100 * sizeof(sizeof 1)", 888, 484),
    ("sizeof(1L) + 10 * sizeof(3000000000) + 100 * sizeof(0xFFFFFFFFL)", 888, 484),
    ("(long unsigned int) -1 / 4294967296", 2**32 - 1, 0),
    ("-1L < 1u", 1, 0),
    ("(SIZE_MAX == UINT_MAX) + (LONG_MAX == INT_MAX) + (PTRDIFF_MAX == INT_MAX)", 0, 3),
    ("4294967295UL + 1", 2**32, 0),
    ("(long) 4294967297LL", 2**32 + 1, 1),
    ("INT64_C(1) << 40", 2**40, 2**40),
    ("WIDE", 1, 0),
]
BEFORE = "#include <stdint.h>\n#if ULONG_MAX > 0xffffffff\n#define WIDE 1\n#else\n#define WIDE 0\n#endif"


@pytest.mark.parametrize(("expression", "wide", "narrow"), VALUES)
def test_each_model_has_its_own_sizes(expression, wide, narrow):
    found = [after(f"long long r = {expression};", BEFORE, data_model=each)["r"] for each in ("LP64", "ILP32")]
    assert found == [wide, narrow]


@pytest.mark.parametrize(("model", "flag"), [("LP64", "-m64"), ("ILP32", "-m32")])
def test_gcc_agrees_on_the_values_and_on_its_own_headers(model, flag):
    own = ("stddef.h", "stdint.h")
    claims = [f"({text}) == {values[model == 'ILP32']}" for text, *values in VALUES]
    for name, (value, of, header) in constants(model).items():
        if header in own and name != "NULL":
            claims.append(f"{name} + 0ull == {value % 2**64}ull && sizeof({name}) == {of.bits // 8}")
    for name, (meaning, header) in typedefs(model).items():
        if header in own:
            claims.append(f"sizeof({name}) == sizeof({meaning}) && (({name}) -1 < 0) == (({meaning}) -1 < 0)")
    limits = "#define UINT_MAX -1u\n#define ULONG_MAX (__LONG_MAX__ * 2UL + 1)\n#define LONG_MAX __LONG_MAX__\n"
    lines = [f"#include <stddef.h>\n#define INT_MAX __INT_MAX__\n{limits}{BEFORE}"]
    source = "\n".join(lines + [f'_Static_assert({each}, "");' for each in claims])
    command = [need("gcc"), flag, "-ffreestanding", "-fsyntax-only", "-w", "-x", "c", "-"]
    subprocess.run(command, input=source, encoding="utf-8", check=True)


def test_an_input_and_an_annotation_follow_the_model():
    source = """int main() { long long n = __VERIFIER_nondet_long(); while (0);
        //@ assert n <= LONG_MAX && sizeof(long) == 4 && (long) n == n;
        assert(n < 2147483648); }"""
    levels = [sample_level(program_of(source, data_model=each), "a") for each in ("ILP32", "LP64")]
    assert [bool(each.refutation) for each in levels] == [False, True]


def test_a_players_cast_means_what_it_does_in_each_stored_level():
    source = "int main() { long long n = 4294967301; while (0); }"
    stored = [engine.dump_level(sample_level(program_of(source, data_model=each), "a")) for each in ("ILP32", "LP64")]
    found = []
    for level in map(engine.load_level, stored * 2):
        loop = level.loop(1)
        found.append(evaluator(read("(unsigned long) n", loop.scope), loop.scope)(loop.rows[0].state))
    assert found == [5, 2**32 + 5] * 2
