"""The file's own annotations, restated where Frama-C would reject them or read them otherwise."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from pycparser import c_ast
from pycparser.c_generator import CGenerator

from scoring.assertions.scope import at
from scoring.assertions.tree import Node, all_of, fold, free_names, make, substitute, var, walk, with_args
from scoring.errors import Refusal
from scoring.programs.c.acsl.terms import RESULT, Visible, conjuncts
from scoring.programs.c.annotations import CONTRACT, UNCHECKED, Annotation, Clause
from scoring.programs.c.front_end import Reading
from scoring.programs.c.lowering.bindings import Cell
from scoring.programs.c.syntax import Function, descendants
from scoring.programs.frama_c.edits import Edits
from scoring.programs.frama_c.logic import NAMES, PREFIX, START, printed

SUMS = ("sum", "count", "\\sum", "\\numof")
STRINGS = ("strlen", "wcslen", "valid_string", "valid_read_string")
_OUR_FUNCTIONS = {*NAMES, *SUMS, "abs", "min", "max", *STRINGS}
_OUR_WORDS = {"**", "=", "and", "or", "not", "true", "false"}
_VALID = "\\valid"
_KEYWORDS = {"assume": "admit", "check": "assert"}
RANKS = {"requires": 0, "terminates": 1, "decreases": 2} | dict.fromkeys(("assigns", "ensures", "exits"), 3)
RANKS |= dict.fromkeys(("allocates", "frees"), 3)
_BEHAVIORS, _COVERINGS = 4, ("complete", "disjoint")


def comment(clauses: Iterable[str]) -> str:
    text = "\n    ".join(each if each.endswith(":") else f"{each};" for each in clauses)
    return text and f"/*@ {text} */"


def _statements(clauses: Iterable[str]) -> str:
    """Within a body, Frama-C takes one clause to an annotation."""
    return " ".join(comment([each]) for each in clauses)


def restate_checked(reading: Reading, edits: Edits, function: Function, added: Sequence[str]) -> None:
    """For a function that WP is to prove, which gains these clauses.

    Frama-C would try to prove main's precondition, so there it is assumed as the body begins.
    """
    moved = ("requires",) if function.name == "main" else ()
    assumed = [_text(reading, each) for each in function.clauses if each.keyword in moved and not each.behaviors]
    assumed += [each.partition(" ")[2] for each in added if each.startswith(moved)]
    kept = [each for each in added if not each.startswith(moved)]
    restate_contract(reading, edits, function, (*UNCHECKED, "exits", *moved), kept)
    for each in assumed:
        edits.insert(body_start(edits, function), f"\n  {comment([f'admit {each}'])}")
    _restate_body(reading, edits, function, inlined=False)


def restate_inlined(reading: Reading, edits: Edits, function: Function, needs_start: bool) -> None:
    """WP skips the contract of a function that is inlined, so its clauses become assertions."""
    for annotation, _ in function.contracts:
        edits.silence(annotation)
    has_annotations = _restate_body(reading, edits, function, inlined=True)
    if needs_start or has_annotations or function.contracts:
        required = [
            f"assert {_where_it_applies(reading, function, each, _text(reading, each, inlined=True))}"
            for each in function.clauses
            if each.keyword == "requires"
        ]
        edits.insert(body_start(edits, function), f" {START}: ; {_statements(required)}".rstrip())
    numbers = {each.name for each in function.parameters if isinstance(getattr(each, "type", None), c_ast.TypeDecl)}
    numbers |= reading.draft.modified & {getattr(each, "name", "") for each in function.parameters}
    promised = [
        f"assert {_where_it_applies(reading, function, each, text)}"
        for each in function.clauses
        if each.keyword == "ensures"
        for text in [_reprinted(reading, each, True, numbers).replace("\\result", f"{PREFIX}result")]
    ]
    if promised:
        _refuse_hidden_names(reading, function)
        _before_returns(reading, edits, function, _statements(promised))


def _where_it_applies(reading: Reading, function: Function, clause: Clause, text: str) -> str:
    """A clause of an inlined function's behaviour, as an assertion of its own."""
    cases = [each for each in function.clauses if each.keyword == "assumes" and each.behaviors == clause.behaviors]
    if not cases:
        return text
    return f"\\at({' && '.join(f'({_text(reading, each, inlined=True)})' for each in cases)}, {START}) ==> ({text})"


def restate_contract(
    reading: Reading, edits: Edits, function: Function, without: tuple[str, ...] = (), added: Sequence[str] = ()
) -> None:
    """Frama-C takes one annotation for each declaration, with its clauses in order. The definition's gains `added`."""
    for _, group in groupby(function.contracts, key=lambda contract: id(contract[1])):
        annotations, declarations = zip(*group, strict=True)
        more, added = (added, ()) if declarations[0] is function.declaration else ((), added)
        given = [each for annotation in annotations for each in annotation.clauses]
        kept = _in_order([each for each in given if each.keyword not in without])
        if more or len(annotations) > 1 or kept != given or not stands(reading, annotations[0], inlined=False):
            texts = [(rank_of(each), restated(reading, each)) for each in kept]
            texts += [(RANKS[each.partition(" ")[0]], each) for each in more]
            whole = comment(text for _, text in sorted(texts, key=lambda pair: pair[0]))
            for annotation in annotations:
                edits.silence(annotation, f"{whole}\n" if whole and annotation is annotations[0] else "")
    if added:
        edits.insert(edits.start_of(function.name), f"{comment(added)}\n")


