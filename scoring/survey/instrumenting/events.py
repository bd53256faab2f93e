"""A function as a graph of what it does to memory."""

from dataclasses import dataclass, field
from typing import Literal

from scoring.survey.instrumenting.places import ReadableSpot

# What a store writes. Bytes may be part of anything, and a whole struct may also carry unset fields.
Stored = Literal["integer", "pointer", "bytes", "whole", "other"]


@dataclass(eq=False)
class Event:
    """By itself it does nothing, and any of its successors may come next."""

    successors: list["Event"] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class Load(Event):
    spot: ReadableSpot


@dataclass(eq=False, kw_only=True)
class Put(Event):
    spot: ReadableSpot | None
    stored: Stored
    # Whether `spot` is sure to name what was written, once the store is done.
    settles: bool = True


@dataclass(eq=False, kw_only=True)
class Unset(Event):
    """A declaration."""

    spot: ReadableSpot


@dataclass(eq=False, kw_only=True)
class Upheaval(Event):
    """Anything behind a pointer may be changed or freed, and the run may end here."""

    # After free, any pointer may dangle.
    frees: bool = False
    # After setjmp, not even the variables can be trusted.
    total: bool = False


@dataclass(eq=False, kw_only=True)
class Narrowing(Event):
    """Control leaves a block. Only these variables, and the static ones, live on."""

    living: frozenset[int]


@dataclass(eq=False, kw_only=True)
class PureTest(Event):
    """A condition that can be evaluated again, with no effect. The first successor is taken if it holds."""

    text: str
    reads: list[ReadableSpot]


@dataclass(eq=False, kw_only=True)
class Stop(Event):
    """Where a row is recorded."""

    # "entry", "exit", or "loop" and a number, which is given once all the loops are known.
    point: str
    line: int
    # The variable that each name means here, or None for a name that is no variable.
    names: dict[str, int | None]
    # Each replaces a span of the file's bytes. ROW in its text stands for the call that records.
    edits: list[tuple[int, int, str]]
    # Whether `lw_result` holds what is being returned.
    has_result: bool = False


ROW = "\0"
