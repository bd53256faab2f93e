"""Calls of the functions of string.h, ctype.h and their wide twins, where the file defines none of its own."""

import re
from dataclasses import dataclass

from pycparser import c_ast

from scoring.assertions.tree import Node
from scoring.integers import TYPES, IntegerType
from scoring.programs.c.arithmetic import INT, Typed, flag
from scoring.programs.c.lowering import bindings
from scoring.programs.c.lowering.access import Access
from scoring.programs.c.lowering.allocation import Allocation
from scoring.programs.c.lowering.characters import C_LOCALE, CONVERSIONS, TESTS, in_case, is_in_class
from scoring.programs.c.lowering.copying import Copying, element_of
from scoring.programs.c.lowering.draft import Draft
from scoring.programs.c.lowering.expressions import Expressions
from scoring.programs.c.lowering.heap import Heap
from scoring.programs.c.lowering.sizes import element_size
from scoring.programs.c.lowering.storage import Operand
from scoring.programs.c.lowering.strings import At

# Each function's parameters: a `s`tring or other characters, `m`emory of any type, a `c`haracter, or a `n`umber.
PARAMETERS = {
    **dict.fromkeys(("strlen", "strdup"), "s"),
    **dict.fromkeys(("strnlen", "strndup"), "sn"),
    **dict.fromkeys(("strchr", "strchrnul", "strrchr"), "sc"),
    **dict.fromkeys(("memchr", "memrchr"), "scn"),
    **dict.fromkeys(("strcmp", "strcasecmp", "strspn", "strcspn", "strpbrk", "strstr"), "ss"),
    **dict.fromkeys(("strcpy", "stpcpy", "strcat"), "ss"),
    **dict.fromkeys(("memcmp", "strncmp", "strncasecmp", "strncpy", "stpncpy", "strncat"), "ssn"),
    **dict.fromkeys(("memcpy", "mempcpy", "memmove"), "mmn"),
    "memset": "mcn",
    "bzero": "mn",
}
WIDE = {re.sub("^mem", "wmem", re.sub("^str", "wcs", re.sub("^stp", "wcp", name))): name for name in PARAMETERS}
del WIDE["bzero"]


def is_string_function(name: str) -> bool:
    return any(name in each for each in (PARAMETERS, WIDE, TESTS, CONVERSIONS))


@dataclass
class StringCalls:
    draft: Draft
    access: Access
    expressions: Expressions
    allocation: Allocation
    heap: Heap

    def call(self, name: str, node: c_ast.FuncCall, arguments: list[c_ast.Node]) -> Operand | None:
        narrow, is_wide = WIDE.get(name, name), name in WIDE
        kinds, character = PARAMETERS.get(narrow, "c"), INT if is_wide else TYPES["char"]
        if len(arguments) != len(kinds):
            raise self.draft.refusal(f"{name}() takes {len(kinds)} arguments, not {len(arguments)}", node)
        if narrow not in PARAMETERS:
            return self._classify(name, arguments[0])
        self.draft.need_general(node)
        given: list[At | Node] = []
        size = 1
        for kind, argument in zip(kinds.replace("m", "s") if is_wide else kinds, arguments, strict=True):
            if kind in "sm":
                given.append(at := self._pointer(argument, character if kind == "s" else None))
                self.draft.elements.setdefault(name, set()).update(map(element_of, at.targets))
                size = self._element_size(given, node) if kind == "m" and at.cases else size
            else:
                given.append(self._number(argument, character) if kind == "c" else self._count(argument, size))
        result: Operand | None = getattr(Copying(self.draft, self.access, node, character, self.heap), narrow)(*given)
        return result

    def _classify(self, name: str, argument: c_ast.Node) -> Typed:
        of = TYPES["unsigned int"] if name[2] == "w" else INT
        code = self.draft.arithmetic.convert(self.expressions.value(argument), of)
        code = code if code.node.size < 8 else self.access.memory.pinned(code, argument)
        self.draft.notice(C_LOCALE)
        if name in TESTS:
            return flag(is_in_class(TESTS[name], code.node))
        span = code.range and (min(code.range[0], ord("A")), max(code.range[1], ord("z")))
        return Typed(in_case(CONVERSIONS[name], code.node), of, span)

    def _pointer(self, argument: c_ast.Node, to: IntegerType | None) -> At:
        pointers, pointer = self.access.pointers, self.expressions.pointer(argument)
        pointer = pointers.converted(pointer, to, argument) if to else pointer
        pointers.index(pointer)
        at = pointers.loosened(pointer.at)
        at = self.access.pinned(at, argument) if at.offset.args else at
        self.access.verify(at, argument)
        return at

    def _element_size(self, given: list[At | Node], node: c_ast.Node) -> int:
        """What is copied must be of one type, apart from its sign. Memory that has no type yet takes that one."""
        plan, targets = self.draft.plan, [each for at in given if not isinstance(at, Node) for each in at.targets]
        typed = [each for each in targets if not plan.origin(each).is_untyped] or targets
        element = element_of(typed[0])
        for each in targets:
            if plan.origin(each).is_untyped and each not in typed:
                plan.learn_elements(plan.origin(each).key, element)
            if (other := element_of(each)) != element and getattr(other, "bits", 0) != getattr(element, "bits", 1):
                raise self.draft.refusal(bindings.PUNNING, node)
        return element_size(element, self.draft.arithmetic, self.draft.line(node))

    def _number(self, argument: c_ast.Node, of: IntegerType) -> Node:
        term = self.draft.arithmetic.convert(self.expressions.value(argument), of)
        return term.node if not term.node.args else self.access.memory.pinned(term, argument).node

    def _count(self, argument: c_ast.Node, size: int) -> Node:
        arithmetic = self.draft.arithmetic
        if size == 1:
            return self._number(argument, arithmetic.size)
        count = self.allocation.count(argument, size, exactly=True)
        return (
            count
            if not count.args
            else self.access.memory.pinned(Typed(count, arithmetic.difference, None), argument).node
        )
