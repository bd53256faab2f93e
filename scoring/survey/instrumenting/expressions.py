"""The events of expressions. Each method is given what comes next, and returns what comes first."""

import re
from collections.abc import Callable, Sequence

from clang.cindex import Cursor, CursorKind

from scoring.survey.instrumenting.cursors import bare, is_static, literal, operands, operator, sort_of
from scoring.survey.instrumenting.events import Event, Load, PureTest, Put, Stored, Upheaval
from scoring.survey.instrumenting.places import SCALARS, ReadableSpot, in_union, spot_of

# The library's functions that return, and that free and write nothing of the caller's.
_HARMLESS = re.compile(
    r"[mc]alloc|str(n?len|n?cmp|n?casecmp|r?chr|str|c?spn|n?dup)|mem(cmp|chr)|ato[il]|l{0,2}abs|s?rand|f?printf|f?puts"
    r"|putchar|f?putc|to(upper|lower)|is(alnum|alpha|digit|lower|upper|space|punct|print|xdigit)|__errno_location"
    r"|__ctype_\w+_loc|(sqrt|fabs|pow|exp|log|sin|cos|floor|ceil|fmin|fmax)f?|__builtin_expect"
)
_ENDING = {"exit", "_exit", "_Exit", "abort", "longjmp", "siglongjmp", "__assert_fail", "__builtin_unreachable"}
# Of the functions whose bodies are elsewhere, those that are taken to free something.
_RELEASING = re.compile(r"free|realloc|close|munmap|destroy|release|delete|dispose", re.IGNORECASE)
_RETURNING_TWICE = re.compile(r"\w*setjmp|vfork|getcontext")
_REPEATABLE = {"<", ">", "<=", ">=", "==", "!=", "+", "-", "*", "/", "%", "&"}
_LVALUES = (CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR, CursorKind.ARRAY_SUBSCRIPT_EXPR)
# These evaluate nothing. CXX_UNARY_EXPR is sizeof.
_INERT = (
    CursorKind.INTEGER_LITERAL,
    CursorKind.FLOATING_LITERAL,
    CursorKind.CHARACTER_LITERAL,
    CursorKind.STRING_LITERAL,
    CursorKind.CXX_UNARY_EXPR,
)


def _is_lvalue(cursor: Cursor) -> bool:
    return cursor.kind in _LVALUES or (cursor.kind == CursorKind.UNARY_OPERATOR and operator(cursor) == "*")


def _library_name(call: Cursor) -> str:
    """Empty for a call through a pointer, or to a function that the user's own code defines."""
    callee = bare(operands(call)[0])
    if callee.kind != CursorKind.DECL_REF_EXPR or callee.referenced.kind != CursorKind.FUNCTION_DECL:
        return ""
    body = callee.referenced.get_definition()
    return callee.spelling if body is None or body.location.is_in_system_header else ""


def _frees(call: Cursor, seen: set[int]) -> bool:
    if name := _library_name(call):
        return bool(_RELEASING.search(name))
    body = call.referenced and call.referenced.get_definition()
    if body is None or body.hash in seen:
        return False
    seen.add(body.hash)
    return any(_frees(each, seen) for each in body.walk_preorder() if each.kind == CursorKind.CALL_EXPR)


def _upheaves(cursor: Cursor) -> bool:
    calls = (each for each in cursor.walk_preorder() if each.kind == CursorKind.CALL_EXPR)
    return any(not _HARMLESS.fullmatch(_library_name(each)) for each in calls)


def _follows_pointers(cursor: Cursor) -> bool:
    return any(_is_lvalue(each) and each.kind != CursorKind.DECL_REF_EXPR for each in cursor.walk_preorder())


def _stored(target: Cursor) -> Stored:
    sort = spot.sort if (spot := spot_of(target)) and spot.sort == "pointer" else sort_of(target.type)
    members = (each.referenced for each in target.walk_preorder() if each.kind == CursorKind.MEMBER_REF_EXPR)
    if sort == "struct" or any(map(in_union, members)):
        return "whole"
    if sort in ("signed", "unsigned"):
        return "bytes" if target.type.get_size() == 1 and target.kind != CursorKind.MEMBER_REF_EXPR else "integer"
    return "pointer" if sort in ("pointer", "array") else "other"


def _repeated(cursor: Cursor, reads: list[ReadableSpot]) -> str | None:
    """The expression as text, if evaluating it once more does nothing. What it reads is added to `reads`."""
    cursor = bare(cursor)
    inner = operands(cursor)
    if (value := literal(cursor)) is not None:
        suffix = {"int": "", "unsigned int": "U", "long": "L", "unsigned long": "UL"}.get(cursor.type.spelling)
        return None if suffix is None or value < 0 else f"{value}{suffix}"
    if cursor.kind == CursorKind.CSTYLE_CAST_EXPR:
        return "0" if sort_of(cursor.type) == "pointer" and literal(bare(inner[-1])) == 0 else None
    if (spot := spot_of(cursor)) and spot.sort in SCALARS:
        reads.append(spot)
        return f"({spot.text})"
    if operator(cursor) in _REPEATABLE and len(inner) == 2:
        left, right = (_repeated(each, reads) for each in inner)
        return left and right and f"({left} {operator(cursor)} {right})"
    return None


