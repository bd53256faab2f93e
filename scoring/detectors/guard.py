"""The measures that anyone reads off a loop's condition, its own `loop variant` or the types of its counters."""

from collections.abc import Iterator

from scoring.assertions.tree import COMPARISONS, Node, free_names, make, num, opposite, walk
from scoring.detectors.carrying import plain
from scoring.detectors.landmarks import Landmarks, consequences, landmarks_of, tidied
from scoring.detectors.protocol import Finding, Proposal, Scene
from scoring.programs.form import Branch, Jump
from scoring.programs.proofs.termination.claims import decreases

_MOST_MEASURES = 40


def detect(scene: Scene) -> Iterator[Finding]:
    for marks in (each for each in landmarks_of(scene.level, unserved=True) if each.scope.comes_round):
        scene.deadline.check()
        written = (each.parts for each in marks.program.own_measures if each.place == marks.loop.number and each.parts)
        for parts in written:
            scene.proposals.append(Proposal(decreases(marks.loop.number, *(plain(x, marks.scope) for x in parts))))
        measures = list(dict.fromkeys(_measures(marks)))[:_MOST_MEASURES]
        scene.proposals.extend(Proposal(decreases(marks.loop.number, each)) for each in measures)
    yield from ()


def staying(marks: Landmarks) -> list[Node]:
    """The comparisons on which the loop goes on, a `break`'s too, as they stand and as the head foresees them.

    A recursion may go on on either side of any of its tests.
    """
    if marks.scope.point == "entry":
        return [*marks.tests, *map(opposite, marks.tests)]
    code, end, found = marks.program.code, marks.head.end, list[Node]()
    for place in range(marks.position + 1, end):
        if isinstance(test := code[place], Branch):
            onward = code[place + 1] if place + 1 < end else None
            breaks = isinstance(onward, Jump) and not marks.position <= onward.to < end
            if breaks or test.otherwise >= end:
                condition = opposite(test.condition) if breaks else test.condition
                found += [*consequences(condition), *consequences(marks.needed_for(place, condition))]
    tests = (node for each in found for node in walk(each) if node.op in COMPARISONS)
    return list(dict.fromkeys(each for each in map(marks.in_columns, tests) if each and free_names(each)))


def gaps(test: Node) -> list[Node]:
    """The differences of a comparison's sides that are not negative where it holds, or that may not be."""
    left, right = test.args
    pairs = {"<": [(right, left)], ">": [(left, right)]}.get(test.op[0], [(left, right), (right, left)])
    return [tidied(make("-", *pair)) for pair in pairs]


def _measures(marks: Landmarks) -> Iterator[Node]:
    tests = staying(marks)
    yield from (gap for test in tests for gap in gaps(test) if free_names(gap) & marks.changing)
    # A run ends at an index outside its array.
    for array, index in (node.args for test in tests for node in walk(test) if node.op == "index"):
        if free_names(index) & marks.changing and free_names(index) <= marks.scope.positions.keys():
            yield from (tidied(make("-", make("len", array), index)), index)
    # A loop that never comes round again needs no more than this.
    yield num(0)
    # Where `INT_MAX - x` can be proved at all, it takes no thought.
    for counter in marks.counters:
        kind = marks.program.variables[marks.variables[counter.name]].type
        yield from (make("-", kind.high, counter), tidied(make("-", counter, kind.low)))
