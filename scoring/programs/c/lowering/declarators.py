"""The types that declarations give."""

from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

from pycparser import c_ast

from scoring.integers import TYPES, IntegerType, type_named
from scoring.programs.c.arithmetic import INT, Typed, constant
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.bindings import (
    ArrayType,
    Incomplete,
    StructType,
    Type,
    Typedef,
    Unsupported,
    as_parameter,
)
from scoring.programs.c.lowering.draft import Draft
from scoring.programs.c.lowering.names import Frame, Names
from scoring.programs.c.parser import TypeOfInitializer
from scoring.programs.c.syntax import Function, descendants


@dataclass
class Declarators:
    draft: Draft
    names: Names
    # The value of a constant expression, such as an enumerator's.
    fixed: Callable[[c_ast.Node, str], Typed]
    type_of_expression: Callable[[c_ast.Node], Type]

    def type_of(self, node: c_ast.Node) -> Type:
        """The type that a declaration gives. Any enumerators in it come into scope."""
        match node:
            case c_ast.Decl() | c_ast.Typedef() if node.name in self.draft.unit.resized:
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
                return self._struct(node) if self.draft.plan.is_general else bindings.NOT_YET
            case c_ast.ArrayDecl() | c_ast.PtrDecl():
                element, is_pointer = self.type_of(node.type), isinstance(node, c_ast.PtrDecl)
                if isinstance(element, Incomplete) and is_pointer:
                    return replace(element, stars=element.stars + 1)
                if isinstance(element, Unsupported) and element != bindings.VOID:
                    return element
                if isinstance(element, IntegerType) or self.draft.plan.is_general:
                    return ArrayType(element, None if is_pointer else node.dim, is_pointer)
                return bindings.NOT_YET
            case c_ast.TypeOf(expr=c_ast.Typename()):
                return self.type_of(node.expr)
            case c_ast.TypeOf():
                found = self.type_of_expression(node.expr)
                return _as_declared(as_parameter(found) if isinstance(node, TypeOfInitializer) else found, node)
            case c_ast.FuncDecl():
                return Unsupported.construct("function pointers")
        return Unsupported.construct(f"{type(node).__name__} types")

    def global_type(self, node: c_ast.Node) -> Type:
        with self.names.within(Frame("", ChainMap({}, self.names.globals))):
            return self.type_of(node)

    def returned(self, function: Function) -> Type:
        return self.global_type(function.declaration.type.type)

    def is_const(self, node: c_ast.Node) -> bool:
        """Whether a declaration's integers, or its elements, are `const`, perhaps through a typedef."""
        inner = node
        while isinstance(inner, c_ast.Decl | c_ast.Typedef | c_ast.Typename | c_ast.ArrayDecl | c_ast.PtrDecl):
            inner = inner.type
        words = getattr(getattr(inner, "type", None), "names", None)
        named = self.names.frame.names.get(words[0]) if words else None
        # `const` before the name of a pointer type fixes the pointer, and not its elements.
        if isinstance(named, Typedef) and (named.is_const or getattr(named.type, "is_pointer", False)):
            return named.is_const
        return "const" in getattr(node, "quals", ())

    def _named_type(self, words: list[str]) -> Type:
        named = self.names.frame.names.get(words[0])
        if isinstance(named, Typedef):
            return self._completed(named.type)
        if {"float", "double", "_Complex"} & set(words):
            return bindings.FLOATS
        if words in (["void"], ["_Bool"]):
            return TYPES.get(words[0], bindings.VOID)
        return type_named(words) or Unsupported.construct(f"values of type {' '.join(words)}")

    def _completed(self, of: Type) -> Type:
        """A typedef may name a struct before its fields are declared."""
        known = self.names.frame.names.get(of.tag) if isinstance(of, Incomplete) else None
        if not isinstance(of, Incomplete) or not isinstance(known, Typedef):
            return of
        return reduce(lambda inner, _: ArrayType(inner, None, is_pointer=True), range(of.stars), known.type)

    def _struct(self, node: c_ast.Struct | c_ast.Union) -> Type:
        tag, names = f"struct {node.name}", self.names.frame.names
        if isinstance(node, c_ast.Union):
            return bindings.UNIONS
        if node.decls is None:
            known = names.get(tag)
            return known.type if isinstance(known, Typedef) else Incomplete(f"{tag} has no fields in this file", tag)
        # Its own fields must not see an earlier struct of this name, nor this one from another declarator.
        names[tag] = bindings.LINKED
        declarations = [each for each in node.decls if isinstance(each, c_ast.Decl)]
        struct = StructType(tuple((each.name or f"({at})", self._field(each)) for at, each in enumerate(declarations)))
        names[tag] = Typedef(struct)
        return struct

    def _field(self, node: c_ast.Decl) -> Type:
        def measured(of: Type) -> Type:
            if not isinstance(of, ArrayType):
                return bindings.LINKED if isinstance(of, Incomplete) else of
            if not of.is_pointer and of.length is None:
                return Unsupported.construct("fields that are arrays of no fixed length")
            count = of.length and self.fixed(of.length, "the length of a field").node
            return replace(of, element=measured(of.element), count=count)

        if node.bitsize or not node.name:
            return Unsupported.construct("bit-fields" if node.bitsize else "fields with no name")
        return measured(self.type_of(node))

    def _enum(self, node: c_ast.Enum) -> Type:
        tag = f"enum {node.name}"
        if node.values is None:
            known = self.names.frame.names.get(tag)
            return known.type if isinstance(known, Typedef) else Unsupported(f"{tag} is not declared")
        value, signed = -1, False
        for each in node.values.enumerators:
            value = self.fixed(each.value, "an enumerator").node.number if each.value else value + 1
            if not INT.low <= value <= INT.high:
                raise self.draft.refusal(f"the enumerator {each.name} does not fit an int", each)
            self.names.frame.names[each.name] = constant(value)
            signed |= value < 0
        # As gcc has it.
        underlying = INT if signed else TYPES["unsigned int"]
        self.names.frame.names[tag] = Typedef(underlying)
        return underlying


def _as_declared(of: Type, node: c_ast.Node) -> Type:
    """An expression's type with its lengths written out, as a declaration has them."""
    if not isinstance(of, ArrayType):
        return of
    element = _as_declared(of.element, node)
    if isinstance(element, Unsupported) and element != of.element:
        return element
    if of.is_pointer:
        return replace(of, element=element)
    if of.count is None or of.count.op != "int":
        return Unsupported.construct("uses of typeof on variable-length arrays")
    return ArrayType(element, c_ast.Constant("int", str(of.count.number), node.coord))
