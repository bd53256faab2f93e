"""The functions of ctype.h and wctype.h, as they are in the "C" locale."""

from scoring.assertions.tree import Node, any_of, make

C_LOCALE = 'Characters are classed as in the "C" locale, and a test such as isdigit is taken to give 0 or 1.'

_CLASSES = {
    "digit": ("09",),
    "lower": ("az",),
    "upper": ("AZ",),
    "alpha": ("AZ", "az"),
    "alnum": ("09", "AZ", "az"),
    "xdigit": ("09", "AF", "af"),
    "space": ("\t\r", "  "),
    "blank": ("\t\t", "  "),
    "cntrl": ("\0\x1f", "\x7f\x7f"),
    "print": (" ~",),
    "graph": ("!~",),
    "punct": ("!/", ":@", "[`", "{~"),
    "ascii": ("\0\x7f",),
}
TESTS = {f"is{wide}{name}": name for name in _CLASSES for wide in ("", "w")}
CONVERSIONS = {f"to{wide}{name}": name for name in ("lower", "upper") for wide in ("", "w")}


def is_in_class(name: str, code: Node) -> Node:
    def within(low: int, high: int) -> Node:
        return make("==", code, low) if low == high else make("&&", make("<=", low, code), make("<=", code, high))

    return any_of(within(*map(ord, ends)) for ends in _CLASSES[name])


def in_case(name: str, code: Node) -> Node:
    other, op = ("upper", "+") if name == "lower" else ("lower", "-")
    return make("?:", is_in_class(other, code), make(op, code, ord("a") - ord("A")), code)
