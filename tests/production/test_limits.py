"""Each stated limit, at its default, with every process under a cap on memory and on CPU time."""

import os
import sys

import psutil
import pytest

from tests.support.launcher import MANAGE, Service
from tests.support.stored_data import restore
from tests.support.tools import need

KIB = 1024
LOOP = "void f(int n) { int i = 0; while (i < n) { i++; } %s }"
# True, since no two positive cubes add up to a cube, and beyond any solver.
FERMAT = "k < 1 || steps < 1 || k*k*k + steps*steps*steps != (cube - steps)*(cube - steps)*(cube - steps)"


def capped(folder, **variables):
    restore(folder)
    command = need("prlimit"), f"--as={1536 * KIB * KIB}", "--cpu=60", sys.executable, MANAGE
    # Address space that is reserved for each core or thread, and never used, would count against the cap.
    return Service(folder, command, OPENBLAS_NUM_THREADS=1, MALLOC_ARENA_MAX=2, **variables)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with capped(tmp_path_factory.mktemp("limits")) as service:
        yield service


@pytest.fixture
def player(service, request):
    return service.register(request.node.name[-60:])


@pytest.mark.parametrize(
    ("text", "status", "limit"),
    [
        pytest.param("k >= 0".ljust(64 * KIB + 1), 400, "65,536 bytes", id="long"),
        pytest.param("k ≥ 0 && " * 6_000 + "1", 400, "65,536 bytes", id="long in bytes"),
        pytest.param("k" * 400 * KIB * 2, 413, "65536", id="a huge request"),
        pytest.param("!" * 3_001 + "k", 400, "3,000", id="deep negation"),
        pytest.param("k" + "+1" * 3_001 + " > 0", 400, "3,000", id="deep sum"),
        pytest.param("FNot (" * 3_001 + 'FGt (Var "k") (Const 0)' + ")" * 3_001, 400, "3,000", id="deep StormBound"),
        pytest.param("k < " + "9" * 5_000, 400, "4,096 bits", id="a huge number"),
    ],
)
@pytest.mark.parametrize("route", ["assertions", "preview"])
def test_an_assertion_past_a_limit_is_refused_with_that_limit(player, route, text, status, limit):
    response = player.post(f"levels/cubes/{route}/", text=text)
    assert response.status_code == status
    assert limit in response.json()["detail"]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        pytest.param(" && ".join(["(" + "&&".join(["k<5"] * 100) + ")"] * 130).ljust(64 * KIB), "false", id="longest"),
        pytest.param("k" + "+1" * 2_990 + " > k", "trivial", id="deepest"),
    ],
)
def test_an_assertion_at_a_limit_is_judged(player, text, verdict):
    assert player.play("cubes", text)["verdict"] == verdict


@pytest.mark.parametrize("text", ["k > 9**9**9", "fact(k + 100000000) < 0", "(1 << 99999999999) < k"])
def test_a_value_past_the_size_limit_is_unknown_and_never_false(player, text):
    assert {row["holds"] for row in player.post("levels/cubes/preview/", text=text).json()["rows"]} == {None}
    played = player.play("cubes", text)
    assert played["verdict"] in ("undecided", "unproved")
    assert played["points"] == 0


def test_a_player_may_submit_120_times_a_minute(player):
    for _ in range(3):
        player.verdict([player.submit("cubes", "k <= 5") for _ in range(40)][-1])
    refused = player.post("levels/cubes/assertions/", text="k <= 5")
    assert (refused.status_code, "120 in 60 seconds" in refused.json()["detail"]) == (429, True)
    assert 0 < int(refused.headers["Retry-After"]) <= 60


def test_long_assertions_are_limited_by_their_length_and_short_ones_go_on(player):
    routes = ["preview", "assertions"] * 5
    answers = [player.post(f"levels/cubes/{route}/", text="k <= 5".ljust(64 * KIB)) for route in routes]
    assert [each.status_code for each in answers] == [200, 202] * 4 + [429, 429]
    assert "KiB of long assertions is 512" in answers[-1].json()["detail"]
    assert player.play("cubes", "k <= 5")["verdict"] == "false"


def test_an_assertion_that_defeats_the_solver_is_undecided_and_its_level_goes_on(player):
    hard, easy = player.submit("cubes", FERMAT), player.submit("cubes", "k + 1 > 0")
    assert [player.verdict(each)["verdict"] for each in (hard, easy)] == ["undecided", "detectable"]


def test_a_short_time_limit_shortens_the_budgets_so_that_a_slow_assertion_is_undecided(tmp_path):
    endless = r"\forall integer a; 0 <= a < 300 ==> \forall integer b; 0 <= b < 300 ==> (a + b + k)**40 >= 0"
    with capped(tmp_path, LOOPWRIGHT_JUDGE_SECONDS=10) as service:
        player = service.register("cy")
        assert player.verdict(player.submit("cubes", endless), 120)["verdict"] == "undecided"
        assert player.play("cubes", "k <= 5")["verdict"] == "false"
    assert "time limit" not in service.log()


def test_the_clock_ends_a_move_that_hangs_and_its_level_goes_on(tmp_path):
    with capped(tmp_path, LOOPWRIGHT_JUDGE_SECONDS=4, LOOPWRIGHT_JUDGE_WORKERS=1) as service:
        player = service.register("cy")
        assert player.play("cubes", "k + 1 > 0")["verdict"] == "detectable"
        for child in psutil.Process(service.process.pid).children(recursive=True):
            if child.name() == "z3":
                child.suspend()
        assert player.verdict(player.submit("cubes", "k + 2 > 0"), 120)["verdict"] == "detectable"
    assert "Soft time limit (17.0s) exceeded" in service.log()


FILES = {
    "large.c": (lambda: LOOP % ("i = 1;" * 44_000), "262,144 bytes"),
    "macros.c": (
        lambda: "#define M0 i++;\n" + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(40)) + LOOP % "M40",
        "262,144 bytes",
    ),
    "long.csv": (lambda: "a,b\n" + "1,2\n" * 1_000_001, "1,000,000 rows"),
    "wide.csv": (lambda: ",".join(f"c{n}" for n in range(201)) + "\n" + ",".join("1" * 201) + "\n", "limit of 200"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit_is_refused_with_that_limit(service, name):
    content, limit = FILES[name]
    (service.folder / name).write_text(content())
    done = service.manage("import_levels", name, check=False)
    assert done.returncode == 1
    assert limit in done.stderr
    assert "Traceback" not in done.stderr


def test_an_include_opens_no_file(service):
    # Whoever opened this would wait for ever.
    os.mkfifo(service.folder / "pipe.h")
    (service.folder / "including.c").write_text(f'#include "{service.folder}/pipe.h"\n#include "pipe.h"\n{LOOP % ""}')
    assert "holds" in service.manage("prove", "including.c", "i >= 0").stdout
