import re

import pytest

from games.services.levels.pack import read_pack
from tests.support.pack import FOLDER, PACK, moves, played

LESSONS = {
    "counting-down": ["false"],
    "three-jars": ["trivial"],
    "bicycle-shop": ["detectable"],
    "lift-off": ["unproved", "novel"],
    "fair-shares": ["novel"],
    "two-tanks": ["false", "novel"],
    "stack-of-trays": ["novel"],
}
# An assertion in backticks, and the first verdict that the hint names after it.
PROMISE = re.compile(r"`([^`]+)`[^`]*?\b(false|trivial|detectable|duplicate|unproved|novel)\b")


def promises(slug):
    return PROMISE.findall(PACK[slug]["hint"])


def test_the_lessons_come_first_and_are_for_practice():
    first = list(read_pack(FOLDER).items())[: len(LESSONS)]
    assert [(path.stem, options.tutorial, options.practice) for path, options in first] == [
        (slug, number, True) for number, slug in enumerate(LESSONS, 1)
    ]


@pytest.mark.parametrize("slug", LESSONS)
def test_typing_what_the_hint_says_gives_the_verdict_that_it_promises(slug):
    assert [verdict for _, verdict in promises(slug)] == LESSONS[slug]
    match = played(slug, [])
    for text, verdict in promises(slug):
        [(loop, text)] = moves(slug, [text])
        move = match.play(text, loop)
        assert match.judgements[move.id].verdict == verdict


@pytest.mark.parametrize("slug", ["lift-off", "fair-shares", "stack-of-trays"])
def test_the_lessons_on_proof_end_with_everything_proved(slug):
    match = played(slug, [text for text, _ in promises(slug)])
    assert {each.verdict for each in match.judgements.values()} == {"novel"}
    assert match.game.goal == "proved"
