"""A file's predicates, logic functions, lemmas and axioms.

One that cannot be read is kept with the reason, and is refused only where it is used.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from scoring.assertions.definitions import Definition, Definitions, Parameter, applied
from scoring.assertions.expansion import HERE, Offset, Setting, Value, expanded
from scoring.assertions.fitting import fit
from scoring.assertions.formulas import for_all
from scoring.assertions.notation.calls import word_for
from scoring.assertions.notation.mistakes import quoted
from scoring.assertions.scope import Column, Scope, at
from scoring.assertions.tree import (
    LogicFunction,
    Node,
    all_of,
    fold,
    free_names,
    make,
    substitute,
    var,
    walk,
    with_args,
)
from scoring.errors import InvalidAssertion
from scoring.integers import IntegerType
from scoring.programs.c.acsl.parsing import Signature, Words, parse_signature
from scoring.programs.c.acsl.recursion import as_sum, measure_of, range_of
from scoring.programs.c.acsl.terms import Reader, Variable, Visible, in_type, unbracketed
from scoring.programs.c.annotations import DEFINITIONS, LEMMAS, Clause
from scoring.programs.c.arithmetic import truth
from scoring.programs.c.lowering.bindings import Typedef, constants_in
from scoring.programs.form import Lemma

MAX_DECLARATIONS = 1_000
# All of a file's definitions and lemmas, written out, may have this many nodes.
_LARGEST = 400_000
_NO_END = (
    "its recursion is not shown to end, so it may be inconsistent. "
    "Guard each call with a bound that it moves towards, as in n <= 0 ? 0 : f(n - 1)."
)


@dataclass(frozen=True)
class _Declared:
    clause: Clause
    signature: Signature
    # Empty where only axioms say what it is.
    body: Words

    @property
    def name(self) -> str:
        return self.signature.head.name.split()[-1]


class Logic:
    def __init__(self, clauses: Sequence[Clause], names: Visible, built_in: Mapping[str, int]) -> None:
        """`names` has the globals, which need not be declared until something is asked of this."""
        self._clauses, self._names, self._built_in = clauses[:MAX_DECLARATIONS], names, built_in
        self._size = 0

    def reader(self, names: Visible) -> Reader:
        return Reader(names, self._defined)

    def types_in(self, names: Visible) -> dict[str, str]:
        """The C types of the integers and arrays at a place, if there is any definition to choose by them."""
        kinds = {name: getattr(each, "type", None) for name, each in names.items() if self._clauses}
        kinds = {name: getattr(of, "element", of) for name, of in kinds.items() if not isinstance(names[name], Typedef)}
        return {name: of.name for name, of in kinds.items() if isinstance(of, IntegerType)}

    def seen_from(self, names: Visible) -> Definitions:
        """The definitions at a place, where a local may hide what one of them reads."""

        def seen(definition: Definition) -> Definition:
            hidden = [name for name in definition.needs if names.get(name) != self._names.get(name)]
            cause = f"it reads the global {quoted(hidden[0])}, which is not in scope here." if hidden else ""
            return _unusable(definition, cause) if hidden else definition

        return {name: list(map(seen, overloads)) for name, overloads in self.definitions.items()}

    @cached_property
    def definitions(self) -> Definitions:
        """Each may use itself and those before it, as ACSL has it."""
        found: dict[str, list[Definition]] = {}
        for each in self._declared:
            definition = self._definition(each, found)
            found.setdefault(definition.name, []).append(definition)
        return found

    def lemmas(self, trusted: bool) -> tuple[list[Lemma], list[str]]:
        """Those that can be read, and a notice for each of the others."""
        found, notices = list(self._frames()), []
        for clause in (each for each in self._clauses if each.keyword in LEMMAS):
            try:
                found.append(self._lemma(clause, trusted))
            except InvalidAssertion as error:
                notices.append(f"The {clause.keyword} on line {clause.line} cannot be read, and is not used: {error}")
        return found, notices

    @cached_property
    def _declared(self) -> list[_Declared]:
        found = []
        for clause in (each for each in self._clauses if each.keyword in DEFINITIONS):
            words = clause.words
            end = next((place for place, word in enumerate(words) if word in ("=", "reads", "case")), len(words))
            head = words[: end - 1] if words[end : end + 1] == ("case",) else words[:end]
            try:
                found.append(_Declared(clause, parse_signature(head), words[end + 1 :] * ("=" in words[end : end + 1])))
            except InvalidAssertion:
                # With no name, nothing can use it.
                continue
        return found

    @cached_property
    def _defined(self) -> set[tuple[str, int]]:
        return {(each.name, len(each.signature.parameters)) for each in self._declared}

    @cached_property
    def _constants(self) -> dict[str, int]:
        return {**self._built_in, **constants_in(self._names)}

    def _definition(self, declared: _Declared, earlier: Definitions) -> Definition:
        clause, signature, reader = declared.clause, declared.signature, self.reader(self._names)
        variables, [result] = reader.variables(signature.parameters), reader.variables([signature.head])
        definition = Definition(
            word_for(declared.name, len(variables)),
            signature.labels,
            tuple(Parameter(each.name, each.is_pointer, reader.type_name(each)) for each in variables),
            is_predicate=clause.keyword != "logic",
            text=clause.source,
            result=reader.type_name(result),
        )
        states = tuple(max(1, len(signature.labels)) * each.is_pointer for each in variables)
        stub = replace(definition, function=LogicFunction(definition.name, states, definition.is_predicate))
        try:
            if clause.keyword == "inductive":
                raise InvalidAssertion("inductive predicates are not supported. Define it by recursion.")
            if any(reader.is_real(each.kind) for each in (*variables, result)):
                raise InvalidAssertion("real numbers are not supported.")
            if not declared.body:
                return _opaque(stub, clause, variables, result)
            reader = self._within(variables)
            body = reader.written(reader.syntax(declared.body))
            used = self._used(body, stub, earlier)
            needs = self._needs(body, variables, used)
            if stub not in used:
                return replace(definition, body=body, needs=needs)
            return replace(definition, function=self._recursive(stub, variables, body, earlier))
        except InvalidAssertion as error:
            return _unusable(definition, str(error))

    def _within(self, variables: Sequence[Variable]) -> Reader:
        hidden = {each.name for each in variables}
        return self.reader({name: each for name, each in self._names.items() if name not in hidden})

    def _used(self, body: Node, own: Definition, earlier: Definitions) -> list[Definition]:
        """The definitions that the body may mean."""
        found = []
        for node in (each for each in walk(body) if each.op in ("apply", "var")):
            name = applied(node)[0]
            known = [*earlier.get(name, ()), *[own] * (name == own.name)]
            fitting = [each for each in known if len(each.parameters) == len(node.args)]
            if node.op == "apply" and not fitting:
                raise InvalidAssertion(f"it uses {quoted(name)}, which is not defined before it with these operands.")
            found += fitting
        return found

    def _needs(self, body: Node, variables: Sequence[Variable], used: Sequence[Definition]) -> tuple[str, ...]:
        free = free_names(body) - {each.name for each in variables} - {each.name for each in used}
        known = self._names.keys() | self._built_in.keys()
        if unknown := free - known - {node.name for node in walk(body) if node.op == "let"}:
            raise InvalidAssertion(f"{quoted(min(unknown))} is not declared.")
        return tuple(sorted((free & known).union(*(each.needs for each in used))))

    def _recursive(
        self, stub: Definition, variables: Sequence[Variable], body: Node, earlier: Definitions
    ) -> LogicFunction:
        function = stub.function
        assert function is not None
        definitions = {**earlier, stub.name: [*earlier.get(stub.name, ()), stub]}
        fitted = self._fitted(body, variables, stub.labels, definitions)
        written = [name for each in variables for name in _columns(each, stub.labels)]
        fitted = substitute(fitted, dict(zip(written, map(var, function.formals), strict=True)))
        fitted = fold(
            fitted, lambda node, args: Node("again", tuple(args)) if node.value is function else with_args(node, args)
        )
        fitted = truth(fitted) if stub.is_predicate else fitted
        if any(each.op == "again" for each in walk(fitted)) and measure_of(function.formals, fitted) is None:
            raise InvalidAssertion(_NO_END)
        return replace(function, body=as_sum(function.formals, fitted) or fitted)

    def _fitted(self, written: Node, variables: Sequence[Variable], labels: Sequence[str], known: Definitions) -> Node:
        """Over a column for each integer, and for each pointer, one for its offset and an array for each label."""
        if self._size > _LARGEST:
            raise InvalidAssertion("the file's definitions and lemmas are past the limit of size.")
        columns, values = [], dict[str, Value]()
        for each in variables:
            *arrays, number = _columns(each, labels)
            columns += [*(Column(name, "array") for name in arrays), Column(number)]
            values[each.name] = Offset(var(f"#{each.name}"), var(number)) if each.is_pointer else var(number)
        own = {label: f"L{place}" if place else HERE for place, label in enumerate(labels)}
        scope = Scope(tuple(columns), self._constants, "a recursive definition or a lemma", definitions=known)
        types = {each.name: self.reader(self._names).type_name(each) for each in variables}
        whole = expanded(written, scope, Setting({HERE: HERE, **own}.get, values, types=types))
        self._size += whole.size
        if any(each.op in ("valid", "len", "same", "separated") for each in walk(whole)):
            raise InvalidAssertion("it speaks of where pointers point, and only their elements are supported there.")
        return fit(whole, replace(scope, definitions={}), limited=False)

    def _lemma(self, clause: Clause, trusted: bool) -> Lemma:
        end = clause.words.index(":") if ":" in clause.words else 0
        signature, reader = parse_signature(clause.words[:end]), self.reader(self._names)
        syntax, variables = unbracketed(reader.syntax(clause.words[end + 1 :])), list[Variable]()
        while syntax.op == "quantified" and syntax.name == "forall":
            variables += reader.variables(syntax.args[:-1])
            syntax = unbracketed(syntax.args[-1])
        if len({each.name for each in variables}) < len(variables):
            raise InvalidAssertion("two of its variables have one name.")
        types = {each: reader.integer_type(each.kind) for each in variables}
        guards = [guard for each in variables if not each.is_pointer for guard in in_type(each.name, types[each])]
        written = self._within(variables).written(syntax)
        written = make("==>", all_of(guards), written) if guards else written
        formula = self._fitted(written, variables, signature.labels, self.definitions)
        arrays = {name: types[each] for each in variables for name in _columns(each, signature.labels)[:-1]}
        offsets = tuple(_columns(each, ())[-1] for each in variables if each.is_pointer)
        return Lemma(signature.head.name, formula, arrays, offsets, trusted)

    def _frames(self) -> Iterator[Lemma]:
        """Guesses that a recursion over a range reads only that range. Like any lemma, each has to be proved."""
        for function in (each.function for overloads in self.definitions.values() for each in overloads):
            found = function and function.body and function.arrays and range_of(function.formals, function.body)
            if function is None or not found:
                continue
            others, k, same = {name: var(f"{name}'") for name in function.arrays}, var("#k"), []
            for name, offset in function.arrays.items():
                place = make("+", var(offset), k)
                cells = (make("index", array, place) for array in (var(name), others[name]))
                same.append(for_all(k, *found[2:], make("==", *cells)))
            call = Node("call", tuple(map(var, function.formals)), function)
            formula = make("==>", all_of(same), make("==", call, substitute(call, others)))
            arrays = dict.fromkeys([*others, *(each.name for each in others.values())])
            yield Lemma(f"what {function.name} reads", formula, arrays, tuple(function.arrays.values()))


def _columns(variable: Variable, labels: Sequence[str]) -> list[str]:
    """No quantifier's variable can have such a name."""
    name = f"#{variable.name}"
    if not variable.is_pointer:
        return [name]
    return [name, *(at(name, f"L{place}") for place in range(1, len(labels))), f"{name}.offset"]


def _opaque(stub: Definition, clause: Clause, variables: Sequence[Variable], result: Variable) -> Definition:
    """A function that only axioms describe. It is taken to depend on its operands, and what those point to."""
    if result.is_pointer or (stub.labels and not any(each.is_pointer for each in variables)):
        raise InvalidAssertion("it has no body, and does not just make a number from its operands.")
    read = clause.words[clause.words.index("reads") + 1 :] if "reads" in clause.words else ()
    known = {each.name for each in variables} | {*stub.labels}
    if other := next((word for word in read if word.isidentifier() and word not in known), None):
        raise InvalidAssertion(f"it has no body, and reads {quoted(other)}, which is not one of its operands.")
    return stub


def _unusable(definition: Definition, cause: str) -> Definition:
    return replace(definition, body=None, function=None, unusable=cause)
