"""A whole campaign through HTTP, Redis, Celery and PostgreSQL, beside an empty insert and an empty task.

python -m benchmarks.campaign CACHE [--submissions N] [--paced N]

CACHE is a folder that keeps the prepared levels between runs. Players and levels are loaded before the clock starts.
The campaign is sent as fast as it is taken. Then more of the same mix arrives at random times, at half of the rate that
scores 48,244 in 8 minutes, and each is timed from when it was due to be sent to the time stored with its verdict.
"""

import argparse
import json
import random
import time
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import redis
from django.db.models import Sum

from benchmarks import load
from benchmarks.crowd import MIX, Attempt, Crowd, stages_of
from benchmarks.deployment import Deployment, deployment
from tests.support.launcher import wait_until
from tests.support.pack import FOLDER, SOLUTIONS

SUBMISSIONS, PLAYERS, TARGET_SECONDS = 48_244, 7_000, 480
CONNECTIONS = 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--submissions", type=int, default=SUBMISSIONS)
    parser.add_argument("--players", type=int, default=PLAYERS)
    parser.add_argument("--paced", type=int, default=6_000, help="submissions in the latency run")
    parser.add_argument("--rate", type=float, default=SUBMISSIONS / TARGET_SECONDS / 2, help="of them a second")
    parser.add_argument("--empty", type=int, default=10_000, help="requests in the baseline")
    parser.add_argument("--pack", type=Path, default=FOLDER)
    options = parser.parse_args()

    with deployment() as deployed:
        attempts = list(_crowd(options.pack, options.cache).campaign(options.submissions + options.paced))
        tokens, choose = _register(options.players), random.Random(0)
        requests = [
            load.request(
                f"/api/v1/levels/{each.level}/assertions/",
                tokens[place] if place < len(tokens) else choose.choice(tokens),
                {"text": each.text, "loop": each.loop},
            )
            for place, each in enumerate(attempts)
        ]
        with deployed.stack:
            each_takes = _campaign(deployed, attempts[: options.submissions], requests[: options.submissions])
            if options.paced:
                _paced(deployed, requests[options.submissions :], options.rate)
            troubles = [line for line in deployed.stack.log().splitlines() if " WARNING " in line or " ERROR " in line]
            print(f"Warnings and errors in the log: {len(troubles)}", *troubles[:5], sep="\n  ")
        if options.empty:
            print(f"The campaign takes {each_takes / _empty(deployed, options.empty):.2f} times as long for each.")


def _crowd(pack: Path, cache: Path) -> Crowd:
    from benchmarks.prepared import load_pack
    from games.services.play.pools import puzzle_of

    levels = {
        level.slug: stages_of(level.slug, level.practice, puzzle_of(level), level.pools.get().view)
        for level in load_pack(pack, cache)
    }
    return Crowd(levels, {slug: table["solution"] for slug, table in SOLUTIONS.items()})


def _register(count: int) -> list[str]:
    from games.services.accounts import players

    return [players.register(f"player {number}")[1] for number in range(count)]


def _submit(deployed: Deployment, requests: Sequence[bytes], offsets: Sequence[float] = ()) -> list[load.Reply]:
    """Returns once every one has its verdict."""
    from games.models import Submission

    replies = load.send(deployed.stack.port, requests, CONNECTIONS, offsets)
    if refused := [each for each in replies if each.status != 202]:
        raise SystemExit(f"{len(refused)} submissions were refused, the first with {refused[0]}")
    wait_until(lambda: not Submission.objects.filter(status="queued").exists(), 3600, "the verdicts", every=0.25)
    return replies


def _campaign(deployed: Deployment, attempts: Sequence[Attempt], requests: Sequence[bytes]) -> float:
    from games.models import Pool, Submission

    count, start = len(attempts), time.time()
    with deployed.meter() as meter:
        replies = _submit(deployed, requests)
    players, levels = (Submission.objects.values(field).distinct().count() for field in ("player", "level"))
    print(f"{count:,} submissions from {players:,} players on {levels} levels")
    print(f"  distinct texts: {len({each.text for each in attempts}) / count:.1%}")
    written = Counter(each.kind for each in attempts)
    print("  written as:", ", ".join(f"{kind} {written[kind] / count:.1%}" for kind in MIX))
    verdicts = Counter(Submission.objects.values_list("verdict", flat=True))
    print("  judged as: ", ", ".join(f"{verdict} {number / count:.1%}" for verdict, number in verdicts.most_common()))
    print(f"  all accepted in {max(each.due + each.seconds for each in replies) - start:.1f} s")
    print(f"  all scored in {meter.seconds:.1f} s, {count / meter.seconds:.0f} a second")
    spent = Pool.objects.values_list("level__slug").annotate(seconds=Sum("solver_seconds")).order_by("-seconds")
    slowest = ", ".join(f"{slug} {seconds:.0f}" for slug, seconds in spent[:6])
    print(f"  in the engine: {sum(seconds for _, seconds in spent):.0f} s ({slowest})")
    _print_use(meter, count)
    return meter.seconds / count


def _paced(deployed: Deployment, requests: Sequence[bytes], rate: float) -> None:
    from games.models import Submission

    arrivals = random.Random(0)
    with deployed.meter() as meter:
        replies = _submit(deployed, requests, list(accumulate(arrivals.expovariate(rate) for _ in requests)))
    scored = {pk: at.timestamp() for pk, at in Submission.objects.values_list("pk", "scored_at") if at}
    print(f"{len(requests):,} more at {rate:.0f} a second")
    print("  submit to 202:    ", load.percentiles([each.seconds for each in replies]))
    print("  submit to verdict:", load.percentiles([scored[json.loads(r.body)["id"]] - r.due for r in replies]))
    _print_use(meter, len(requests))


def _empty(deployed: Deployment, count: int) -> float:
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE empty (id bigserial PRIMARY KEY)")
    deployed.stack.environment["DJANGO_SETTINGS_MODULE"] = "benchmarks.empty_settings"
    with deployed.stack, redis.Redis.from_url(deployed.redis.url) as broker, deployed.meter() as meter:
        replies = load.send(deployed.stack.port, [load.request("/empty/", body={})] * count, CONNECTIONS)
        wait_until(lambda: not broker.llen("live"), 600, "the empty tasks", every=0.05)
    assert {each.status for each in replies} == {202}
    print(f"{count:,} empty inserts and tasks in {meter.seconds:.1f} s, {count / meter.seconds:.0f} a second")
    _print_use(meter, count)
    return meter.seconds / count


def _print_use(meter: load.Meter, count: int) -> None:
    shares = ", ".join(f"{name} {1000 * seconds / count:.2f}" for name, seconds in meter.cpu.items())
    print(f"  CPU each: {1000 * sum(meter.cpu.values()) / count:.1f} ms ({shares})")
    print("  largest process, MB:", ", ".join(f"{name} {size:.0f}" for name, size in meter.megabytes.items()))


if __name__ == "__main__":
    main()
