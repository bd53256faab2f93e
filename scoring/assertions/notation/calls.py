"""The functions that an assertion may call. They are not keywords, so a variable may share a name with one."""

from collections.abc import Collection
from functools import reduce

from scoring.assertions.formulas import shifted
from scoring.assertions.notation.mistakes import complaint, did_you_mean, quoted
from scoring.assertions.paths import path_name
from scoring.assertions.tree import CONDITIONS, Node, is_test, make, num, var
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
    "sum": ("sum(a, from, to) or sum(k, from, to, term)", (1, 3, 4)),
    "count": ("count(a, from, to, value) or count(k, from, to, condition)", (2, 4)),
    "strlen": ("strlen(s)", (1,)),
    "valid_string": ("valid_string(s)", (1,)),
    "offset": ("offset(p)", (1, 2)),
    "base": ("base(p)", (1,)),
    "flat": ("flat(m)", (1,)),
    "width": ("width(m)", (1, 2)),
    "defined": ("defined(x)", (1,)),
    "sizeof": ("sizeof(x)", (1,)),
    "address": ("address(a)", (1,)),
    "valid": (r"\valid(p)", (1,)),
    "at": (r"\at(x, Pre)", (2,)),
    "old": (r"\old(x)", (1,)),
}
SYNONYMS = {"size": "len", "length": "len", "factorial": "fact", "orig": "old", "valid_read": "valid"}
SYNONYMS |= {"numof": "count", "wcslen": "strlen", "valid_read_string": "valid_string"}
LABELS = {"pre": "Pre", "old": "Pre", "loopentry": "LoopEntry"}


def word_for(name: str, operands: int) -> str:
    """What an assertion calls a file's definition. One that would hide a function of these gains an underscore."""
    return f"{name}_" if name in FUNCTIONS and operands in FUNCTIONS[name][1] else name


def is_function(written: str) -> bool:
    name = written.lstrip("\\").lower()
    return name in FUNCTIONS or name in SYNONYMS or name == "states"


def called(written: str, args: tuple[Node, ...], span: tuple[int, int], defined: Collection[str] = ()) -> Node:
    """`defined` has the names of the file's definitions, of which one may have been meant."""
    name = written.lstrip("\\").lower()
    if name == "states" and defined and args:
        return Node(name, args)
    name = SYNONYMS.get(name, name)
    if name not in FUNCTIONS:
        fix = did_you_mean(name, [*FUNCTIONS, *defined]) if len(name) > 2 else ""
        raise InvalidAssertion(f"there is no function {quoted(written)}.", *span, fix)
    usage, counts = FUNCTIONS[name]
    if name in ("sum", "count") and len(args) == 3 and args[2].op == "lambda":
        position, term = args[2].args
        counted = make("!=", term, 0) if name == "count" and term.op not in CONDITIONS else term
        return _total(position, args[0], shifted(args[1], 1), counted)
    if len(args) not in counts:
        raise InvalidAssertion(f"{quoted(written)} has the wrong number of operands.", *span, f"Write {usage}.")
    match name:
        case "min" | "max" | "gcd":
            return reduce(lambda left, right: make(name, left, right), args)
        case "pow":
            return Node("**", args)
        case "valid_string":
            return make("defined", make("strlen", *args))
        case "old":
            return Node("at", args, "Pre")
        case "at":
            return _earlier(*args)
        case "valid":
            return _valid(args[0])
        case "sum" | "count" if len(args) == 4 and (name == "sum" or is_test(args[3])):
            return _total(*args)
        case "count" if is_test(args[-1]):
            raise complaint(args[-1], "a condition needs a position.", "Write count(k, from, to, a[k] > 0).")
        case "sum" | "count" if len(args) < 3:
            return make(name, *_with_range(args[0]), *args[1:])
        case "address" | "offset" | "base" | "flat" | "width":
            paths = [str(each.value) if each.op == "int" else path_name(each) or "" for each in args]
            if not all(paths):
                raise complaint(
                    args[0], f"{quoted(written)} takes the name of an array or a pointer.", f"Write {usage}."
                )
            return var(f"{name}({', '.join(paths)})")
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


def _with_range(array: Node) -> tuple[Node, Node, Node]:
    if array.op == "index" and array.args[1].op == "offsets":
        first, last = array.args[1].args
        return array.args[0], first, make("+", last, 1)
    return array, num(0), make("len", array)


def _total(position: Node, start: Node, stop: Node, term: Node) -> Node:
    if position.op != "var" or not position.name.isidentifier() or position.name in ("true", "false", "NULL"):
        fix = "Write sum(k, from, to, a[k]*b[k]) or count(k, from, to, a[k] > 0)."
        raise complaint(position, "a name is needed here, for the variable that runs over the range.", fix)
    return Node("total", (start, stop, term), position.name)
