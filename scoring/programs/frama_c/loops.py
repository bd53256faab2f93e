"""`loop invariant`, `loop assigns` and `loop variant` for each loop of the source."""

from collections.abc import Collection, Iterator, Sequence

from pycparser import c_ast

from scoring.assertions.scope import at
from scoring.assertions.tree import COMPARISONS, Node, free_names, make, split, var, walk
from scoring.errors import Refusal
from scoring.programs.c.annotations import Clause
from scoring.programs.c.front_end import Reading
from scoring.programs.c.lowering.bindings import Cell
from scoring.programs.c.lowering.invariants import loop_clauses
from scoring.programs.c.syntax import descendants
from scoring.programs.frama_c import clauses
from scoring.programs.frama_c.arrays import known_length
from scoring.programs.frama_c.edits import Edits
from scoring.programs.frama_c.logic import PREFIX
from scoring.programs.frama_c.partiality import spelled_out
from scoring.programs.frama_c.terms import Terms
from scoring.programs.frama_c.unfoldings import unfoldings

# WP refuses the open range `a[..]` on a pointer.
ALL_INDICES, EVERY_INDEX = f"{-(2**63)} .. {2**63 - 1}", f"{PREFIX}every_index"


def own_clauses(reading: Reading, number: int) -> list[Clause]:
    """Those of the file's own ACSL annotations of this loop."""
    trailing = {each.start for each in reading.unit.annotations if each.trails}
    found = loop_clauses(reading.draft, reading.sites)
    return [clause for loop, clause in found if loop == number and clause.offset not in trailing]


def stated(terms: Terms, invariants: Sequence[Node]) -> list[Node]:
    """The invariants, and what they say just by having a value."""
    endless, found = _endless_arrays(terms), list[Node]()
    # `loop assigns` says this.
    steady = (each.name for each in terms.scope.columns if not each.changes)
    framed = {make("==", var(each), var(at(each, "LoopEntry"))) for each in steady}
    for formula in (each for each in invariants if each not in framed):
        if endless.isdisjoint(free_names(formula)):
            found += spelled_out(formula)
        elif formula.op not in COMPARISONS or all(node.op != "len" for node in walk(formula)):
            found.append(formula)
    return list(dict.fromkeys(found))


def invariant_clauses(terms: Terms, invariants: Sequence[Node]) -> list[str]:
    kept = stated(terms, invariants)
    steps = unfoldings(kept, {column.name for column in terms.scope.columns if column.changes})
    texts = dict.fromkeys([*terms.whereabouts(changing=True), *map(terms.text, kept)])
    return [*(f"admit loop invariant {terms.text(each)}" for each in steps), *(f"loop invariant {x}" for x in texts)]


def assigned(terms: Terms, every_index: str, *, within_lengths: bool = False) -> list[str]:
    site = terms.site
    inside = {id(node) for node in descendants(site.node.stmt)}
    moved = {each.cell.variable for each in terms.reading.draft.arrays if id(each.node) in inside}
    places = terms.assigned(every_index, within_lengths=within_lengths)
    return [*places, *(name for name, cell in site.cells.items() if cell.variable in moved)]


def check_loop(edits: Edits, terms: Terms) -> None:
    site, unit = terms.site, edits.unit
    if isinstance(site.node, c_ast.Label):
        raise Refusal("cannot export a loop that a goto makes, since ACSL has no invariant for one", line=site.line)
    place = unit.place(site.node)
    keyword = unit.tokens[place]
    # An annotation before a macro's name does reach a loop that the macro starts with.
    if keyword.from_macro and unit.tokens[place - 1].offset == keyword.offset and unit.tokens[place - 1].text[0] != "#":
        edits.written(place, "a loop")


def annotate_loop(edits: Edits, terms: Terms, listed: Sequence[str], measure: Sequence[Node]) -> None:
    offset = edits.unit.tokens[edits.unit.place(terms.site.node)].offset
    indent, (variant, aside) = edits.indent_at(offset), measure_clause(terms, "loop variant", measure)
    lines = filter(None, [aside, clauses.comment([*listed, *variant])])
    edits.insert(offset, "".join(f"{each}\n" for each in lines).replace("\n", f"\n{indent}"))


def measure_clause(terms: Terms, keyword: str, measure: Sequence[Node]) -> tuple[list[str], str]:
    """ACSL has no clause for a measure of several parts, which becomes a plain comment."""
    parts = [terms.text(each, as_number=True) for each in measure]
    return ([], f"/* decreases {', '.join(parts)} */") if parts[1:] else ([f"{keyword} {x}" for x in parts], "")


def with_own_wording(terms: Terms, number: int, invariants: Sequence[Node]) -> list[str]:
    """A loop's clauses. Where `--own` has checked the file's, they stay in its words, which its lemmas use too."""
    program = terms.reading.program
    own = own_clauses(terms.reading, number) if program.options.own else []
    plain = [each for each in own if clauses.is_plain(terms.reading, each, terms.is_inlined)]
    frames = [each for each in own if each.keyword == "loop assigns"]
    kept = [each for each in plain if each.keyword == "loop invariant"]
    kept += frames if all(each in plain for each in frames) else []
    said = set(_said_by(terms, number, {each.line for each in kept}))
    listed = invariant_clauses(terms, [each for each in invariants if not said.issuperset(split(each))])
    listed += [clauses.restated(terms.reading, each, terms.is_inlined) for each in kept]
    if frames and frames[0] in kept:
        return listed
    return [*listed, "loop assigns " + (", ".join(assigned(terms, EVERY_INDEX)) or "\\nothing")]


def _said_by(terms: Terms, number: int, lines: Collection[int]) -> Iterator[Node]:
    program = terms.reading.program
    for each in (*program.own_invariants, *program.own_frames):
        if each.formula and each.loop == number and each.line in lines:
            yield from split(each.formula)


def _endless_arrays(terms: Terms) -> set[str]:
    """The columns of arrays that may have any length.

    `i <= len(a)` can hold of those only because a bad index ends a run. WP has no such rule, and no need of the fact.
    """
    reading, site = terms.reading, terms.site
    contract = reading.unit.functions[reading.program.function].clauses
    if reading.program.integers == "checked" or any("len" in each.words for each in contract):
        return set()
    chosen = {
        each.whole.variable
        for each in reading.draft.inputs
        if isinstance(each.whole, Cell) and not (each.is_string or each.pointers[1:])
        if known_length(reading, each) is None and each.length
    }
    names = {name for name, cell in site.cells.items() if cell.variable in chosen}
    return names | {column for column, (_, name) in site.earlier.items() if name in names}
