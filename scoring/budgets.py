"""Every budget, named, with what it is for.

Budgets are in seconds of CPU time, Z3's included, so a busy machine takes longer and reaches the same verdicts. A
single query is also held to a count of Z3's own steps. The clock is only the last guard, against a process that hangs.
"""

import threading
import time
from dataclasses import dataclass
from typing import Literal, SupportsFloat

from scoring.limits import LIMITS

# The effort of one query, as Z3's `rlimit`. A million steps take about half a second.
LIGHT, NORMAL, HEAVY = 100_000, 600_000, 3_000_000
# A first try at a quantified claim, with its likely hypotheses all at once.
GLANCE = 30_000


def query_seconds(effort: int) -> float:
    """When a query is interrupted, since some of Z3's procedures forget to count their steps."""
    return effort / 400_000 + 0.2


class OutOfTime(Exception):
    """A budget is spent."""


class _Children(threading.local):
    seconds = 0.0


_children = _Children()


def charge(seconds: float) -> None:
    """Count CPU time that another process spent for this thread."""
    _children.seconds += seconds


def spent() -> float:
    """The CPU time of this thread so far, and of the processes that worked for it."""
    return time.thread_time() + _children.seconds


class Deadline:
    """Passes when this thread has spent so much more CPU time."""

    def __init__(self, seconds: SupportsFloat) -> None:
        self._end = spent() + float(seconds)

    @property
    def left(self) -> float:
        return max(0.0, self._end - spent())

    def within(self, seconds: SupportsFloat) -> "Deadline":
        """A deadline for one step, which never outlasts this one."""
        return Deadline(min(float(seconds), self.left))

    def check(self) -> None:
        if not self.left:
            raise OutOfTime


@dataclass(frozen=True)
class Share:
    """A part of one of the operator's limits. It is a number of seconds wherever one is wanted."""

    limit: Literal["judge_seconds", "detector_seconds", "board_seconds"]
    part: float

    def __float__(self) -> float:
        return float(getattr(LIMITS, self.limit) * self.part)


def _of_a_move(sixtieths: float) -> Share:
    """At the default limit, so many seconds."""
    return Share("judge_seconds", sixtieths / 60)


def _of_a_detector(part: float) -> Share:
    return Share("detector_seconds", part)


# The stages of a move, in order.
KNOWN_TO_MACHINES = _of_a_move(5)  # the first rows, and whether it is trivial or detectable
KNOWN_TO_PLAYERS = _of_a_move(6)  # the other rows, the impostors, and whether it is a duplicate
TWIN = _of_a_move(1.5)  # whether a waiting assertion says the same
ENTRY = _of_a_move(2)  # its proof on entry
PRESERVED = _of_a_move(4)  # its proof over a pass
BREAKING_RUN = _of_a_move(3)  # the search for a run that breaks it
DETECTED_BY = _of_a_move(1.5)  # which machines imply it
GOAL_IF_PROVED = _of_a_move(0.5)  # whether it would give the goal
RETRYING = _of_a_move(10)  # proving the waiting claims with its help
PLANTING = _of_a_move(1.5)  # whether those added anything to their proofs
GOAL = _of_a_move(3)  # whether the goal now follows
SHRINKING = _of_a_move(6)  # which assertions the goal's proof needs
VIEW = _of_a_move(0.7)  # the counterexample to the goal that a loop shows
EXPLAINING = _of_a_move(0.3)  # the tree of paths that goes with that, or with an unproved assertion
# A move that used up every stage would still leave a quarter of the limit, for the queries that are under way.
STAGES = (
    KNOWN_TO_MACHINES, KNOWN_TO_PLAYERS, TWIN, ENTRY, PRESERVED, BREAKING_RUN, DETECTED_BY, GOAL_IF_PROVED, RETRYING,
    PLANTING, GOAL, SHRINKING, VIEW, EXPLAINING,
)  # fmt: skip

# The last guard of a move, by the clock. It leaves room for every stage on a machine that is five times overloaded.
HANGING = _of_a_move(240)

# A measure or a divergence has only this stage, BREAKING_RUN and SHRINKING.
TERMINATION = _of_a_move(6)  # its proof
# Where termination is asked, any move may have one more stage.
RETRYING_TERMINATION = _of_a_move(6)  # proving the waiting measures and divergences with its help

