"""A class with `own` pools that hands in one level within a minute, through HTTP, Redis, Celery and PostgreSQL.

python -m benchmarks.classroom CACHE [--students N] [--level SLUG] [--same]

CACHE is a folder that keeps the prepared level between runs. Each student sends the level's whole solution once, at a
random time, so every verdict proves the goal and pays the bonus. Each words it differently, unless --same is given.
A verdict is timed from when its submission was due to be sent to the time stored with it.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from benchmarks import load
from benchmarks.deployment import deployment
from scoring.assertions.notation.parsing import parse
from scoring.assertions.notation.printing import to_c
from scoring.assertions.tree import COMPARISONS
from tests.support.launcher import wait_until
from tests.support.pack import FOLDER, SOLUTIONS, moves

CONNECTIONS = 32
TARGET_SECONDS = 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--seconds", type=float, default=60, help="within which they all submit")
    parser.add_argument("--level", default="cubes", help="a level of the pack that has one loop")
    parser.add_argument("--same", action="store_true", help="everyone sends the same text")
    options = parser.parse_args()
    solution = moves(options.level, SOLUTIONS[options.level]["solution"])
    if len({loop for loop, _ in solution}) > 1:
        parser.error(f"the solution of {options.level} is about several loops, so it is not one submission")

    with deployment() as deployed:
        from games.models import Credit, Submission

        requests = []
        for number, token in enumerate(_enrol(options.cache, options.level, options.students)):
            text = " && ".join(_reworded(part, 0 if options.same else number) for _, part in solution)
            body = {"text": text, "loop": solution[0][0], "cohort": "class"}
            requests.append(load.request(f"/api/v1/levels/{options.level}/assertions/", token, body))
        arrivals = random.Random(0)
        offsets = sorted(arrivals.uniform(0, options.seconds) for _ in requests)
        with deployed.stack, deployed.meter() as meter:
            replies = load.send(deployed.stack.port, requests, CONNECTIONS, offsets)
            if refused := [each for each in replies if each.status != 202]:
                raise SystemExit(f"{len(refused)} submissions were refused, the first with {refused[0]}")
            wait_until(lambda: not Submission.objects.filter(status="queued").exists(), 3600, "verdicts", every=0.25)

        scored = {pk: at.timestamp() for pk, at in Submission.objects.values_list("pk", "scored_at") if at}
        waits = [scored[json.loads(each.body)["id"]] - each.due for each in replies]
        results = Counter(Submission.objects.values_list("verdict", "points"))
        print(f"{options.students} students on {options.level} within {options.seconds:.0f} s")
        print(
            "  judged as:", ", ".join(f"{count} {verdict} for {points}" for (verdict, points), count in results.items())
        )
        print(f"  proved the goal: {Credit.objects.count()}")
        print("  submit to 202:    ", load.percentiles([each.seconds for each in replies]))
        print("  submit to verdict:", load.percentiles(waits))
        print(f"  with a verdict within a second: {sum(each <= TARGET_SECONDS for each in waits) / len(waits):.1%}")
        print(
            "  CPU each, ms:", ", ".join(f"{name} {1000 * used / len(waits):.0f}" for name, used in meter.cpu.items())
        )


def _reworded(text: str, number: int) -> str:
    """The same meaning, in a text that no other student sends."""
    formula = parse(text)
    if not number:
        return f"({text})"
    if formula.op in COMPARISONS:
        left, right = map(to_c, formula.args)
        return f"({left}) + {number} {formula.op} ({right}) + {number}"
    return f"({number} > 0 ==> ({text}))"


def _enrol(cache: Path, slug: str, students: int) -> list[str]:
    """Their tokens."""
    from benchmarks.prepared import load_pack
    from games.models import Player
    from games.services.accounts import players
    from games.services.cohorts import arranging, joining

    load_pack(FOLDER, cache, [slug])
    teacher = Player.objects.create(username="teacher", is_staff=True)
    cohort = arranging.create(teacher, slug="class", name="Class", pools="own", levels=[slug])
    registered = [players.register(f"student {number}") for number in range(students)]
    for player, _ in registered:
        joining.join(player, cohort.code)
    return [token for _, token in registered]


if __name__ == "__main__":
    main()
