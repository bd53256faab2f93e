"""Tells Frama-C each array's length, and that arrays do not overlap.

WP has no model of allocation, so a variable-length array or a call of malloc becomes a call of a stand-in whose
contract says just that.
"""

from pycparser import c_ast

from scoring.assertions.notation.printing import to_c
from scoring.assertions.tree import Node, free_names, make, substitute, var
from scoring.errors import Refusal
from scoring.programs.c.front_end import Reading
from scoring.programs.c.lowering.draft import ArraySite
from scoring.programs.frama_c.edits import Edits
from scoring.programs.frama_c.logic import NAMES, printed
from scoring.programs.frama_c.stand_ins import StandIns

LEN = NAMES["len"]


def describe_arrays(reading: Reading, edits: Edits, stand_ins: StandIns, addressed: bool) -> list[str]:
    """Edit the source where it makes arrays, and give the facts to assume as the entry begins.

    WP keeps a fixed array apart from all others by itself, unless its address is taken, which `addressed` says.
    """
    facts, done = [], set()
    for site in reading.draft.arrays:
        if id(site.node) in done:
            continue
        done.add(id(site.node))
        others = [
            name
            for name, cell in site.cells.items()
            if cell.is_array and name != site.name and cell.type == site.cell.type
            if addressed or cell.length is None
        ]
        if site.cell.kind == "parameter":
            length = _in_source_names(site)
            measured = make("len", var(site.name))
            facts.append(printed(make(">=", measured, 0) if length is None else make("==", measured, length)))
            facts.append(f"\\valid({site.name} + (0 .. {LEN}({site.name}) - 1))")
            earlier = [name for name in others if name < site.name or site.cells[name].lasting]
            facts += [f"\\base_addr({site.name}) != \\base_addr(&{name}[0])" for name in earlier]
        elif site.cell.length is None:
            _allocate(reading, edits, stand_ins, site, others, f"new_{len(done)}")
        elif addressed and site.cell.lasting:
            is_global = any(site.node is each for each in reading.unit.declarations)
            facts += [f"{LEN}({site.name}) == {site.cell.length}"] if is_global else []
        elif addressed:
            apart = [f" && \\base_addr(&{site.name}[0]) != \\base_addr(&{name}[0])" for name in others]
            end = edits.written(edits.end_of_statement(edits.name_place(site.node)), "an array").end
            edits.insert(end, f" /*@ admit {LEN}({site.name}) == {site.cell.length}{''.join(apart)}; */")
    return facts


def _in_source_names(site: ArraySite) -> Node | None:
    names = {cell.variable: var(name) for name, cell in site.cells.items()}
    return substitute(site.length, names) if free_names(site.length) <= names.keys() else None


def _allocate(
    reading: Reading, edits: Edits, stand_ins: StandIns, site: ArraySite, others: list[str], name: str
) -> None:
    unit, element, node = reading.unit, site.cell.type.name, site.node
    gives = [f"n >= 0 && {LEN}(\\result) == n && \\valid(\\result + (0 .. n - 1))"]
    gives += [f"\\base_addr(\\result) != \\base_addr(other{number})" for number in range(len(others))]
    if isinstance(node, c_ast.FuncCall) and node.name.name == "calloc":
        gives.append("\\forall integer k; 0 <= k < n ==> \\result[k] == 0")
    parameters = ", ".join(["long long n", *(f"const {element} *other{number}" for number in range(len(others)))])
    needs = "requires n >= 0" if reading.program.integers == "checked" else ""
    function = stand_ins.declare(name, f"{element} *", parameters, needs, *(f"ensures {each}" for each in gives))
    closing = "".join(f", {each}" for each in others) + ")"
    if isinstance(node, c_ast.FuncCall):
        place, length = unit.place(node), _in_source_names(site)
        if length is None:
            raise Refusal("cannot export an allocation whose size has a side effect", line=unit.line(node))
        start, end = (edits.written(each, "an allocation") for each in (place, unit.partners[place + 1]))
        edits.replace(start.offset, end.end, f"{function}({to_c(length)}{closing}")
        return
    place, words = edits.name_place(node), [each.text for each in unit.tokens]
    measured = (words[at + 1 : at + 4] for at, word in enumerate(words) if word == "sizeof")
    if words[place + 1] != "[" or ["(", site.name, ")"] in measured:
        cause = "cannot export a variable-length array that is made by a typedef or measured by sizeof"
        raise Refusal(cause, line=unit.line(node))
    named, opening, end = (edits.written(at, "an array") for at in (place, place + 1, unit.partners[place + 1]))
    edits.replace(named.offset, opening.end, f"*{site.name} = {function}(")
    edits.replace(end.offset, end.end, closing)
