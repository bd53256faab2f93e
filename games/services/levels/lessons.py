"""When a lesson is learnt, by what its hint asks for. The page's lesson.js reads a hint in the same way."""

import re
from collections.abc import Collection

STEP = re.compile(r"\btype `([^`]+)`", re.IGNORECASE)
TAUGHT = re.compile(r"\bverdict is (\w+)", re.IGNORECASE)


def learnt(hint: str, judged: Collection[tuple[str, str]]) -> bool:
    """`judged` has each assertion's text and verdict. A lesson of one step is also learnt by reaching its verdict."""
    steps, taught = STEP.findall(hint), TAUGHT.search(hint)
    if len(steps) <= 1 and taught and any(verdict == taught[1] for _, verdict in judged):
        return True
    tried = {"".join(text.split()) for text, _ in judged}
    return bool(steps) and all("".join(step.split()) in tried for step in steps)


def asks_for_something(hint: str) -> bool:
    return bool(STEP.search(hint) or TAUGHT.search(hint))
