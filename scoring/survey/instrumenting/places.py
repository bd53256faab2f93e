"""What can be a column: a variable, and what its fields and pointers lead to."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from clang.cindex import Cursor, CursorKind

from scoring.survey.instrumenting.cursors import Sort, bare, is_static, operands, operator, sort_of

SCALARS = ("signed", "unsigned", "pointer")


@dataclass(frozen=True)
class ReadableSpot:
    # As C spells it, such as `list->head->key`.
    text: str
    # Tells its variable from another of the same name.
    variable: int
    sort: Sort = field(compare=False)
    # The struct or pointer that it is reached from.
    parent: "ReadableSpot | None" = field(default=None, compare=False)
    # For a field: its struct's name, and its own.
    member: tuple[str, str] | None = field(default=None, compare=False)
    static: bool = field(default=False, compare=False)

    @property
    def ancestors(self) -> list["ReadableSpot"]:
        return [self.parent, *self.parent.ancestors] if self.parent else []

    @property
    def root(self) -> "ReadableSpot":
        return self.parent.root if self.parent else self

    @property
    def pointers(self) -> list["ReadableSpot"]:
        """Those that are followed to reach it."""
        return [each for each in self.ancestors if each.sort == "pointer"]


def variable_spot(declaration: Cursor) -> ReadableSpot:
    sort = _sort(declaration)
    if declaration.kind == CursorKind.PARM_DECL and sort == "array":
        sort = "pointer"
    return ReadableSpot(declaration.spelling, declaration.canonical.hash, sort, static=is_static(declaration))


def _sort(cursor: Cursor) -> Sort:
    """To read what is volatile is to act."""
    return "other" if cursor.type.get_canonical().is_volatile_qualified() else sort_of(cursor.type)


def in_union(member: Cursor) -> bool:
    holder = member.semantic_parent
    if holder.kind == CursorKind.UNION_DECL:
        return True
    return holder.kind == CursorKind.STRUCT_DECL and holder.is_anonymous() and in_union(holder)


def _field_spot(parent: ReadableSpot, member: Cursor, sort: Sort) -> ReadableSpot:
    base = f"({parent.text})" if parent.text.startswith("*") else parent.text
    text = f"{base}{'->' if parent.sort == 'pointer' else '.'}{member.spelling}"
    return ReadableSpot(text, parent.variable, sort, parent, (member.semantic_parent.get_usr(), member.spelling))


def spot_of(cursor: Cursor) -> ReadableSpot | None:
    """None for an element of an array, a member of a union, and whatever is reached by a cast or a call."""
    cursor = bare(cursor)
    if cursor.kind == CursorKind.DECL_REF_EXPR:
        is_variable = cursor.referenced.kind in (CursorKind.VAR_DECL, CursorKind.PARM_DECL)
        return variable_spot(cursor.referenced) if is_variable else None
    inner = operands(cursor)
    if cursor.kind == CursorKind.MEMBER_REF_EXPR and inner and not in_union(cursor.referenced):
        parent = spot_of(inner[0])
        if parent and parent.sort in ("pointer", "struct"):
            return _field_spot(parent, cursor.referenced, _sort(cursor))
    elif operator(cursor) == "*" and len(inner) == 1 and (parent := spot_of(inner[0])) and parent.sort == "pointer":
        return ReadableSpot(f"*{parent.text}", parent.variable, _sort(cursor), parent)
    return None


def scalars_in(spot: ReadableSpot, declaration: Cursor) -> Iterator[ReadableSpot]:
    """The variable or field itself or, for a struct, all that it holds."""
    if spot.sort in SCALARS:
        yield spot
    elif spot.sort == "struct":
        for member in declaration.type.get_canonical().get_fields():
            if member.spelling.isidentifier() and not in_union(member):
                yield from scalars_in(_field_spot(spot, member, _sort(member)), member)
