"""A clause's syntax becomes a written assertion, put right where ACSL and a player's notation differ.

In ACSL a typed quantifier ranges over its type, and a number that is compared with a condition is a condition itself.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from scoring.assertions.definitions import INTEGER, application, applied
from scoring.assertions.notation.c_notation import WORDS, parse_c
from scoring.assertions.notation.calls import called, word_for
from scoring.assertions.notation.mistakes import quoted
from scoring.assertions.tree import CONDITIONS, Node, all_of, fold, make, num, split, var, with_args
from scoring.errors import InvalidAssertion
from scoring.integers import TYPES, IntegerType, type_named
from scoring.programs.c.acsl.parsing import Words, parse_term, parse_terms
from scoring.programs.c.arithmetic import size_of, truth
from scoring.programs.c.literals import integer_literal
from scoring.programs.c.lowering.bindings import Binding, Typedef, Unsupported

RESULT = "__result"

Visible = Mapping[str, Binding]

# Past either end of any array, for `a[..]`.
_FAR = 2**64
_QUALIFIERS = ("const", "volatile", "\\ghost")
_C_TYPES = {"void", "char", "short", "int", "long", "signed", "unsigned", "_Bool", "float", "double", "enum", "struct"}
_LOGIC_TYPES = {"integer": None, "ℤ": None, "boolean": TYPES["_Bool"], "𝔹": TYPES["_Bool"]}
_NOT_INTEGERS = ("real", "ℝ", "float", "double")
_UNMODELLED = ("\\product", "\\initialized", "\\block_length", "\\offset", "\\fresh", "\\freeable")


class Variable(NamedTuple):
    """A parameter of a definition, or the variable of a quantifier."""

    name: str
    # The words of its type, or of the type that it points to.
    kind: tuple[str, ...]
    is_pointer: bool


def unbracketed(syntax: Node) -> Node:
    return split(syntax, "brackets")[0]


def conjuncts(syntax: Node) -> list[Node]:
    """The operands of the outer `&&`. A chain stays whole."""
    return split(syntax, "&&", "brackets")


def in_type(name: str, of: IntegerType | None) -> list[Node]:
    return [make("<=", of.low, var(name)), make("<=", var(name), of.high)] if of else []


@dataclass(frozen=True)
class Reader:
    """Reads ACSL at one place. Its methods raise `InvalidAssertion`."""

    names: Visible
    # The name and the number of operands of each of the file's definitions.
    defined: Collection[tuple[str, int]] = ()

    def syntax(self, words: Words) -> Node:
        return parse_term(words, self._is_type)

    def terms(self, words: Words) -> Sequence[Node]:
        return parse_terms(words, self._is_type)

    def locations(self, words: Words) -> list[Node]:
        """What an `assigns` clause lists, each as a place within a `total` from the first to the last of each range."""
        listed = words[: words.index("\\from")] if "\\from" in words else words
        terms = [self.written(each) for each in self.terms(listed)]
        return [_location(each) for each in terms if each not in (var("\\nothing"), var(RESULT))]

    def written(self, syntax: Node) -> Node:
        return fold(syntax, self._meaning)

    def variables(self, binders: Sequence[Node]) -> list[Variable]:
        """In `int *a, n, integer k`, a variable without a type has that of the one before it."""
        found = []
        kind: tuple[str, ...] = ("integer",)
        for binder in binders:
            *words, name = (word for word in binder.name.split() if word not in _QUALIFIERS)
            kind = tuple(word for word in words if word != "*") or kind
            named = self.names.get(" ".join(kind))
            is_pointer = "*" in words or (isinstance(named, Typedef) and hasattr(named.type, "element"))
            found.append(Variable(name, kind, is_pointer))
        return found

    def integer_type(self, kind: Words) -> IntegerType | None:
        """None for `integer`, which is unbounded."""
        words = [word for word in kind if word not in _QUALIFIERS]
        named = self.names.get(" ".join(words))
        if isinstance(named, Typedef) and isinstance(named.type, IntegerType):
            return named.type
        if " ".join(words) in _LOGIC_TYPES:
            return _LOGIC_TYPES[words[0]]
        if found := words and type_named(words):
            return found
        raise InvalidAssertion(f"ACSL's logic here ranges over integers, not {quoted(' '.join(kind))}.")

    def type_name(self, variable: Variable) -> str | None:
        try:
            of = self.integer_type(variable.kind)
        except InvalidAssertion:
            return None
        return of.name if of else INTEGER

    def is_real(self, kind: Words) -> bool:
        return any(word in _NOT_INTEGERS and word not in self.names for word in kind)

    def _is_type(self, word: str) -> bool:
        if word in self.names:
            return isinstance(self.names[word], Typedef)
        return word in _C_TYPES or word in _LOGIC_TYPES or word in _QUALIFIERS

    def _byte_type(self, cast: str) -> str:
        words = cast.replace("*", " ").split()
        to = self.integer_type(words) if cast.count("*") == 1 and "void" not in words else None
        if to is None or to.bits != 8:
            raise InvalidAssertion("a cast to a pointer is supported in an annotation only for a pointer to bytes.")
        return to.name

    def _meaning(self, node: Node, args: Sequence[Node]) -> Node:
        match node.op:
            case "brackets":
                return args[0]
            case "chain":
                return all_of(args)
            case "&&" if node.args[1].op == "chain":
                # Its links join the run of `&&` that it stands in.
                return reduce(lambda so_far, link: make("&&", so_far, link), _links(node.args[1], args[1]), args[0])
            case "^^":
                return make("!", make("<==>", *args))
            case "==" | "!=" if all(each.op == "base_addr" for each in args):
                # Two pointers have a difference just where they are in one array.
                together = make("defined", make("-", *(each.args[0] for each in args)))
                return together if node.op == "==" else make("!", together)
            case "==" | "!=" if sum(map(_is_condition, args)) == 1:
                return make(node.op, *(each if _is_condition(each) else truth(each) for each in args))
            case "neg" if args[0].op == "int" and args[0].number >= 0 and node.args[0].op != "brackets":
                return num(-args[0].number)
            case "number":
                return _number(node.name)
            case "var":
                return self._name(node.name)
            case "cast" if "*" in node.name:
                return make("view", args[0], value=self._byte_type(node.name))
            case "cast":
                to = self.integer_type(node.name.split())
                return make("cast", args[0], value=to.name) if to else args[0]
            case "size":
                if of := self.integer_type(node.name.split()):
                    return num(size_of(of))
                raise InvalidAssertion('"integer" has no size.')
            case "quantified":
                return self._quantified(node.name, self.variables(args[:-1]), args[-1])
            case "apply":
                return self._application(node, args)
        return with_args(node, args)

    def _name(self, name: str) -> Node:
        if isinstance(unusable := self.names.get(name), Unsupported):
            raise InvalidAssertion(unusable.cause)
        if name in WORDS and name not in self.names:
            return Node(WORDS[name])
        return var(RESULT if name == "\\result" else name)

    def _quantified(self, op: str, variables: Sequence[Variable], body: Node) -> Node:
        if any(each.is_pointer for each in variables):
            raise InvalidAssertion("a quantifier ranges over integers, and over pointers only at the start of a lemma.")
        guards = [guard for each in variables for guard in in_type(each.name, self.integer_type(each.kind))]
        if op == "lambda":
            if variables[1:]:
                raise InvalidAssertion(r"a \lambda names one variable.")
            return make(op, var(variables[0].name), body)
        for each in variables if self.defined else ():
            body = make("typed", body, value=f"{each.name} {self.type_name(each)}")
        if guards:
            body = make("==>" if op == "forall" else "&&", all_of(guards), body)
        return reduce(lambda inner, each: make(op, inner, value=each.name), reversed(variables), body)

    def _application(self, node: Node, args: Sequence[Node]) -> Node:
        name, labels = applied(node)
        if (name, len(args)) in self.defined:
            return application(word_for(name, len(args)), labels, args)
        match name.lstrip("\\").lower(), args:
            case "at", [term, Node(op="var") as label]:
                return make("at", term, value=label.name)
            case "old" | "__cprover_old", [term]:
                return make("at", term, value="Old")
            case "__cprover_loop_entry", [term]:
                return make("at", term, value="LoopEntry")
            case "base_addr", [pointer]:
                return make("base_addr", pointer)
            case "separated", [_, _, *_]:
                return make("separated", *(called("valid", (each,), (1, 1)) for each in args))
        if name in _UNMODELLED or (any(each.op == "lambda" for each in args) and name in ("\\min", "\\max")):
            raise InvalidAssertion(f"{name} is not supported.")
        if labels and name.startswith("\\"):
            return make("at", called(name, tuple(args), (1, 1)), value=labels[0])
        is_own = labels or any(name == each for each, _ in self.defined)
        return with_args(node, args) if is_own else called(name, tuple(args), (1, 1))


def _links(chain: Node, joined: Node) -> list[Node]:
    links = [joined]
    while len(links) < len(chain.args):
        links[:1] = links[0].args
    return links


def _number(text: str) -> Node:
    is_octal = text[0] == "0" and text.rstrip("uUlL").strip("01234567") == ""
    return octal.node if is_octal and (octal := integer_literal(text)) else num(parse_c(text).number)


def _is_condition(node: Node) -> bool:
    if node.op in ("?:", "at", "let"):
        return any(map(_is_condition, node.args[node.op != "at" :]))
    return node.op in CONDITIONS


def _location(term: Node) -> Node:
    ranges: list[Node] = []

    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        if node.op != "offsets":
            return with_args(node, args)
        ends = (far if each.op == "unbounded" else each for each, far in zip(args, (-_FAR, _FAR), strict=True))
        ranges.append(make("total", *ends, 0, value=f"#each{len(ranges)}"))
        return var(ranges[-1].name)

    place = fold(term, rebuild)
    return reduce(lambda inner, each: with_args(each, [*each.args[:2], inner]), reversed(ranges), place)
