"""A failed step and a tree of paths, for a terminal."""

from collections.abc import Sequence

from rich.console import Console

from scoring.judging.display import cause_in_words, in_words
from scoring.judging.moves import Json

STYLES = {"holds": "green", "fails": "red", "unknown": "yellow"}
_WORDS = {"holds": "closed", "fails": "open", "unknown": "unknown"}


def show_step(failure: Json, console: Console) -> None:
    if failure["before"]:
        console.print(f"    before, at loop {failure['before_loop']}: {in_words(failure['before'])}")
    for branch in failure["branches"]:
        console.print(f"    line {branch['line']}: the test is {str(branch['taken']).lower()}")
    after = failure["after"]
    console.print(f"    after: {in_words(after)}" if after else f"    line {failure['line']} breaks")
    if cause := failure.get("cause"):
        console.print(f"    broken: {cause['broken']}")
        if details := cause_in_words(cause):
            console.print(f"    where {details}")


def show_paths(trees: Sequence[Json], console: Console, *, closed_too: bool, indent: str = "    ") -> None:
    """Paths that are all closed take one line, unless `closed_too`."""
    for tree in trees:
        is_last = tree is trees[-1]
        ways = tree["ways"] if closed_too or tree["status"] != "holds" else []
        where = f"line {tree['line']}: " if tree["line"] else ""
        count = f", {tree['paths']:,} paths" if tree["paths"] > 1 and not ways else ""
        console.print(
            f"{indent}{'└' if is_last else '├'} {where}{tree['text']}  [{_WORDS[tree['status']]}{count}]",
            style=STYLES[tree["status"]],
        )
        show_paths(ways, console, closed_too=closed_too, indent=indent + ("  " if is_last else "│ "))
