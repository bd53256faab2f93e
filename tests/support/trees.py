"""Random trees, and a scope with every sort of column name, for the tests of the notations."""

from hypothesis import strategies as st

from scoring.assertions.scope import Column, Scope, at
from scoring.assertions.tree import COMPARISONS, Node, make, num, var
from scoring.integers import TYPES

WORDS = ["min", "max", "sum", "len", "in", "integer", "Add", "or", "not", "forall", "long", "true", "assert", "FTrue"]
PATHS = [
    "ctx->magic",
    "s.f",
    "*p",
    "(*q)->f",
    "orig(n)",
    "orig(ctx->magic)",
    "return",
    "::g",
    "total cost",
    "v[0]",
    "é",
]
NUMBERS = ["x", "y", "n", "i", at("x", "Pre"), at("i", "LoopEntry"), *WORDS, *PATHS]
ARRAYS = ["a", "b", "orig(a)", at("b", "LoopEntry"), "s->items"]
SCOPE = Scope(
    (
        *(Column(name, earlier=name.startswith("\\at")) for name in NUMBERS),
        *(Column(name, "array", earlier=name.startswith("\\at")) for name in ARRAYS),
        Column("p", "pointer"),
        Column("address(a)", "pointer"),
        Column("limit", changes=False),
    ),
    {"SIZE": 16},
)
UNARY = ["neg", "~", "!", "abs", "pow2", "fact", "defined"]
BINARY = [*"+-*/%&|", "**", "<<", ">>", "xor", "min", "max", "gcd", *sorted(COMPARISONS), "&&", "||", "==>", "<==>"]


def applied(ops, *operands):
    return st.builds(make, st.sampled_from(ops), *operands)


def labelled(op, values, operand):
    return st.builds(lambda value, arg: Node(op, (arg,), value), st.sampled_from(values), operand)


def variables(names):
    return st.sampled_from(names).map(var)


integers = (st.integers(-3, 12) | st.integers(-(2**70), 2**70)).map(num)


def shared_operators(parts):
    return st.one_of(
        applied(UNARY, parts),
        applied(BINARY, parts, parts),
        applied(BINARY[::-1], parts, parts),
        applied(["?:"], parts, parts, parts),
        labelled("cast", list(TYPES), parts),
    )


written_trees = st.recursive(
    integers | variables(["x", "y", *WORDS]) | st.sampled_from(["true", "false", "null", "const", "error"]).map(Node),
    lambda parts: st.one_of(
        shared_operators(parts),
        applied(["deref", "sizeof", "valid", "len"], parts),
        applied(["index"], parts, parts),
        applied(["valid", "sum"], parts, parts, parts),
        st.builds(make, st.just("total"), parts, parts, parts, value=st.sampled_from(["k", "integer"])),
        applied(["count"], parts, parts, parts, integers),
        labelled("field", ["f", "or", "two words"], parts),
        labelled("at", ["Pre", "LoopEntry"], parts),
        labelled("forall", ["k", "integer"], parts),
        labelled("exists", ["k", "x"], parts),
    ),
    max_leaves=12,
)


def fitted_trees(numbers=NUMBERS, arrays=ARRAYS, *, sums=True):
    array = variables(arrays)
    unquantified = lambda leaves: st.recursive(  # noqa: E731
        leaves | integers | variables(numbers) | applied(["len"], array) | applied(["==", "!="], array, array),
        lambda parts: (
            shared_operators(parts) | applied(["index"], array, parts) | applied(["sum"], array, parts, parts)
        ),
        max_leaves=8,
    )
    body = unquantified(variables(["k"]))
    quantified = labelled("forall", ["k"], body) | labelled("exists", ["k"], body)
    if sums:
        end = unquantified(integers)
        quantified |= st.builds(make, st.just("total"), end, end, body, value=st.just("k"))
        quantified |= applied(["count"], array, end, end, variables(numbers))
    return unquantified(quantified | st.sampled_from(["true", "false"]).map(Node))


stormbound_terms = st.recursive(
    integers | variables(["x", "p", 'odd "name"', "Const"]) | st.sampled_from(["null", "const", "error"]).map(Node),
    lambda parts: (
        applied([*"+-*/%", "index"], parts, parts)
        | applied(["deref", "sizeof"], parts)
        | labelled("field", ["f"], parts)
    ),
    max_leaves=4,
)
stormbound_trees = st.recursive(
    applied(["==", ">", "!="], stormbound_terms, stormbound_terms)
    | applied(["valid"], stormbound_terms, stormbound_terms, stormbound_terms)
    | st.sampled_from(["true", "false"]).map(Node),
    lambda parts: applied(["!"], parts) | applied(["&&", "||"], parts, parts),
    max_leaves=4,
)
