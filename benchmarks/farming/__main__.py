"""A bot with no insight farms the pack through the public API. What share of the points does it take?

python -m benchmarks.farming CACHE [--levels SLUG...] [--submissions N] [--show]

CACHE is a folder that keeps the prepared levels between runs, and may be the one that benchmarks.campaign uses.
"""

import argparse
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import django
from django.core.management import call_command
from django.db import connections

from benchmarks.farming.farmer import Farmer
from tests.support.launcher import Service, Visitor
from tests.support.pack import FOLDER

SETTINGS = {"LOOPWRIGHT_SUBMIT_RATE": "100000/min", "LOOPWRIGHT_WEB_WORKERS": 1, "LOOPWRIGHT_JUDGE_WORKERS": 1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--levels", nargs="+", default=(), metavar="SLUG", help="only these")
    parser.add_argument("--submissions", type=int, default=200, help="the most on one level")
    parser.add_argument("--show", action="store_true", help="print each assertion that earned beyond points")
    parser.add_argument("--pack", type=Path, default=FOLDER)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        service = Service(folder, **SETTINGS)
        _load(service, options.pack, options.cache, options.levels)
        with service:
            _farm(service.register("farmer"), options.submissions, show=options.show)


def _load(service: Service, pack: Path, cache: Path, slugs: Sequence[str]) -> None:
    os.environ.pop("DATABASE_URL", None)
    os.environ.pop("REDIS_URL", None)
    os.environ.update(service.environment, DJANGO_SETTINGS_MODULE="config.settings")
    django.setup()
    from benchmarks.prepared import load_pack

    call_command("migrate", verbosity=0)
    load_pack(pack, cache, slugs)
    connections.close_all()


def _farm(player: Visitor, submissions: int, *, show: bool) -> None:
    page = player.get("levels/").json()
    levels = page["results"]
    while page["next"]:
        page = player.http.get(page["next"], timeout=60).json()
        levels += page["results"]
    total: Counter[str] = Counter()
    by_recipe: dict[str, Counter[str]] = defaultdict(Counter)
    print(f"{'level':24}{'sent':>6}{'points':>9}{'of':>9}{'beyond':>9}{'of':>9}  goal     termination")
    for level in (each for each in levels if each["points_left"]):
        played = Farmer(player, level["slug"], submissions).farm()
        taken = Counter({name: level[name] for name in ("points_left", "beyond_left")})
        for recipe, verdict in played:
            for tally in (taken, by_recipe[recipe]):
                tally.update(sent=1, points=verdict["points"], beyond=verdict["beyond"])
        total.update(taken)
        after = player.get(f"levels/{level['slug']}/").json()
        goal = f"{after['goal']:9}{after['termination']}"
        print(_line(level["slug"], taken, "points", "points_left", "beyond", "beyond_left"), "", goal, flush=True)
        for recipe, verdict in played:
            if show and verdict["beyond"]:
                print(f"    {verdict['beyond']} by {recipe}, at loop {verdict['loop']}: {verdict['text']}", flush=True)
    print(f"\n{'recipe':24}{'sent':>6}{'points':>9}{'beyond':>9}")
    for recipe, taken in by_recipe.items():
        print(_line(recipe, taken, "points", "beyond"))
    print()
    for kind in ("points", "beyond"):
        offered = total[f"{kind}_left"]
        print(f"{kind}: {total[kind]:,} of {offered:,}, {total[kind] / max(offered, 1):.1%}")


def _line(name: str, tally: Counter[str], *columns: str) -> str:
    return f"{name:24}{tally['sent']:6}" + "".join(f"{tally[column]:9,}" for column in columns)


if __name__ == "__main__":
    main()
