"""What a tree means to the solver. It must agree with evaluation on every state."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from scoring.assertions.notation.definedness import ends_decide
from scoring.assertions.ranges import bounds
from scoring.assertions.scope import Column
from scoring.assertions.summands import POSITION, as_total, hole, shape_of, stride
from scoring.assertions.translation import functions, strings, sums
from scoring.assertions.translation.divisibility import always_divides
from scoring.assertions.translation.recursion import Call
from scoring.assertions.translation.sortedness import all_pairs
from scoring.assertions.translation.terms import (
    ENDLESS,
    NO,
    WINDOW,
    YES,
    Array,
    Summand,
    Symbol,
    Term,
    both,
    call,
    choice,
    digest,
    either,
    implies,
    integer,
    listed,
    negation,
    parameter,
    quantified,
    reach,
    unknown,
    unknown_array,
    use,
)
from scoring.assertions.tree import (
    BINDERS,
    CONDITIONS,
    QUANTIFIERS,
    LogicFunction,
    Node,
    bound_names,
    fold,
    free_names,
    make,
    num,
    split,
    var,
    walk,
    with_args,
)
from scoring.integers import TYPES


class Meaning(NamedTuple):
    """A tree's value, and the condition under which it has one."""

    value: Term | Array
    defined: Term = YES
    # For a quantifier, simpler statements of `holds` and `fails` than those that follow from the two above.
    verdicts: tuple[Term, Term] | None = None

    @property
    def number(self) -> Term:
        assert isinstance(self.value, Term)
        return self.value if self.value.sort == "Int" else choice(self.value, integer(1), integer(0))

    @property
    def array(self) -> Array:
        assert isinstance(self.value, Array)
        return self.value

    @property
    def truth(self) -> Term:
        assert isinstance(self.value, Term)
        if self.value.number is not None:
            return YES if self.value.number else NO
        return self.value if self.value.sort == "Bool" else call("distinct", self.value, 0)

    @property
    def holds(self) -> Term:
        return self.verdicts[0] if self.verdicts else both(self.defined, self.truth)

    @property
    def fails(self) -> Term:
        """It has a value, and that value is false."""
        return self.verdicts[1] if self.verdicts else both(self.defined, negation(self.truth))


Bindings = Mapping[str, Meaning]

_COUNTED = shape_of(as_total(make("count", var("a"), 0, 0, var("value")))).term
# A sum over an array with more writes than this is not traced back through them.
_MOST_WRITES = 6
# A quantifier over a fixed range this short is a list of cases, unless more than one other lies within it.
_MOST_LISTED = 10


def unknown_value(name: str, column: Column) -> Meaning:
    """Any value that the column could have."""
    present = unknown(f"{name}.present", "Bool") if column.may_be_missing else YES
    if column.kind == "array":
        return Meaning(unknown_array(name, unknown(f"{name}.len", low=0), column.low, column.high), present)
    return Meaning(unknown(name, low=column.low, high=column.high), present)


def translate(root: Node, bindings: Bindings) -> Meaning:
    inner = {node.name: Meaning(parameter(f"k!{place}")) for place, node in enumerate(walk(root)) if node.op in BINDERS}

    def combine(node: Node, args: Sequence[Meaning]) -> Meaning:
        if node.op == "var":
            return inner.get(node.name) or bindings[node.name]
        if node.op in QUANTIFIERS:
            variable = inner[node.name].number
            lows, highs = ([fold(each, combine) for each in side] for side in bounds(node))
            return _quantifier(node, variable, lows, highs, args[0])
        if node.op == "total":
            operands = [fold(each, combine) for each in shape_of(node).operands]
            complete = all(bindings[name].defined is YES for name in free_names(node) - inner.keys())
            return _total(node, inner[node.name].number, operands, complete, *args)
        if node.op == "call":
            given = tuple(each.value if isinstance(each.value, Array) else each.number for each in args)
            return Meaning(Call(node.function, given, _body_at).term, both(*(each.defined for each in args)))
        return _operator(node, args)

    return fold(root, combine)


def _body_at(function: LogicFunction, operands: Sequence[Term | Array]) -> tuple[Term, Term]:
    meaning = translate(unfolding(function), dict(zip(function.formals, map(Meaning, operands), strict=True)))
    return meaning.number, meaning.defined


