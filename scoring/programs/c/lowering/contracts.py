"""ACSL's assertions and contracts, as assumptions and goals."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations

from pycparser import c_ast

from scoring.assertions.scope import at
from scoring.assertions.tree import TRUE, Node, all_of, any_of, make, num, split, substitute, var, walk
from scoring.errors import Refusal
from scoring.programs.c.acsl.linear import known_from
from scoring.programs.c.acsl.terms import conjuncts
from scoring.programs.c.annotations import CONTRACT, UNCHECKED, Annotation, Clause
from scoring.programs.c.arithmetic import may_lack_value, truth
from scoring.programs.c.lowering.acsl import BEFORE, Cells, Meanings, cells_of
from scoring.programs.c.lowering.assigning import Assigning
from scoring.programs.c.lowering.bindings import Cell
from scoring.programs.c.lowering.draft import HALT, Draft, Item, flattened
from scoring.programs.c.lowering.listed import unchanged
from scoring.programs.c.lowering.moments import Moment
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.lowering.overlaps import shared_arrays
from scoring.programs.c.lowering.partiality import guarded, possibly, with_a_value
from scoring.programs.c.syntax import Function
from scoring.programs.form import TEMPORARY, Assert, Assume, Call, Jump

VALID, SEPARATED = ("\\valid", "\\valid_read"), "\\separated"
_PASS = "LoopCurrent"


@dataclass
class Contracts:
    draft: Draft
    names: Names
    meanings: Meanings = field(init=False)

    def __post_init__(self) -> None:
        self.meanings = Meanings(self.draft, self.names)

    def among(self, statements: Iterable[c_ast.Node]) -> Iterator[c_ast.Node]:
        """A block's statements, for the caller to lower. Adds what each one's contract, or being a ghost, asks."""
        contract: list[Clause] = []
        for statement in statements:
            annotation = self.draft.unit.annotation(statement)
            if annotation and annotation.is_contract:
                contract += annotation.clauses
            elif contract:
                yield from self._under_contract(statement, contract)
                contract = []
            elif statement in self.draft.unit.ghosts and not isinstance(statement, c_ast.Label):
                start = len(self.draft.items)
                yield statement
                line, items = self.draft.line(statement), self.draft.items
                items[start:] = guarded(items[start:], line, "ghost code has a value")
            else:
                yield statement
        if contract:
            raise Refusal("a contract must come just before its statement", line=contract[0].line)

    def annotation(self, annotation: Annotation) -> None:
        for clause in annotation.clauses:
            if clause.keyword not in ("assert", "check", "assume", "admit"):
                raise Refusal(f'the ACSL annotation "{clause.keyword}" is not supported here', line=clause.line)
            function = self.draft.unit.functions[self.names.frame.function]
            whole = self.meanings.whole(clause)
            holds = self._truth(
                clause, self._in_behaviors(function.clauses if clause.behaviors else (), clause, whole, "Pre")
            )
            if clause.keyword in ("assert", "check"):
                self.draft.emit(Assert(clause.line, with_a_value(holds), clause.text))
            else:
                self.draft.emit(Assume(clause.line, possibly(holds, self._lengths(), self._any_length())))

    def label(self, node: c_ast.Label) -> None:
        self._moment(node.name, self.draft.line(node))

    def start_pass(self, loop: c_ast.Node) -> dict[str, Moment]:
        """Gives what to put back among the frame's moments after the loop."""
        outer = self.names.frame.moments.get(_PASS)
        self._moment(_PASS, self.draft.line(loop))
        return {_PASS: outer or Moment(_PASS, 0, [], {})}

    def labelled_columns(self, loop: c_ast.Node, cells: Mapping[str, Cell]) -> dict[str, tuple[str, str]]:
        """A loop's `\\at` columns for the labels that its own annotations name."""
        unit, moments = self.draft.unit, self.names.frame.moments
        labels = [each for each in moments if each != _PASS and (each in unit.ghosts.labels or unit.options.own)]
        offset = unit.tokens[unit.place(loop)].offset if labels else 0
        words = {
            word
            for each in unit.annotations
            if each.is_for_loop
            and labels
            and unit.is_within(self.names.frame.function, each.start)
            and each.end <= offset
            for clause in each.clauses
            for word in clause.words
        }
        return {
            at(name, label): (moments[label].value(name, self.draft), name)
            for label in labels
            if label in words
            for name in moments[label].names_among(cells)
        }

    def check_contract(self, function: Function) -> None:
        checked = {"assigns"} if self.draft.unit.options.own else set()
        for clause in (each for each in function.clauses if each.keyword == "decreases"):
            _, parts = self.draft.measures.setdefault(function.name, (clause, self._measure(clause)))
            if checked and parts:
                checked.add("decreases")
        self._check([each for each in function.clauses if each.keyword not in checked])

    def length_in_contract(self, function: Function, array: str, *predicates: str) -> Node | None:
        """The length that an array parameter must have for the ranges that these predicates give it."""
        op, lengths = "separated" if SEPARATED in predicates else "valid", []
        for clause, whole in self._requirements(function.clauses):
            ranges = [cells_of(each) for each in (whole.args if whole.op == "separated" else [whole])]
            if clause.behaviors or not all(ranges):
                # A range that is asked for only in some cases leaves the length open.
                if any(cells.array == array for cells in filter(None, map(cells_of, walk(whole)))):
                    return None
            elif whole.op == op:
                lengths += [self._length(cells, clause) for cells in ranges if cells and cells.array == array]
        return reduce(lambda a, b: make("max", a, b), dict.fromkeys(lengths)) if lengths else None

    def shared_arrays(self, function: Function, pointers: Sequence[str]) -> list[tuple[list[str], bool]]:
        wholes = [whole for _, whole in self._requirements(function.clauses)] if pointers[1:] else []
        return shared_arrays(wholes, pointers)

    def require(self, function: Function, call_line: int | None) -> None:
        """The entry assumes its preconditions. A call, on the given line, has to meet them."""
        clauses, facts = function.clauses, self._lengths()
        requirements = self._requirements(clauses)
        for clause, whole in requirements:
            if call_line is None and self._sizes_parameter(clause, whole):
                self.meanings.check_casts(clause, whole)
                continue
            holds = self._truth(clause, self._in_behaviors(clauses, clause, whole))
            if holds == TRUE and whole.op == "separated":
                continue
            if call_line is None:
                self.draft.emit(Assume(clause.line, possibly(holds, facts, self._any_length())))
                facts += self._comparisons(holds)
            elif clause.manner != "admit":
                self.draft.emit(Assert(call_line, with_a_value(holds), f"{function.name}() requires {clause.text}"))
        if function.definition:
            self._cover_cases(clauses)

    def assign(self, function: Function, call_line: int | None) -> None:
        """What a function without a body does: it may change what it `assigns`, and nothing else."""
        clauses, line = function.clauses, call_line or self.names.frame.line
        self._check(clauses, silently=True)
        listed = [each for each in clauses if each.keyword == "assigns"]
        if all(each.behaviors for each in listed) or any(
            each.keyword in ("allocates", "frees") and each.words != ("\\nothing",) for each in clauses
        ):
            cause = f'{function.name}() has no body, so its contract needs an "assigns" outside any behaviour'
            raise Refusal(f'{cause}, such as "assigns \\nothing", and may not allocate or free', line=line)
        Assigning(self.draft, self.names, self.meanings, line).overwrite(listed, lambda each: self._case(clauses, each))

    def ensure(self, function: Function, *, is_checked: bool) -> None:
        """A body has to meet its postconditions. Where there is none, or it is elsewhere, they are assumed."""
        clauses = function.clauses
        facts = [] if is_checked else self._lengths()
        for clause in clauses:
            if clause.keyword == "ensures":
                whole = self._in_behaviors(clauses, clause, self.meanings.whole(clause), "Pre")
                holds = self._truth(clause, whole, at_exit=True)
                if is_checked:
                    self.draft.emit(Assert(clause.line, with_a_value(holds), clause.text))
                else:
                    self.draft.emit(Assume(clause.line, possibly(holds, facts)))
                    facts += self._comparisons(holds)
            elif clause.keyword == "exits" and is_checked:
                self._check_exits(clauses, clause)
        if is_checked and self.draft.unit.options.own:
            for behaviors in dict.fromkeys(each.behaviors for each in clauses if each.keyword == "assigns"):
                self._check_assigns(clauses, [x for x in clauses if (x.keyword, x.behaviors) == ("assigns", behaviors)])

    def _moment(self, label: str, line: int) -> None:
        self.names.frame.moments[label] = Moment(label, line, self.draft.gap(), self.names.cells())

    def _under_contract(self, statement: c_ast.Node, clauses: Sequence[Clause]) -> Iterator[c_ast.Node]:
        """A statement's contract is all goal. What it ensures is asked only of a run that goes on to the next one."""
        self._check(clauses)
        if other := next((each for each in clauses if each.keyword == "exits"), None):
            self.draft.notice(f'The "{other.keyword}" clause on line {other.line} is not checked.')
        for clause, whole in self._requirements(clauses):
            holds = self._truth(clause, self._in_behaviors(clauses, clause, whole))
            self.draft.emit(Assert(clause.line, with_a_value(holds), clause.text))
        self._cover_cases(clauses)
        self._moment(label := f"{BEFORE}{self.draft.label()}", clauses[0].line)
        yield from self.among([statement])
        for clause in (each for each in clauses if each.keyword == "ensures"):
            whole = self._in_behaviors(clauses, clause, self.meanings.whole(clause, old=label), label)
            self.draft.emit(Assert(clause.line, with_a_value(self._truth(clause, whole)), clause.text))

    def _check(self, clauses: Sequence[Clause], silently: bool = False) -> None:
        for clause in clauses:
            if clause.keyword not in CONTRACT or (clause.keyword == "assumes" and not clause.behaviors):
                raise Refusal(f'the ACSL clause "{clause.keyword}" is not supported here', line=clause.line)
            if clause.keyword in UNCHECKED and not silently:
                self.draft.notice(f'The "{clause.keyword}" clause on line {clause.line} is not checked.')

    def _truth(self, clause: Clause, whole: Node, at_exit: bool = False) -> Node:
        return truth(self.meanings.formula(clause, whole, at_exit=at_exit))

    def _assumes(self, clauses: Sequence[Clause], behavior: str, user: Clause, label: str) -> Node:
        """When a behaviour applies, as of the place with this label."""
        own = [each for each in clauses if each.behaviors == (behavior,)]
        if all(each.keyword != "behavior" for each in own):
            raise Refusal(f'there is no behaviour "{behavior}"', line=user.line)
        parts = []
        for clause in (each for each in own if each.keyword == "assumes"):
            with self.meanings.reading(clause):
                written = self.meanings.reader.written(self.meanings.syntax(clause))
            parts.append(self.meanings.written_out(clause, make("at", written, value=label)))
        return all_of(parts)

    def _in_behaviors(self, clauses: Sequence[Clause], clause: Clause, whole: Node, label: str = "Here") -> Node:
        if not clause.behaviors:
            return whole
        return make("==>", any_of(self._assumes(clauses, each, clause, label) for each in clause.behaviors), whole)

    def _case(self, clauses: Sequence[Clause], clause: Clause) -> Node:
        """That the clause's behaviour surely applies."""
        return with_a_value(self._truth(clause, self._assumes(clauses, clause.behaviors[0], clause, "Here")))

    def _cover_cases(self, clauses: Sequence[Clause]) -> None:
        every = [each.behaviors[0] for each in clauses if each.keyword == "behavior" and each.behaviors]
        for clause in (each for each in clauses if each.keyword in ("complete", "disjoint")):
            cases = [self._assumes(clauses, each, clause, "Here") for each in dict.fromkeys(clause.behaviors or every)]
            apart = (make("!", make("&&", *pair)) for pair in combinations(cases, 2))
            for whole in [any_of(cases)] if clause.keyword == "complete" else apart:
                holds = with_a_value(self._truth(clause, whole))
                self.draft.emit(Assert(clause.line, holds, f"{clause.keyword} {clause.text}"))

    def _check_assigns(self, clauses: Sequence[Clause], assigns: Sequence[Clause]) -> None:
        """What the caller can see, and they do not list, has to be as it was when the function began."""
        first, inputs = assigns[0], self.names.frame.inputs
        try:
            listed = [each for clause in assigns for each in self.meanings.listed(clause, pointers=True)]
        except Refusal as refusal:
            self.draft.notice(f'The "assigns" clause on line {first.line} is not checked: {refusal.cause}')
            return
        before = {cell.variable: var(self.names.first_value(name)) for name, cell in inputs.items()}
        listed = [each.as_of(before) for each in listed]
        applies = [self._truth(first, self._assumes(clauses, each, first, "Pre"), True) for each in first.behaviors]
        text = f"assigns {', '.join(each.text for each in assigns)}"
        for cell in (each for each in inputs.values() if each.lasting or each.kind == "parameter"):
            position = var(f"k'{self.draft.label()}") if cell.is_array else None
            if (kept := unchanged(cell.variable, before[cell.variable], position, listed)) != TRUE:
                self.draft.emit(
                    Assert(first.line, with_a_value(make("==>", *applies, kept) if applies else kept), text)
                )

    def _check_exits(self, clauses: Sequence[Clause], clause: Clause) -> None:
        """It has to hold at each call of `exit` or `abort` that the body makes."""
        items, start = self.draft.items, self.names.frame.start
        first = next(place for place in reversed(range(len(items))) if items[place] is start)
        exits = [place for place in range(first, len(items)) if _is_exit(items[place])]
        calls = any(isinstance(each, Call) for each in flattened(items[first:]))
        if (exits and "\\exit_status" in clause.words) or (calls and self.draft.unit.words & {"exit", "abort"}):
            self.draft.notice(f'The "exits" clause on line {clause.line} is not checked.')
        elif exits:
            holds = self._truth(clause, self._in_behaviors(clauses, clause, self.meanings.whole(clause), "Pre"), True)
            for place in exits:
                items[place] = [Assert(clause.line, with_a_value(holds), f"exits {clause.text}"), items[place]]

    def _requirements(self, clauses: Sequence[Clause]) -> list[tuple[Clause, Node]]:
        """Each part of each precondition, written out."""
        found = []
        for clause in (each for each in clauses if each.keyword == "requires"):
            for part in conjuncts(self.meanings.syntax(clause)):
                whole = self.meanings.whole(clause, part)
                found += [(clause, each) for each in (split(whole) if part.op in ("apply", "var", "let") else [whole])]
        return found

    def _sizes_parameter(self, clause: Clause, whole: Node) -> bool:
        cells = None if clause.behaviors else cells_of(whole)
        cell = cells and self.names.cells().get(cells.array)
        return bool(cell and cell.kind == "parameter" and cell.variable not in self._any_length())

    def _length(self, cells: Cells, clause: Clause) -> Node:
        first, last = (self.meanings.formula(clause, end) for end in (cells.first, cells.last))
        if first.op == "neg" or (first.op == "int" and first.number < 0):
            raise Refusal(f'"{cells.array}" cannot have cells before its start', line=clause.line)
        if last.op == "int":
            return num(max(0, last.number + 1))
        return make("max", last.args[0] if last.op == "-" and last.args[1] == num(1) else make("+", last, 1), 0)

    def _any_length(self) -> set[str]:
        """The entry's arrays whose length is an input."""
        sites = (each for each in self.draft.arrays if each.cell.kind == "parameter")
        return {
            each.cell.variable for each in sites if each.length.op == "var" and each.length.name.startswith(TEMPORARY)
        }

    def _lengths(self) -> list[Node]:
        """What is known of arrays' lengths. One that is not a number is known only until the entry's body starts."""
        frame, found = self.names.frame, []
        at_start = len(self.names.frames) == 2 and self.draft.items[-1] is frame.start
        for site in self.draft.arrays:
            if site.cell.kind != "pointer" and (at_start or site.length.op == "int"):
                found += [make(">=", make("len", var(site.cell.variable)), each) for each in split(site.length, "max")]
        return found

    def _comparisons(self, holds: Node) -> list[Node]:
        return [each for each in known_from(holds) if not may_lack_value(each)]

    def _measure(self, clause: Clause) -> tuple[Node, ...]:
        try:
            formula = self.meanings.formula(clause, self.meanings.whole(clause))
        except Refusal:
            return ()
        return (substitute(formula, {cell.variable: var(name) for name, cell in self.names.cells().items()}),)


def _is_exit(item: Item) -> bool:
    """One that an inner function's clause has been put before is in a list."""
    while isinstance(item, list) and item and isinstance(item[0], Assert) and item[0].text.startswith("exits "):
        item = item[-1]
    return isinstance(item, Jump) and item.to == HALT
