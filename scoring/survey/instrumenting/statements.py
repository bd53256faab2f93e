"""The events of a function's statements, and the places in its text where a row can be recorded."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from clang.cindex import Cursor, CursorKind

from scoring.survey.instrumenting.cursors import (
    Words,
    bare,
    initializer,
    is_static,
    literal,
    operands,
    operator,
    outermost,
    sort_of,
)
from scoring.survey.instrumenting.events import ROW, Event, Narrowing, Put, Stop, Unset, Upheaval
from scoring.survey.instrumenting.expressions import ExpressionEvents
from scoring.survey.instrumenting.places import scalars_in, variable_spot

_VARIABLES = (CursorKind.VAR_DECL, CursorKind.PARM_DECL)


@dataclass(frozen=True)
class _Surroundings:
    # Outermost first.
    declared: tuple[Cursor, ...] = ()
    broken: Event = field(default_factory=Event)
    continued: Event = field(default_factory=Event)
    switch: Event = field(default_factory=Event)


def _declared_by(statement: Cursor) -> tuple[Cursor, ...]:
    if statement.kind == CursorKind.DECL_STMT:
        found = list(statement.get_children())
        return (*found, *(each for enum in found if enum.kind == CursorKind.ENUM_DECL for each in enum.get_children()))
    if statement.kind in (CursorKind.LABEL_STMT, CursorKind.CASE_STMT, CursorKind.DEFAULT_STMT):
        return _declared_by(list(statement.get_children())[-1])
    return ()


class FunctionEvents:
    """The graph is built from the end: each method is given what comes next, and returns what comes first."""

    def __init__(self, function: Cursor, body: Cursor, words: Words) -> None:
        self._words, self._result = words, function.result_type.get_canonical().spelling
        self._labels: dict[str, Event] = defaultdict(Event)
        self.expressions = ExpressionEvents(self._statement)
        # The lines of the loops that have no place for a row.
        self.unreached: list[int] = []
        self.parameters = tuple(function.get_arguments())
        self.outermost = (*self.parameters, *(each for part in body.get_children() for each in _declared_by(part)))

        opening, closing = body.extent.start.offset + 1, body.extent.end.offset - 1
        self._around = _Surroundings(self.outermost)
        falls_off = self._result == "void" or function.spelling == "main"
        end = (
            self._stop("exit", body.extent.end.line, [(closing, closing, f" {ROW}; ")], Event()) if falls_off else None
        )
        self._around = _Surroundings(self.parameters)
        first = self._sequence(list(body.get_children()), end or Event())
        self.entry = self._stop("entry", function.location.line, [(opening, opening, f" {ROW}; {{")], first)

    @contextmanager
    def _within(self, **changes: Event | tuple[Cursor, ...]) -> Iterator[None]:
        outer = self._around
        self._around = replace(outer, **changes)  # type: ignore[arg-type]
        yield
        self._around = outer

    def _stop(self, point: str, line: int, edits: list[tuple[int, int, str]], then: Event) -> Stop:
        names = {
            each.spelling: each.canonical.hash if each.kind in _VARIABLES else None
            for each in self._around.declared
            if each.kind not in (CursorKind.STRUCT_DECL, CursorKind.UNION_DECL, CursorKind.ENUM_DECL)
        }
        return Stop([then], point=point, line=line, names=names, edits=edits)

    def _leaving(self, then: Event) -> Event:
        """The way to `then` from any block inside the present one."""
        return Narrowing([then], living=frozenset(each.canonical.hash for each in self._around.declared))

    def _sequence(self, statements: list[Cursor], then: Event) -> Event:
        scopes = [self._around.declared]
        for each in statements:
            scopes.append(scopes[-1] + _declared_by(each))
        for each, declared in reversed(list(zip(statements, scopes[1:], strict=True))):
            with self._within(declared=declared):
                then = self._statement(each, then)
        return then

    def _statement(self, cursor: Cursor, then: Event) -> Event:
        if cursor.kind.is_expression():
            return self.expressions.value(cursor, then)
        parts = list(cursor.get_children())
        match cursor.kind:
            case CursorKind.COMPOUND_STMT:
                return self._sequence(parts, self._leaving(then))
            case CursorKind.DECL_STMT:
                for each in reversed(parts):
                    then = self._declaration(each, then)
                return then
            case CursorKind.IF_STMT:
                otherwise = self._statement(parts[2], then) if len(parts) > 2 else then
                return self.expressions.test(parts[0], self._statement(parts[1], then), otherwise)
            case CursorKind.WHILE_STMT | CursorKind.FOR_STMT:
                return self._loop(cursor, parts, self._leaving(then))
            case CursorKind.DO_STMT:
                return self._do(cursor, parts[0], parts[1], self._leaving(then))
            case CursorKind.SWITCH_STMT:
                choice = Event([then])
                with self._within(broken=self._leaving(then), switch=choice):
                    self._statement(parts[1], then)
                return self.expressions.value(parts[0], choice)
            case CursorKind.CASE_STMT | CursorKind.DEFAULT_STMT:
                first, choice = self._statement(parts[-1], then), self._around.switch
                choice.successors.append(first)
                if cursor.kind == CursorKind.DEFAULT_STMT:
                    del choice.successors[0]
                return first
            case CursorKind.LABEL_STMT:
                label = self._labels[cursor.spelling]
                label.successors.append(self._leaving(self._statement(parts[0], then)))
                return label
            case CursorKind.GOTO_STMT:
                return self._leaving(self._labels[parts[0].spelling])
            case CursorKind.BREAK_STMT:
                return self._around.broken
            case CursorKind.CONTINUE_STMT:
                return self._around.continued
            case CursorKind.RETURN_STMT:
                return self._return(cursor, parts)
            case CursorKind.NULL_STMT:
                return then
            case CursorKind.UNEXPOSED_STMT:
                # A statement with an attribute, such as fallthrough.
                return self._sequence([each for each in parts if not each.kind.is_attribute()], then)
        return Upheaval([self.expressions.perhaps(operands(cursor), Upheaval([then]))])

    def _declaration(self, declaration: Cursor, then: Event) -> Event:
        if declaration.kind != CursorKind.VAR_DECL:
            return then
        if is_static(declaration):
            self.expressions.statics[declaration.canonical.hash] = declaration
            return then
        spot, value = variable_spot(declaration), initializer(declaration)
        if value is not None:
            if spot.sort != "struct" or _fills_every_field(value):
                for each in scalars_in(spot, declaration):
                    then = Put([then], spot=each, stored="other")
            then = self.expressions.value(value, then)
        # The length of an array, which may be computed here.
        then = self.expressions.perhaps([each for each in operands(declaration) if value is None], then)
        return Unset([then], spot=spot)

    def _loop(self, loop: Cursor, parts: list[Cursor], done: Event) -> Event:
        *header, body = parts
        is_for = loop.kind == CursorKind.FOR_STMT
        start, condition, step, edit = self._header(loop, header) if is_for else self._condition(loop, header[0])
        # Clang leaves out the empty parts of a header, so in a macro's there is no telling which is which.
        unsure = [each for each in header if all(each is not known for known in (start, condition, step))]
        head = Event()
        with self._within(declared=self._around.declared + (_declared_by(start) if start else ())):
            again = self.expressions.perhaps(unsure, self.expressions.value(step, head) if step else head)
            with self._within(broken=done, continued=self._leaving(again)):
                first = self._statement(body, again)
            if edit is None:
                first = self._at_body(loop, body, first)
            if condition is not None:
                first = self.expressions.test(condition, first, done)
            elif unsure:
                first = Event([first, done])
            head.successors.append(self._stop("loop", loop.location.line, [edit], first) if edit else first)
            first = self.expressions.perhaps(unsure, head)
            return self._statement(start, first) if start else first

    def _condition(self, loop: Cursor, condition: Cursor) -> tuple[None, Cursor, None, tuple[int, int, str] | None]:
        words = self._words.starting(loop, b"while")
        edit = (words[1].end, words[1].end, f"{ROW}, ") if words and words[1].text == b"(" else None
        return None, condition, None, edit

    def _header(
        self, loop: Cursor, header: list[Cursor]
    ) -> tuple[Cursor | None, Cursor | None, Cursor | None, tuple[int, int, str] | None]:
        """A for loop's three parts, and the edit that records before its condition."""
        words = self._words.starting(loop, b"for")
        ends = [each for each in outermost(words[2:]) if each.text == b";"] if words and words[1].text == b"(" else []
        if len(ends) == 2:
            by_place = {sum(end.start < each.extent.start.offset for end in ends): each for each in header}
            edit = ends[0].end, ends[0].end, f" {ROW}," if 1 in by_place else f" {ROW}, 1"
            return by_place.get(0), by_place.get(1), by_place.get(2), edit
        if len(header) == 3:
            return header[0], header[1], header[2], None
        return header[0] if header and header[0].kind == CursorKind.DECL_STMT else None, None, None, None

    def _do(self, loop: Cursor, body: Cursor, condition: Cursor, done: Event) -> Event:
        head = Event()
        again = self.expressions.test(condition, head, done)
        with self._within(broken=done, continued=self._leaving(again)):
            first = self._statement(body, again)
        head.successors.append(first if literal(bare(condition)) == 0 else self._at_body(loop, body, first))
        return head

    def _at_body(self, loop: Cursor, body: Cursor, first: Event) -> Event:
        """Record as each pass starts: for a do loop, or one whose header is a macro's."""
        start, line = body.extent.start.offset, loop.location.line
        if self._words.starting(body, b"{") and start > loop.extent.start.offset:
            end = body.extent.end.offset
            if self._words.ends_with(body, b"}"):
                return self._stop("loop", line, [(start, start, f"{{ {ROW}; "), (end - 1, end, "}}")], first)
        if words := self._words.starting(loop, b"do"):
            return self._stop("loop", line, [(words[0].end, words[0].end, f" if ({ROW}, 0) {{}} else ")], first)
        self.unreached.append(line)
        return first

    def _return(self, statement: Cursor, parts: list[Cursor]) -> Event:
        then = Event()
        words = self._words.starting(statement, b"return")
        outer = list(outermost(words))
        end = next((each for each in outer if each.text == b";"), None)
        # Where the statement ends in a macro's argument, its extent ends at that macro's name.
        tail = [each.text for each in outer if end and statement.extent.end.offset <= each.start < end.start]
        is_spelled = "(unnamed" not in self._result and "(anonymous" not in self._result
        if end and (not tail or tail[1:] == [b"(", b")"]) and is_spelled:
            gives = bool(parts) and self._result != "void"
            left, right = "()" if parts and operator(bare(parts[0])) == "," else ("", "")
            before = f"{{ __typeof__({self._result}) lw_result = {left}" if gives else f"{{ {left}"
            after = f"{right}; {ROW}; return{' lw_result' * gives}; }}"
            edits = [(words[0].start, words[0].end, before), (end.start, end.end, after)]
            then = self._stop("exit", statement.location.line, edits, then)
            then.has_result = gives
        return self.expressions.value(parts[0], then) if parts else then


def _fills_every_field(value: Cursor) -> bool:
    """A list in braces does, unless it copies in a struct, whose own fields may be unset."""
    copies = (
        each
        for each in value.walk_preorder()
        if each.kind.is_expression() and each.kind != CursorKind.INIT_LIST_EXPR and sort_of(each.type) == "struct"
    )
    return value.kind == CursorKind.INIT_LIST_EXPR and not any(True for _ in copies)
