"""Changes to a user's source, made at its tokens so that all else stays as they wrote it."""

import re

from pycparser import c_ast

from scoring.errors import Refusal
from scoring.programs.c.annotations import Annotation
from scoring.programs.c.expansion import as_definition
from scoring.programs.c.preprocessing import SourceToken
from scoring.programs.c.sources import SourceFile
from scoring.programs.c.syntax import Unit

_DIRECTIVE = re.compile(r"\n[ \t]*#(?:\\\n|.)*(?=\n)\n?")


class Edits:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.changes: list[tuple[int, int, str]] = []
        self._dropped: list[tuple[int, int]] = []

    def replace(self, start: int, end: int, text: str) -> None:
        # A function that is inlined twice asks for each change twice.
        if (start, end, text) not in self.changes:
            self.changes.append((start, end, text))

    def insert(self, offset: int, text: str) -> None:
        self.replace(offset, offset, text)

    def drop(self, start: int, end: int) -> None:
        """Leave out this code, whatever else is to change in it. The directives among it stay."""
        self._dropped.append((start, end))

    def silence(self, annotation: Annotation, instead: str = "") -> None:
        """Turn an annotation into a plain comment."""
        self.insert(annotation.start, instead)
        self.replace(annotation.start + 2, annotation.start + 3, " was:")

    def written(self, place: int, what: str) -> SourceToken:
        """A token that must be in the source itself for the export to change it."""
        token = self.unit.tokens[place]
        if token.from_macro:
            raise Refusal(f"cannot export {what} that a macro makes. Write it out in the source", line=token.line)
        return token

    def name_place(self, declaration: c_ast.Decl) -> int:
        node = declaration.type
        while not isinstance(node, c_ast.TypeDecl):
            node = node.type
        return self.unit.place(node)

    def end_of_statement(self, place: int) -> int:
        """The place of the next `;` outside brackets."""
        tokens = self.unit.tokens
        while tokens[place].text != ";":
            place = max(place, self.unit.partners.get(place, place)) + 1
        return place

    def start_of(self, function: str) -> int:
        """Where its definition starts, after any contract."""
        return next(self.unit.tokens[each.start].offset for each in self.unit.items if each.function == function)

    def indent_at(self, offset: int) -> str:
        line = self.unit.source[self.unit.source.rfind("\n", 0, offset) + 1 : offset]
        return "".join(each if each == "\t" else " " for each in line[:80])

    def text(self) -> str:
        """One file that needs no other: each header stands where it is first included, and the contracts come last."""
        sources, options, first = self.unit.sources, self.unit.options, dict[SourceFile, int]()
        for each in self.unit.preprocessed.includes:
            if each.file:
                first.setdefault(each.file, each.start)

        def edited(file: SourceFile) -> str:
            dropped = {each for each in self._dropped if file.start <= each[0] <= file.end}
            changes = [each for each in self.changes if file.start <= each[0] <= file.end]
            changes = [each for each in changes if not any(start <= each[0] < end for start, end in dropped)]
            changes += [(*each, "".join(_DIRECTIVE.findall(sources.text, *each))) for each in dropped]
            for each in set(self.unit.preprocessed.includes):
                if each.file and file.start <= each.start < file.end:
                    changes.append((each.start, each.end, edited(each.file) if first[each.file] == each.start else ""))
            pieces, done = [], file.start
            for start, end, text in sorted(changes, key=lambda change: change[:2]):
                if start < done:
                    raise Refusal("cannot export this line as it is written", line=sources.line_at(start))
                pieces += [sources.text[done:start], text]
                done = end
            return "".join([*pieces, sources.text[done : file.end]]).removeprefix("\ufeff")

        whole = [
            sources.main,
            *(each for each in sources.files if each.path == options.contracts and each not in first),
        ]
        defines = [f"#define {as_definition(each)}" for each in options.defines]
        return "\n".join([*defines, *(edited(each) for each in whole)])
