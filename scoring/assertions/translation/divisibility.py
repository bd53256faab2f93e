"""Z3 cannot see that `n*(n+1)/2` leaves no remainder. Trying every residue can."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from scoring.assertions.tree import Node, fold, free_names, walk

_MOST_WORK = 40_000


def _is_polynomial(node: Node) -> bool:
    if node.op == "**":
        return node.args[1].op == "int" and node.args[1].number >= 0
    return node.op in ("int", "var", "neg", "+", "-", "*")


@lru_cache(maxsize=256)
def always_divides(divisor: int, term: Node) -> bool:
    """Whether the term is a polynomial whose every value is a multiple of the divisor."""
    if divisor < 2 or term.size > 200 or not all(map(_is_polynomial, walk(term))):
        return False
    names = sorted(free_names(term))
    if not names or divisor ** len(names) * term.size > _MOST_WORK:
        return False

    def residue(values: Sequence[int]) -> int:
        def combine(node: Node, args: Sequence[int]) -> int:
            match node.op:
                case "int":
                    return node.number
                case "var":
                    return values[names.index(node.name)]
                case "**":
                    return pow(args[0], args[1], divisor)
                case "*":
                    return math.prod(args) % divisor
                case "+":
                    return sum(args)
            return args[0] - args[1] if node.op == "-" else -args[0]

        return fold(term, combine) % divisor

    return not any(map(residue, product(range(divisor), repeat=len(names))))