class ExpressionEvents:
    def __init__(self, block: Callable[[Cursor, Event], Event]) -> None:
        self._block = block
        # The variables that a pointer may reach.
        self.escaped: set[int] = set()
        # The declarations of the static variables that are named.
        self.statics: dict[int, Cursor] = {}

    def test(self, cursor: Cursor, yes: Event, no: Event) -> Event:
        cursor = bare(cursor)
        inner, sign = operands(cursor), operator(cursor)
        if sign == "!":
            return self.test(inner[0], no, yes)
        if sign == "&&":
            return self.test(inner[0], self.test(inner[1], yes, no), no)
        if sign == "||":
            return self.test(inner[0], yes, self.test(inner[1], yes, no))
        if cursor.kind == CursorKind.CALL_EXPR and _library_name(cursor) == "__builtin_expect":
            return self.test(inner[1], yes, no)
        if (value := literal(cursor)) is not None:
            return yes if value else no
        reads: list[ReadableSpot] = []
        text = _repeated(cursor, reads)
        return self.value(cursor, PureTest([yes, no], text=text, reads=reads) if text else Event([yes, no]))

    def perhaps(self, cursors: Sequence[Cursor], then: Event) -> Event:
        """For what may or may not be evaluated: it can spoil what is known, and adds nothing."""
        for each in reversed(cursors):
            then = Event([self.value(each, then), then])
        return then

    def value(self, cursor: Cursor, then: Event) -> Event:
        cursor = bare(cursor)
        kind, inner, sign = cursor.kind, operands(cursor), operator(cursor)
        if kind in _INERT:
            return then
        if _is_lvalue(cursor):
            spot = spot_of(cursor)
            if sort_of(cursor.type) == "array" and not (spot and spot.sort == "pointer"):
                return self._address(cursor, then)
            return self._locate(cursor, Load([then], spot=spot) if spot and spot.sort in SCALARS else then)
        if sign in ("&&", "||"):
            return self.test(cursor, then, then)
        if sign == "&" and len(inner) == 1:
            return self._address(inner[0], then)
        if sign in ("=", "++", "--") or kind == CursorKind.COMPOUND_ASSIGNMENT_OPERATOR:
            return self._assignment(bare(inner[0]), inner[1:], sign != "=", then)
        if sign == ",":
            return self.value(inner[0], self.value(inner[1], then))
        if sign or kind == CursorKind.INIT_LIST_EXPR:
            return self._unordered(inner, then)
        if kind == CursorKind.CONDITIONAL_OPERATOR:
            return self.test(inner[0], self.value(inner[1], then), self.value(inner[2], then))
        if kind == CursorKind.CSTYLE_CAST_EXPR and cursor.type.spelling == "void" and _is_lvalue(bare(inner[-1])):
            # `(void)x` is said of variables that were never set.
            return self._locate(bare(inner[-1]), then)
        if kind in (CursorKind.CSTYLE_CAST_EXPR, CursorKind.COMPOUND_LITERAL_EXPR):
            return self.value(inner[-1], then)
        if kind == CursorKind.CALL_EXPR:
            return self._call(cursor, inner, then)
        if kind == CursorKind.StmtExpr:
            return self._block(next(cursor.get_children()), then)
        return Upheaval([self.perhaps(inner, Upheaval([then]))])

    def _unordered(self, cursors: Sequence[Cursor], then: Event) -> Event:
        """C leaves the order open, so a call in one may come before or after the reads of another."""
        calling = [each for each in cursors if _upheaves(each)] if len(cursors) > 1 else []
        racing = any(_follows_pointers(other) for each in calling for other in cursors if other is not each)
        first = Upheaval([then]) if racing else then
        for each in reversed(cursors):
            first = self.value(each, first)
        return Upheaval([first]) if racing else first

    def _locate(self, lvalue: Cursor, then: Event) -> Event:
        """Find the object, and do not read it."""
        inner = operands(lvalue)
        if not _is_lvalue(lvalue):
            return self.value(lvalue, then)
        if lvalue.kind == CursorKind.DECL_REF_EXPR and is_static(lvalue.referenced):
            self.statics[lvalue.referenced.canonical.hash] = lvalue.referenced
        return self._unordered(inner, then)

    def _address(self, lvalue: Cursor, then: Event) -> Event:
        holder = lvalue = bare(lvalue)
        while holder.kind == CursorKind.MEMBER_REF_EXPR and sort_of(operands(holder)[0].type) == "struct":
            holder = bare(operands(holder)[0])
        if holder.kind == CursorKind.DECL_REF_EXPR:
            self.escaped.add(holder.referenced.canonical.hash)
        return self._locate(lvalue, then)

    def _assignment(self, target: Cursor, sources: list[Cursor], reads: bool, then: Event) -> Event:
        spot, calls = spot_of(target), any(map(_upheaves, sources))
        # A call on the right may change a pointer on the left, after the left has been found.
        shaky = calls and bool(spot and any(each.parent or each.static for each in spot.pointers))
        put = Put([then], spot=spot, stored=_stored(target), settles=not shaky)
        if calls:
            return self.value(sources[0], self._locate(target, Upheaval([put])))
        first = self.value(sources[0], put) if sources else put
        return self.value(target, first) if reads else self._locate(target, first)

    def _call(self, call: Cursor, inner: list[Cursor], then: Event) -> Event:
        name = _library_name(call)
        if name in _ENDING:
            then = Event()
        elif not _HARMLESS.fullmatch(name):
            then = Upheaval([then], frees=_frees(call, set()), total=bool(_RETURNING_TWICE.fullmatch(name)))
        if name.startswith("__builtin_") and name != "__builtin_expect":
            return self.perhaps(inner, then)
        return self._unordered(inner, then)
