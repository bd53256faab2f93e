"""The functions that an assertion may call. They are not keywords, so a variable may share a name with one."""

from functools import reduce

from scoring.assertions.notation.mistakes import complaint, did_you_mean, quoted
from scoring.assertions.paths import path_name
from scoring.assertions.tree import Node, make, var
from scoring.errors import InvalidAssertion

# How each is written, and how many operands it may take.
FUNCTIONS = {
    "abs": ("abs(x)", (1,)),
    "min": ("min(x, y)", range(2, 1000)),
    "max": ("max(x, y)", range(2, 1000)),
    "gcd": ("gcd(x, y)", range(2, 1000)),
    "xor": ("xor(x, y)", (2,)),
    "pow": ("pow(x, n)", (2,)),
    "pow2": ("pow2(x)", (1,)),
    "fact": ("fact(n)", (1,)),
    "len": ("len(a)", (1,)),
    "sum": ("sum(a, from, to)", (1, 3)),
    "defined": ("defined(x)", (1,)),
    "sizeof": ("sizeof(x)", (1,)),
    "address": ("address(a)", (1,)),
    "valid": (r"\valid(p)", (1,)),
    "at": (r"\at(x, Pre)", (2,)),
    "old": (r"\old(x)", (1,)),
}
SYNONYMS = {"size": "len", "length": "len", "factorial": "fact", "orig": "old", "valid_read": "valid"}
LABELS = {"pre": "Pre", "old": "Pre", "loopentry": "LoopEntry"}


def called(written: str, args: tuple[Node, ...], span: tuple[int, int]) -> Node:
    name = written.lstrip("\\").lower()
    name = SYNONYMS.get(name, name)
    if name not in FUNCTIONS:
        product = f"To multiply, write {quoted(f'{written}*(...)')}."
        fix = (len(name) > 2 and did_you_mean(name, FUNCTIONS)) or product
        raise InvalidAssertion(f"there is no function {quoted(written)}.", *span, fix)
    usage, counts = FUNCTIONS[name]
    if len(args) not in counts:
        raise InvalidAssertion(f"{quoted(written)} has the wrong number of operands.", *span, f"Write {usage}.")
    match name:
        case "min" | "max" | "gcd":
            return reduce(lambda left, right: make(name, left, right), args)
        case "pow":
            return Node("**", args)
        case "old":
            return Node("at", args, "Pre")
        case "at":
            return _earlier(*args)
        case "valid":
            return _valid(args[0])
        case "sum" if len(args) == 1:
            return _whole_sum(args[0])
        case "address":
            array = path_name(args[0])
            if array is None:
                raise complaint(args[0], "only an array has an address.", f"Write {usage}.")
            return var(f"address({array})")
    return Node(name, args)


def _earlier(term: Node, label: Node) -> Node:
    written = label.name.lower() if label.op == "var" else ""
    if written in ("here", "loopcurrent") and term.op in ("var", "int"):
        return term
    if written not in LABELS:
        raise complaint(label, "only two earlier states have a name.", r"Write \at(x, Pre) or \at(x, LoopEntry).")
    return Node("at", (term,), LABELS[written])


def _valid(place: Node) -> Node:
    if place.op == "address" and place.args[0].op == "index":
        place = Node("+", place.args[0].args, None, place.span)
    if place.op == "+" and place.args[1].op == "offsets":
        return make("valid", place.args[0], *place.args[1].args)
    return make("valid", place)


def _whole_sum(array: Node) -> Node:
    if array.op == "index" and array.args[1].op == "offsets":
        first, last = array.args[1].args
        return make("sum", array.args[0], first, make("+", last, 1))
    return make("sum", array, 0, make("len", array))
