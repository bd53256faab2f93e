"""The game through real web and worker processes."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.launcher import Service, wait_until
from tests.support.service import CUBE, FIRST, LEVELS


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    for name in ("cubes", "race", "crash"):
        shutil.copy(LEVELS / "cubes.c", folder / f"{name}.c")
    with Service(folder, LOOPWRIGHT_SUBMIT_RATE="10/hour") as service:
        service.manage("import_levels", "cubes.c", "race.c", "crash.c")
        yield service


def test_two_players_prove_a_level_between_them(service):
    ada, bob, cy = (service.register(name) for name in ("ada", "bob", "cy"))
    assert ada.play("cubes", "second == 6*k + 6")["verdict"] == "detectable"
    assert ada.play("cubes", "cube == cube")["verdict"] == "trivial"
    false = ada.play("cubes", "k <= 5")
    assert false["verdict"] == "false"
    assert [each["name"] for each in false["counterexample"]["inputs"]] == ["steps"]
    waiting = ada.play("cubes", CUBE)
    assert (waiting["verdict"], waiting["points"]) == ("unproved", 0)

    helper, helped = bob.play("cubes", FIRST), ada.verdict(waiting["id"])
    assert (helper["verdict"], helped["verdict"]) == ("novel", "novel")
    restated = cy.play("cubes", "cube - k*k*k == 0")
    assert (restated["verdict"], restated["points"]) == ("duplicate", 0)

    ranked = service.visitor().get("leaderboard/", level="cubes").json()["results"]
    assert {each["name"]: each["points"] for each in ranked} == {"ada": helped["points"], "bob": helper["points"]}
    assert "loop invariant" in service.visitor().get("levels/cubes/proof/").text


def test_of_players_who_send_the_same_assertion_at_once_one_is_paid(service):
    players = [service.register(f"racer {number}") for number in range(12)]
    with ThreadPoolExecutor(len(players)) as threads:
        played = list(threads.map(lambda player: player.play("race", f"{CUBE} && {FIRST}"), players))
    assert [each["id"] for each in played if each["points"]] == [min(each["id"] for each in played)]


def test_the_submission_limit_holds_under_a_race(service):
    token = service.register("hasty").token

    def submit(_):
        return service.visitor(token).post("levels/race/assertions/", text="k == k").status_code

    with ThreadPoolExecutor(8) as threads:
        assert sorted(threads.map(submit, range(24))) == [202] * 10 + [429] * 14


def test_a_level_goes_on_after_its_workers_are_killed(service):
    player = service.register("patient")
    workers = service.workers()
    submitted = [player.submit("crash", f"k <= {bound}") for bound in range(5)]
    for worker in workers:
        os.kill(worker, signal.SIGKILL)
    submitted.append(player.submit("crash", "k <= 5"))
    assert workers
    assert [player.verdict(each)["verdict"] for each in submitted] == ["false"] * 6


def test_the_docs_page_and_the_admin_get_their_static_files(service):
    http = service.visitor().http
    docs = http.get(f"{service.url}/api/v1/docs/")
    assert (docs.status_code, "https://" in docs.text) == (200, False)
    for file in ("admin/css/base.css", "drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"):
        assert http.get(f"{service.url}/static/{file}").status_code == 200


def test_a_port_that_is_taken_gets_a_clear_message(service):
    done = service.manage("serve", "--port", service.port, check=False)
    assert done.returncode == 1
    assert "already in use" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_pack_is_served_and_nothing_outlives_serve(tmp_path):
    shutil.copy(LEVELS / "cubes.c", tmp_path)
    (tmp_path / "pack.toml").write_text('[cubes]\ntitle = "Cubes"\ndifficulty = 1\nhint = "Add."\ntutorial = 1\n')
    service = Service(tmp_path, LOOPWRIGHT_PACK=tmp_path)
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        with service:
            assert [each["title"] for each in service.visitor().get("levels/").json()["results"]] == ["Cubes"]
            assert service.register(ending.name).play("cubes", "k == k")["verdict"] == "trivial"
            service.process.send_signal(ending)
            wait_until(lambda: not service.pids(), 20, "every process to end")
    assert "createsuperuser" in service.log()
    assert "Traceback" not in service.log()
