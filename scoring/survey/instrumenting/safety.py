"""What may be read where a row is recorded.

A spot is read only if the function itself has read or written it on every path there, and nothing since can have
freed it or moved a pointer that leads to it; or if the function is about to read it, which may depend on conditions
that can be tested now. So the copy reads nothing that the original leaves alone.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from scoring.survey.instrumenting.events import Event, Load, Narrowing, PureTest, Put, Stop, Unset, Upheaval
from scoring.survey.instrumenting.places import SCALARS, ReadableSpot

ALWAYS = "1"
# How far ahead of a row its function is followed, in events and in conditions within one another.
_MOST_EVENTS, _MOST_FORKS = 1500, 8

Known = frozenset[ReadableSpot]


@dataclass(frozen=True)
class Exposure:
    """How a function's variables can change behind its back."""

    # Those that a pointer may reach.
    escaped: frozenset[int]
    # Those of inner blocks at whose end memory may go: they have escaped, or have a cleanup.
    fleeting: frozenset[int]
    # Whether another thread may be writing the static ones.
    threaded: bool

    def is_shared(self, spot: ReadableSpot) -> bool:
        return bool(spot.pointers) or spot.root.static or spot.variable in self.escaped

    def may_change(self, event: Put | Unset, spot: ReadableSpot) -> bool:
        """Whether it may write the spot itself."""
        target = event.spot
        if target and (target == spot or target in spot.ancestors):
            return True
        if isinstance(event, Unset) or not self.is_shared(spot) or (target and not self.is_shared(target)):
            return False
        if target and not target.pointers and not spot.pointers:
            return False
        if event.stored in ("bytes", "whole"):
            return True
        if target and target.member and spot.member and target.member[0] == spot.member[0]:
            return target.member == spot.member
        return (event.stored == "pointer") == (spot.sort == "pointer")

    def after(self, event: Event, known: Known) -> Known:
        match event:
            case Load():
                return known | {event.spot}
            case Unset():
                return frozenset(each for each in known if not self.may_change(event, each))
            case Put():
                if event.spot and event.settles and event.spot.sort in SCALARS:
                    known |= {event.spot}
                return frozenset(each for each in known if not self._spoils(event, each))
            case Upheaval():
                known = frozenset(each for each in known if not (event.frees and each.sort == "pointer"))
                return frozenset() if event.total else self._without_pointers(known)
            case Narrowing():
                known = frozenset(each for each in known if each.root.static or each.variable in event.living)
                return known if self.fleeting <= event.living else self._without_pointers(known)
        return known

    def _spoils(self, put: Put, spot: ReadableSpot) -> bool:
        copied_over = put.stored == "whole" and spot.parent is not None and self.may_change(put, spot)
        return copied_over or any(self.may_change(put, each) for each in spot.pointers)

    def _without_pointers(self, known: Known) -> Known:
        return frozenset(each for each in known if not each.pointers and not (self.threaded and each.root.static))


def known_at_stops(entry: Event, at_entry: Iterable[ReadableSpot], exposure: Exposure) -> dict[Stop, Known]:
    """For each stop that can be reached, what is set and valid on every path to it."""
    before, waiting = {entry: frozenset(at_entry)}, [entry]
    while waiting:
        event = waiting.pop()
        known = exposure.after(event, before[event])
        for each in event.successors:
            met = before.get(each, known) & known
            if met != before.get(each):
                before[each] = met
                waiting.append(each)
    return {event: known for event, known in before.items() if isinstance(event, Stop)}


class Foresight:
    """What the function is about to read, before it can have written it."""

    def __init__(self, exposure: Exposure, is_visible: Callable[[ReadableSpot], bool]) -> None:
        self._exposure, self._is_visible, self._events_left = exposure, is_visible, _MOST_EVENTS

    def reads(self, event: Event, passed: tuple[Event, ...] = (), forks: int = 0) -> dict[ReadableSpot, str]:
        """Each with a condition in C under which it is read. That condition is safe to evaluate."""
        found: dict[ReadableSpot, str] = {}
        while self._events_left > 0 and event not in passed and not isinstance(event, Upheaval):
            self._events_left -= 1
            passed += (event,)
            if isinstance(event, Load) and self._is_untouched(event.spot, passed):
                found[event.spot] = ALWAYS
            if len(event.successors) == 1:
                event = event.successors[0]
                continue
            if event.successors and forks < _MOST_FORKS:
                ways = [self.reads(each, passed, forks + 1) for each in event.successors]
                found |= {spot: when for spot, when in self._joined(event, ways, passed).items() if spot not in found}
            break
        return found

    def _is_untouched(self, spot: ReadableSpot, passed: tuple[Event, ...]) -> bool:
        writes = (each for each in passed if isinstance(each, Put | Unset))
        changed = (self._exposure.may_change(each, part) for each in writes for part in (spot, *spot.pointers))
        return self._is_visible(spot) and not any(changed)

    def _joined(
        self, fork: Event, ways: list[dict[ReadableSpot, str]], passed: tuple[Event, ...]
    ) -> dict[ReadableSpot, str]:
        joined = {spot: ALWAYS for spot in ways[0] if all(way.get(spot) == ALWAYS for way in ways)}
        if not isinstance(fork, PureTest) or not all(self._is_untouched(each, passed) for each in fork.reads):
            return joined
        yes, no = ways
        return {spot: f"({fork.text} ? {yes.get(spot, 0)} : {no.get(spot, 0)})" for spot in yes | no} | joined
