"""pycparser, with the forms of GNU C and of older C that it lacks, and one declaration or function at a time.

It is given one token a line, so that a node's "line" is the number of its token. This leans on the parser's own
methods, so a new version of pycparser needs a look at it.
"""

import re
from collections import ChainMap, deque
from collections.abc import Container, Iterator, Sequence
from copy import deepcopy
from typing import Any, NoReturn

from pycparser import c_ast, c_parser

# `case 1 ... 3` has a `BinaryOp` with this operator.
RANGE = "..."


class TypeOfInitializer(c_ast.TypeOf):
    """The type of `__auto_type`. Its expression is in the tree already, as the first value."""

    def __iter__(self) -> Iterator[c_ast.Node]:
        return iter(())


class Stuck(Exception):
    """The parser cannot go past a token."""

    def __init__(self, place: int, declared: Container[str], unsupported: str = "") -> None:
        # The names in scope there, and the form that stopped it, if the parser can tell.
        self.place, self.declared, self.unsupported = place, declared, unsupported


class Parser(c_parser.CParser):
    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self.clex._keyword_map["__typeof__"] = "TYPEOF"
        self.clex.input("\n".join(re.sub(r"\\\r?\n", "", each) for each in words) + "\n", "")
        self._tokens = c_parser._TokenStream(self._next_token)
        self._count, self._ahead = len(words), deque[Any]()
        # The parser's mark where the item in hand starts, and how many structs it is within.
        self._start = self._members = 0

    @property
    def place(self) -> int:
        """The number of the next token."""
        token = self._peek()
        return token.lineno - 1 if token else self._count

    def is_type(self, word: str) -> bool:
        return self._is_type_in_scope(word)

    def next_item(self) -> list[c_ast.Node]:
        """The next declaration, function or annotation of the file. Raises `Stuck`."""
        start, self._start = self.place, self._mark()
        try:
            return self._parse_external_declaration()
        except (c_parser.ParseError, ValueError, AssertionError, AttributeError, IndexError) as error:
            # pycparser trips over some wrong declarations without reporting them.
            found = re.match(r":(\d+)", str(error))
            self._reset(min(self._mark(), len(self._tokens._buffer) - 1))
            self._stick(max(start, int(found[1]) - 1) if found else self.place)
        finally:
            self._scope_stack: list[dict[str, bool]] = self._scope_stack[:1]

    def skip_to(self, place: int) -> None:
        """Leave the last item out, as far as this token."""
        self._reset(self._start)
        while self.place < place:
            self._advance()

    def _stick(self, place: int, unsupported: str = "") -> NoReturn:
        raise Stuck(min(place, self._count - 1), ChainMap(*self._scope_stack), unsupported)

    def _next_token(self) -> Any:
        if not self._ahead:
            token = self.clex.token()
            self._ahead.append(token)
        return self._ahead.popleft()

    def _lex_error_func(self, msg: str, line: int, column: int) -> None:
        """The lexer runs ahead, perhaps into the next item. So it gives a token that no rule takes, and goes on."""
        self._ahead.append(self.clex._make_token("UNKNOWN", "", self.clex._pos))

    def _starts_declaration(self, tok: Any = None) -> bool:
        lacks_type = self._mark() == self._start and self._peek_type() in ("ID", "TIMES")
        return lacks_type or super()._starts_declaration(tok)

    def _parse_specifiers(self, *, allow_storage_and_function: bool) -> Any:
        """In older C, a declaration that names no type is of an `int`."""
        spec, saw_type, coord = super()._parse_specifiers(allow_storage_and_function=allow_storage_and_function)
        if not saw_type and (spec or self._mark() == self._start):
            second = self._peek(2) if self._peek_type() == "ID" else None
            if second and (second.type in ("ID", "TIMES") or super()._starts_declaration(second)):
                self._stick(self.place)
            spec = self._add_declaration_specifier(spec, c_ast.IdentifierType(["int"], coord), "type")
        return spec, bool(spec), coord

    def _parse_function_definition(self, spec: Any, decl: c_ast.Node) -> c_ast.Node:
        if not isinstance(decl, c_ast.FuncDecl):
            self._stick(self.place)
        return super()._parse_function_definition(spec, decl)

    def _parse_block_item(self) -> Any:
        first, start = self._peek(), self._mark()
        if first.value == "__auto_type" or (first.value == "auto" and self._peek_type(3) == "EQUALS"):
            self._advance()
            name = self._parse_identifier()
            self._expect("EQUALS")
            declaration = _inferred(name, self._parse_assignment_expression())
            self._add_identifier(name.name, name.coord)
            return self._parse_declaration_end([declaration])
        if first.type == "ID" and self._peek_type(2) == "TIMES":
            # `name *p = 0;` would pass for a product.
            self._advance()
            while self._accept("TIMES"):
                pass
            if self._accept("ID") and not any(first.value in each for each in self._scope_stack):
                self._stick(first.lineno)
            self._reset(start)
        return super()._parse_block_item()

    def _parse_declaration_end(self, decls: list[c_ast.Node]) -> list[c_ast.Node]:
        if self._peek_type() == "LBRACE" and len(self._scope_stack) > 1 and isinstance(decls[-1].type, c_ast.FuncDecl):
            self._stick(self.place, "a function within a function")
        # gcc lets a struct's last member lack its semicolon.
        is_last_member = self._peek_type() == "RBRACE" and self._members
        return decls if is_last_member else super()._parse_declaration_end(decls)

    def _parse_struct_declaration_list(self) -> list[c_ast.Node]:
        self._members += 1
        try:
            return super()._parse_struct_declaration_list()
        finally:
            self._members -= 1

    def _parse_labeled_statement(self) -> c_ast.Node:
        if self._peek_type() != "CASE":
            return super()._parse_labeled_statement()
        coord = self._tok_coord(self._advance())
        wanted = self._parse_constant_expression()
        if self._accept("ELLIPSIS"):
            wanted = c_ast.BinaryOp(RANGE, wanted, self._parse_constant_expression(), wanted.coord)
        self._expect("COLON")
        body = self._parse_pragmacomp_or_statement() if self._starts_statement() else c_ast.EmptyStatement(coord)
        return c_ast.Case(wanted, [body], coord)

    def _parse_conditional_expression(self) -> c_ast.Node:
        tested = self._parse_binary_expression()
        if not self._accept("CONDOP"):
            return tested
        then = None if self._peek_type() == "COLON" else self._parse_expression()
        self._expect("COLON")
        otherwise = self._parse_conditional_expression()
        return c_ast.TernaryOp(tested, then, otherwise, tested.coord) if then else _or_else(tested, otherwise)

    def _parse_postfix_expression(self) -> c_ast.Node:
        node = super()._parse_postfix_expression()
        match node:
            case c_ast.FuncCall(name=c_ast.ID(name="__builtin_expect"), args=c_ast.ExprList(exprs=[value, hint])):
                return value if _is_plain(hint) else node
        return node


def _is_plain(node: c_ast.Node) -> bool:
    """Whether evaluating it twice, or not at all, changes nothing."""
    kinds = c_ast.ID | c_ast.Constant | c_ast.BinaryOp | c_ast.ArrayRef | c_ast.StructRef
    return (isinstance(node, kinds) or getattr(node, "op", "") in ("-", "*", "!", "~")) and all(map(_is_plain, node))


def _inferred(name: c_ast.ID, first: c_ast.Node) -> c_ast.Decl:
    typed = c_ast.TypeDecl(name.name, [], None, TypeOfInitializer("__auto_type", first, name.coord), name.coord)
    return c_ast.Decl(name.name, [], [], [], [], typed, first, None, coord=name.coord)


def _or_else(tested: c_ast.Node, otherwise: c_ast.Node) -> c_ast.Node:
    """`x ?: y`, which evaluates `x` once."""
    coord = tested.coord
    if _is_plain(tested):
        return c_ast.TernaryOp(tested, deepcopy(tested), otherwise, coord)
    held = c_ast.ID(f"__tested{coord.line}", coord)
    return c_ast.Compound([_inferred(held, tested), c_ast.TernaryOp(held, held, otherwise, coord)], coord)
