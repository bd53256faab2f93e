"""Plays one level: sends the guesses that the rows allow, and learns from each verdict."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any

from benchmarks.farming.clues import Clues
from benchmarks.farming.endings import ENDINGS, Passes, borne_out
from benchmarks.farming.language import Row, meaning, row_of
from benchmarks.farming.recipes import RECIPES
from tests.support.launcher import Visitor

TOGETHER = "counterexamples"
_FAKES, _MOST_PARTS, _MOST_GUESSES = 150, 8, 1_500
# A false guess is refused at once and gives away a row. One that waits costs the judge, and the bot, far more.
_MOST_FALSE, _MOST_FAILED = 30, 2
# For each loop: the measures and divergences from one recipe, and the submissions that are kept for them all.
_MOST_ENDINGS, _KEPT_FOR_ENDINGS = 6, 40


class OutOfSubmissions(Exception):
    pass


def _allows(texts: Iterable[str], row: Row) -> bool:
    return all(meaning(text)(row) for text in texts)


class Plot:
    """What the bot knows of one loop. Its fakes are its guess at the impostors."""

    def __init__(self, level: dict[str, Any], loop: dict[str, Any], earlier: Mapping[str, Sequence[str | None]]):
        self.number, self.known = loop["number"], list(loop["facts"])
        rows = [
            row_of(row["values"] | {name: values[place] or "" for name, values in earlier.items()})
            for place, row in enumerate(loop["rows"])
        ]
        self.clues, self.shown = Clues(level, rows), len(rows)
        runs = defaultdict(list)
        for row, shown in zip(rows, loop["rows"], strict=True):
            runs[shown["run"]].append(row)
        self.runs = list(runs.values())
        places = pairwise((shown["run"], shown["iteration"]) for shown in loop["rows"])
        follows = [later == (run, iteration + 1) for (run, iteration), later in places]
        self.passes = [each for each, is_pass in zip(pairwise(rows), follows, strict=True) if is_pass]
        self.is_unsettled = bool(loop["termination"]) and loop["termination"]["status"] == "open"
        self.changing = [name for name in rows[0] if any(len({r.get(name) for r in run}) > 1 for run in runs.values())]
        if loop["kind"] == "exit":
            self.changing = list(dict.fromkeys([*self.changing, *({"\\result"} & rows[0].keys())]))
        self.fakes = self._forge()
        self.caught: dict[str, int] = {}
        # Guesses that hold on the rows, but were not inductive when they were sent.
        self.shelved: dict[str, None] = {}
        # Passes that broke a guess: the state before, if it was at this loop, and the state after.
        self.steps: list[tuple[Row | None, Row]] = []

    def _forge(self) -> list[Row]:
        choose, rows, fakes = random.Random(0), self.clues.rows, list[Row]()
        for _ in range(20 * _FAKES if self.changing else 0):
            fake, donor = dict(choose.choice(rows)), choose.choice(rows)
            for name in choose.choices(self.changing, k=choose.randint(1, 2)):
                value, change = fake.get(name, 0), choose.choice((-1, 1)) * choose.choice((1, 2, 3, 12, 24, 60, 600))
                if not isinstance(value, tuple):
                    fake[name] = donor.get(name, 0) if choose.random() < 0.3 else value + change
                elif value:
                    place = choose.randrange(len(value))
                    fake[name] = (*value[:place], value[place] + change, *value[place + 1 :])
            if fake not in rows and _allows(self.known, fake):
                fakes.append(fake)
                if len(fakes) == _FAKES:
                    break
        return fakes

    def plausible(self, guesses: Iterable[str]) -> list[str]:
        rows = self.clues.rows
        shortest = sorted(dict.fromkeys(guesses), key=len)
        readable = (each for each in shortest if meaning(each)(rows[0]) not in (..., None, False))
        return list(islice((each for each in readable if all(map(meaning(each), reversed(rows)))), _MOST_GUESSES))

    def _catches(self, text: str) -> int:
        if text not in self.caught:
            self.caught[text] = sum(1 << place for place, fake in enumerate(self.fakes) if not meaning(text)(fake))
        return self.caught[text]

    def best(self, guesses: Sequence[str]) -> list[str]:
        """A few that between them catch the most fakes that are left."""
        left, chosen = (1 << len(self.fakes)) - 1, list[str]()
        for text in self.known:
            left &= ~self._catches(text)
        while guesses and len(chosen) < _MOST_PARTS:
            pick = max(guesses, key=lambda each: (self._catches(each) & left).bit_count())
            if not self._catches(pick) & left:
                break
            chosen.append(pick)
            left &= ~self._catches(pick)
        return chosen

    def next_try(self, guesses: list[str]) -> list[str]:
        """The best, with what excludes each pass that is known to break them. Shelves those that nothing saves."""
        while chosen := self.best(guesses):
            broken: list[str] = []
            for before, after in self.steps * 2:
                broken = [each for each in chosen if not meaning(each)(after)]
                if broken and (before is None or _allows([*self.known, *chosen], before)):
                    helper = before and next((each for each in guesses if not meaning(each)(before)), None)
                    if not helper:
                        broken = [each for each in guesses if not meaning(each)(after)]
                        break
                    chosen.append(helper)
                broken = []
            if not broken:
                return chosen
            self.shelve(guesses, broken)
        return []

    def shelve(self, guesses: list[str], some: Sequence[str]) -> None:
        self.shelved |= dict.fromkeys(some)
        gone = set(some)
        guesses[:] = [each for each in guesses if each not in gone]


class Farmer:
    def __init__(self, player: Visitor, slug: str, submissions: int) -> None:
        self.player, self.slug, self.left = player, slug, submissions
        level = player.get(f"levels/{slug}/").json()
        self.plots = [Plot(level, loop, self._earlier(loop)) for loop in level["loops"]]
        # By the assertion's id.
        self.recipes: dict[int, str] = {}
        self.sent: set[tuple[int, str]] = set()

    def _earlier(self, loop: dict[str, Any]) -> dict[str, list[str | None]]:
        """The page does not show the earlier values, but a preview gives each side of a comparison."""
        replies = {
            name: self.player.post(f"levels/{self.slug}/preview/", text=f"{name} == 0", loop=loop["number"])
            for name in loop["earlier_columns"]
            if not any(re.search(rf"\({re.escape(each['column'])}[,)]", name) for each in loop["shapes"])
        }
        return {name: [row["left"] for row in each.json()["rows"]] for name, each in replies.items() if each.ok}

    def farm(self) -> list[tuple[str, dict[str, Any]]]:
        """Each assertion's recipe and last verdict."""
        unsettled = [plot for plot in self.plots if plot.is_unsettled]
        kept = min(self.left // 2, _KEPT_FOR_ENDINGS * len(unsettled))
        self.left -= kept
        with suppress(OutOfSubmissions):
            for name, recipe in RECIPES.items():
                for plot in self.plots:
                    self._try(plot, name, plot.plausible(recipe(plot.clues)))
            for plot in self.plots:
                refitted = (each for name in ("fits", "splits") for each in RECIPES[name](plot.clues))
                self._try(plot, TOGETHER, plot.plausible([*plot.shelved, *refitted]), failures=2 * _MOST_FAILED)
        # These come last, since a measure may need any of the invariants.
        self.left += kept
        with suppress(OutOfSubmissions):
            for plot in reversed(unsettled):
                self._settle(plot)
        return [(recipe, self.player.verdict(submitted)) for submitted, recipe in self.recipes.items()]

    def _settle(self, plot: Plot) -> None:
        """Sends measures and divergences until one is proved. Each counterexample is one more pass to fit."""
        passes = Passes(plot.clues, plot.changing, plot.runs, plot.passes)
        for name, recipe in ENDINGS.items():
            for text in islice((each for each in recipe(passes) if borne_out(each, passes)), _MOST_ENDINGS):
                answer = self._submit(plot, name, text)
                if answer.get("proved"):
                    return
                example = answer.get("counterexample") or {}
                before = example.get("state") or (example.get("before_loop") == plot.number and example["before"])
                if before and example.get("after"):
                    passes.seen.append((row_of(before), row_of(example["after"])))

    def _try(self, plot: Plot, recipe: str, guesses: list[str], failures: int = _MOST_FAILED) -> None:
        """Houdini, with the service for its prover."""
        falsehoods = _MOST_FALSE
        while failures and falsehoods and (parts := plot.next_try(guesses)):
            answer = self._submit(plot, recipe, " && ".join(f"({part})" for part in parts))
            example = answer.get("counterexample") or {}
            if answer.get("proved") or answer.get("verdict") in ("detectable", "duplicate"):
                plot.known += parts
            elif answer.get("verdict") == "false" and example.get("state"):
                falsehoods -= 1
                inputs = {f"\\at({each['name']}, Pre)": each["value"] for each in reversed(example["inputs"])}
                row = row_of({name: inputs[name] for name in plot.clues.rows[0] if name in inputs} | example["state"])
                plot.clues.rows.append(row)
                guesses[:] = [each for each in guesses if meaning(each)(row)]
            else:
                failures -= 1
                after = row_of(example.get("after") or {})
                if _allows(parts, after) if after else True:
                    plot.shelve(guesses, sorted(parts, key=len)[len(parts) // 2 :])
                else:
                    here = example["before"] and example["before_loop"] == plot.number
                    plot.steps.append((row_of(example["before"]) if here else None, after))

    def _submit(self, plot: Plot, recipe: str, text: str) -> dict[str, Any]:
        """The verdict, or nothing for a repeat or for what the service cannot read."""
        if (plot.number, text) in self.sent and recipe != TOGETHER:
            return {}
        if not self.left:
            raise OutOfSubmissions
        self.left -= 1
        self.sent.add((plot.number, text))
        reply = self.player.post(f"levels/{self.slug}/assertions/", text=text, loop=plot.number)
        if reply.status_code == 400:
            return {}
        reply.raise_for_status()
        self.recipes[reply.json()["id"]] = recipe
        return self.player.verdict(reply.json()["id"], seconds=600)