@lru_cache(maxsize=64)
def unfolding(function: LogicFunction) -> Node:
    """Its body, with calls of itself like any others."""
    assert function.body is not None
    return fold(
        function.body,
        lambda node, args: Node("call", tuple(args), function) if node.op == "again" else with_args(node, args),
    )


def assumed(formula: Node, bindings: Bindings) -> Term:
    """The formula as a hypothesis."""
    parts = [formula, *filter(None, map(all_pairs, split(formula)))]
    return both(*(translate(part, bindings).holds for part in parts))


def broken(formula: Node, bindings: Bindings) -> Term:
    """That the formula does not hold, with an unknown for each outer `forall` so that lemmas can speak of it."""

    def holds(node: Node, bindings: Bindings, depth: int) -> Term:
        if depth < 8 and node.op == "forall":
            witness = unknown(f"w!{next(witnesses)}")
            lows, highs = ([translate(each, bindings) for each in side] for side in bounds(node))
            body = holds(node.args[0], {**bindings, node.name: Meaning(witness)}, depth + 1)
            return implies(_within(witness, lows, highs), body)
        if depth < 8 and node.op == "&&":
            parts = dict.fromkeys(split(node))
            # What holds has a value. A file's goal says both, and saying it again would leave a quantifier behind.
            said = (part for part in parts if part.op != "defined" or not parts.keys() >= set(split(part.args[0])))
            return both(*(holds(part, bindings, depth + 1) for part in said))
        if depth < 8 and node.op == "==>":
            guard = translate(node.args[0], bindings)
            return either(guard.fails, both(guard.holds, holds(node.args[1], bindings, depth + 1)))
        return translate(node, bindings).holds

    witnesses = count()
    return negation(holds(formula, bindings, 0))


def _within(variable: Term, lows: Sequence[Meaning], highs: Sequence[Meaning]) -> Term:
    limits = [*(("<=", low) for low in lows), *((">=", high) for high in highs)]
    return both(*(implies(limit.defined, call(op, limit.number, variable)) for op, limit in limits))


def _decided(holds: Term, fails: Term) -> Meaning:
    return Meaning(holds, either(holds, fails), (holds, fails))


def _quantifier(
    node: Node, variable: Term, lows: Sequence[Meaning], highs: Sequence[Meaning], body: Meaning
) -> Meaning:
    op, in_range = node.op, _within(variable, lows, highs)
    in_window = both(
        either(*(both(low.defined, call(">=", low.number, WINDOW[0])) for low in lows)),
        either(*(both(high.defined, call("<=", high.number, WINDOW[-1])) for high in highs)),
    )
    usual, deciding = (body.holds, body.fails) if op == "forall" else (body.fails, body.holds)
    values = _few_values(node, lows, highs, body)
    always, once = (
        listed(kind, variable, term, values) if values else quantified(kind, variable, term, in_window)
        for kind, term in (("forall", implies(in_range, usual)), ("exists", both(in_range, deciding)))
    )
    holds, fails = (always, once) if op == "forall" else (once, always)
    return Meaning(holds) if body.defined is YES else _decided(holds, fails)


def _few_values(node: Node, lows: Sequence[Meaning], highs: Sequence[Meaning], body: Meaning) -> range | None:
    """The solver finds no instances for an index such as a grid's `3*i + j`, so it is given them all."""
    low, high = (
        [x.number.number for x in side if x.defined is YES and x.number.number is not None] for side in (lows, highs)
    )
    if not (low and high and min(high) - max(low) < _MOST_LISTED) or sum(x.op in BINDERS for x in walk(node)) > 2:
        return None
    # A function that is known through lemmas gets none within a list, and must be seen to be under a quantifier.
    is_plain = not any(each.application for each in reach([body.holds, body.fails], {}))
    return range(max(low), min(high) + 1) if is_plain else None


