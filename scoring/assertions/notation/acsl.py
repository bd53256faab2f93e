"""Prints a tree as ACSL that Frama-C reads."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import count

from scoring.assertions.formulas import same_elements, shifted
from scoring.assertions.notation.acsl_kinds import as_predicate, as_term
from scoring.assertions.notation.c_printing import (
    Binding,
    Piece,
    as_difference,
    as_path,
    c_piece,
    call,
    infix,
    operands_of,
)
from scoring.assertions.notation.definedness import where_defined
from scoring.assertions.scope import earlier
from scoring.assertions.summands import as_total
from scoring.assertions.tree import CONDITIONS, Node, bound_names, fold, make, rebound, var, walk, with_args
from scoring.limits import LIMITS

BUILT_IN = {"abs": "\\abs", "min": "\\min", "max": "\\max"}
# ACSL has none of these over integers. Whoever gives the text to Frama-C defines them, and renames `pow`,
# which Frama-C keeps for reals.
LOGIC_FUNCTIONS = {"**": "pow", "fact": "fact", "gcd": "gcd", "sum": "sum", "pow2": "pow2", "len": "len"}
LEAVES = {"true": "\\true", "false": "\\false", "null": "\\null"}


def to_acsl(
    node: Node, functions: Mapping[str, str] | None = None, *, arrays: Collection[str] = (), as_number: bool = False
) -> str:
    """`functions` renames `pow`, `fact`, `gcd`, `sum`, `pow2` and `len`.

    Two of the columns named in `arrays` are compared element by element, since ACSL's `==` would compare addresses.
    """
    return _Printer(node, functions or {}, arrays).text(as_number)


class _Printer:
    def __init__(self, root: Node, functions: Mapping[str, str], arrays: Collection[str]) -> None:
        self.root, self.functions, self.arrays = root, functions, arrays
        taken = {word for node in walk(root) if isinstance(node.value, str) for word in re.findall(r"\w+", node.name)}
        self.fresh = (name for number in count(1) if (name := f"k{number}") not in taken)
        self.bound = bound_names(root)
        self.allowance = LIMITS.assertion_bytes

    def text(self, as_number: bool) -> str:
        plain = fold(fold(self.root, self.without_extensions), self.with_acsl_sums)
        return fold((as_term if as_number else as_predicate)(plain, self.fresh), self.piece).text

    def without_extensions(self, node: Node, args: Sequence[Node]) -> Node:
        if node.op == "defined":
            # Spelling it out repeats operands, which nesting would multiply. Past the allowance it stays a call.
            self.allowance -= args[0].size
            spelled = where_defined(args[0]) if self.allowance > 0 else None
            if spelled and spelled.size < self.allowance:
                self.allowance -= spelled.size
                return spelled
        if node.op in ("==", "!=") and all(arg.op == "var" and arg.name in self.arrays for arg in args):
            equal = self.same_elements(*args)
            return equal if node.op == "==" else make("!", equal)
        return with_args(node, args)

    def with_acsl_sums(self, node: Node, args: Sequence[Node]) -> Node:
        """ACSL has no count of a value, and its sums include their upper end."""
        node = with_args(node, args)
        if node.op == "count":
            counted = as_total(node)
            node = rebound(counted, counted.args, next(self.fresh))
            self.bound.add(node.name)
        return with_args(node, [node.args[0], shifted(node.args[1], -1), node.args[2]]) if node.op == "total" else node

    def same_elements(self, left: Node, right: Node) -> Node:
        k = var(next(self.fresh))
        self.bound.add(k.name)
        return same_elements(left, right, k)

    def piece(self, node: Node, args: Sequence[Piece]) -> Piece:
        op = node.op
        if op in LEAVES:
            return Piece(LEAVES[op])
        if op == "var" and as_difference(node.name):
            return c_piece(node, args)
        if op == "var" and (node.name in ("return", "\\result") or as_path(node.name)):
            name = re.sub(r"^return\b", r"\\result", node.name).replace("::", "")
            return Piece(re.sub(r"^orig\((.*)\)$", r"\\at(\1, Pre)", name), c_piece(node, args).binding)
        if op == "xor":
            return infix("^", *args)
        if op == "total":
            term = Piece(f"\\lambda integer {node.name}; {args[2].text}")
            return call("\\numof" if node.args[2].op in CONDITIONS else "\\sum", [*args[:2], term])
        if op == "fit":
            return args[0]
        if op == "call":
            return _labelled_call(node, args)
        if (
            op in ("index", "sum", "len", "strlen")
            and node.args[0].op == "var"
            and (before := earlier(node.args[0].name))
        ):
            return self.earlier_elements(node, *before, args[1:])
        return self.plain_piece(node, args)

    def plain_piece(self, node: Node, args: Sequence[Piece]) -> Piece:
        if node.op in LOGIC_FUNCTIONS:
            name = LOGIC_FUNCTIONS[node.op]
            return call(self.functions.get(name, name), args)
        return call(BUILT_IN[node.op], args) if node.op in BUILT_IN else c_piece(node, args)

    def earlier_elements(self, node: Node, array: str, label: str, offsets: Sequence[Piece]) -> Piece:
        """In ACSL, `\\at(a, Pre)[i]` reads today's memory. So the read goes inside `\\at`, and `i` is taken outside."""
        lets, inside = "", [c_piece(var(array), ())]
        for offset, printed in zip(node.args[1:], offsets, strict=True):
            if offset.size <= 20 and all(part.name in self.bound for part in walk(offset) if part.op == "var"):
                inside.append(printed)
            else:
                name = next(self.fresh)
                lets += f"\\let {name} = {printed.at_least(Binding.CHOICE)}; "
                inside.append(Piece(name))
        text = f"{lets}\\at({self.plain_piece(node, inside).text}, {label})"
        return Piece(f"({text})" if lets else text)


def _labelled_call(node: Node, args: Sequence[Piece]) -> Piece:
    """ACSL names the states once, for all of a call's pointers. A call that mixes them stays in C's notation."""
    labels, operands = set[tuple[str, ...]](), []
    for arrays, number in operands_of(node, args):
        if arrays:
            names, states = zip(*(earlier(each.text) or (each.text, "Here") for each in arrays), strict=True)
            labels.add(states)
            number = Piece(names[0]) if number.text == "0" else infix("+", Piece(names[0]), number)
        operands.append(number)
    if len(labels) > 1:
        return c_piece(node, args)
    given = "".join(f"{{{', '.join(each)}}}" for each in labels - {("Here",)})
    return call(node.function.name + given, operands)
