"""Assertions as ACSL text, and definitions for the functions that ACSL lacks."""

import re
from collections.abc import Collection, Iterable, Sequence

from scoring.assertions.notation.acsl import LOGIC_FUNCTIONS, to_acsl
from scoring.assertions.notation.calls import FUNCTIONS
from scoring.assertions.scope import at, earlier
from scoring.assertions.tree import ORDERS, Node, fold, make, var, walk, with_args
from scoring.integers import TYPES, IntegerType
from scoring.programs.c.front_end import Reading
from scoring.programs.form import Program, expressions_of
from scoring.programs.frama_c.sums import as_calls, named_sums

PREFIX = "loopwright_"
# An inlined function has no `Pre` of its own in Frama-C, so it is given this label.
START = f"{PREFIX}start"
NAMES = {name: f"{PREFIX}{name}" for name in LOGIC_FUNCTIONS.values()}
LEN, STRLEN, STRING = NAMES["len"], f"{PREFIX}strlen", f"{PREFIX}string"
_VERBATIM = f"{PREFIX}verbatim_"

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
# Nor can it tell that a test such as `(unsigned)(c - '0') < 10` fails below its range.
_BELOW_ZERO = r"""
lemma $below_zero_NAME: \forall integer x; -SPAN <= x < 0 ==> (TYPE)x == x + SPAN;"""
_SUM = r"""
logic integer $sum{L}(TYPE *a, integer from, integer to) =
  to <= from ? 0 : $sum{L}(a, from, to - 1) + a[to - 1];
lemma $sum_first_NAME{L}: \forall TYPE *a, integer from, to;
  from < to ==> $sum{L}(a, from, to) == a[from] + $sum{L}(a, from + 1, to);
lemma $sum_frame_NAME{K, L}: \forall TYPE *a, integer from, to;
  (\forall integer k; from <= k < to ==> \at(a[k], K) == \at(a[k], L)) ==>
  $sum{K}(a, from, to) == $sum{L}(a, from, to);"""
_LEN = r"""
axiomatic $lengths_NAME { logic integer $len(TYPE *a); }"""
# These range over pointers, since Z3 does not find the index that a pointer has moved to.
_STRLEN = r"""
axiomatic $strings_NAME {
  logic integer $strlen{L}(TYPE *s) reads s[0 ..];
  axiom $strlen_ends_NAME{L}: \forall TYPE *s, *p;
    \base_addr(p) == \base_addr(s) && 0 <= p - s && *p == 0 ==>
    0 <= $strlen(s) <= p - s && s[$strlen(s)] == 0;
  axiom $strlen_first_NAME{L}: \forall TYPE *s, *p;
    \base_addr(p) == \base_addr(s) && 0 <= p - s < $strlen(s) ==> *p != 0;
  predicate $string{L}(TYPE *s) =
    0 <= $strlen(s) && s[$strlen(s)] == 0 && \valid_read(s + (0 .. $strlen(s)));
}"""


def verbatim(term: str, label: str | None = None) -> Node:
    """A variable that `printed` writes as this term, which must need no brackets."""
    name = _VERBATIM + term.encode().hex()
    return var(at(name, label) if label else name)


def printed(node: Node, arrays: Collection[str] = (), *, inlined: bool = False, as_number: bool = False) -> str:
    text = to_acsl(fold(as_calls(node, arrays, PREFIX), _with_pointers), NAMES, arrays=arrays, as_number=as_number)
    text = re.sub(r"\bstrlen\(", f"{STRLEN}(", text)
    # A definition of the file's own has gained an underscore where its name is one of ours.
    text = re.sub(rf"\b({'|'.join(FUNCTIONS)})_(?=[({{])", r"\1", text)
    text = re.sub(r"(?<=[{ ])(Pre|Old)(?=[,}])|(?<=, )Pre(?=\))", START, text) if inlined else text
    return re.sub(rf"{_VERBATIM}([0-9a-f]+)", lambda found: bytes.fromhex(found[1]).decode(), text)


def _with_pointers(node: Node, args: Sequence[Node]) -> Node:
    """ACSL does not turn an array into a pointer."""
    if node.op not in ("len", "sum", "strlen") or args[0].op not in ("var", "at"):
        return with_args(node, args)
    if args[0].op == "at":
        return with_args(node, [make("address", make("index", args[0], 0)), *args[1:]])
    name, label = earlier(args[0].name) or (args[0].name, None)
    return with_args(node, [args[0] if name.startswith(_VERBATIM) else verbatim(f"&{name}[0]", label), *args[1:]])


def uses(text: str, function: str) -> bool:
    return f"{PREFIX}{function}(" in text


def with_definitions(texts: Sequence[str], reading: Reading) -> tuple[list[str], list[str]]:
    """The texts with their sums named, and the annotations that define what they and the program use."""
    types, named, sums = sorted(_element_types(reading)), [], dict[str, None]()
    for text, blocks in (named_sums(each, types, printed) for each in texts):
        named.append(text)
        sums |= dict.fromkeys(blocks)
    return named, [*_definitions("\n".join([*named, *sums]), types, _range_tests(reading.program)), *sums]


def _element_types(reading: Reading) -> set[str]:
    """Those that a logic function may be given a pointer to. A grid or an array of structs is measured as `char`."""
    found = {each.type.name for each in reading.program.variables.values() if each.is_array}
    found |= {each.element.name for each in reading.draft.allocations if isinstance(each.element, IntegerType)}
    has_rows = any(each.is_array for site in reading.draft.sites for each in site.regions.values())
    others = [*(each.element for each in reading.draft.inputs), *(each.element for each in reading.draft.allocations)]
    return found | ({"char"} if has_rows or not all(isinstance(each, IntegerType) for each in others) else set())


def _range_tests(program: Program) -> set[str]:
    """The unsigned types in which the code compares a difference, which wraps below 0."""
    nodes = (node for each in program.code for root in expressions_of(each) for node in walk(root))
    sides = (side for node in nodes if node.op in ORDERS for side in node.args)
    return {x.name for x in sides if x.op == "cast" and x.args[0].op == "-" and not TYPES[x.name].signed}


def _definitions(text: str, types: Sequence[str], range_tests: Collection[str]) -> list[str]:
    """Each type has an annotation of its own, so that two proofs in one file can share it."""
    blocks = [block for name, block in _NUMBER_FUNCTIONS.items() if uses(text, name)]
    invariants = "\n".join(re.findall(r"(?:loop (?:in)?variant|decreases|ensures) [^\n]*", text))
    if re.search(r"<< *[^\d\s]", invariants):
        blocks.append(_SHIFTS)
    for name, of in TYPES.items():
        wanted = [_WRAPS] * bool(re.search(rf"\({name}\)(?!\d)", invariants)) + [_BELOW_ZERO] * (name in range_tests)
        blocks += [_for_type(each, name).replace("SPAN", str(2**of.bits)) for each in wanted if of.bits > 1]
    for block, names in ((_SUM, ["sum"]), (_LEN, ["len"]), (_STRLEN, ["strlen", "string"])):
        blocks += [_for_type(block, each) for each in types if any(uses(text, name) for name in names)]
    return ["/*@" + block.replace("\n", "\n  ").replace("$", PREFIX) + "\n*/" for block in blocks]


def _for_type(block: str, name: str) -> str:
    return block.replace("TYPE", name).replace("NAME", name.replace(" ", "_"))


def lemmas_in(blocks: Iterable[str]) -> list[str]:
    return re.findall(r"lemma (\w+)", "".join(blocks))
