"""ACSL's assertions and function contracts, as assumptions and goals."""

from dataclasses import dataclass
from functools import reduce

from scoring.assertions.scope import Column, Scope, at
from scoring.assertions.tree import Node, free_names, make, num, substitute, var
from scoring.errors import InvalidAssertion, Refusal
from scoring.programs.c.annotations import UNCHECKED, Annotation, ArrayRange, Clause, Words, cells_in, conjuncts
from scoring.programs.c.arithmetic import may_lack_value, truth
from scoring.programs.c.lowering.acsl import RESULT, meaning
from scoring.programs.c.lowering.bindings import constants_in
from scoring.programs.c.lowering.draft import Draft
from scoring.programs.c.lowering.names import Names
from scoring.programs.c.syntax import Function
from scoring.programs.form import Assert, Assume

VALID, SEPARATED = ("\\valid", "\\valid_read"), "\\separated"


def with_a_value(holds: Node) -> Node:
    """Lacking a value would end the run unnoticed, but an assertion without one does not hold."""
    return make("&&", make("defined", holds), holds) if may_lack_value(holds) else holds


@dataclass
class Contracts:
    draft: Draft
    names: Names

    def annotation(self, annotation: Annotation) -> None:
        for clause in annotation.clauses:
            if clause.keyword in ("assert", "check"):
                self.draft.emit(Assert(clause.line, self._condition(clause.words, clause), clause.text))
            elif clause.keyword in ("assume", "admit"):
                self.draft.emit(Assume(clause.line, self._condition(clause.words, clause)))
            else:
                raise Refusal(f'the ACSL annotation "{clause.keyword}" is not supported here', line=clause.line)

    def check_contract(self, function: Function) -> None:
        for clause in function.clauses:
            if clause.keyword in UNCHECKED:
                self.draft.notice(f'The "{clause.keyword}" clause on line {clause.line} is not checked.')
            elif clause.keyword not in ("requires", "ensures"):
                raise Refusal(f'the ACSL clause "{clause.keyword}" is not supported', line=clause.line)

    def length_in_contract(self, function: Function, array: str, *predicates: str) -> Node | None:
        """The length that an array parameter must have for the ranges that these predicates give it."""
        lengths = [
            self._length(cells, clause)
            for clause, words in self._requirements(function)
            for cells in cells_in(words, *predicates) or ()
            if cells.array == array
        ]
        return reduce(lambda a, b: make("max", a, b), dict.fromkeys(lengths)) if lengths else None

    def require(self, function: Function, call_line: int | None) -> None:
        """The entry assumes its preconditions. A call, on the given line, has to meet them."""
        for clause, words in self._requirements(function):
            if separated := cells_in(words, SEPARATED):
                arrays = [self.names.cells().get(each.array) for each in separated]
                if len({cell.variable for cell in arrays if cell and cell.is_array}) < len(arrays):
                    raise Refusal("\\separated is supported only between different arrays", line=clause.line)
            elif call_line is not None:
                text = f"{function.name}() requires {clause.text}"
                self.draft.emit(Assert(call_line, self._condition(words, clause), text))
            elif not self._sizes_parameters(words):
                self.draft.emit(Assume(clause.line, self._condition(words, clause)))

    def ensure(self, function: Function) -> None:
        """A body has to meet its postconditions. Where there is none, they are assumed."""
        for clause in function.clauses:
            if clause.keyword == "ensures":
                holds, line = self._condition(clause.words, clause), clause.line
                self.draft.emit(Assert(line, holds, clause.text) if function.definition else Assume(line, holds))

    def _requirements(self, function: Function) -> list[tuple[Clause, Words]]:
        clauses = [each for each in function.clauses if each.keyword == "requires"]
        return [(clause, words) for clause in clauses for words in conjuncts(clause.words)]

    def _sizes_parameters(self, words: Words) -> bool:
        arrays = [self.names.cells().get(each.array) for each in cells_in(words, *VALID) or ()]
        return bool(arrays) and all(cell and cell.kind == "parameter" for cell in arrays)

    def _length(self, cells: ArrayRange, clause: Clause) -> Node:
        first, last = (self._formula(end, clause) for end in (cells.first, cells.last))
        if first.op == "neg" or (first.op == "int" and first.number < 0):
            raise Refusal(f'"{cells.array}" cannot have cells before its start', line=clause.line)
        if last.op == "int":
            return num(max(0, last.number + 1))
        return make("max", last.args[0] if last.op == "-" and last.args[1] == num(1) else make("+", last, 1), 0)

    def _condition(self, words: Words, clause: Clause) -> Node:
        return with_a_value(truth(self._formula(words, clause)))

    def _formula(self, words: Words, clause: Clause) -> Node:
        cells, frame = self.names.cells(), self.names.frame
        self.draft.work += len(words) + len(cells)
        self.draft.clauses[clause.offset] = names = dict(frame.names)
        firsts = {at(name, "Pre"): name for name in self.names.inputs_among(cells)}
        known = {name: cell.variable for name, cell in cells.items()}
        if frame.loops:
            loop = frame.loops[-1]
            known |= {column: copy for column, (copy, of) in loop.earlier.items() if loop.cells[of] == cells.get(of)}
        if clause.keyword == "ensures":
            # In a postcondition, a parameter means the value that was passed.
            firsts |= {name: name for name, cell in cells.items() if not cell.is_array and not cell.lasting}
            known |= {RESULT: frame.result.variable} if frame.result else {}
        known |= {column: frame.inputs[name].variable for column, name in firsts.items()}
        columns = [Column(name, "array" if self.draft.variables[known[name]].is_array else "integer") for name in known]
        constants = {name: entry[0] for name, entry in self.draft.unit.constants.items()} | constants_in(names)
        scope = Scope(tuple(columns), {name: constants[name] for name in constants.keys() - known}, "this place")
        try:
            formula = meaning(words, names, scope, self.draft.label, moved=self.draft.moved)
        except InvalidAssertion as error:
            raise Refusal(f"cannot read this annotation: {error}", line=clause.line) from error
        known |= {each: self.names.first_value(firsts[each]) for each in sorted(free_names(formula) & firsts.keys())}
        return substitute(formula, {name: var(variable) for name, variable in known.items()})
