"""The first layer of lowering: scopes, types, and the function calls in progress.

Lowering is one object, built in layers that each add a part of C: names, expressions, contracts, declarations, calls
and statements. C's grammar is circular, so a layer declares as abstract the little that it needs from a later one.
"""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pycparser import c_ast

from scoring.assertions.scope import at
from scoring.errors import Refusal
from scoring.integers import TYPES, IntegerType, Semantics, type_named
from scoring.programs.c.arithmetic import INT, Arithmetic, Typed, constant
from scoring.programs.c.headers import CONSTANTS
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.bindings import ArrayType, Binding, Cell, Type, Typedef, Unsupported
from scoring.programs.c.lowering.draft import Draft, Item, LoopSite
from scoring.programs.c.lowering.jumps import Jumps
from scoring.programs.c.syntax import Unit, descendants

MAX_WORK = 100_000


@dataclass
class Frame:
    """One inlined call."""

    function: str
    names: ChainMap[str, Binding]
    line: int = 0
    # The variable that takes the returned value, if anything reads it.
    result: str | None = None
    exit: int = 0
    # The parameters and globals, and where their first values are copied, once something asks for them.
    inputs: dict[str, Cell] = field(default_factory=dict)
    start: list[Item] = field(default_factory=list)
    copies: dict[str, str] = field(default_factory=dict)
    # The loops around the statement in hand.
    loops: list[LoopSite] = field(default_factory=list)
    jumps: Jumps = field(default_factory=Jumps)


class Names(ABC):
    def __init__(self, unit: Unit, integers: Semantics) -> None:
        self.unit, self.arithmetic, self.draft = unit, Arithmetic(integers), Draft()
        self.globals: dict[str, Binding] = {}
        self.frames = [Frame("", ChainMap(self.globals))]
        self.work = 0

    @abstractmethod
    def value(self, node: c_ast.Node) -> Typed: ...

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    def refusal(self, cause: str | Unsupported, node: c_ast.Node) -> Refusal:
        return Refusal(cause if isinstance(cause, str) else cause.cause, line=self.unit.line(node))

    def spend(self, node: c_ast.Node, amount: int = 1) -> None:
        self.work += amount
        if self.work > MAX_WORK:
            raise self.refusal(f"with calls inlined, the program passes the limit of {MAX_WORK:,} operations", node)

    @contextmanager
    def block(self) -> Iterator[None]:
        frame = self.frame
        frame.names = frame.names.new_child()
        try:
            yield
        finally:
            frame.names = frame.names.parents

    @contextmanager
    def unevaluated(self) -> Iterator[None]:
        start, unwrapped = len(self.draft.items), self.arithmetic.has_unwrapped
        try:
            yield
        finally:
            del self.draft.items[start:]
            self.arithmetic.has_unwrapped = unwrapped

    def look_up(self, node: c_ast.ID) -> Cell | Typed:
        found = self.frame.names.get(node.name)
        if isinstance(found, Cell | Typed):
            return found
        if isinstance(found, Unsupported):
            raise self.refusal(found, node)
        if node.name in CONSTANTS:
            return constant(CONSTANTS[node.name][0], TYPES[CONSTANTS[node.name][1]])
        if node.name in self.unit.functions:
            raise self.refusal(Unsupported.construct("function pointers"), node)
        raise self.refusal(f'"{node.name}" is not declared', node)

    def cells(self) -> dict[str, Cell]:
        """The variables in scope, in the order of their declarations."""
        return {name: each for name, each in self.frame.names.items() if isinstance(each, Cell)}

    def inputs_among(self, cells: dict[str, Cell]) -> list[str]:
        return [name for name, cell in self.frame.inputs.items() if cells.get(name) == cell]

    def first_value(self, name: str) -> str:
        """The variable that holds what a parameter or global was as this call began."""
        frame = self.frame
        if name not in frame.copies:
            frame.copies[name] = self.draft.remember(frame.start, frame.line, at(name, "Pre"), frame.inputs[name])
        return frame.copies[name]

    def fixed(self, node: c_ast.Node, what: str) -> Typed:
        start = len(self.draft.items)
        term = self.value(node)
        if term.constant is None or not self.draft.is_quiet_since(start):
            raise self.refusal(f"{what} must be a constant", node)
        return term

    def type_of(self, node: c_ast.Node) -> Type:
        """The type that a declaration gives. Any enumerators in it come into scope."""
        match node:
            case c_ast.Decl() | c_ast.Typedef() if node.name in self.unit.resized:
                return Unsupported.construct("types resized by an attribute")
            case c_ast.Decl() | c_ast.Typedef() | c_ast.Typename() | c_ast.TypeDecl():
                return self.type_of(node.type)
            case c_ast.ID():
                # An old-style parameter with no declaration.
                return INT
            case c_ast.IdentifierType():
                return self._named_type(node.names)
            case c_ast.Enum():
                return self._enum(node)
            case c_ast.Struct() | c_ast.Union():
                for each in descendants(node):
                    if isinstance(each, c_ast.Enum) and each.values:
                        self._enum(each)
                return bindings.STRUCTS
            case c_ast.ArrayDecl() | c_ast.PtrDecl():
                element, is_pointer = self.type_of(node.type), isinstance(node, c_ast.PtrDecl)
                if isinstance(element, IntegerType):
                    return ArrayType(element, None if is_pointer else node.dim, is_pointer)
                if isinstance(element, ArrayType):
                    return bindings.POINTERS if is_pointer or element.is_pointer else bindings.MATRICES
                return bindings.POINTERS if element == bindings.VOID else element
            case c_ast.FuncDecl():
                return Unsupported.construct("function pointers")
        return Unsupported.construct(f"{type(node).__name__} types")

    def is_const(self, node: c_ast.Node) -> bool:
        """Whether a declaration's integers, or its elements, are `const`, perhaps through a typedef."""
        inner = node
        while isinstance(inner, c_ast.Decl | c_ast.Typedef | c_ast.Typename | c_ast.ArrayDecl | c_ast.PtrDecl):
            inner = inner.type
        words = getattr(getattr(inner, "type", None), "names", None)
        named = self.frame.names.get(words[0]) if words else None
        # `const` before the name of a pointer type fixes the pointer, and not its elements.
        if isinstance(named, Typedef) and (named.is_const or getattr(named.type, "is_pointer", False)):
            return named.is_const
        return "const" in getattr(node, "quals", ())

    def _named_type(self, words: list[str]) -> Type:
        named = self.frame.names.get(words[0])
        if isinstance(named, Typedef):
            return named.type
        if {"float", "double", "_Complex"} & set(words):
            return bindings.FLOATS
        if words in (["void"], ["_Bool"]):
            return TYPES.get(words[0], bindings.VOID)
        return type_named(words) or Unsupported.construct(f"values of type {' '.join(words)}")

    def _enum(self, node: c_ast.Enum) -> Type:
        tag = f"enum {node.name}"
        if node.values is None:
            known = self.frame.names.get(tag)
            return known.type if isinstance(known, Typedef) else Unsupported(f"{tag} is not declared")
        value, signed = -1, False
        for each in node.values.enumerators:
            value = self.fixed(each.value, "an enumerator").node.number if each.value else value + 1
            if not INT.low <= value <= INT.high:
                raise self.refusal(f"the enumerator {each.name} does not fit an int", each)
            self.frame.names[each.name] = constant(value)
            signed |= value < 0
        # As gcc has it.
        underlying = INT if signed else TYPES["unsigned int"]
        self.frame.names[tag] = Typedef(underlying)
        return underlying
