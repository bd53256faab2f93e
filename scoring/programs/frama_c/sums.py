"""WP has no `\\sum` or `\\numof`, so each shape of term becomes a logic function of its own.

A call is first printed under a name that spells its term. `named_sums` then numbers those names and defines them.
"""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import product
from zlib import crc32

from scoring.assertions.notation.c_printing import to_c
from scoring.assertions.notation.parsing import parse
from scoring.assertions.scope import at, earlier
from scoring.assertions.summands import POSITION, as_total, hole, shape_of
from scoring.assertions.tree import (
    BINDERS,
    CONDITIONS,
    ON_ARRAYS,
    Node,
    fold,
    free_names,
    make,
    rebound,
    substitute,
    var,
    walk,
    with_args,
)

_SPELLED = re.compile(r"(\w+?)spelled_([0-9a-f]+)")
_MOMENTS = ("Here", "Pre", "LoopEntry")


def as_calls(root: Node, arrays: Collection[str], prefix: str) -> Node:
    """The tree with a call for each sum of terms and each count."""
    if all(node.op not in ("total", "count") for node in walk(root)):
        return root
    root = _with_earlier_columns(root)
    indexed = {node.args[0].value for node in walk(root) if node.op in ON_ARRAYS} | set(arrays)

    def call(node: Node, args: Sequence[Node]) -> Node:
        if node.op not in ("total", "count"):
            return with_args(node, args)
        term, operands = shape_of(as_total(node) if node.op == "count" else node)
        read = list(dict.fromkeys(each for each in operands if each.op == "var" and each.name in indexed))
        cells, numbers, names = dict[Node, Node](), list[Node](), {POSITION.name: var("k")}
        for place, each in enumerate(operands):
            if each in read:
                name, (array, moment) = f"a{read.index(each)}", earlier(each.name) or (each.name, "")
                first = make("address", make("index", var(array), 0))
                cells[each] = make("at", first, value=moment) if moment else first
                names[hole(place).name] = var(at(name, moment) if moment else name)
            else:
                names[hole(place).name] = var(f"x{len(numbers)}")
                numbers.append(fold(each, call))
        text = to_c(substitute(_with_numbered_variables(term), names))
        ends = args[:2] if node.op == "total" else args[1:3]
        return Node(
            f"{prefix}spelled_{text.encode().hex()}{_labels(_moments(text))}", (*cells.values(), *numbers, *ends)
        )

    return fold(root, call)


def named_sums(
    text: str, element_types: Sequence[str], printed: Callable[[Node, Collection[str]], str]
) -> tuple[str, list[str]]:
    """The text with short names for the calls, and what defines them. A term has the same name in every proof."""
    names: dict[str, str] = {}
    blocks: list[str] = []

    def name(call: re.Match[str]) -> str:
        if call[0] not in names:
            own = names[call[0]] = f"{call[1]}sum_{crc32(call[2].encode()):08x}"
            # The sums within its term are defined first.
            for block in _definition(own, bytes.fromhex(call[2]).decode(), element_types, printed):
                blocks.append(_SPELLED.sub(name, block))
        return names[call[0]]

    return _SPELLED.sub(name, text), blocks


def _with_earlier_columns(root: Node) -> Node:
    """An annotation is as written, so its `\\at` may enclose anything. This moves each to the variables."""
    free = free_names(root)

    def moved(node: Node, args: Sequence[Node]) -> Node:
        if node.op != "at":
            return with_args(node, args)
        return substitute(args[0], {name: var(at(name, node.name)) for name in free if not earlier(name)})

    return fold(root, moved)


def _with_numbered_variables(term: Node) -> Node:
    def renamed(node: Node, args: Sequence[Node]) -> Node:
        return rebound(node, args, f"j{node.depth}") if node.op in BINDERS else with_args(node, args)

    return fold(term, renamed)


def _moments(text: str) -> list[str]:
    """When the term reads its arrays."""
    found = {(earlier(name) or ("", "Here"))[1] for name in _arrays(text).values()}
    return [each for each in _MOMENTS if each in found]


def _arrays(text: str) -> dict[str, str]:
    """The term's array parameters in order, each with the name by which it is read."""
    found = {each[1] or each[2]: each[0] for each in re.finditer(r"\\at\((a\d+), \w+\)|\b(a\d+)\b", text)}
    return {f"a{place}": found[f"a{place}"] for place in range(len(found))}


def _labels(moments: Sequence[str]) -> str:
    return f"{{{', '.join(moments)}}}" if moments else ""


def _definition(
    name: str, text: str, types: Sequence[str], printed: Callable[[Node, Collection[str]], str]
) -> list[str]:
    arrays, moments, term = _arrays(text), _moments(text), parse(text, limited=False)
    term = fold(term, lambda node, args: var(to_c(node)) if node.op == "at" else with_args(node, args))
    numbers = sorted(set(re.findall(r"\bx\d+\b", text)), key=lambda each: int(each[1:]))
    old, new = ([f"{each}{number}" for each in moments] for number in (1, 2))

    def value(start: str, stop: str, labels: Sequence[str] = old) -> str:
        return f"{name}{_labels(labels)}({', '.join([*arrays, *numbers, start, stop])})"

    def equals(position: Node, number: int = 1) -> str:
        """That `t` is the term at this position. It is a statement, since not every condition can stand in a term."""
        said = printed(make("==", var("t"), substitute(term, {"k": position})), arrays.values())
        said = re.sub(rf"\b({'|'.join(_MOMENTS)})\b", rf"\g<1>{number}", said)
        return f"\\at({said}, {moments[0]}{number})" if moments else f"({said})"

    def step(position: Node, whole: str, rest: str) -> str:
        return f"from < to ==> \\let t = {whole} - {rest}; {equals(position)}"

    whole = value("from", "to")
    axioms = {
        "none": f"to <= from ==> {whole} == 0",
        "last": step(make("-", var("to"), 1), whole, value("from", "to - 1")),
    }
    lemmas = {"first": step(var("from"), whole, value("from + 1", "to"))}
    if term.op in CONDITIONS:
        lemmas["bounds"] = f"from <= to ==> 0 <= {whole} <= to - from"
    if moments:
        same = f"\\forall integer k, t; from <= k < to && {equals(var('k'))} ==> {equals(var('k'), 2)}"
        lemmas["frame"] = f"({same}) ==> {whole} == {value('from', 'to', new)}"
    blocks = []
    for chosen in product(types, repeat=len(arrays)):
        ending = "".join(f"_{each}".replace(" ", "_") for each in chosen)
        parameters = [f"{of} *{array}" for of, array in zip(chosen, arrays, strict=True)]
        declared = ", ".join([*parameters, *(f"integer {each}" for each in (*numbers, "from", "to"))])
        cells = [f"\\at({array}[..], {(earlier(read) or ('', 'Here'))[1]}1)" for array, read in arrays.items()]
        lines = [f"logic integer {name}{_labels(old)}({declared}){' reads ' * bool(cells)}{', '.join(cells)};"]
        for keyword, statements in (("axiom", axioms), ("lemma", lemmas)):
            for title, statement in statements.items():
                labels = _labels([*old, *new] if title == "frame" else old)
                lines.append(f"{keyword} {name}_{title}{ending}{labels}: \\forall {declared};\n    {statement};")
        blocks.append(f"/*@ axiomatic {name}_steps{ending} {{\n  " + "\n  ".join(lines) + "\n} */")
    return blocks
