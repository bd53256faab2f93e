"""Ghost code is C that stands in an annotation. It is read with the rest, once it is known to change nothing real."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pycparser import c_ast

from scoring.errors import Refusal
from scoring.programs.c.annotations import Annotation
from scoring.programs.c.preprocessing import SourceToken

# These could keep a run from going on as it would without the ghost code.
_FORBIDDEN = ("for", "while", "do", "goto", "return", "break", "continue", "switch", "case", "default")
_STEPS = ("++", "--", "p++", "p--")


def ghost_code(tokens: Sequence[SourceToken], before: Sequence[SourceToken], line: int) -> list[SourceToken]:
    """The words after `ghost`, as C."""
    texts = [each.text for each in tokens]
    if forbidden := next((each for each in tokens if each.text in _FORBIDDEN), None):
        raise Refusal(f'"{forbidden.text}" is not supported in ghost code', line=forbidden.line)
    last = next((each.text for each in reversed(before) if not each.text.startswith("#")), ";")
    is_whole = texts[-1:] in ([";"], ["}"], [":"]) and texts.count("{") == texts.count("}") and texts[0] != "else"
    if not is_whole or last not in (";", "{", "}", ":"):
        raise Refusal("ghost code is supported only as whole declarations and statements in a block", line=line)
    code = [each for each in tokens if each.text != "\\ghost"]
    return [*code, replace(code[-1], text=";")] if texts[-1] == ":" else code


class Ghosts:
    def __init__(self, tree: c_ast.FileAST, tokens: Sequence[SourceToken], annotations: Sequence[Annotation]) -> None:
        self._tokens = tokens
        self._edges = [edge for each in annotations if each.is_ghost for edge in (each.start, each.end)]
        self.labels: set[str] = set()
        # Those of the labels too.
        self.names: set[str] = set()
        if self._edges:
            self._check(tree, {})

    def __contains__(self, node: c_ast.Node) -> bool:
        return bool(self._edges and node.coord) and bisect_right(self._edges, self._token(node).offset) % 2 == 1

    def _token(self, node: c_ast.Node) -> SourceToken:
        return self._tokens[min(node.coord.line, len(self._tokens)) - 1]

    def _check(self, node: c_ast.Node, declared: dict[str, bool]) -> None:
        """`declared` says of each name in scope whether it is a ghost."""
        is_ghost = node in self
        if isinstance(node, c_ast.Compound | c_ast.FuncDef | c_ast.For):
            declared = dict(declared)
        elif isinstance(node, c_ast.Decl | c_ast.Typedef | c_ast.Enumerator) and node.name:
            declared[node.name] = is_ghost
            self.names.update([node.name] * is_ghost)
        elif isinstance(node, c_ast.Label) and is_ghost:
            self.labels.add(node.name)
            self.names.add(node.name)
        for cause in self._ghost_faults(node, declared) if is_ghost else self._real_faults(node, declared):
            raise Refusal(cause, line=self._token(node).line)
        is_prototype = isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl)
        for child in node:
            is_own = isinstance(node, c_ast.FuncDef) and child is node.decl
            if is_own and child.type.args:
                declared.update({each.name: False for each in child.type.args.params if getattr(each, "name", None)})
            self._check(child, dict(declared) if is_prototype else declared)

    def _ghost_faults(self, node: c_ast.Node, declared: dict[str, bool]) -> Iterator[str]:
        if isinstance(node, c_ast.FuncCall | c_ast.FuncDef | c_ast.PtrDecl) or "extern" in getattr(node, "storage", ()):
            yield "calls, functions, pointers and extern are not supported in ghost code"
        if isinstance(node, c_ast.If) and any(each not in self for each in node if each.coord):
            yield "ghost code cannot decide whether real code runs"
        is_step = isinstance(node, c_ast.UnaryOp) and node.op in _STEPS
        if is_step or isinstance(node, c_ast.Assignment):
            target = node.expr if is_step else node.lvalue
            while isinstance(target, c_ast.ArrayRef | c_ast.StructRef) and getattr(target, "type", ".") == ".":
                target = target.name
            if not (isinstance(target, c_ast.ID) and declared.get(target.name)):
                yield "ghost code may only write ghost variables"

    def _real_faults(self, node: c_ast.Node, declared: dict[str, bool]) -> Iterator[str]:
        names = (
            node.names if isinstance(node, c_ast.IdentifierType) else [node.name] if isinstance(node, c_ast.ID) else []
        )
        yield from (f'"{name}" is a ghost here, so real code cannot use it' for name in names if declared.get(name))
