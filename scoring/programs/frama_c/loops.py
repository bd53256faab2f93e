"""`loop invariant`, `loop assigns` and `loop variant` for each loop of the source."""

from collections.abc import Sequence

from pycparser import c_ast

from scoring.assertions.tree import COMPARISONS, Node, fold, free_names, num, var, walk, with_args
from scoring.errors import Refusal
from scoring.programs.c.front_end import Reading
from scoring.programs.c.lowering.draft import LoopSite
from scoring.programs.c.syntax import descendants
from scoring.programs.frama_c.edits import Edits
from scoring.programs.frama_c.logic import PREFIX, printed
from scoring.programs.frama_c.partiality import spelled_out
from scoring.programs.frama_c.reserved import with_unreserved_variables
from scoring.programs.frama_c.unfoldings import unfoldings

EVERY_INDEX = f"{PREFIX}every_index"
# WP refuses the open range `a[..]` on a pointer.
EVERY_INDEX_MACRO = f"#define {EVERY_INDEX} {-(2**63)} .. {2**63 - 1}"


def annotate_loop(
    reading: Reading, edits: Edits, number: int, invariants: Sequence[Node], measure: Sequence[Node] = ()
) -> None:
    site, unit = reading.sites[number], reading.unit
    if isinstance(site.node, c_ast.Label):
        raise Refusal("cannot export a loop that a goto makes, since ACSL has no invariant for one", line=site.line)
    place = unit.place(site.node)
    keyword = unit.tokens[place]
    # An annotation before a macro's name does reach a loop that the macro starts with.
    if keyword.from_macro and unit.tokens[place - 1].offset == keyword.offset and unit.tokens[place - 1].text[0] != "#":
        edits.written(place, "a loop")
    arrays = [column.name for column in reading.program.scopes[number].columns if column.kind == "array"]
    inlined = site.function != reading.program.function
    endless, stated = _endless_arrays(reading, site), list[Node]()
    others = site.names.keys() - site.cells.keys()
    for formula in (with_unreserved_variables(each, unit, others) for each in invariants):
        if endless.isdisjoint(free_names(formula)):
            stated += spelled_out(formula)
        elif formula.op not in COMPARISONS or all(node.op != "len" for node in walk(formula)):
            stated.append(formula)
    kept = dict.fromkeys(_with_known_lengths(each, site) for each in stated)
    steps = unfoldings(kept, {column.name for column in reading.program.scopes[number].columns if column.changes})
    clauses = [f"admit loop invariant {printed(each, arrays, inlined=inlined)};" for each in steps]
    clauses += [f"loop invariant {printed(each, arrays, inlined=inlined)};" for each in kept]
    clauses.append("loop assigns " + (", ".join(_assigned(reading, number)) or "\\nothing") + ";")
    fitted = (_with_known_lengths(with_unreserved_variables(each, unit, others), site) for each in measure)
    if parts := [printed(each, arrays, inlined=inlined, as_number=True) for each in fitted]:
        # ACSL has no clause for a measure of several parts.
        clauses.append(f"// decreases {', '.join(parts)}\n" if parts[1:] else f"loop variant {parts[0]};")
    indent = edits.indent_at(keyword.offset)
    edits.insert(keyword.offset, "/*@ " + f"\n{indent}    ".join(clauses) + f" */\n{indent}")


def _assigned(reading: Reading, number: int) -> list[str]:
    program, site, places = reading.program, reading.sites[number], []
    for column in program.scopes[number].columns:
        if column.changes and not column.earlier:
            cell = site.cells[column.name]
            whole = "" if not cell.is_array else f"[{EVERY_INDEX}]" if cell.length is None else "[..]"
            places.append(column.name + whole)
    inside = {id(node) for node in descendants(site.node.stmt)}
    moved = {each.cell.variable for each in reading.draft.arrays if id(each.node) in inside}
    return [*places, *(name for name, cell in site.cells.items() if cell.variable in moved)]


def _with_known_lengths(formula: Node, site: LoopSite) -> Node:
    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        if node.op != "len":
            return with_args(node, args)
        name = site.earlier[args[0].name][1] if args[0].name in site.earlier else args[0].name
        cell = site.cells[name]
        if cell.length is not None:
            return num(cell.length)
        return node if cell.kind == "pointer" else Node("len", (var(name),))

    return fold(formula, rebuild)


def _endless_arrays(reading: Reading, site: LoopSite) -> set[str]:
    """The columns of arrays that may have any length.

    `i <= len(a)` can hold of those only because a bad index ends a run. WP has no such rule, and no need of the fact.
    """
    clauses = reading.unit.functions[reading.program.function].clauses
    if reading.program.integers == "checked" or any("len" in each.words for each in clauses):
        return set()
    chosen = {
        each.cell.variable
        for each in reading.draft.arrays
        if each.cell.kind == "parameter" and not free_names(each.length) <= {c.variable for c in each.cells.values()}
    }
    names = {name for name, cell in site.cells.items() if cell.variable in chosen}
    return names | {column for column, (_, name) in site.earlier.items() if name in names}
