"""The term of a sum, apart from the values that it is taken at. Sums with one shape are one function of those."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from scoring.assertions.tree import COMPARISONS, Node, bound_names, fold, free_names, make, var, with_args

POSITION = var("#k")


class Shape(NamedTuple):
    # Over `POSITION`, and a `hole` for each operand.
    term: Node
    # The parts of the term that are the same at every position: numbers, and the arrays that it reads.
    operands: tuple[Node, ...]


def hole(place: int) -> Node:
    return var(f"#{place}")


def as_total(count: Node) -> Node:
    """`count(a, from, to, value)` as a sum, which has the same value wherever the count has one."""
    array, start, stop, value = count.args
    return make("total", start, stop, make("==", make("index", array, POSITION), value), value=POSITION.name)


@lru_cache(maxsize=512)
def shape_of(total: Node) -> Shape:
    body, operands = total.args[2], list[Node]()
    # The range of a quantifier is read off its text, so where there is one, only variables are taken out.
    outer = free_names(body) - {total.name} if bound_names(body) else None

    def taken_out(node: Node) -> Node:
        operands.append(node)
        return hole(len(operands) - 1)

    def shaped(node: Node, args: Sequence[Node | None]) -> Node | None:
        """None for a part that does not depend on the position."""
        if node.op == "var" and node.name == total.name:
            return POSITION
        if outer is not None:
            return (
                taken_out(node) if node.op == "var" and node.name in outer else with_args(node, [*filter(None, args)])
            )
        if not any(args):
            return None
        # A factor or a divisor stays a number, which keeps the term linear.
        return with_args(
            node,
            [
                arg or (own if own.op == "int" and node.op not in COMPARISONS else taken_out(own))
                for own, arg in zip(node.args, args, strict=True)
            ],
        )

    term = fold(body, shaped) or taken_out(body)
    return Shape(term, tuple(operands))


def stride(index: Node, name: str) -> int | None:
    """How much the index grows with each step of this variable, where that is a fixed number."""

    def step(node: Node, args: Sequence[int | None]) -> int | None:
        steps = [arg for arg in args if arg is not None]
        if len(steps) < len(args):
            return None
        match node.op:
            case "var":
                return int(node.name == name)
            case "+":
                return sum(steps)
            case "-":
                return steps[0] - steps[1]
            case "neg":
                return -steps[0]
            case "*" if numbers := [arg.number for arg in node.args if arg.op == "int"]:
                return numbers[0] * sum(steps)
        return None if any(steps) else 0

    return fold(index, step)
