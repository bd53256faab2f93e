"""Which of a file's functions can be the entry."""

from pycparser import c_ast

from scoring.errors import Refusal
from scoring.programs.c.call_graph import CallGraph
from scoring.programs.c.conventions import role_of
from scoring.programs.c.items import Item
from scoring.programs.c.syntax import Unit, descendants, runs_once


def functions_with_loops(unit: Unit) -> list[str]:
    """Those of the file itself, in its order. A recursion counts as a loop."""
    graph, own = CallGraph(unit), ((name, item) for name, item in _defined(unit).items() if unit.is_own(item))
    return [name for name, item in own if _has_loop(name, item, unit) or graph.is_recursive(name)]


def check_syntax(unit: Unit) -> None:
    for item in unit.items:
        if item.refusal and item.is_wrong and unit.is_own(item):
            raise item.refusal


def entry_of(unit: Unit, name: str | None) -> str:
    defined = _defined(unit)
    if name in defined:
        return name
    check_syntax(unit)
    own = [each for each, item in defined.items() if unit.is_own(item)] or list(defined)
    if name is None and (usual := next((each for each in ("mainQ", "main") if each in defined), None)):
        return usual
    choices = [] if name else _outermost_with_loops(unit, defined, own)
    if len(choices) == 1:
        return choices[0]
    if choices:
        raise Refusal(f"the entry is not obvious. Choose it with --function, from: {', '.join(choices)}")
    for item in unit.items:
        # It may be the function that was meant.
        if item.refusal and unit.is_own(item) and unit.tokens[item.end - 1].text == "}":
            raise item.refusal
    if not defined:
        raise Refusal("the file defines no function")
    if name:
        raise Refusal(f'there is no function "{name}". The file defines: {", ".join(own)}')
    raise Refusal("no function in the file has a loop")


def _defined(unit: Unit) -> dict[str, Item]:
    return {each.function: each for each in unit.items if each.function}


def _outermost_with_loops(unit: Unit, defined: dict[str, Item], own: list[str]) -> list[str]:
    graph = CallGraph(unit)
    callees = {name: graph.callees(name) for name in defined}
    looping = {name for name, item in defined.items() if _has_loop(name, item, unit)}
    looping = looping or set(filter(graph.is_called_by_contract, defined))
    while callers := {name for name in defined if callees[name] & looping} - looping:
        looping |= callers
    called = {callee for name in own for callee in callees[name] - {name}}
    return [name for name in own if name in looping - called] or [name for name in own if name in looping]


def _has_loop(name: str, item: Item, unit: Unit) -> bool:
    if item.refusal:
        return any(each.text in ("for", "while") for each in unit.tokens[item.start : item.end])
    labels = set()
    for each in descendants(item.nodes[0]):
        if isinstance(each, c_ast.Label):
            labels.add(each.name)
        goes_back = isinstance(each, c_ast.Goto) and each.name in labels
        if goes_back or (isinstance(each, c_ast.While | c_ast.For | c_ast.DoWhile) and not runs_once(each)):
            return not role_of(name, unit)
    return False
