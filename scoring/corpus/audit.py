"""Audits a corpus in one pass: parse each assertion, judge its shape by every set of rules, and count."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path

from scoring.assertions.notation.stormbound_notation import (
    CONSTRUCTORS,
    Skeleton,
    parse_stormbound,
    skeleton,
    stormbound_skeleton,
)
from scoring.corpus.entries import CorpusEntry
from scoring.corpus.meaning import Meanings
from scoring.corpus.rules import BUILT_IN, Rules, load_rules, shape_of
from scoring.corpus.sources import LAYOUT, read_corpus
from scoring.corpus.tally import Profile, Result, Tally
from scoring.errors import InvalidAssertion, Refusal

# What Figure 12 of the thesis counts as an assertion's parameters, and FAnd, which its corpus did not have.
PARAMETERS = frozenset(
    {"Add", "Sub", "Mul", "Div", "Mod", "Deref", "SizeOf", "ArrayIx"}
    | {"FNot", "FOr", "FAnd", "FEq", "FGt", "FNeq", "FValid"}
)
# Most assertions differ only in names and numbers, so the profiles of small ones are remembered.
REMEMBERED = 4096
SMALL = 40

_built_in = cache(load_rules)


def side_by_side(chosen: Rules) -> list[Rules]:
    """The built-in rules, and the chosen ones if they are the user's own."""
    return [*map(_built_in, BUILT_IN), *([] if chosen.name in BUILT_IN else [chosen])]


def audit(
    path: Path, rules: Rules, *, logic: bool = False, trees: bool = False, each: Callable[[Result], None] | None = None
) -> Tally:
    """`each` sees every result as it is found, with its tree if `trees` is set. None is kept.

    Raises Refusal if nothing can be read.
    """
    rule_sets = side_by_side(rules)
    tally = Tally([rule_set.name for rule_set in rule_sets], rules.name, logic)
    checker = _Checker(rule_sets, Meanings() if logic else None, trees or logic)
    left_out: Counter[str] = Counter()
    unplaced = False
    for entry in read_corpus(path, left_out):
        result = checker.check(entry)
        tally.add(result)
        unplaced = unplaced or not entry.point
        if each:
            each(result)
    if not tally.readable:
        raise _nothing_read(path, tally)
    tally.notices += [f"{count:,} {reason}." for reason, count in left_out.items()]
    if logic and unplaced:
        tally.notices.append("Assertions that name no program point were taken to share one, in looking for repeats.")
    return tally


def _nothing_read(path: Path, tally: Tally) -> Refusal:
    if tally.problems:
        first = tally.problems[0]
        return Refusal(f"no assertion could be read. At {first.entry.place}: {first.problem}", str(path))
    if path.is_dir() or path.suffix.lower() == ".zip":
        return Refusal(f"no file in it has a path like {LAYOUT}.", str(path))
    return Refusal("there are no assertions in it.", str(path))


class _Checker:
    def __init__(self, rule_sets: Sequence[Rules], meanings: Meanings | None, trees: bool) -> None:
        self.rule_sets, self.meanings, self.trees = rule_sets, meanings, trees
        self.remembered_profile = lru_cache(REMEMBERED)(self.profile)

    def check(self, entry: CorpusEntry) -> Result:
        if entry.problem:
            return Result(entry, problem=entry.problem)
        try:
            tree = parse_stormbound(entry.text) if self.trees else None
            ops = skeleton(tree) if tree else stormbound_skeleton(entry.text)
        except InvalidAssertion as error:
            return Result(entry, problem=str(error), column=error.column)
        profile = (self.remembered_profile if len(ops) <= SMALL else self.profile)(ops)
        if self.meanings is None or tree is None:
            return Result(entry, tree, profile)
        verdict, repeats = self.meanings.judge(tree, entry)
        return Result(entry, tree, profile, logic=verdict, repeats=repeats)

    def profile(self, ops: Skeleton) -> Profile:
        counts = Counter(CONSTRUCTORS.get(op, "Const") for op in ops)
        parameters = sum(count for name, count in counts.items() if name in PARAMETERS)
        shapes = tuple(shape_of(ops, rules) for rules in self.rule_sets)
        return Profile(tuple(counts.items()), counts["Var"], parameters, shapes)