def _total(node: Node, variable: Term, operands: Sequence[Meaning], complete: bool, *args: Meaning) -> Meaning:
    """`complete` says that no variable of the sum can be missing from a row."""
    (first, last, term), shape = args, shape_of(node).term
    start, stop = first.number, last.number
    if complete and ends_decide(node):
        ends = (_at(shape, operands, end).defined for end in (start, call("-", stop, 1)))
        everywhere = implies(call("<", start, stop), both(*ends))
    else:
        inside = both(call("<=", start, variable), call("<", variable, stop))
        in_window = both(call(">=", start, WINDOW[0]), call("<=", stop, WINDOW[-1]))
        everywhere = quantified("forall", variable, implies(inside, term.defined), in_window)
    exact = not any(each.application or each.instances for each in reach([term.number], {}))
    value = sums.total(replace(_summand(shape, operands), exact=exact), start, stop)
    return Meaning(value, both(first.defined, last.defined, everywhere))


def _at(shape: Node, operands: Sequence[Meaning], position: Term) -> Meaning:
    holes = {hole(place).name: each for place, each in enumerate(operands)}
    return translate(shape, {**holes, POSITION.name: Meaning(position)})


def _summand(shape: Node, operands: Sequence[Meaning]) -> Summand:
    """Its prefix sums are one unknown function for each shape and choice of arrays, which takes the other operands.

    A term with no value counts as 0. A written array is traced back to the one that it was made from.
    """

    def at(position: Term) -> Term:
        return _or_zero(_at(shape, operands, position))

    origins, changed = _before_writes(shape, operands)
    if changed:
        before = _summand(shape, origins)
        return replace(before, at=at, prefix=sums.corrected(before, at, changed))
    arrays = [each.value for each in operands if isinstance(each.value, Array)]
    numbers = [_or_zero(each) for each in operands if isinstance(each.value, Term)]
    numbers += [Meaning(each.defined).number for each in operands]
    kinds = [isinstance(each.value, Array) for each in operands]
    name = digest(f"{shape!r}{kinds}{[(each.element.name, each.length.text) for each in arrays]}")
    prefix = Symbol(f"sum.{name}", "Int", tuple(f"p{place}" for place in range(len(numbers) + 1)))
    return Summand(
        at, lambda index: use(prefix, index, *numbers), "conditions" if shape.op in CONDITIONS else "numbers"
    )


def _or_zero(meaning: Meaning) -> Term:
    return choice(meaning.defined, meaning.number, integer(0))


def _before_writes(shape: Node, operands: Sequence[Meaning]) -> tuple[list[Meaning], list[Term]]:
    """The operands with writes undone, and the positions at which the term reads a cell that was written."""
    origins, changed = list(operands), dict[str, Term]()
    reads = {} if bound_names(shape) else {x.args[0]: _unguarded(x.args[1]) for x in walk(shape) if x.op == "index"}
    for place, each in enumerate(operands):
        array, index = each.value, reads.get(hole(place))
        if isinstance(array, Array) and array.origin and index and (step := stride(index, POSITION.name)):
            origins[place] = each._replace(value=array.origin)
            first = _at(index, operands, integer(0)).number
            for written in array.writes:
                gap = call("-", written, first) if step > 0 else call("-", first, written)
                position = gap if abs(step) == 1 else call("div", gap, abs(step))
                changed[position.text] = position
    return origins, list(changed.values()) if len(changed) <= _MOST_WRITES else []


def _unguarded(index: Node) -> Node:
    """The index of `m[k][j]` is -1 unless `j` is within a row. It then reads no cell, so that no write matters."""
    is_guarded = index.op == "?:" and index.args[2] == num(-1) and POSITION.name not in free_names(index.args[0])
    return index.args[1] if is_guarded else index


def _connective(op: str, args: Sequence[Meaning]) -> Meaning:
    if all(arg.defined is YES for arg in args):
        return Meaning(_TOTAL_CONNECTIVES[op](*(arg.truth for arg in args)))
    a, b = args[0], args[-1]
    match op:
        case "!":
            return _decided(a.fails, a.holds)
        case "&&":
            return _decided(both(a.holds, b.holds), either(a.fails, both(a.holds, b.fails)))
        case "||":
            return _decided(either(a.holds, both(a.fails, b.holds)), both(a.fails, b.fails))
        case "==>":
            return _decided(either(a.fails, both(a.holds, b.holds)), both(a.holds, b.fails))
    agree = either(both(a.holds, b.holds), both(a.fails, b.fails))
    return _decided(agree, either(both(a.holds, b.fails), both(a.fails, b.holds)))


