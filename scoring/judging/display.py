"""States, runs and failures as players see them. Values are strings, since JavaScript rounds large integers."""

from collections.abc import Collection, Iterable, Mapping

from scoring.assertions.causes import Cause
from scoring.assertions.headings import headings_of, shown_value
from scoring.assertions.notation.printing import to_c
from scoring.assertions.scope import Scope, State
from scoring.assertions.tree import Node, free_names
from scoring.judging.moves import Json
from scoring.judging.puzzle.puzzle import Fact
from scoring.level import Inputs, Refutation, Row, SampledLevel
from scoring.programs.form import Assert
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.failures import Failure

MOST_INPUTS = 200


def shown_state(state: State, scope: Scope, formula: Node | None = None) -> dict[str, str]:
    """The loop's variables, and any earlier values that the formula names."""
    named = free_names(formula) if formula else frozenset()
    shown = (each for each in headings_of(scope) if not each.is_earlier or not named.isdisjoint(each.columns))
    return {each.name: each.text(state) for each in shown}


def in_words(state: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value or 'missing'}" for name, value in state.items())


def shown_inputs(inputs: Inputs) -> list[Json]:
    return [{"name": name, "value": shown_value(value)} for name, value in inputs[:MOST_INPUTS]]


def shown_row(row: Row, scope: Scope) -> Json:
    return {"run": row.run, "iteration": row.iteration, "values": shown_state(row.state, scope)}


def shown_refutation(refutation: Refutation, level: SampledLevel) -> Json:
    rows = [{"loop": loop, **shown_row(row, level.loop(loop).scope)} for loop, row in refutation.rows]
    return {"inputs": shown_inputs(refutation.inputs), "line": refutation.line, "text": refutation.text, "rows": rows}


def shown_failure(failure: Failure, scopes: Mapping[int, Scope], loop: int, formula: Node | None = None) -> Json:
    before_loop, before = failure.states[-1] if failure.states else (None, None)
    return {
        "obligation": failure.obligation,
        "before": shown_state(before, scopes[before_loop], formula) if before_loop and before else None,
        "before_loop": before_loop,
        "branches": [{"line": line, "taken": taken} for line, taken in failure.branches],
        "after": None if failure.after is None else shown_state(failure.after, scopes[loop], formula),
        "line": failure.line,
    }


def shown_cause(cause: Cause | None) -> Json | None:
    if cause is None:
        return None
    return {
        "broken": to_c(cause.part),
        "instances": [{"name": name, "value": shown_value(value)} for name, value in cause.instances],
        "reads": [
            {"array": x.array, "index": shown_value(x.index), "length": x.length, "value": shown_value(x.value) or None}
            for x in cause.reads
        ],
    }


def cause_in_words(cause: Json | None) -> str:
    """The quantified values and the elements that a cause has, if any."""
    if cause is None:
        return ""
    instances = [f"{each['name']} = {each['value']}" for each in cause["instances"]]
    reads = [
        f"{each['array']}[{each['index']}] = {each['value']}"
        if each["value"] is not None
        else f"index {each['index']} is outside {each['array']}, whose length is {each['length']}"
        for each in cause["reads"]
    ]
    return ", ".join([*instances, *reads])


def shown_shapes(scope: Scope) -> list[Json]:
    """What a page needs in order to draw each column that is not an integer."""
    return [
        {
            "column": each.name,
            "kind": each.kind,
            "targets": [{"start": start, "columns": columns} for start, columns in each.targets.items()],
        }
        for each in headings_of(scope)
        if each.kind != "integer" and not each.is_earlier
    ]


def shown_loops(level: SampledLevel) -> list[Json]:
    return [
        {
            "number": loop.number,
            "name": loop.name,
            "kind": loop.scope.point,
            "function": loop.scope.function or None,
            "line": loop.line,
            "columns": [each.name for each in headings_of(loop.scope) if not each.is_earlier],
            "earlier_columns": [each.name for each in headings_of(loop.scope) if each.is_earlier],
            "shapes": shown_shapes(loop.scope),
            "rows": [shown_row(row, loop.scope) for row in loop.rows[: loop.shown]],
            "definitions": shown_definitions(loop.scope),
        }
        for loop in level.loops
        if loop.rows
    ]


def shown_definitions(scope: Scope) -> list[Json]:
    """The file's predicates and logic functions that an assertion can use here."""
    return [
        {
            "name": each.name,
            "usage": each.usage,
            "kind": "predicate" if each.is_predicate else "function",
            "text": each.text,
        }
        for overloads in scope.definitions.values()
        for each in overloads
        if not each.unusable
    ]


def goal_parts(level: SampledLevel) -> list[Json]:
    code = level.program.code if level.program else ()
    parts = sorted({(each.line, each.text) for each in code if isinstance(each, Assert)})
    return [{"line": line, "text": text} for line, text in parts]


def shown_facts(facts: Iterable[Fact], needed: Collection[Claim] = ()) -> list[Json]:
    """Those that are `needed` are marked."""
    return [
        {"loop": each.loop, "detector": each.detector, "text": each.text, "proved": each.proved}
        | ({"needed": True} if each.proved and each.claim in needed else {})
        for each in facts
    ]
