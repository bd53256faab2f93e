"""Reading a file with libclang, and what its Python bindings leave out."""

import ctypes
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from clang.cindex import (
    Cursor,
    CursorKind,
    Index,
    SourceLocation,
    SourceRange,
    TokenKind,
    TranslationUnit,
    TranslationUnitLoadError,
    Type,
    TypeKind,
    conf,
)

from scoring.errors import Refusal

Sort = Literal["signed", "unsigned", "pointer", "struct", "array", "other"]

# The wheel has no stddef.h or stdarg.h, which belong to a compiler. The first of these that exists supplies them.
_COMPILER_HEADERS = ("lib/llvm-*/lib/clang/*/include", "lib*/clang/*/include", "lib*/gcc/*/*/include")
# In the order of CXBinaryOperatorKind and CXUnaryOperatorKind.
_BINARY = " .* ->* * / % + - << >> <=> < > <= >= == != & ^ | && || = *= /= %= += -= <<= >>= &= ^= |= ,"
_UNARY = ["", "++", "--", "++", "--", "&", "*", "+", "-", "~", "!", "__real", "__imag", "__extension__", "co_await"]
_SORTS: dict[Sort, str] = {
    "signed": "CHAR_S SCHAR SHORT INT LONG LONGLONG",
    "unsigned": "BOOL CHAR_U UCHAR USHORT UINT ULONG ULONGLONG",
    "pointer": "POINTER",
    "struct": "RECORD",
    "array": "CONSTANTARRAY INCOMPLETEARRAY VARIABLEARRAY",
}
_SORT_OF = {getattr(TypeKind, name).value: sort for sort, names in _SORTS.items() for name in names.split()}


def parse(path: Path, text: bytes, flags: Sequence[str]) -> TranslationUnit:
    found = (folder for pattern in _COMPILER_HEADERS for folder in _newest_first(Path("/usr").glob(pattern)))
    own = next((["-isystem", str(folder)] for folder in found if (folder / "stddef.h").exists()), [])
    # Clang makes errors of some old C that gcc only warns of.
    arguments = ["-xc", "-Wno-everything", "-ferror-limit=0", *flags, *own]
    try:
        return Index.create().parse(str(path), arguments, [(str(path), text)])
    except TranslationUnitLoadError:
        raise Refusal("libclang cannot read it with these flags", str(path)) from None


def _newest_first(folders: Iterator[Path]) -> list[Path]:
    return sorted(folders, key=lambda each: [int(part) for part in re.findall(r"\d+", str(each))], reverse=True)


@cache
def _native(name: str, result: Any, argument: Any = Cursor) -> Any:
    return ctypes.CFUNCTYPE(result, argument)((name, conf.lib))


def operator(cursor: Cursor) -> str:
    """Empty for what is no operator. Tokens cannot tell, since it may come from a macro."""
    if cursor.kind == CursorKind.UNARY_OPERATOR:
        return _UNARY[_native("clang_getCursorUnaryOperatorKind", ctypes.c_int)(cursor)]
    if cursor.kind in (CursorKind.BINARY_OPERATOR, CursorKind.COMPOUND_ASSIGNMENT_OPERATOR):
        return _BINARY.split(" ")[_native("clang_getCursorBinaryOperatorKind", ctypes.c_int)(cursor)]
    return ""


def initializer(variable: Cursor) -> Cursor | None:
    found = _native("clang_Cursor_getVarDeclInitializer", Cursor)(variable)
    return next((each for each in variable.get_children() if each == found), None)


def is_static(variable: Cursor) -> bool:
    return _native("clang_Cursor_hasVarDeclGlobalStorage", ctypes.c_int)(variable) == 1


def is_inline(function: Cursor) -> bool:
    return bool(_native("clang_Cursor_isFunctionInlined", ctypes.c_uint)(function))


def literal(cursor: Cursor) -> int | None:
    """The value of a number, a character or an enumeration's constant."""
    if cursor.kind == CursorKind.DECL_REF_EXPR and cursor.referenced.kind == CursorKind.ENUM_CONSTANT_DECL:
        return cursor.referenced.enum_value
    if cursor.kind not in (CursorKind.INTEGER_LITERAL, CursorKind.CHARACTER_LITERAL):
        return None
    result = _native("clang_Cursor_Evaluate", ctypes.c_void_p)(cursor)
    value = _native("clang_EvalResult_getAsLongLong", ctypes.c_longlong, ctypes.c_void_p)(result)
    _native("clang_EvalResult_dispose", None, ctypes.c_void_p)(result)
    return value


def sort_of(type_: Type) -> Sort:
    type_ = type_.get_canonical()
    # `kind` raises for the types that the bindings do not list, such as _Float16.
    if type_._kind_id == TypeKind.ENUM.value:
        return sort_of(type_.get_declaration().enum_type)
    return _SORT_OF.get(type_._kind_id, "other")


def operands(cursor: Cursor) -> list[Cursor]:
    return [each for each in cursor.get_children() if each.kind.is_expression()]


def bare(cursor: Cursor) -> Cursor:
    """Without parentheses and implicit conversions."""
    while True:
        inner = operands(cursor)
        implicit = cursor.kind == CursorKind.UNEXPOSED_EXPR and len(inner) == 1 and inner[0].extent == cursor.extent
        if not (implicit or cursor.kind == CursorKind.PAREN_EXPR or operator(cursor) == "__extension__"):
            return cursor
        cursor = inner[0]


class FileWord(NamedTuple):
    start: int
    end: int
    text: bytes


class Words:
    """A function's tokens as the file has them. Whatever a macro makes is placed at the macro's name."""

    def __init__(self, function: Cursor, text: bytes) -> None:
        unit, extent = function.translation_unit, function.extent
        ends = (SourceLocation.from_offset(unit, extent.start.file, each.offset) for each in (extent.start, extent.end))
        spans = (
            (each.extent.start.offset, each.extent.end.offset)
            for each in unit.get_tokens(extent=SourceRange.from_locations(*ends))
            if each.kind != TokenKind.COMMENT
        )
        self._words = [FileWord(start, end, text[start:end]) for start, end in spans]
        self._file = extent.start.file.name

    def starting(self, cursor: Cursor, first: bytes) -> list[FileWord]:
        """The tokens from the cursor's start on. Empty unless the file itself has `first` there."""
        start = cursor.extent.start
        if start.file is None or start.file.name != self._file:
            return []
        rest = self._words[bisect_left(self._words, (start.offset,)) :]
        return rest if rest and (rest[0].start, rest[0].text) == (start.offset, first) else []

    def ends_with(self, cursor: Cursor, last: bytes) -> bool:
        end = cursor.extent.end.offset
        word = self._words[bisect_left(self._words, (end,)) - 1]
        return (word.end, word.text) == (end, last)


def outermost(words: Sequence[FileWord]) -> Iterator[FileWord]:
    """Those outside brackets, up to a bracket that was opened before them or a directive."""
    depth = 0
    for word in words:
        depth -= word.text in (b")", b"]", b"}")
        if depth < 0 or word.text == b"#":
            return
        if depth == 0:
            yield word
        depth += word.text in (b"(", b"[", b"{")
