"""The one tree that both notations parse to, and that a program's own expressions are lowered to.

A tree may be thousands of levels deep, so nothing here recurses. As in C, a number used as a condition means
"is not zero", and a condition used as a number is 0 or 1.

| op | args | value |
|---|---|---|
| `int` | | the number, which may be negative |
| `var` | | a column's name, or the variable of a quantifier or a `total` |
| `true` `false` | | |
| `neg` `~` `!` `abs` `pow2` `fact` | one | |
| `+ - * / % ** << >> & \\| xor min max gcd` | two | |
| `== != < <= > >=` | two numbers; `==` and `!=` also take two arrays | |
| `&& \\|\\| ==> <==>` | two | |
| `?:` | condition, then, else | |
| `index` `len` `sum` | an array's `var`, then its index, nothing, or from and to | |
| `count` | an array's `var`, from, to, and the value to count | |
| `strlen` | an array's `var`, and the index to count from. As written, just a pointer. | |
| `total` | from, to, and the term to add up; one of conditions is a count | the variable's name |
| `forall` `exists` | the body, range included | the variable's name |
| `cast` | one; wraps it into the type | a key of `scoring.integers.TYPES` |
| `fit` | one; has no value outside the type. Only lowered programs use it. | a key of `TYPES` |
| `defined` | one; true where it has a value | |
| `call` | the operands of a recursive logic function | a `LogicFunction` |
| `again` | the same, where the function's body calls the function | |

These appear only as written. Fitting an assertion to a loop replaces or refuses them:

| op | args | value |
|---|---|---|
| `at` | one | a label, such as `Pre` or `LoopEntry` |
| `apply` | the operands of one of the file's definitions | its name and labels |
| `typed` | the body of a quantifier whose variable has a C type | its name and its type |
| `let` | a value, and the term that uses it | its name |
| `same` | two pointers, which ACSL compares by address | `==` or `!=` |
| `separated` | the `valid` of each range | |
| `field` | the struct, so `p->f` is `field(deref(p))` | the field's name |
| `deref` `address` `sizeof` | one | |
| `view` | a pointer, cast to a pointer to another type | that type |
| `valid` | a pointer, and perhaps the first and last offsets | |
| `null` `error` `const` | StormBound's `Null`, `Error`, and `Const` with no value | |
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from hashlib import blake2b
from operator import is_
from typing import TypeVar

T = TypeVar("T")

ORDERS = frozenset({"<", "<=", ">", ">="})
COMPARISONS = ORDERS | {"==", "!="}
CONNECTIVES = frozenset({"!", "&&", "||", "==>", "<==>"})
QUANTIFIERS = frozenset({"forall", "exists"})
# These bind a variable in their last operand.
BINDERS = QUANTIFIERS | {"total"}
ON_ARRAYS = frozenset({"index", "len", "sum", "count", "strlen"})
CONDITIONS = (
    COMPARISONS | CONNECTIVES | QUANTIFIERS | {"true", "false", "pow2", "defined", "valid", "same", "separated"}
)
_COSTLY = BINDERS | {"**", "<<", "fact", "gcd", "call"}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Node:
    op: str
    args: tuple["Node", ...] = ()
    value: "int | str | LogicFunction | None" = None
    # Where the parser met it, for error messages: the column from 1, and the width. Not part of its identity.
    span: tuple[int, int] | None = None
    size: int = field(init=False)
    depth: int = field(init=False)
    _hash: int = field(init=False)

    def __post_init__(self) -> None:
        size = depth = 0
        for arg in self.args:
            size += arg.size
            if arg.depth > depth:
                depth = arg.depth
        object.__setattr__(self, "size", size + 1)
        object.__setattr__(self, "depth", depth + 1)
        object.__setattr__(self, "_hash", hash((self.op, self.value, self.args)))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Node):
            return NotImplemented
        pairs = [(self, other)]
        while pairs:
            a, b = pairs.pop()
            if a is not b:
                if a._hash != b._hash or a.op != b.op or a.value != b.value or len(a.args) != len(b.args):
                    return False
                pairs.extend(zip(a.args, b.args, strict=True))
        return True

    def __repr__(self) -> str:
        return spelled(self)

    @property
    def name(self) -> str:
        assert isinstance(self.value, str)
        return self.value

    @property
    def number(self) -> int:
        assert isinstance(self.value, int)
        return self.value

    @property
    def function(self) -> "LogicFunction":
        assert isinstance(self.value, LogicFunction)
        return self.value


@dataclass(frozen=True)
class LogicFunction:
    """A function of the C file that cannot be written out: it is recursive, or only axioms describe it.

    It always has a value, as in ACSL. Where its body has none, or it has no body, no row tells what that value is.
    """

    name: str
    # For each parameter, 0 if it is a number. A pointer is an array for each of so many labels, and then an offset.
    states: tuple[int, ...]
    is_predicate: bool = False
    # Fitted, over `formals`.
    body: Node | None = None

    @cached_property
    def formals(self) -> tuple[str, ...]:
        return tuple(f"#{place}.{part}" for place, count in enumerate(self.states) for part in range(count + 1))

    def first_operand(self, parameter: int) -> int:
        """The place, among a call's operands, at which this parameter's begin."""
        return parameter + sum(self.states[:parameter])

    @cached_property
    def arrays(self) -> dict[str, str]:
        """Each formal that is an array, with that of its offset."""
        pointers = enumerate(self.states)
        return {f"#{place}.{part}": f"#{place}.{count}" for place, count in pointers for part in range(count)}

    @cached_property
    def digest(self) -> str:
        return blake2b(
            f"{self.name}{self.states}{self.body and spelled(self.body)}".encode(), digest_size=10
        ).hexdigest()

    def __str__(self) -> str:
        return f"{self.name}#{self.digest}"


TRUE, FALSE = Node("true"), Node("false")


def num(value: int) -> Node:
    return Node("int", value=value)


def var(name: str) -> Node:
    return Node("var", value=name)


def make(op: str, *args: Node | int, value: str | None = None) -> Node:
    return Node(op, tuple(arg if isinstance(arg, Node) else num(arg) for arg in args), value)


def with_args(node: Node, args: Sequence[Node]) -> Node:
    """The node with these operands. Most passes leave most of a tree alone, and making a node is their dearest step."""
    return node if all(map(is_, args, node.args)) else Node(node.op, tuple(args), node.value)


def product(factors: Iterable[Node]) -> Node:
    return reduce(lambda left, right: make("*", left, right), factors)


def all_of(parts: Iterable[Node]) -> Node:
    return reduce(lambda left, right: make("&&", left, right), list(parts) or [TRUE])


def any_of(parts: Iterable[Node]) -> Node:
    return reduce(lambda left, right: make("||", left, right), list(parts) or [FALSE])


def opposite(condition: Node) -> Node:
    if condition.op == "!":
        return condition.args[0]
    return Node(_OPPOSITES[condition.op], condition.args) if condition.op in _OPPOSITES else make("!", condition)


def walk(root: Node) -> Iterator[Node]:
    """Every node, parents first, left to right."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(node.args))


