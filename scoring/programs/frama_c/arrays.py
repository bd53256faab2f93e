"""Tells Frama-C each array's length, and that arrays do not overlap.

WP has no model of allocation, so a variable-length array or a call of malloc becomes a call of a stand-in whose
contract says just that.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pycparser import c_ast

from scoring.assertions.tree import Node, fold, free_names, num, substitute, var, with_args
from scoring.errors import Refusal
from scoring.integers import IntegerType
from scoring.programs.c.arithmetic import INT
from scoring.programs.c.front_end import Reading
from scoring.programs.c.lowering.bindings import ArrayType, Binding, Cell, StructType
from scoring.programs.c.lowering.contracts import VALID
from scoring.programs.c.lowering.draft import ArraySite, HeapSite, InputSite
from scoring.programs.c.lowering.layout import columns_of
from scoring.programs.c.lowering.storage import Storage, Stored, leaves_of
from scoring.programs.c.syntax import descendants
from scoring.programs.form import Allocate, Choose, Program, Write
from scoring.programs.frama_c.edits import Edits
from scoring.programs.frama_c.logic import LEN, PREFIX, printed, verbatim
from scoring.programs.frama_c.stand_ins import StandIns


def identity_of(whole: Storage) -> object:
    """As a site's `objects` have it."""
    return whole.variable if isinstance(whole, Cell) else whole


def written_variables(program: Program) -> set[str]:
    """Those that are given more than their first values."""
    writes = [each for each in program.code if isinstance(each, Write)]
    made = Counter(each.target for each in writes if isinstance(each, Allocate | Choose) and each.line)
    changed = {each.target for each in writes if not isinstance(each, Allocate | Choose) and each.line}
    return changed | {name for name, count in made.items() if count > 1}


def known_length(reading: Reading, given: InputSite, *, later: bool = False) -> Node | None:
    """An input's length in the source's terms: as the entry begins, or `later`, when they may have changed."""
    cells = columns_of(reading.draft.opening, reading.draft.arithmetic.difference).cells
    changing = written_variables(reading.program) if later else set()
    names = {x.variable: _term(name, "Pre" if x.variable in changing else None) for name, x in cells.items()}
    if given.length is None or not free_names(given.length) <= names.keys():
        return None
    unsigned = {var(each.variable) for each in cells.values() if each.type.low == 0}

    def plain(node: Node, args: Sequence[Node]) -> Node:
        return args[0] if node.op == "max" and args[0] in unsigned and args[1] == num(0) else with_args(node, args)

    return substitute(fold(given.length, plain), names)


def _term(name: str, label: str | None = None) -> Node:
    return verbatim(f"({name})" if name.startswith("*") else name, label)


def input_facts(reading: Reading, annotations: str, *, sparing: bool) -> list[str]:
    """What is assumed of the entry's pointers. With `sparing`, only what these annotations and the goal may need."""
    written, facts = written_variables(reading.program), list[str]()
    leaves = {
        each.pointers[0]: [leaf for _, leaf, _ in leaves_of(each.whole) if isinstance(leaf, Cell)]
        for each in reading.draft.inputs
    }
    seen = {
        f"&{name}[0]": [cell]
        for name, cell in reading.draft.opening.items()
        if isinstance(cell, Cell) and cell.kind == "array"
    }
    pointers = (each.pointer for site in reading.draft.sites for each in site.regions.values() if each.pointer)
    is_compared = not sparing or any(each.targets[1:] for each in pointers)
    for given in reading.draft.inputs:
        name, own = given.pointers[0], leaves[given.pointers[0]]
        facts += _input(reading, given, annotations, any(each.variable in written for each in own), sparing=sparing)
        for other, cells in seen.items():
            pairs = [(a, b) for a in own for b in cells if a.type.bits == b.type.bits]
            if any(is_compared or {a.variable, b.variable} & written for a, b in pairs):
                facts.append(f"\\base_addr({name}) != \\base_addr({other})")
        seen[name] = own
    return facts


