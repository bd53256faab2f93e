"""Assertions as ACSL text, and definitions for the functions that ACSL lacks."""

import re
from collections.abc import Collection, Iterable, Sequence

from scoring.assertions.notation.acsl import LOGIC_FUNCTIONS, to_acsl
from scoring.assertions.tree import Node
from scoring.integers import TYPES
from scoring.programs.frama_c.sums import as_calls, named_sums

PREFIX = "loopwright_"
# An inlined function has no `Pre` of its own in Frama-C, so it is given this label.
START = f"{PREFIX}start"
NAMES = {name: f"{PREFIX}{name}" for name in LOGIC_FUNCTIONS.values()}

# In these, `$` stands for the prefix.
_NUMBER_FUNCTIONS = {
    "pow": r"""
logic integer $pow(integer b, integer e) = e <= 0 ? 1 : b * $pow(b, e - 1);
lemma $pow_step: \forall integer b, e; e >= 0 ==> $pow(b, e + 1) == b * $pow(b, e);
lemma $pow_even: \forall integer b, e; e >= 0 && e % 2 == 0 ==> $pow(b * b, e / 2) == $pow(b, e);
lemma $pow_odd: \forall integer b, e; e >= 0 && e % 2 == 1 ==> b * $pow(b * b, e / 2) == $pow(b, e);
lemma $pow_positive: \forall integer b, e; b >= 1 ==> $pow(b, e) >= 1;""",
    "fact": r"""
logic integer $fact(integer n) = n <= 0 ? 1 : n * $fact(n - 1);
lemma $fact_positive: \forall integer n; $fact(n) >= 1;""",
    "gcd": r"""
logic integer $gcd(integer a, integer b) = b == 0 ? \abs(a) : $gcd(b, a % b);
lemma $gcd_zero: \forall integer a; $gcd(a, 0) == \abs(a);
lemma $gcd_swap: \forall integer a, b; $gcd(a, b) == $gcd(b, a);
lemma $gcd_same: \forall integer a; $gcd(a, a) == \abs(a);
lemma $gcd_less: \forall integer a, b; $gcd(a - b, b) == $gcd(a, b);""",
    "pow2": r"""
predicate $pow2(integer n) = n == 1 || (n > 1 && n % 2 == 0 && $pow2(n / 2));
lemma $pow2_double: \forall integer n; $pow2(n) ==> $pow2(2 * n);""",
}
# WP has shifts, but Z3 does not find these steps in its theory of them.
_SHIFTS = r"""
lemma $shift_none: \forall integer x; x << 0 == x;
lemma $shift_step: \forall integer x, n; n > 0 ==> x << n == 2 * (x << (n - 1));"""
# WP defines a conversion by recursion, from which Z3 cannot tell that it keeps the remainder.
_WRAPS = r"""
lemma $wraps_NAME: \forall integer x; \exists integer turns; (TYPE)x == x + turns * SPAN;"""
_SUM = r"""
logic integer $total{L}(TYPE *a, integer from, integer to) =
  to <= from ? 0 : $total{L}(a, from, to - 1) + a[to - 1];
lemma $total_first_NAME{L}: \forall TYPE *a, integer from, to;
  from < to ==> $total{L}(a, from, to) == a[from] + $total{L}(a, from + 1, to);
lemma $total_frame_NAME{K, L}: \forall TYPE *a, integer from, to;
  (\forall integer k; from <= k < to ==> \at(a[k], K) == \at(a[k], L)) ==>
  $total{K}(a, from, to) == $total{L}(a, from, to);"""


def printed(node: Node, arrays: Collection[str] = (), *, inlined: bool = False, as_number: bool = False) -> str:
    text = to_acsl(as_calls(node, arrays, PREFIX), NAMES, arrays=arrays, as_number=as_number)
    return re.sub(r"(?<=[{ ])Pre(?=[,}])|(?<=, )Pre(?=\))", START, text) if inlined else text


def uses(text: str, function: str) -> bool:
    return f"{PREFIX}{function}(" in text


def with_definitions(body: str, prototypes: str, element_types: Iterable[str]) -> tuple[str, list[str]]:
    """The body with its sums named, and the definitions that it and the prototypes need."""
    types = sorted(element_types)
    body, sums = named_sums(body, types, printed)
    return body, [
        *_definitions("".join([body, prototypes, *sums]), types),
        *(each.replace("$", PREFIX) for each in sums),
    ]


def _definitions(text: str, types: Sequence[str]) -> list[str]:
    """What the logic functions in this text need. ACSL does not turn an array into a pointer, so macros do."""
    blocks = [block for name, block in _NUMBER_FUNCTIONS.items() if uses(text, name)]
    macros = []
    if re.search(r"loop invariant [^\n]*<< *[^\d\s]", text):
        blocks.append(_SHIFTS)
    invariants = "".join(re.findall(r"loop (?:in)?variant [^\n]*", text))
    for name, of in TYPES.items():
        if of.bits > 1 and f"({name})" in invariants:
            blocks.append(_for_type(_WRAPS, name).replace("SPAN", str(2**of.bits)))
    if uses(text, "sum"):
        blocks += [_for_type(_SUM, each) for each in types]
        macros.append("#define $sum(a, from, to) $total(&(a)[0], from, to)")
    if uses(text, "len"):
        lengths = "".join(f" logic integer $length({each} *a);" for each in types)
        blocks.append(f"\naxiomatic $lengths {{{lengths} }}")
        macros.append("#define $len(a) $length(&(a)[0])")
    blocks = ["/*@" + block.replace("\n", "\n  ") + "\n*/" for block in blocks]
    return [each.replace("$", PREFIX) for each in (*blocks, *macros)]


def _for_type(block: str, name: str) -> str:
    return block.replace("TYPE", name).replace("NAME", name.replace(" ", "_"))


def lemmas_in(blocks: Iterable[str]) -> list[str]:
    return re.findall(r"lemma (\w+)", "".join(blocks))
