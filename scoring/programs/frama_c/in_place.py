"""A proof as comments to add to the file itself. Unlike an export, it changes and removes nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scoring.errors import Refusal
from scoring.programs.c.annotations import PATCHED, Annotation, Clause
from scoring.programs.c.conventions import Role
from scoring.programs.c.front_end import Reading
from scoring.programs.c.lowering.heap import ALLOCATORS
from scoring.programs.c.syntax import Function
from scoring.programs.frama_c import checking, clauses, logic, loops
from scoring.programs.frama_c.arrays import input_facts
from scoring.programs.frama_c.edits import Edits
from scoring.programs.frama_c.procedures import Formulas, contracts_of
from scoring.programs.frama_c.reserved import reserved_names
from scoring.programs.frama_c.stand_ins import has_own_library
from scoring.programs.frama_c.terms import Terms

# Names a `loop assigns`, so that it is still checked where the function's own `assigns` is not.
_WRITTEN = "written"
_OF_MEMORY = re.compile(rf"^(requires|ensures) .*({logic.PREFIX}|\\base_addr)")
_KEYWORD = re.compile(r"(admit )?(loop )?\w+")


@dataclass(frozen=True)
class Addition:
    """What a proof adds to one loop or to one contract."""

    function: str
    # Where that loop or function starts, which tells it from the file's others.
    place: int
    clauses: tuple[str, ...]
    # Each is an offset in the file, and the text to put there.
    insertions: tuple[tuple[int, str], ...]


@dataclass(frozen=True)
class Comments:
    additions: list[Addition]
    # Annotations that the additions use, and where they go: before the file's first function.
    definitions: list[str]
    first: int
    # Where a comment on the entry goes.
    entry: int
    # The command's last word stands for the file.
    command: list[str]
    assumptions: list[str]
    # Why Frama-C cannot check it with comments alone.
    wanting: list[str]
    # Whether a new line would change what `__LINE__` gives.
    counts_lines: bool


def as_comments(reading: Reading, invariants: Formulas, measures: Formulas, flags: Sequence[str] = ()) -> Comments:
    """`flags` are the preprocessor's. Raises `Refusal` where no comment can be added."""
    return _Commenter(reading).comments(invariants, measures, flags)


def _named(clause: str) -> str:
    return clause.replace(" ", f" {PATCHED}: ", 1)


