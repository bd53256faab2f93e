"""Headers and contracts that make Frama-C read inputs, assumptions and goals as Loopwright does.

A conventional function's name becomes a macro that calls a stand-in with a contract. The file's own declarations of it
get brackets around the name, which keeps the macro off them.
"""

import re
from operator import add

from pycparser import c_ast

from scoring.assertions.tree import var
from scoring.errors import Refusal
from scoring.integers import TYPES, IntegerType
from scoring.programs.c.conventions import Role
from scoring.programs.c.front_end import Reading
from scoring.programs.c.headers import is_standard
from scoring.programs.c.lowering.characters import CONVERSIONS, TESTS, in_case, is_in_class
from scoring.programs.c.lowering.heap import ALLOCATORS
from scoring.programs.c.lowering.library import ABSOLUTE, FROM_TEXT
from scoring.programs.c.lowering.string_calls import WIDE, is_string_function
from scoring.programs.c.reach import Reach
from scoring.programs.c.syntax import Unit, called_name, descendants
from scoring.programs.frama_c.edits import Edits
from scoring.programs.frama_c.library import promise_of
from scoring.programs.frama_c.logic import PREFIX, printed

# Frama-C has its own copy of each of these. `assert.h` is left out, as `assert` gets a stand-in.
_HEADERS = ("ctype", "errno", "inttypes", "limits", "math", "stdarg", "stdbool", "stddef", "stdint", "stdio", "stdlib")
_KNOWN = {f"<{name}.h>" for name in (*_HEADERS, "string", "time", "unistd", "sys/types", "alloca", "wchar")}
_ARGUMENTS = "(void)(0, ##__VA_ARGS__)"


def has_own_library(unit: Unit) -> bool:
    """Whether a standard header was found in the file's own folders."""
    return any(each.file and is_standard(each.header[1:-1]) for each in unit.preprocessed.includes)


def includes(reading: Reading, edits: Edits) -> list[str]:
    """The standard headers move ahead of the macros. Others are dropped, since Loopwright never read them."""
    unit, wanted = reading.unit, []
    for header, start, end in ((e.header, e.start, e.end) for e in unit.preprocessed.includes if not e.file):
        wanted += [header] if header in _KNOWN else []
        edits.replace(start, end, f"/* {header} is included above */" if header in _KNOWN else "/* an #include */")
    named = c_ast.Decl | c_ast.Typedef | c_ast.Enumerator
    own = {each.name for each in descendants(unit.tree) if isinstance(each, named) and unit.line(each)}
    words = unit.words
    if has_own_library(unit):
        # A C library's own headers need what its build generates, and clash with Frama-C's.
        wanted, words = [], _keep_what_is_reached(reading, edits)
    for name, entry in (*unit.typedefs.items(), *unit.constants.items()):
        if name in words and name not in own:
            wanted.append(f"<{entry[-1]}>")
    return [f"#include {header}" for header in dict.fromkeys(wanted)]


def _keep_what_is_reached(reading: Reading, edits: Edits) -> set[str]:
    """Drops the other declarations, and gives the words that are left."""
    unit, words = reading.unit, set[str]()
    reach = Reach(unit, reading.program.function)
    for part in (each for each in reach.parts if each.item and each.span[0] >= 0):
        if part.item and part in reach.reached:
            words.update(each.text for each in unit.tokens[part.item.start : part.item.end])
        else:
            # It may start with a macro for an attribute, which leaves no token.
            start, end = part.span
            before = unit.source[unit.source.rfind("\n", 0, start) + 1 : start]
            edits.drop(start - len(before) * bool(re.fullmatch(r"[\w\s]*", before)), end)
    return words


