"""Which lessons a level calls for, and when a lesson is learnt, by what its hint asks for."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Q

from games.models import Level, LevelData, Submission
from games.models.levels import Goal

STEP = re.compile(r"\btype `([^`]+)`", re.IGNORECASE)
TAUGHT = re.compile(r"\bverdict is (\w+)", re.IGNORECASE)


def needed_for(levels: Collection[Level]) -> list[Level]:
    """The tutorial, without the lessons on termination or on contracts where none of these levels has any."""
    ready = Level.objects.filter(state=Level.State.READY, private=False, practice=True, tutorial__isnull=False)
    tutorial, topics = list(ready), defaultdict[int, set[str]](set)
    data = LevelData.objects.filter(level__in=[*tutorial, *levels])
    for level, termination, loops in data.values_list("level", "level__termination", "loops"):
        topics[level] |= {"termination"} if termination != Goal.NONE else set()
        topics[level] |= {"contracts" for each in loops if each.get("function")}
    wanted = {topic for level in levels for topic in topics[level.pk]}
    return [lesson for lesson in tutorial if topics[lesson.pk] <= wanted]


def learnt(players: Q, lessons: Iterable[Level]) -> set[tuple[int | None, int]]:
    """The players and their lessons, wherever they were played, since nobody should have to do a lesson twice.

    One whose hint asks for nothing is learnt by settling its goal or, if it has none, by any verdict.
    """
    hints = {each.pk: each.hint for each in lessons}
    judged = defaultdict(list)
    found: set[tuple[int | None, int]] = set()
    sent = Submission.objects.filter(players, level__in=list(hints)).exclude(verdict="")
    fields = "player", "level", "text", "verdict", "pool__goal", "pool__termination"
    for player, level, text, verdict, goal, termination in sent.values_list(*fields):
        judged[player, level].append((text, verdict))
        if goal == Goal.NONE and termination in (Goal.PROVED, Goal.REFUTED):
            found.add((player, level))
        if goal == Goal.PROVED or (goal != Goal.OPEN and not _asks_for_something(hints[level])):
            found.add((player, level))
    return found | {key for key, assertions in judged.items() if _followed(hints[key[1]], assertions)}


def _followed(hint: str, judged: Collection[tuple[str, str]]) -> bool:
    """`judged` has each assertion's text and verdict. A lesson of one step is also learnt by reaching its verdict."""
    steps, taught = STEP.findall(hint), TAUGHT.search(hint)
    if len(steps) <= 1 and taught and any(verdict == taught[1] for _, verdict in judged):
        return True
    tried = {_squeezed(text) for text, _ in judged}
    return bool(steps) and all(_squeezed(step) in tried for step in steps)


def _squeezed(text: str) -> str:
    """An assertion is stored without the `2:` or `f:` that aimed it."""
    return re.sub(r"^\w+(?:\(\))?:(?!:)", "", "".join(text.split()))


def _asks_for_something(hint: str) -> bool:
    return bool(STEP.search(hint) or TAUGHT.search(hint))
