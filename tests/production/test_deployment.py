"""The compose file's commands and environment, on real PostgreSQL and Redis."""

import os
import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Barrier

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.launcher import session, wait_until
from tests.support.records import queued, rows
from tests.support.service import CUBE, FIRST, LEVELS
from tests.support.stack import COMPOSE, PLAIN_HTTP, RUNNING, Stack, compose_config, compose_services

METRICS_TOKEN = "for the scraper"


@pytest.fixture(scope="module")
def stack(tmp_path_factory, postgres, redis):
    folder = tmp_path_factory.mktemp("stack")
    for slug in ("cubes", "race"):
        shutil.copy(LEVELS / "cubes.c", folder / f"{slug}.c")
    (folder / "pack.toml").write_text(
        "".join(f'[{slug}]\ntitle = "Cubes"\ndifficulty = 1\nhint = "Add."\n' for slug in ("cubes", "race"))
    )
    dotenv = PLAIN_HTTP | {"LOOPWRIGHT_METRICS_TOKEN": METRICS_TOKEN}
    chosen = {"LOOPWRIGHT_PACK": folder, "LOOPWRIGHT_DETECTOR_SECONDS": 3, "LOOPWRIGHT_SIGN_IN_RATE": "5/hour"}
    with Stack(folder, postgres.new_database(), redis.url, dotenv, **chosen) as stack:
        wait_until(lambda: len(stack.visitor().get("levels/").json()["results"]) == 2, 120, "the pack", every=0.5)
        yield stack


@contextmanager
def paused(pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


def at_once(action, arguments):
    start = Barrier(len(arguments))

    def act(argument):
        start.wait()
        return action(argument)

    with ThreadPoolExecutor(len(arguments)) as threads:
        return list(threads.map(act, arguments))


def metrics(stack):
    text = session().get(f"{stack.url}/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {" ".join([each.name.removeprefix("loopwright_"), *each.labels.values()]): each.value for each in samples}


def test_every_lasting_service_has_a_health_check_and_both_stores_a_volume():
    services = compose_services({})
    assert {name for name, each in services.items() if "healthcheck" in each} == {*RUNNING, "postgres", "redis"}
    assert {name for name, each in services.items() if "volumes" in each} == {"postgres", "redis"}
    assert re.findall(r"^USER (.*)", COMPOSE.with_name("Dockerfile").read_text(), re.MULTILINE) == ["10001"]


def test_no_two_services_build_the_same_tag():
    tags = [each.get("image", name) for name, each in compose_services({}).items() if "build" in each]
    assert len(set(tags)) == len(tags) > 0


def test_compose_does_not_start_without_its_secrets():
    done = compose_config({})
    assert (done.returncode, "in .env" in done.stderr) == (1, True)


def test_the_production_settings_pass_the_deployment_checks_and_need_https(tmp_path, postgres, redis):
    stack = Stack(tmp_path, postgres.new_database(), redis.url, dotenv={})
    assert "no issues (0 silenced)" in stack.manage("check", "--deploy", "--fail-level", "WARNING").stdout
    stack.manage("load_pack")
    stack.launch("web")
    try:
        wait_until(stack.answers, 60, "/healthz", every=0.1)
        http, page = session(), f"{stack.url}/admin/login/"
        assert http.get(f"{stack.url}/healthz", headers={"Host": "a-load-balancer"}).status_code == 200
        assert http.get(page, allow_redirects=False).headers["Location"].startswith("https://")
        proxied = http.get(page, headers={"X-Forwarded-Proto": "https"})
        assert "Strict-Transport-Security" in proxied.headers
        assert "Secure" in proxied.headers["Set-Cookie"]
        assert http.get(f"{stack.url}/metrics").status_code == 404
    finally:
        stack.stop()


@pytest.mark.parametrize("name", RUNNING)
def test_a_running_service_passes_its_health_check(stack, name):
    assert wait_until(lambda: stack.passes_health_check(name), 30, f"{name} to be healthy", every=0.5)


def test_a_worker_that_is_stuck_fails_its_health_check(stack):
    with paused(stack.pids("background")):
        os.utime(stack.folder / "background.heartbeat", (0, 0))
        assert not stack.passes_health_check("background")
    assert wait_until(lambda: stack.passes_health_check("background"), 30, "a heartbeat", every=0.5)


def test_of_fifty_players_who_send_the_winning_assertion_at_once_one_is_paid(stack):
    players = [stack.register(f"racer {number}") for number in range(50)]
    submitted = at_once(lambda player: player.submit("race", f"{CUBE} && {FIRST}"), players)
    played = sorted(
        (player.verdict(each) for player, each in zip(players, submitted, strict=True)), key=lambda a: a["id"]
    )
    assert [each["verdict"] for each in played] == ["novel"] + ["duplicate"] * 49
    assert [each["points"] > 0 for each in played] == [True] + [False] * 49
    ranked = stack.visitor().get("leaderboard/", level="race").json()["results"]
    assert [each["points"] for each in ranked] == [played[0]["points"]]


def test_a_verdict_does_not_wait_for_the_background_worker_and_is_logged_with_its_id(stack):
    with paused(stack.pids("background")):
        stack.manage(
            "shell",
            "--command",
            "from games.services.play.rescoring_requests import request; request({}, dry_run=True)",
        )
        played = stack.register("prompt").play("cubes", "k == k")
        assert metrics(stack)["background_depth"] == 1
    assert wait_until(lambda: f"submission={played['id']} level=cubes verdict=trivial" in stack.log(), 10)
    wait_until(lambda: not metrics(stack)["background_depth"], 60, "the rescoring", every=0.5)


def test_the_limit_on_queued_assertions_holds_across_processes_and_metrics_show_the_queue(stack):
    token, before = stack.register("hasty").token, metrics(stack)

    def submit(number):
        return stack.visitor(token).post("levels/cubes/assertions/", text=f"k <= {number % 3}").status_code

    with paused(stack.pids("worker")):
        assert sorted(at_once(submit, range(64))) == [202] * 50 + [429] * 14
        during = metrics(stack)
    wait_until(lambda: not queued(stack), 60, "the verdicts", every=0.2)
    after = metrics(stack)
    assert [each["queue_depth"] for each in (before, during, after)] == [0, 50, 0]
    assert during["queue_age_seconds"] > after["queue_age_seconds"] == 0
    assert after["verdicts false"] == before["verdicts false"] + 50
    assert after["solver_seconds_total"] > before["solver_seconds_total"]


def test_metrics_need_their_token(stack):
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": f"Token {stack.register('nosy').token}"}):
        assert session().get(f"{stack.url}/metrics", headers=headers).status_code == 401


def test_requests_that_race_with_one_key_store_one_assertion(stack):
    token = stack.register("repeater").token
    submitted = at_once(
        lambda _: stack.visitor(token).post("levels/cubes/assertions/", {"Idempotency-Key": "k"}, text="k >= 0").json(),
        range(12),
    )
    assert {(each["id"],) for each in submitted} == {
        *rows(stack, "SELECT id FROM games_submission WHERE text = 'k >= 0'")
    }
    assert len({each["id"] for each in submitted}) == 1


def test_the_limit_on_sign_ins_holds_under_a_race_whatever_address_is_claimed(stack):
    def sign_in(number):
        headers = {"X-Forwarded-For": f"192.0.2.{number}"}
        return stack.visitor().post("tokens/", headers, name="nobody", password="a wrong one").status_code

    assert at_once(sign_in, range(16)).count(429) == 11