def rank_of(clause: Clause) -> int:
    """Where it goes in a contract. The behaviours come last, as they are."""
    return _BEHAVIORS if clause.behaviors or clause.keyword not in RANKS else RANKS[clause.keyword]


def _in_order(clauses: Sequence[Clause]) -> list[Clause]:
    behaviors = [each.behaviors for each in clauses if each.keyword == "behavior"]

    def place(clause: Clause) -> tuple[int, ...]:
        if clause.keyword in _COVERINGS or clause.behaviors not in behaviors:
            return rank_of(clause), len(behaviors)
        return _BEHAVIORS, behaviors.index(clause.behaviors), {"behavior": -2, "assumes": -1, **RANKS}[clause.keyword]

    return sorted(clauses, key=place)


def restated(reading: Reading, clause: Clause, inlined: bool = False) -> str:
    if clause.keyword == "behavior":
        return f"behavior {clause.behaviors[0]}:"
    if clause.keyword in _COVERINGS:
        return f"{clause.keyword} behaviors {', '.join(clause.behaviors)}".rstrip()
    restricted = clause.behaviors and clause.keyword not in CONTRACT
    if restricted and inlined:
        raise Refusal('cannot export a clause with "for" in a function that is inlined', line=clause.line)
    keyword = f"{clause.manner} {_KEYWORDS.get(clause.keyword, clause.keyword)}".lstrip()
    return f"for {', '.join(clause.behaviors)}: " * bool(restricted) + f"{keyword} {_text(reading, clause, inlined)}"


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
    unit, returned, result = reading.unit, _returned(reading, function), f"{PREFIX}result"
    assert function.definition is not None
    for node in descendants(function.definition.body):
        if isinstance(node, c_ast.Return):
            keyword = edits.written(unit.place(node), "a return")
            end = edits.written(edits.end_of_statement(unit.place(node)), "a return").end
            opening = f"{{ {returned} {result}{' =' * bool(node.expr)}" if returned else "{"
            edits.replace(keyword.offset, keyword.end, opening)
            edits.insert(end, f" {check} return{f' {result}' * bool(returned)}; }}")
    closing = edits.written(unit.partners[unit.place(function.definition.body)], "a function")
    if not returned:
        edits.insert(closing.offset, f"{check} ")


def _returned(reading: Reading, function: Function) -> str:
    """The type of its result, as C. Empty for `void`."""
    if of := reading.draft.types.get(function.name):
        return of.name
    text = CGenerator().visit(c_ast.Typename(None, [], None, function.declaration.type.type))
    text = re.sub(rf"\b{function.name}\b", "", text).strip()
    return "" if text == "void" else text


def body_start(edits: Edits, function: Function) -> int:
    assert function.definition is not None
    return edits.written(edits.unit.place(function.definition.body), "a function").end


def _restate_body(reading: Reading, edits: Edits, function: Function, inlined: bool) -> bool:
    annotations = [found for node in descendants(function.definition) if (found := reading.unit.annotation(node))]
    for annotation in annotations:
        if annotation.is_contract:
            # WP passes over a statement's contract.
            edits.silence(annotation)
        elif len(annotation.clauses) > 1 or not stands(reading, annotation, inlined):
            edits.silence(annotation, f"{_statements(restated(reading, x, inlined) for x in annotation.clauses)} ")
    return bool(annotations)


def stands(reading: Reading, annotation: Annotation, inlined: bool) -> bool:
    """Whether Frama-C reads it as we do."""
    plain = all(each.keyword not in _KEYWORDS and is_plain(reading, each, inlined) for each in annotation.clauses)
    return plain and annotation.closed


def is_acsl(reading: Reading, annotation: Annotation) -> bool:
    """Whether Frama-C can read it as it stands, given its own library's words for strings."""
    bare = (replace(each, words=tuple(x for x in each.words if x not in STRINGS)) for each in annotation.clauses)
    return annotation.closed and all(each.keyword != "assume" and is_plain(reading, each, False) for each in bare)


def is_plain(reading: Reading, clause: Clause, inlined: bool) -> bool:
    words, ours = set(clause.words), _OUR_FUNCTIONS - {name.rstrip("_") for name in reading.draft.logic.definitions}
    calls = any(word in ours and after == "(" for word, after in pairwise(clause.words))
    is_after = clause.keyword in ("ensures", "exits")
    earlier = (inlined and "Pre" in words) or ((inlined or not is_after) and {"Old", "\\old"} & words)
    spelled = _OUR_WORDS & words - ({"="} if "\\let" in words else set())
    return not (calls or earlier or spelled) and all(word.isascii() for word in words)


def _text(reading: Reading, clause: Clause, inlined: bool = False) -> str:
    if not is_plain(reading, clause, inlined):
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
        if node.op == "let":
            return substitute(args[1], {node.name: args[0]})
        if node.op == "same":
            return make(node.name, *args)
        if node.op == "at" and node.name in ("Old", "Post"):
            return make("at", *args, value="Pre" if node.name == "Old" else "Here")
        return with_args(node, args)

    reader = reading.draft.logic.reader(reading.draft.clauses.get(clause.offset, reading.draft.opening))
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


def _with_earlier_sums(node: Node, args: Sequence[Node]) -> Node:
    """`sum(\\old(a), i, j)` adds the earlier elements. The printer says so where the array is an earlier column."""
    if node.op in ("sum", "count") and args[0].op == "at" and args[0].args[0].op == "var":
        args = [var(at(args[0].args[0].name, args[0].name)), *args[1:]]
    return with_args(node, args)
