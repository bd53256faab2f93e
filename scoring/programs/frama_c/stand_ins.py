"""Headers and contracts that make Frama-C read inputs, assumptions and goals as Loopwright does.

A conventional function's name becomes a macro that calls a stand-in with a contract. The file's own declarations of it
get brackets around the name, which keeps the macro off them.
"""

from pycparser import c_ast

from scoring.integers import TYPES, IntegerType
from scoring.programs.c.conventions import Role
from scoring.programs.c.front_end import Reading
from scoring.programs.c.lowering.library import ABSOLUTE, FROM_TEXT
from scoring.programs.c.syntax import called_name, descendants
from scoring.programs.frama_c.edits import Edits
from scoring.programs.frama_c.logic import PREFIX

# Frama-C has its own copy of each of these. `assert.h` is left out, as `assert` gets a stand-in.
_HEADERS = ("ctype", "errno", "inttypes", "limits", "math", "stdarg", "stdbool", "stddef", "stdint", "stdio", "stdlib")
_KNOWN = {f"<{name}.h>" for name in (*_HEADERS, "string", "time", "unistd", "sys/types")}
_ARGUMENTS = "(void)(0, ##__VA_ARGS__)"


def includes(reading: Reading, edits: Edits) -> list[str]:
    """The standard headers move ahead of the macros. Others are dropped, since Loopwright never read them."""
    unit, wanted = reading.unit, []
    for header, start, end in ((e.header, e.start, e.end) for e in unit.preprocessed.includes if not e.file):
        wanted += [header] if header in _KNOWN else []
        edits.replace(start, end, f"/* {header} is included above */" if header in _KNOWN else "/* an #include */")
    named = c_ast.Decl | c_ast.Typedef | c_ast.Enumerator
    own = {each.name for each in descendants(unit.tree) if isinstance(each, named) and unit.line(each)}
    for name, entry in (*unit.typedefs.items(), *unit.constants.items()):
        if name in unit.words and name not in own:
            wanted.append(f"<{entry[-1]}>")
    return [f"#include {header}" for header in dict.fromkeys(wanted)]


class StandIns:
    def __init__(self, reading: Reading, edits: Edits) -> None:
        self.reading, self.edits = reading, edits
        self._prototypes: dict[str, str] = {}
        self._macros = ["#define volatile"] if "volatile" in reading.unit.words else []
        for name, role in reading.draft.called.items():
            function = reading.unit.functions.get(name)
            if role or not (function and (function.definition or function.contracts)):
                self._stand_in_for(name, role)

    def lines(self) -> list[str]:
        return [*self._prototypes.values(), *self._macros]

    def declare(self, name: str, returned: str, parameters: str, *clauses: str) -> str:
        contract = " ".join(f"{each};" for each in (*clauses[:1], "assigns \\nothing", *clauses[1:]) if each)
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
        return f"(...) ({_ARGUMENTS})"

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