# Steps within those stages.
ONLY_BY_RANGES = _of_a_move(1)  # whether a measure that failed would hold within the ranges of C's types
SUSPECT_ROWS = _of_a_move(1)  # looking through the rows for a pass that breaks it
TRIVIAL = _of_a_move(1)
DETECTABLE = _of_a_move(3.5)
FEWEST_FACTS = _of_a_move(0.2)  # shortening the list that a verdict shows
READABLE_FAILURE = _of_a_move(0.5)  # a counterexample with smaller numbers
CAUSE = _of_a_move(0.2)  # which part of an assertion a state breaks, and at which index
NEWCOMER = _of_a_move(1)  # its try with every hopeful claim assumed
RETRYING_FOR_HELPER = _of_a_move(3)  # in place of RETRYING, for an assertion that can earn nothing
RETRYING_FOR_NOTHING = _of_a_move(1)  # the same, where no waiting one can earn either
LEMMA = _of_a_move(2)  # proving one of the file's lemmas
ONE_CLAIM = _of_a_move(4)  # one claim's turn in Houdini
DROPPING_AN_ASSERTION = _of_a_move(1.5)  # a proof of the goal without it
DROPPING_FACTS = _of_a_move(1.5)  # tidying the proof of its idle facts
DROPPING_A_FACT = _of_a_move(0.3)

# Outside a move.
PROOF = _of_a_move(60)  # the `prove` command
EXPLAINING_A_PROOF = _of_a_move(10)  # its trees of paths
RECHECKING = _of_a_move(15)  # checking one stored proof afresh
IMPLICATION = _of_a_move(8)  # one implication, as the audit asks for
PREVIEW = 0.5  # an assertion on the shown rows, in the web process
EVALUATION = 0.5  # the quantifiers of one assertion on one row
BRIEF_EVALUATION = 0.002  # by the clock: the start of one, which is not counted
RUN = 5.0  # the quantifiers of one run

# Preparing a level.
REFUTING = _of_a_detector(0.2)  # unrolling, for a run that breaks the goal
DETECTOR = _of_a_detector(1)  # one detector's look at the level
ANOTHER_ROUND = _of_a_detector(1)  # after this, the detectors do not see the level again
PROVING_FACTS = _of_a_detector(0.6)  # Houdini on the linear findings, and then on all
INSISTING = _of_a_detector(0.4)  # more effort for the stalled facts that would give the goal
BREAKING_FACTS = _of_a_detector(0.1)  # runs that break the unproved facts
GOAL_BY_MACHINES = _of_a_detector(0.2)  # whether some detectors' facts give the goal
ARGUING = _of_a_detector(0.5)  # our own proofs of one machine's measures and divergences
ONE_PROPOSAL = _of_a_detector(0.15)  # one of them
RANKING_LEMMAS = _of_a_detector(0.25)  # the invariants that `ranking` guesses for its measures
STRENGTHENING = _of_a_detector(0.2)  # from the guesses of `recipes` or `splits` to a proof of the goal
HORN_UNAIDED = _of_a_detector(0.15)  # Spacer, without the others' facts
HORN_ARRAYS = _of_a_detector(0.2)  # Spacer, on a program that reads arrays
HORN_NEEDED = _of_a_detector(0.1)  # whether the others' facts leave it anything to do
HORN_CONFIRMED = _of_a_detector(0.3)  # our own proof of its answer

# Outside machines.
OUTSIDE_COMMAND = 30.0  # by the clock: a command whose table gives no `seconds`
OUTSIDE_MODEL = 120.0  # by the clock: the same for all of a model's rounds
OUTSIDE_GLANCE = 0.05  # by the clock: between looks at whether it has ended
OUTSIDE_ANSWER = _of_a_detector(1)  # reading one answer, and trying it on the rows
OUTSIDE_LINE = _of_a_detector(0.2)  # one line of it
OUTSIDE_OBJECTIONS = _of_a_detector(0.3)  # the failures of induction that a model is shown after a round
IMPORTED_LINE = _of_a_detector(3)  # one line of `import_facts` on the rows

# Boards.
BOARD_MACHINES = Share("board_seconds", 1)  # the exact solver and then `search`, on one board
BOARD_FEASIBLE = Share("board_seconds", 2)  # any assignment that keeps the hard clauses
BOARD_EXACT_PART = 0.2  # not seconds: the part of the machines' time in which whole parts may be solved exactly
BOARD_ANNEALING_PART = 0.6  # not seconds: the part of the rest that goes first to annealing the whole
EXACT_STROKE = 1.5  # the brush `exact`
SEARCH_STROKE = 0.25  # the brush `search`
STROKE_BY_CLOCK = 4.0  # by the clock: the longest that a web thread waits for a brush
BOARD_GRACE = 0.5  # between a solver's deadline and the end of its process
BOARD_SILENCE = 60.0  # by the clock: a solver that has not answered after this,
BOARD_OVERLOAD = 40  # and so many times its budget, is killed

# Z3's process.
Z3_START = 10.0
Z3_READING = 2.0  # a model or a core
Z3_LIGHT = 0.5  # after less work than this, one is reset and not replaced
Z3_GRACE = 1.0  # between an interruption and a kill
Z3_LIFE = 300  # the system then ends it, so a stuck one does not outlive a killed parent for long
Z3_SILENCE = 60.0  # by the clock: one that neither answers nor gets any CPU for so long is killed