def fold(root: Node, combine: Callable[[Node, Sequence[T]], T]) -> T:
    """Call `combine` on each node with its children's results, children first, left to right."""
    order, stack = [], [root]
    while stack:
        node = stack.pop()
        order.append(node)
        stack.extend(node.args)
    results: list[T] = []
    for node in reversed(order):
        start = len(results) - len(node.args)
        results[start:] = [combine(node, results[start:])]
    return results[0]


def spelled(formula: Node) -> str:
    """A formula as stored hashes spell it. This must never change."""

    def spell(node: Node, args: Sequence[str]) -> str:
        words = [*([] if node.value is None else [str(node.value)]), *args]
        return words[0] if node.op in ("int", "var") else f"({' '.join([node.op, *words])})"

    return fold(formula, spell)


def split(root: Node, *ops: str) -> list[Node]:
    """The operands of the outer run of these operators, or else of `&&`, in order."""
    parts, stack, ops = [], [root], ops or ("&&",)
    while stack:
        node = stack.pop()
        if node.op in ops:
            stack.extend(reversed(node.args))
        else:
            parts.append(node)
    return parts


def free_names(root: Node) -> frozenset[str]:
    def names(node: Node, args: Sequence[frozenset[str]]) -> frozenset[str]:
        if node.op == "var":
            return frozenset([node.name])
        if node.op in BINDERS:
            return (args[-1] - {node.name}).union(*args[:-1])
        return frozenset[str]().union(*args)

    return fold(root, names)


def bound_names(root: Node) -> set[str]:
    return {node.name for node in walk(root) if node.op in BINDERS}


def takes_array(node: Node, place: int) -> bool:
    """Whether this operand is an array, where that is the operator's choice."""
    if node.op == "call":
        return node.function.formals[place] in node.function.arrays
    return node.op in ON_ARRAYS and not place


def is_quantified(root: Node) -> bool:
    return any(node.op in QUANTIFIERS for node in walk(root))


def is_test(node: Node) -> bool:
    """Whether it is a condition other than a bare `true` or `false`, which may as well be meant as a number."""
    return node.op in CONDITIONS and bool(node.args)


def rebound(binder: Node, args: Sequence[Node], name: str) -> Node:
    """A quantifier or a `total` with these operands, and another name for its variable."""
    return Node(binder.op, (*args[:-1], substitute(args[-1], {binder.name: var(name)})), name)


def is_costly(root: Node) -> bool:
    """Whether evaluating it once can take far longer than its size suggests."""
    return any(node.op in _COSTLY for node in walk(root))


def substitute(root: Node, replacements: Mapping[str, Node]) -> Node:
    """Replace variables by name. A quantifier's variable never shares a column's name, so nothing is captured."""

    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        if node.op == "var":
            return replacements.get(node.name, node)
        return Node(node.op, tuple(args), node.value) if args else node

    return fold(root, rebuild)


def replaced(root: Node, replacements: Mapping[Node, Node]) -> Node:
    """As `substitute`, for whole terms."""
    return fold(root, lambda node, args: replacements.get(node) or with_args(node, args))
