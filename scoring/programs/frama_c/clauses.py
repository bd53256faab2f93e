"""The file's own annotations, restated where Frama-C would reject them or read them otherwise."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby, pairwise

from pycparser import c_ast

from scoring.assertions.scope import at
from scoring.assertions.tree import Node, all_of, fold, free_names, make, substitute, var, walk, with_args
from scoring.errors import Refusal
from scoring.programs.c.acsl.terms import RESULT, Reader, Visible, conjuncts
from scoring.programs.c.annotations import UNCHECKED, Annotation, Clause
from scoring.programs.c.front_end import Reading
from scoring.programs.c.lowering.bindings import Cell
from scoring.programs.c.syntax import Function, descendants
from scoring.programs.frama_c.edits import Edits
from scoring.programs.frama_c.logic import NAMES, PREFIX, START, printed

SUMS = ("sum", "count", "\\sum", "\\numof")
_OUR_FUNCTIONS = {*NAMES, *SUMS, "abs", "min", "max"}
_OUR_WORDS = {"**", "=", "and", "or", "not", "true", "false"}
_VALID = "\\valid"
_KEYWORDS = {"assume": "admit", "check": "assert"}


def comment(clauses: Iterable[str]) -> str:
    text = "\n    ".join(f"{each};" for each in clauses)
    return text and f"/*@ {text} */"


def _statements(clauses: Iterable[str]) -> str:
    """Within a body, Frama-C takes one clause to an annotation."""
    return " ".join(comment([each]) for each in clauses)


def restate_entry(reading: Reading, edits: Edits, function: Function, facts: list[str]) -> None:
    """Frama-C would try to prove main's precondition, so there it is assumed as the body begins."""
    moved = ("requires",) if function.name == "main" else ()
    restate_contract(reading, edits, function, without=(*UNCHECKED, "exits", *moved))
    assumed = [_text(reading, each) for each in function.clauses if each.keyword in moved]
    for each in (*assumed, *facts):
        edits.insert(_body_start(edits, function), f"\n  {comment([f'admit {each}'])}")
    _restate_body(reading, edits, function, inlined=False)


def restate_inlined(reading: Reading, edits: Edits, function: Function, needs_start: bool) -> None:
    """WP skips the contract of a function that is inlined, so its clauses become assertions."""
    for annotation, _ in function.contracts:
        edits.silence(annotation)
    has_annotations = _restate_body(reading, edits, function, inlined=True)
    if needs_start or has_annotations or function.contracts:
        required = [
            f"assert {_text(reading, each, inlined=True)}" for each in function.clauses if each.keyword == "requires"
        ]
        edits.insert(_body_start(edits, function), f" {START}: ; {_statements(required)}".rstrip())
    numbers = {each.name for each in function.parameters if isinstance(getattr(each, "type", None), c_ast.TypeDecl)}
    promised = [
        "assert " + _reprinted(reading, each, True, numbers).replace("\\result", f"{PREFIX}result")
        for each in function.clauses
        if each.keyword == "ensures"
    ]
    if promised:
        _refuse_hidden_names(reading, function)
        _before_returns(reading, edits, function, _statements(promised))


def restate_contract(reading: Reading, edits: Edits, function: Function, without: tuple[str, ...] = ()) -> None:
    """Frama-C takes one annotation for each declaration, with the preconditions first."""
    for _, group in groupby(function.contracts, key=lambda contract: id(contract[1])):
        annotations = [annotation for annotation, _ in group]
        given = [each for annotation in annotations for each in annotation.clauses]
        kept = sorted((each for each in given if each.keyword not in without), key=lambda c: c.keyword != "requires")
        if len(annotations) > 1 or kept != given or not _stands(annotations[0], inlined=False):
            restated = comment(f"{each.keyword} {_text(reading, each)}" for each in kept)
            for annotation in annotations:
                edits.silence(annotation, f"{restated}\n" if restated and annotation is annotations[0] else "")


def _refuse_hidden_names(reading: Reading, function: Function) -> None:
    """A postcondition is asserted where the function returns, and there a local may hide what it speaks of."""
    assert function.definition is not None
    body = function.definition.body
    returning = (each for each in descendants(body) if any(isinstance(at, c_ast.Return) for at in descendants(each)))
    items = (item for block in (body, *returning) for each in block for item in getattr(each, "decls", [each]))
    local = {each.name for each in items if isinstance(each, c_ast.Decl) and "extern" not in each.storage}
    for clause in (each for each in function.clauses if each.keyword == "ensures"):
        if hidden := local & free_names(all_of(_parts(reading, clause))):
            cause = f'cannot export this clause, since a local of {function.name}() hides "{min(hidden)}". Rename it'
            raise Refusal(cause, line=clause.line)


def _before_returns(reading: Reading, edits: Edits, function: Function, check: str) -> None:
    unit, returned, result = reading.unit, reading.draft.types.get(function.name), f"{PREFIX}result"
    assert function.definition is not None
    for node in descendants(function.definition.body):
        if isinstance(node, c_ast.Return):
            keyword = edits.written(unit.place(node), "a return")
            end = edits.written(edits.end_of_statement(unit.place(node)), "a return").end
            opening = f"{{ {returned.name} {result}{' =' * bool(node.expr)}" if returned else "{"
            edits.replace(keyword.offset, keyword.end, opening)
            edits.insert(end, f" {check} return{f' {result}' * bool(returned)}; }}")
    closing = edits.written(unit.partners[unit.place(function.definition.body)], "a function")
    if not returned:
        edits.insert(closing.offset, f"{check} ")