class StandIns:
    def __init__(self, reading: Reading, edits: Edits) -> None:
        self.reading, self.edits = reading, edits
        self._prototypes: dict[str, str] = {}
        self._macros = ["#define volatile"] if "volatile" in reading.unit.words else []
        for name, role in reading.draft.called.items():
            function = reading.unit.functions.get(name)
            if role or not (
                name.endswith(tuple(ALLOCATORS)) or (function and (function.definition or function.contracts))
            ):
                self._stand_in_for(name, role)

    def lines(self) -> list[str]:
        return [*self._prototypes.values(), *self._macros]

    def declare(self, name: str, returned: str, parameters: str, *clauses: str, assigns: str = "\\nothing") -> str:
        contract = " ".join(f"{each};" for each in (*clauses[:1], f"assigns {assigns}", *clauses[1:]) if each)
        self._prototypes[name] = f"/*@ {contract} */\n{returned} {PREFIX}{name}({parameters});".replace("* l", "*l")
        return f"{PREFIX}{name}"

    def any_value(self, of: IntegerType) -> str:
        return self.declare(f"any_{of.name.replace(' ', '_')}", of.name, "void") + "()"

    def _stand_in_for(self, name: str, role: Role | None) -> None:
        if name == "scanf":
            self._rewrite_scans()
            return
        self._macros += [f"#undef {name}", f"#define {name}{self._meaning(name, role)}"]
        for node in descendants(self.reading.unit.tree):
            if isinstance(node, c_ast.Decl) and node.name == name and isinstance(node.type, c_ast.FuncDecl):
                token = self.edits.written(self.edits.name_place(node), f"a declaration of {name}")
                self.edits.replace(token.offset, token.end, f"({name})")

    def _meaning(self, name: str, role: Role | None) -> str:
        of = self.reading.draft.types.get(name)
        if role in (Role.ASSUME, Role.ASSERT):
            needs = "requires holds != 0" if role == Role.ASSERT else ""
            function = self.declare(role.name.lower(), "void", "int holds", needs, "ensures holds != 0")
            converted = f"({of.name})" if of else ""
            return f"(condition, ...) ({_ARGUMENTS}, {function}({converted}(condition) != 0))"
        if role == Role.FAIL:
            fail = self.declare("fail", "void", "void", "requires \\false", "ensures \\false")
            return f"(...) {fail}()"
        if role == Role.HALT:
            halt = self.declare("halt", "void", "void", "", "ensures \\false")
            return f"(...) ({_ARGUMENTS}, {halt}())"
        if name in ("rand", "random"):
            return "() " + self.declare("rand", "int", "void", "", "ensures \\result >= 0") + "()"
        if role == Role.INPUT and of:
            return f"(...) ({_ARGUMENTS}, {self.any_value(of)})"
        if name in FROM_TEXT:
            return f"(text) {self.any_value(TYPES[FROM_TEXT[name]])}"
        if name in ABSOLUTE:
            kind, fits = ABSOLUTE[name], f"n > {TYPES[ABSOLUTE[name]].low}"
            needs = f"requires {fits}" if self.reading.program.integers == "checked" else ""
            gives = f"ensures {fits} ==> \\result == \\abs(n)"
            return f"(n) {self.declare(name, kind, f'{kind} n', needs, gives)}(n)"
        plain = re.sub("^__(builtin_)?", "", name)
        if role is None and is_string_function(plain):
            return self._classify(plain) if plain in TESTS | CONVERSIONS else self._on_strings(plain)
        return f"(...) ({_ARGUMENTS})"

    def _classify(self, name: str) -> str:
        code, of = var("c"), "unsigned int" if name[2] == "w" else "int"
        result = is_in_class(TESTS[name], code) if name in TESTS else in_case(CONVERSIONS[name], code)
        gives = f"ensures \\result == ({printed(result, as_number=True)})"
        return f"(c) {self.declare(name, 'int' if name in TESTS else of, f'{of} c', '', gives)}(c)"

    def _on_strings(self, name: str) -> str:
        types, checked = self.reading.draft.elements.get(name, set()), self.reading.program.integers == "checked"
        of = next(iter(types), TYPES["char"])
        if len(types) > 1 or not isinstance(of, IntegerType):
            raise Refusal(f"cannot export calls of {name}() on structs, or on arrays of several types")
        is_whole = name in WIDE or of.bits == 8
        if not (promise := promise_of(WIDE.get(name, name), checked=checked, fills_whole=is_whole)):
            raise Refusal(f"cannot export a call of {name}(). Give it a body or a contract")
        kinds = {"d": f"{of.name} *", "c": f"{of.name} ", "n": "unsigned long "}
        declared = [kinds.get(each, f"const {of.name} *") for each in promise.parameters]
        # Unless it is `checked`, a call that lacks what it needs ends the run.
        needs = [f"requires {promise.needs}", ""] if checked else ["", f"ensures \\old({promise.needs})"]
        function = self.declare(
            name,
            f"{of.name} *" if promise.returns == "*" else promise.returns,
            ", ".join(map(add, declared, promise.parameters)),
            *needs,
            f"ensures {promise.gives}",
            assigns=promise.assigns,
        )
        given = [f"(n) / sizeof({of.name})" if x == "n" and not is_whole else x for x in promise.parameters]
        return f"({', '.join(promise.parameters)}) {function}({', '.join(given)})"

    def _rewrite_scans(self) -> None:
        """`scanf("%d", &n)` becomes `(n = any(), 1)`, or if it may fail, `(any() ? (n = any(), 1) : -!any())`."""
        unit, edits = self.reading.unit, self.edits
        for call in (each for each in descendants(unit.tree) if called_name(each) == "scanf"):
            opening, count, anything = (
                unit.place(call) + 1,
                len(call.args.exprs) - 1,
                self.any_value(TYPES["long long"]),
            )
            attempt = f"{anything} ? (" if call in self.reading.draft.tested_scans else ""
            failures = [f") : {done or f'-!{anything}'}" for done in reversed(range(count)) if attempt]
            place, first = opening + 1, True
            while place < unit.partners[opening]:
                if (unit.tokens[place].text, unit.tokens[place + 1].text) == (",", "&"):
                    start = edits.written(opening - 1 if first else place, "a call of scanf").offset
                    text = f"({attempt}" if first else f" = {anything}, {attempt}"
                    edits.replace(start, edits.written(place + 1, "an argument of scanf").end, text)
                    first = False
                place = max(place, unit.partners.get(place, place)) + 1
            if not first:
                edits.insert(
                    edits.written(place, "a call of scanf").offset, f" = {anything}, {count}{''.join(failures)}"
                )