def _input(reading: Reading, given: InputSite, annotations: str, is_written: bool, *, sparing: bool) -> Iterator[str]:
    name, element = given.pointers[0], given.element
    cast = f"({element.name} *)" if isinstance(element, IntegerType) else ""
    pointers = [f"({cast}{x})" if given.is_void else f"({x})" if x.startswith("*") else x for x in given.pointers]
    start = pointers[0] if given.at_start else f"({cast}\\base_addr({name}))"
    length, known = f"{LEN}({'' if cast else '(char *)'}{start})", known_length(reading, given)
    required = (x.words for x in reading.unit.functions[reading.program.function].clauses if x.keyword == "requires")
    is_said = known is not None and any(name in words and not set(VALID).isdisjoint(words) for words in required)
    needs_validity = not sparing or (reading.program.integers == "checked" and not is_said)
    valid = "\\valid" if is_written else "\\valid_read"
    if given.length is None:
        yield from [f"{valid}({pointers[0]})"] * needs_validity
        return
    if known is None:
        if needs_validity or given.is_string or length in annotations.replace(f"\\at({name}, Pre)", name):
            yield f"{int(given.is_string)} <= {length} <= {INT.high}"
    elif not sparing or f"{LEN}(" in annotations:
        yield f"{length} == {printed(known, as_number=True)}"
    else:
        length = printed(known, as_number=True)
    yield from [f"{valid}({start} + (0 .. {length} - 1))"] * needs_validity
    yield from [f"{start}[{length} - 1] == 0"] * given.is_string
    for each in pointers[given.at_start :]:
        yield f"{each} == {start} + ({each} - {start}) && 0 <= {each} - {start} <= {length}"
    if given.at_start and "*)\\base_addr(" in annotations:
        yield f"\\base_addr({name}) == (char *){name}"
    # WP keeps the values of each type apart, and so has to be told that both views are of the same bytes.
    for view in () if is_written else sorted(_views_of(reading, given)):
        yield f"\\forall integer {PREFIX}k; (({view} *){start})[{PREFIX}k] == ({view}){start}[{PREFIX}k]"


def _views_of(reading: Reading, given: InputSite) -> set[str]:
    """The other types that it is read as."""
    return {
        each.pointer.view
        for site in reading.draft.sites
        for each in site.regions.values()
        if each.pointer and each.pointer.view
        if identity_of(given.whole) in map(site.objects.get, each.pointer.targets)
    }


def describe_arrays(reading: Reading, edits: Edits, stand_ins: StandIns, addressed: bool) -> list[str]:
    """Edit the source where it makes arrays, and give the facts about globals to assume as the entry begins.

    WP keeps a fixed array apart from all others by itself, unless its address is taken, which `addressed` says.
    """
    facts = []
    sites = {id(each.node): each for each in reading.draft.arrays[::-1] if each.cell.kind != "parameter"}
    for number, site in enumerate(reversed(sites.values()), 1):
        others = [
            name
            for name, cell in site.cells.items()
            if cell.is_array and name != site.name and cell.type == site.cell.type and name.isidentifier()
            if (addressed or cell.length is None) and _is_declared(reading, name)
        ]
        measured = f"{LEN}(&{site.name}[0]) == {site.cell.length}"
        if site.cell.length is None:
            _allocate(reading, edits, stand_ins, site, others, f"new_{number}")
        elif addressed and site.cell.lasting:
            facts += [measured] * (site.cell == reading.draft.opening.get(site.name))
        elif addressed:
            apart = [f" && \\base_addr(&{site.name}[0]) != \\base_addr(&{name}[0])" for name in others]
            end = edits.written(edits.end_of_statement(edits.name_place(site.node)), "an array").end
            edits.insert(end, f" /*@ admit {measured}{''.join(apart)}; */")
    for each in {id(each.node): each for each in reading.draft.allocations}.values():
        _allocate_anything(reading, edits, stand_ins, each)
    return facts


def _is_declared(reading: Reading, name: str) -> bool:
    """An array that only a moving pointer leads to has a name of Loopwright's making."""
    return name in reading.unit.words


def _size_in_c(reading: Reading, node: c_ast.Node, length: Node, cells: Mapping[str, Cell]) -> str:
    names = {cell.variable: _term(name) for name, cell in cells.items()}
    if not free_names(length) <= names.keys():
        raise Refusal("cannot export an allocation whose size has a side effect", line=reading.unit.line(node))
    return printed(substitute(length, names), as_number=True)


def _replace_call(edits: Edits, call: c_ast.FuncCall, text: str) -> None:
    place = edits.unit.place(call)
    start, end = (edits.written(each, "an allocation") for each in (place, edits.unit.partners[place + 1]))
    edits.replace(start.offset, end.end, text)