_TOTAL_CONNECTIVES: dict[str, Callable[..., Term]] = {
    "!": negation,
    "&&": both,
    "||": either,
    "==>": implies,
    "<==>": lambda a, b: call("=", a, b),
}


def _same_arrays(a: Array, b: Array) -> Term:
    if a.element.name == b.element.name:
        return call("=", a.length, b.length)
    k = parameter("j!")
    same = implies(_in_bounds(a, k), call("=", use(a.element, k), use(b.element, k)))
    return both(call("=", a.length, b.length), quantified("forall", k, same, call("<=", a.length, WINDOW[-1])))


def _in_bounds(array: Array, index: Term) -> Term:
    return YES if array.length is ENDLESS else both(call("<=", 0, index), call("<", index, array.length))


def _operator(node: Node, args: Sequence[Meaning]) -> Meaning:
    op = node.op
    if op == "int":
        return Meaning(integer(node.number))
    if op in ("true", "false"):
        return Meaning(YES if op == "true" else NO)
    if op in _TOTAL_CONNECTIVES:
        return _connective(op, args)
    if op == "defined":
        return Meaning(args[0].defined)
    if op == "?:":
        condition, then, otherwise = args
        defined = both(condition.defined, choice(condition.truth, then.defined, otherwise.defined))
        return Meaning(choice(condition.truth, then.number, otherwise.number), defined)
    if isinstance(args[0].value, Array):
        value, condition_ = _on_array(op, args[0].array, args[1:])
    else:
        value, condition_ = _on_numbers(node, *(arg.number for arg in args))
    return Meaning(value, both(*(arg.defined for arg in args), condition_))


def _on_array(op: str, array: Array, rest: Sequence[Meaning]) -> tuple[Term, Term]:
    if op == "len":
        return array.length, YES
    if op == "index":
        return use(array.element, rest[0].number), _in_bounds(array, rest[0].number)
    if op == "strlen":
        return strings.length(array, rest[0].number)
    if op in ("sum", "count"):
        start, stop = rest[0].number, rest[1].number
        summand = _summand(_COUNTED, [Meaning(array), Meaning(rest[2].number)]) if rest[2:] else sums.elements(array)
        inside = YES if array.length is ENDLESS else both(call("<=", 0, start), call("<=", stop, array.length))
        return sums.total(summand, start, stop), either(call("<=", stop, start), inside)
    same = _same_arrays(array, rest[0].array)
    return (same if op == "==" else negation(same)), YES


def _on_numbers(node: Node, a: Term, b: Term = YES) -> tuple[Term, Term]:
    match node.op:
        case "+" | "-" | "*" | "<" | "<=" | ">" | ">=":
            return call(node.op, a, b), YES
        case "==" | "!=":
            return call("=" if node.op == "==" else "distinct", a, b), YES
        case "neg":
            return call("-", a), YES
        case "~":
            return call("-", -1, a), YES
        case "abs":
            return functions.absolute(a), YES
        case "min" | "max":
            return choice(call("<=" if node.op == "min" else ">=", a, b), a, b), YES
        case "/" | "%" if b.number is not None and always_divides(b.number, node.args[0]):
            return functions.exact_quotient(a, b) if node.op == "/" else integer(0), YES
        case "/" | "%":
            return functions.truncated("div" if node.op == "/" else "mod", a, b), Meaning(b).truth
        case "**":
            return functions.power(a, b), call(">=", b, 0)
        case "<<" | ">>":
            return call("*" if node.op == "<<" else "div", a, functions.power(integer(2), b)), call(">=", b, 0)
        case "&":
            return functions.bitwise_and(a, b), YES
        case "|" | "xor":
            shared = call("*", 1 if node.op == "|" else 2, functions.bitwise_and(a, b))
            return call("-", call("+", a, b), shared), YES
        case "fact":
            return functions.apply("fact", a), call(">=", a, 0)
        case "gcd":
            return functions.apply("gcd", a, b), YES
        case "pow2":
            return functions.apply("pow2", a), YES
    to = TYPES[node.name]
    in_range = both(call("<=", to.low, a), call("<=", a, to.high))
    if node.op == "fit":
        return a, in_range
    if to.bits == 1:
        return Meaning(Meaning(a).truth).number, YES
    return choice(in_range, a, call("+", call("mod", call("-", a, to.low), 1 << to.bits), to.low)), YES
