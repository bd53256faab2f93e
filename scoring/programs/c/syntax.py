"""Tokens to pycparser's tree, with the file's functions and their contracts picked out.

A node's "line" is the number of its token. An annotation becomes a `#pragma`, which C's grammar attaches to the next
statement just as ACSL does.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from pycparser import c_ast

from scoring.errors import Refusal
from scoring.programs.c.acsl.cbmc import without_cbmc_contracts
from scoring.programs.c.acsl.ghosts import Ghosts, ghost_code
from scoring.programs.c.annotations import Annotation, Clause, read_annotation
from scoring.programs.c.brackets import partners_of
from scoring.programs.c.extensions import without_extensions
from scoring.programs.c.headers import constants, typedefs
from scoring.programs.c.includes import Opener, no_headers
from scoring.programs.c.items import Item, ItemReader
from scoring.programs.c.lexing import CLOSE, OPEN
from scoring.programs.c.preprocessing import Preprocessed, SourceToken, preprocess
from scoring.programs.options import DEFAULTS, ReadOptions

MAX_DEPTH = 500

_STEPS = ("++", "--", "p++", "p--")


@dataclass
class Function:
    name: str
    # Its definition's declaration, or else its last one.
    declaration: c_ast.Decl
    definition: c_ast.FuncDef | None = None
    # Each annotation of its contract, and the declaration whose parameter names it uses.
    contracts: list[tuple[Annotation, c_ast.Decl]] = field(default_factory=list)

    @property
    def parameters(self) -> list[c_ast.Node]:
        listed = parameters_of(self.declaration)
        old_style = {each.name: each for each in (self.definition and self.definition.param_decls) or ()}
        return [old_style.get(each.name, each) if isinstance(each, c_ast.ID) else each for each in listed]

    @property
    def clauses(self) -> list[Clause]:
        """The contract, in the parameter names of `declaration`."""
        found, own = [], {getattr(each, "name", "") for each in self.parameters}
        for annotation, declaration in self.contracts:
            pairs = zip(parameters_of(declaration), self.parameters, strict=False)
            names = {old.name: new.name for old, new in pairs if getattr(old, "name", None) and new.name}
            for each in annotation.clauses:
                if taken := own & (set(each.words) - names.keys()):
                    cause = f'"{min(taken)}" means one thing here, and a parameter where {self.name}() is defined'
                    raise Refusal(f"{cause}. Rename one of them", line=each.line)
                words = tuple(names.get(word, word) for word in each.words)
                found.append(replace(each, words=words))
        return found


def parameters_of(declaration: c_ast.Decl) -> list[c_ast.Node]:
    listed = declaration.type.args.params if declaration.type.args else []
    named = getattr(getattr(getattr(listed[0], "type", None), "type", None), "names", None) if listed else None
    return [] if named == ["void"] else listed


def descendants(root: c_ast.Node) -> Iterator[c_ast.Node]:
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(list(node)))


def has_effects(root: c_ast.Node) -> bool:
    return any(
        isinstance(node, c_ast.Assignment | c_ast.FuncCall | c_ast.Compound) or getattr(node, "op", "") in _STEPS
        for node in descendants(root)
    )


def called_name(node: c_ast.Node) -> str:
    """Empty for anything but a call by name."""
    return node.name.name if isinstance(node, c_ast.FuncCall) and isinstance(node.name, c_ast.ID) else ""


def is_text(node: c_ast.Node) -> bool:
    return isinstance(node, c_ast.Constant) and node.value.endswith('"')


def without_casts(node: c_ast.Node) -> c_ast.Node:
    while isinstance(node, c_ast.Cast):
        node = node.expr
    return node


def is_null(node: c_ast.Node) -> bool:
    node = without_casts(node)
    return getattr(node, "value", None) == "0" or getattr(node, "name", None) == "NULL"


def runs_once(node: c_ast.Node) -> bool:
    """`do { ... } while (0)` is how macros make a block, and is no loop."""
    return isinstance(node, c_ast.DoWhile) and getattr(node.cond, "value", None) == "0"


class Unit:
    """One parsed file."""

    def __init__(self, source: str, options: ReadOptions = DEFAULTS, opener: Opener = no_headers) -> None:
        self.options = options
        # What the standard headers declare.
        self.typedefs, self.constants = typedefs(options.data_model), constants(options.data_model)
        self.preprocessed: Preprocessed = preprocess(source, options, opener)
        # The file and then its headers. Every offset and line is one of this text.
        self.sources, self.source = self.preprocessed.sources, self.preprocessed.sources.text
        tokens, self.annotations = without_cbmc_contracts(self.preprocessed.tokens, self.source)
        self.words = {each.text for each in self.preprocessed.tokens}
        plain = without_extensions(self._built_in() + self._with_pragmas(tokens))
        self.tokens, self.resized, self.partners = plain.tokens, plain.resized, partners_of(plain.tokens)
        self.items = list(ItemReader(self.tokens, self.partners, plain.flaws, self.preprocessed))
        self.functions: dict[str, Function] = {}
        # Typedefs, enums and variables, in order.
        self.declarations: list[c_ast.Node] = []
        self.tree = c_ast.FileAST([node for item in self.items for node in item.nodes])
        self._check_depth()
        self._collect(self.tree)
        self.ghosts = Ghosts(self.tree, self.tokens, self.annotations)

    def place(self, node: c_ast.Node) -> int:
        """The number of a token at or near the node's start."""
        located = next((each for each in descendants(node) if each.coord), None)
        return min(located.coord.line, len(self.tokens)) - 1 if located else 0

    def line(self, node: c_ast.Node) -> int:
        return self.tokens[node.coord.line - 1 if node.coord else self.place(node)].line

    def is_own(self, item: Item) -> bool:
        """Whether it is in the file itself, and neither in a header nor built in."""
        first = self.tokens[item.start]
        return bool(first.line) and first.offset <= self.sources.main.end

    @cached_property
    def variables(self) -> set[str]:
        """The names of the globals."""
        named = (each for each in self.declarations if isinstance(each, c_ast.Decl))
        return {each.name for each in named if not isinstance(each.type, c_ast.FuncDecl)}

    def mentions(self, node: c_ast.Node, name: str) -> bool:
        return any(isinstance(each, c_ast.ID) and each.name == name for each in descendants(node))

    def is_within(self, function: str, offset: int) -> bool:
        """Whether this offset of the source is in the function's body."""
        definition = self.functions[function].definition
        assert definition is not None
        opening = self.place(definition.body)
        return self.tokens[opening].offset <= offset <= self.tokens[self.partners[opening]].offset

    @cached_property
    def assigned(self) -> set[str]:
        """The names that stand alone before an `=` anywhere, other than in their declarations."""
        targets = (each.lvalue for each in descendants(self.tree) if isinstance(each, c_ast.Assignment))
        return {each.name for each in targets if isinstance(each, c_ast.ID)}

    def annotation(self, node: c_ast.Node) -> Annotation | None:
        if isinstance(node, c_ast.Pragma) and isinstance(node.string, str):
            return self.annotations[int(node.string)]
        return None

    def argument_text(self, call: c_ast.FuncCall) -> str:
        opening = self.place(call) + 1
        while self.tokens[opening].text != "(":
            opening += 1
        first, *inside, last = self.tokens[opening : self.partners[opening] + 1]
        if first.from_macro or last.from_macro:
            return re.sub(r"(?<=[(\[!]) | (?=[)\[\],])", "", " ".join(each.text for each in inside))
        return " ".join(re.sub(r"(?s:/\*.*?\*/)|//.*", " ", self.source[first.end : last.offset]).split())

    def _with_pragmas(self, tokens: Sequence[SourceToken]) -> list[SourceToken]:
        kept: list[SourceToken] = []
        opened = None
        for place, token in enumerate(tokens):
            if token.text == OPEN:
                opened = place
            elif opened is None:
                if token.text.startswith("#"):
                    raise Refusal("a directive must start its line", line=token.line)
                kept.append(token)
            elif token.text == CLOSE:
                if token.from_macro:
                    raise Refusal("an annotation cannot be part of a macro's argument", line=token.line)
                self.annotations.append(read_annotation(tokens[opened : place + 1], self.source))
                if self.annotations[-1].is_ghost:
                    kept += ghost_code(tokens[opened + 2 : place], kept, token.line)
                elif not (self.annotations[-1].is_for_loop or self.annotations[-1].is_logic):
                    kept.append(
                        SourceToken(f"#pragma {len(self.annotations) - 1}", tokens[opened].line, token.end, True)
                    )
                    if place + 1 < len(tokens) and tokens[place + 1].text == "}":
                        kept.append(SourceToken(";", token.line, token.end, True))
                opened = None
        return kept

    def _built_in(self) -> list[SourceToken]:
        """The declarations of standard headers that the file seems to need."""
        used = [f"typedef {meaning} {name} ;" for name, (meaning, _) in self.typedefs.items() if name in self.words]
        if "errno" in self.words and any(each.header == "<errno.h>" for each in self.preprocessed.includes):
            used.append("int errno ;")
        return [SourceToken(word, 0, 0, True) for word in " ".join(used).split()]

    def _check_depth(self) -> None:
        stack = [(self.tree, 0)]
        while stack:
            node, depth = stack.pop()
            if depth > MAX_DEPTH:
                raise Refusal(f"the code is nested past the limit of {MAX_DEPTH} levels", line=self.line(node))
            stack.extend((child, depth + 1) for child in node)

    def _collect(self, tree: c_ast.FileAST) -> None:
        contract: list[Annotation] = []
        for node in tree.ext:
            declaration = node.decl if isinstance(node, c_ast.FuncDef) else node
            if annotation := self.annotation(node):
                first = annotation.clauses[0]
                if not annotation.is_contract:
                    raise Refusal(f'the ACSL annotation "{first.keyword}" is not supported here', line=first.line)
                contract.append(annotation)
            elif isinstance(declaration, c_ast.Decl) and isinstance(declaration.type, c_ast.FuncDecl):
                function = self.functions.setdefault(declaration.name, Function(declaration.name, declaration))
                if isinstance(node, c_ast.FuncDef):
                    if function.definition:
                        raise Refusal(f"{function.name} is defined twice", line=self.line(node))
                    function.definition = node
                if function.definition in (None, node):
                    function.declaration = declaration
                function.contracts += [(each, declaration) for each in contract]
                contract = []
                self.declarations.append(declaration)
            elif contract:
                break
            elif isinstance(node, c_ast.Decl | c_ast.Typedef):
                self.declarations.append(node)
        if contract:
            raise Refusal("a contract must come just before its function", line=contract[0].clauses[0].line)