def _body_start(edits: Edits, function: Function) -> int:
    assert function.definition is not None
    return edits.written(edits.unit.place(function.definition.body), "a function").end


def _restate_body(reading: Reading, edits: Edits, function: Function, inlined: bool) -> bool:
    annotations = [found for node in descendants(function.definition) if (found := reading.unit.annotation(node))]
    for annotation in annotations:
        if len(annotation.clauses) > 1 or not _stands(annotation, inlined):
            clauses = [
                f"{_KEYWORDS.get(each.keyword, each.keyword)} {_text(reading, each, inlined)}"
                for each in annotation.clauses
            ]
            edits.silence(annotation, f"{_statements(clauses)} ")
    return bool(annotations)


def _stands(annotation: Annotation, inlined: bool) -> bool:
    """Whether Frama-C reads it as we do."""
    plain = all(each.keyword not in _KEYWORDS and _is_plain(each, inlined) for each in annotation.clauses)
    return plain and annotation.closed


def _is_plain(clause: Clause, inlined: bool) -> bool:
    words = set(clause.words)
    calls = any(word in _OUR_FUNCTIONS and after == "(" for word, after in pairwise(clause.words))
    earlier = (inlined and "Pre" in words) or ((inlined or clause.keyword != "ensures") and {"Old", "\\old"} & words)
    return not (calls or earlier or _OUR_WORDS & words) and all(word.isascii() for word in words)


def _text(reading: Reading, clause: Clause, inlined: bool = False) -> str:
    if not _is_plain(clause, inlined):
        return _reprinted(reading, clause, inlined)
    return clause.text if clause.text.replace(" ", "") == "".join(clause.words) else " ".join(clause.words)


def _reprinted(reading: Reading, clause: Clause, inlined: bool, passed: Collection[str] = ()) -> str:
    """`passed` names the parameters that mean the value with which the function was called."""

    def part(tree: Node) -> str:
        if tree.op == "separated":
            return f"\\separated({', '.join(part(each).removeprefix(_VALID)[1:-1] for each in tree.args)})"
        # The arrays of a sum become operands, which no longer tell an earlier address from earlier elements.
        if any(each.op in ("sum", "count", "total") for each in walk(tree)):
            tree = fold(tree, lambda node, args: _by_address(node, args, reading.draft.clauses.get(clause.offset, {})))
        tree = substitute(tree, {name: make("at", var(name), value="Pre") for name in passed})
        text = printed(fold(tree, _with_earlier_sums), inlined=inlined)
        return text if _VALID in clause.words else text.replace(f"{_VALID}(", f"{_VALID}_read(")

    parts = [part(each) for each in _parts(reading, clause)]
    return " && ".join(f"({each})" if len(parts) > 1 else each for each in parts).replace(RESULT, "\\result")


def _parts(reading: Reading, clause: Clause) -> list[Node]:
    def with_pre(node: Node, args: Sequence[Node]) -> Node:
        return make("at", *args, value="Pre") if node.op == "at" and node.name == "Old" else with_args(node, args)

    reader = Reader(reading.draft.clauses.get(clause.offset, {}))
    return [fold(reader.written(each), with_pre) for each in conjuncts(reader.syntax(clause.words))]


def _by_address(node: Node, args: Sequence[Node], names: Visible) -> Node:
    """`\\old(p)[i]` reads today's memory, unless `p` is an array proper."""
    array = args[0] if node.op in ("index", "deref", "valid", "+") else node
    while array.op == "at" and array is not node:
        array = array.args[0]
    cell = names.get(array.name) if array.op == "var" and args else None
    return with_args(
        node, [array, *args[1:]] if isinstance(cell, Cell) and cell.kind in ("pointer", "parameter") else args
    )


def refuse_unwritable(reading: Reading) -> None:
    """The parts of ACSL that the export cannot write yet."""
    for annotation in reading.unit.annotations:
        for clause in annotation.clauses:
            is_used = clause.offset in reading.draft.clauses
            in_body = annotation.is_contract and any(
                reading.unit.is_within(name, annotation.start)
                for name, each in reading.unit.functions.items()
                if each.definition
            )
            if (
                annotation.is_logic
                or annotation.is_ghost
                or in_body
                or (clause.behaviors and not annotation.is_for_loop)
            ):
                what = (
                    "a statement's contract"
                    if in_body
                    else "a behaviour"
                    if clause.behaviors
                    else f'"{clause.keyword}"'
                )
            elif is_used and (found := {"\\let", "Post", "LoopCurrent"} & set(clause.words)):
                what = f'"{min(found)}"'
            else:
                continue
            raise Refusal(f"cannot export a file whose ACSL has {what}", line=clause.line)


def _with_earlier_sums(node: Node, args: Sequence[Node]) -> Node:
    """`sum(\\old(a), i, j)` adds the earlier elements. The printer says so where the array is an earlier column."""
    if node.op in ("sum", "count") and args[0].op == "at" and args[0].args[0].op == "var":
        args = [var(at(args[0].args[0].name, args[0].name)), *args[1:]]
    return with_args(node, args)