class _Commenter:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.unit, self.edits = reading, reading.unit, Edits(reading.unit)
        self.entry = self.unit.functions[reading.program.function]
        self.additions: list[Addition] = []
        self.wanting = list(dict.fromkeys(self._wants()))
        self.loops = [number for number, site in reading.sites.items() if site.point == "loop"]
        own = {each.keyword for number in self.loops for each in loops.own_clauses(reading, number)}
        # Loopwright has not checked the entry's `assigns`. A procedure's callers rely on its own, so that must be.
        self.skips_assigns = (
            any(each.keyword == "assigns" for each in self.entry.clauses)
            and "loop assigns" not in own
            and not reading.program.procedures
        )

    def comments(self, invariants: Formulas, measures: Formulas, flags: Sequence[str]) -> Comments:
        reading = self.reading
        self._is_here(self.entry.name)
        for number in self.loops:
            self._loop(number, invariants, measures)
        contracts = contracts_of(reading, invariants, measures, loops.ALL_INDICES, within_lengths=True)
        added = {
            function: ([_named(x) if _OF_MEMORY.search(x) else x for x in listed], aside)
            for function, listed, aside in contracts
        }
        if self.entry.name not in added:
            so_far = "".join([self._text(), *(each for listed, _ in added.values() for each in listed)])
            added[self.entry.name] = [_named(f"requires {x}") for x in input_facts(reading, so_far, sparing=True)], ""
        for function, (listed, aside) in added.items():
            self._contract(self.unit.functions[function], listed, aside)
        self._refuse_reserved_names()
        additions, definitions = self._with_definitions()
        skipped = [f"-@{x}" for x in ("terminates", "exits") if any(x == c.keyword for c in self.entry.clauses)]
        skipped += ["-@assigns", f"+{_WRITTEN}"] * self.skips_assigns
        # Loopwright reads a library's portable paths.
        flags = [*flags, *["-U__GNUC__"] * ("__GNUC__" in self.unit.source)]
        extra = [f"-wp-prop={','.join(skipped)}"] * bool(skipped) + checking.preprocessing(flags)
        extra += ["-no-frama-c-stdlib"] * has_own_library(self.unit)
        command = checking.command(reading, self.unit.source + self._text(), reading.program.file, extra)
        assumptions = list(checking.assumptions(reading, command, definitions, self._text()))
        own = (
            self.unit.functions[x.function] for x in self.unit.items if x.nodes and x.function and self.unit.is_own(x)
        )
        first, entry = min(map(self._top, own)), self._top(self.entry)
        return Comments(additions, definitions, first, entry, command, assumptions, self.wanting, self._counts_lines())

    def _text(self) -> str:
        return "\n".join(text for each in self.additions for _, text in each.insertions)

    def _is_here(self, function: str) -> bool:
        """A header is shared with other files, whose proofs may need something else of it."""
        file = self.unit.sources.file_at(self.edits.start_of(function))
        if file.path and function == self.entry.name:
            raise Refusal(f"{function}() is defined in the header {file.name}")
        if file.path:
            self.wanting.append(f"{function}() needs annotations, and is in the header {file.name}")
        return not file.path

    def _loop(self, number: int, invariants: Formulas, measures: Formulas) -> None:
        terms, edits = Terms(self.reading, number), Edits(self.unit)
        function = self.unit.functions[terms.site.function]
        if not self._is_here(function.name):
            return
        loops.check_loop(edits, terms)
        own = {each.keyword for each in loops.own_clauses(self.reading, number)}
        listed = loops.invariant_clauses(terms, invariants.get(number, ()))
        if "loop assigns" not in own:
            places = ", ".join(loops.assigned(terms, loops.ALL_INDICES, within_lengths=True))
            named = f"{_WRITTEN}: {places}" if places and self.skips_assigns else places
            listed.append("loop assigns " + (named or "\\nothing"))
        measure = () if "loop variant" in own else measures.get(number, ())
        loops.annotate_loop(edits, terms, listed, measure)
        [(place, _, text)] = edits.changes
        insertions, (variant, aside) = [(place, text)], loops.measure_clause(terms, "loop variant", measure)
        if annotation := self._annotation_with(loops.own_clauses(self.reading, number)):
            insertions = [(annotation.start, f"{aside} ")] * bool(aside)
            insertions += [self._within(annotation, annotation.clauses[0], each) for each in listed]
            insertions += [self._within(annotation, None, each) for each in variant]
        self.additions.append(Addition(function.name, place, (*listed, *variant), tuple(insertions)))
        start = clauses.body_start(edits, function)
        if logic.START in text and all(each.place != start for each in self.additions):
            label = f" /*@ ghost {logic.START}: ; */"
            self.additions.append(Addition(function.name, start, (label,), ((start, label),)))

    def _contract(self, function: Function, listed: list[str], aside: str) -> None:
        apart = [each for each in function.clauses if self._is_apart(each.offset)]
        have = {each.keyword for each in function.clauses} & {"assigns", "decreases"}
        ranked = [(clauses.RANKS[word], x) for x in listed if (word := x.partition(" ")[0]) not in have]
        ranked += [(clauses.rank_of(each), clauses.restated(self.reading, each)) for each in apart]
        if not (ranked or aside) or not self._is_here(function.name):
            return
        texts, start = [text for _, text in sorted(ranked, key=lambda each: each[0])], self._top(function)
        insertions = [(start, f"{aside}\n")] * bool(aside)
        if function.name == "main":
            # Frama-C would try to prove main's precondition.
            assumed = [each.replace("requires", "admit", 1) for each in texts if each.startswith("requires")]
            insertions += [(clauses.body_start(self.edits, function), f" /*@ {each}; */") for each in assumed]
            ranked = [each for each in ranked if not each[1].startswith("requires")]
        ranked.sort(key=lambda each: each[0])
        if annotation := self._annotation_of(function):
            for rank, text in ranked:
                after = next((each for each in annotation.clauses if clauses.rank_of(each) >= rank), None)
                insertions.append(self._within(annotation, after, text))
        elif ranked:
            insertions.append((start, f"{clauses.comment(text for _, text in ranked)}\n"))
        self.additions.append(Addition(function.name, start, tuple(texts), tuple(insertions)))

    def _within(self, annotation: Annotation, after: Clause | None, text: str) -> tuple[int, str]:
        """Frama-C takes one annotation for a loop or a definition. The text goes before `after`, or else last."""
        is_block = self.unit.source[annotation.start + 1] == "*"
        clause = text if text.endswith(":") else f"{text};"
        if after is None:
            last = self.unit.source.rfind(";", annotation.clauses[-1].offset, annotation.end)
            if last < 0:
                raise Refusal('this annotation needs a ";" at its end', line=annotation.clauses[-1].line)
            indent = self.edits.indent_at(annotation.clauses[-1].offset)
            return last + 1, f"\n{indent}{clause}" if is_block else f" {clause}"
        first = "for" if after.behaviors and annotation.is_for_loop else after.manner
        offset = self.unit.source.rfind(first, 0, after.offset) if first else after.offset
        return offset, f"{clause}\n{self.edits.indent_at(offset)}" if is_block else f"{clause} "

    def _annotation_of(self, function: Function) -> Annotation | None:
        """The contract that stands on its definition."""
        return next((each for each, at in function.contracts if at is function.declaration), None)

    def _annotation_with(self, own: Sequence[Clause]) -> Annotation | None:
        found = [each for each in self.unit.annotations if any(clause in own for clause in each.clauses)]
        if found[1:]:
            self.wanting.append(f"Frama-C takes one annotation for a loop, and line {own[-1].line} has another")
        return found[-1] if found else None

    def _top(self, function: Function) -> int:
        annotation = self._annotation_of(function)
        return annotation.start if annotation else self.edits.start_of(function.name)

    def _is_apart(self, offset: int) -> bool:
        """Whether this is in the file that `--contracts` names, and which the C file does not include."""
        file = self.unit.sources.file_at(offset)
        included = (each.file for each in self.unit.preprocessed.includes)
        return file.path == self.unit.options.contracts and file not in included

    def _with_definitions(self) -> tuple[list[Addition], list[str]]:
        texts = [text for each in self.additions for _, text in each.insertions]
        named, definitions = logic.with_definitions(texts, self.reading)
        rest = iter(named)
        additions = [
            Addition(x.function, x.place, x.clauses, tuple((offset, next(rest)) for offset, _ in x.insertions))
            for x in self.additions
        ]
        apart = (x for x in self.unit.annotations if x.is_logic and self._is_apart(x.start))
        # Without its line comments, it can be put on one line.
        copied = [
            f"/*@{re.sub(r'//.*', '', self.unit.source[x.start + 3 : x.end]).removesuffix('*/')}*/" for x in apart
        ]
        return additions, [*copied, *definitions]

    def _refuse_reserved_names(self) -> None:
        said = (_KEYWORD.sub("", each, count=1) for addition in self.additions for each in addition.clauses)
        words = {word for each in said for word in re.findall(r"\w+", re.sub(r"\\\w+ integer\b", "", each))}
        if found := words & reserved_names(self.unit):
            raise Refusal(f'ACSL reserves the name "{min(found)}", so no annotation can speak of it')

    def _counts_lines(self) -> bool:
        """A header that was not read may use it too."""
        asserts = any(each.header == "<assert.h>" for each in self.unit.preprocessed.includes)
        uses = "__LINE__" in self.unit.source or (asserts and re.search(r"\bassert\s*\(", self.unit.source))
        return bool(uses or self.unit.preprocessed.missing)

    def _wants(self) -> Iterator[str]:
        unit, draft = self.unit, self.reading.draft
        standard = {each.header for each in unit.preprocessed.includes if not each.file}
        for name, role in draft.called.items():
            function = unit.functions.get(name)
            if name.endswith(tuple(ALLOCATORS)) and not (function and function.definition):
                yield f"WP has no model of {name}()"
            elif role in (Role.ASSUME, Role.ASSERT, Role.FAIL):
                yield from [f"Frama-C does not know {name}()"] * (name != "assert" or "<assert.h>" not in standard)
            elif function and function.contracts and not function.definition:
                if all(self._is_apart(each.start) for each, _ in function.contracts):
                    yield f"the contract of {name}() is in {unit.options.contracts}"
            elif role in (None, Role.HALT) and not (function and function.definition) and (function or not standard):
                yield f"{name}() has no contract here"
        if any(each.cell.length is None and each.cell.kind == "array" for each in draft.arrays):
            yield "WP has no model of a variable-length array"
        if self.entry.name == "main" and any(each.keyword == "requires" for each in self.entry.clauses):
            yield "Frama-C would try to prove the precondition of main()"
        for function in filter(lambda each: each.contracts, checking.inlined(self.reading)):
            yield f"WP skips the contract of {function.name}(), which is inlined"
        for annotation in (each for each in unit.annotations if not (each.is_logic or each.is_ghost)):
            if annotation.trails or not clauses.is_acsl(self.reading, annotation):
                yield f"Frama-C cannot read the annotation on line {annotation.clauses[0].line}"