def _allocate(
    reading: Reading, edits: Edits, stand_ins: StandIns, site: ArraySite, others: list[str], name: str
) -> None:
    unit, element, node = reading.unit, site.cell.type.name, site.node
    gives = [f"n >= 0 && {LEN}(\\result) == n && \\valid(\\result + (0 .. n - 1))"]
    gives += [f"\\base_addr(\\result) != \\base_addr(other{number})" for number in range(len(others))]
    gives += ["\\base_addr(\\result) == (char *)\\result"] * reading.draft.plan.is_general
    if isinstance(node, c_ast.FuncCall) and node.name.name == "calloc":
        gives.append("\\forall integer k; 0 <= k < n ==> \\result[k] == 0")
    parameters = ", ".join(["long long n", *(f"const {element} *other{number}" for number in range(len(others)))])
    needs = "requires n >= 0" if reading.program.integers == "checked" else ""
    function = stand_ins.declare(name, f"{element} *", parameters, needs, *(f"ensures {each}" for each in gives))
    closing = "".join(f", {each}" for each in others) + ")"
    if isinstance(node, c_ast.FuncCall):
        _replace_call(edits, node, f"{function}({_size_in_c(reading, node, site.length, site.cells)}{closing}")
        return
    place, words = edits.name_place(node), [each.text for each in unit.tokens]
    measured = (words[at + 1 : at + 4] for at, word in enumerate(words) if word == "sizeof")
    if words[place + 1] != "[" or ["(", site.name, ")"] in measured:
        cause = "cannot export a variable-length array that is made by a typedef or measured by sizeof"
        raise Refusal(cause, line=unit.line(node))
    named, opening, end = (edits.written(at, "an array") for at in (place, place + 1, unit.partners[place + 1]))
    edits.replace(named.offset, opening.end, f"*{site.name} = {function}(")
    edits.replace(end.offset, end.end, closing)


def _allocate_anything(reading: Reading, edits: Edits, stand_ins: StandIns, site: HeapSite) -> None:
    """A stand-in's prototype comes before the file's own types, so here the facts are stated at the call."""
    unit, node, is_plain = reading.unit, site.node, isinstance(site.element, IntegerType)
    columns = columns_of(site.names, reading.draft.arithmetic.difference)
    new, count = f"{PREFIX}new", f"{PREFIX}count"
    facts = [
        f"{count} >= 0 && {LEN}({'' if is_plain else '(char *)'}{new}) == {count}",
        f"\\valid({new} + (0 .. {count} - 1)) && \\base_addr({new}) == (char *){new} && {new} != \\null",
    ]
    declared = {each.name for each in descendants(unit.tree) if isinstance(each, c_ast.Decl) and _holds(each, node)}
    facts += [f"\\base_addr({new}) != \\base_addr({each})" for each in _addresses(site.names, declared)]
    if node.name.name.endswith("calloc"):
        fields = [""] if is_plain else _integer_fields(site.element)
        facts += [f"(\\forall integer k; 0 <= k < {count} ==> {new}[k]{each} == 0)" for each in fields]
    of = site.element.name if isinstance(site.element, IntegerType) else _measured_type(reading, node)
    needs = f"/*@ assert {count} >= 0; */ " * (reading.program.integers == "checked")
    text = f"long long {count} = {_size_in_c(reading, node, site.length, columns.cells)}; {needs}"
    text += f"{of} *{new} = {stand_ins.declare('memory', 'void *', 'void')}(); /*@ admit {' && '.join(facts)}; */"
    _replace_call(edits, node, f"({{ {text} {new}; }})")


def _holds(declaration: c_ast.Decl, node: c_ast.Node) -> bool:
    return declaration.init is not None and any(each is node for each in descendants(declaration.init))


def _addresses(names: Mapping[str, Binding], without: set[str]) -> Iterator[str]:
    """Of the memory in scope, and of what the pointers in scope point to."""
    for name, each in names.items():
        if isinstance(each, Cell) and each.is_array:
            yield f"&{name}[0]"
        elif isinstance(each, Stored) and name not in without:
            yield name if isinstance(each.type, ArrayType) and each.type.is_pointer else f"&{name}"


def _integer_fields(of: object) -> list[str]:
    fields = of.fields if isinstance(of, StructType) else ()
    return [f".{name}" for name, each in fields if isinstance(each, IntegerType)]


def _measured_type(reading: Reading, call: c_ast.FuncCall) -> str:
    """The type whose size the call asks for."""
    unit = reading.unit
    opening = unit.place(call) + 1
    words = [each.text for each in unit.tokens[opening : unit.partners[opening]]]
    if "sizeof" not in words:
        raise Refusal("cannot export an allocation of structs or rows that does not use sizeof", line=unit.line(call))
    first = words.index("sizeof") + 1
    is_bracketed = words[first] == "("
    last = unit.partners[opening + first] - opening if is_bracketed else first + 1
    return f"__typeof__({' '.join(words[first + is_bracketed : last + 1 - is_bracketed])})"
