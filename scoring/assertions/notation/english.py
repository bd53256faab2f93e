"""Reads a tree out in plain English, with brackets only where the words alone could be taken two ways."""

from collections.abc import Sequence

from scoring.assertions.notation.c_printing import INFIX, Binding, Piece, as_difference, to_c
from scoring.assertions.paths import path_name
from scoring.assertions.scope import earlier
from scoring.assertions.tree import COMPARISONS, CONDITIONS, CONNECTIVES, QUANTIFIERS, Node, fold, is_test, num

BETWEEN = {
    **{"+": "plus", "-": "minus", "*": "times", "/": "divided by", "%": "modulo"},
    **{"<<": "shifted left by", ">>": "shifted right by"},
    **{"==": "equals", "!=": "does not equal", "<": "is less than", "<=": "is at most"},
    **{">": "is greater than", ">=": "is at least"},
}
# Phrases that stand for a number. Those that end in an operand are open: what follows could be taken as part of it.
TERMS = {
    "neg": "minus {0}",
    "~": "the bitwise complement of {0}",
    "abs": "the absolute value of {0}",
    "fact": "the factorial of {0}",
    "min": "the smaller of {0} and {1}",
    "max": "the larger of {0} and {1}",
    "gcd": "the greatest common divisor of {0} and {1}",
    "&": "the bitwise and of {0} and {1}",
    "|": "the bitwise or of {0} and {1}",
    "xor": "the exclusive or of {0} and {1}",
    "**": "{0} to the power {1}",
    "len": "the length of {0}",
    "sum": "the sum of {0} from position {1} up to but not including {2}",
    "count": "the number of times that {3} occurs in {0} from position {1} up to but not including {2}",
    "total": "the sum, for each {value} from {0} up to but not including {1}, of {2}",
    "index": "the element of {0} at position {1}",
    "deref": "what {0} points to",
    "address": "the address of {0}",
    "view": "{0} as a pointer to {value}",
    "strlen": "the length of the string {0}",
    "sizeof": "the size of {0}",
    "field": "the field {value} of {0}",
    "cast": "{0} converted to {value}",
    "fit": "{0} as {value}",
}
STATEMENTS = {"pow2": "{0} is a power of two", "defined": "{0} has a value", "valid": "{0} is a valid pointer"}
LEAVES = {"true": "true", "false": "false", "null": "null", "const": "some constant", "error": "an error"}
MOMENTS = {"Pre": "when the function started", "LoopEntry": "when the loop started"}
# An open phrase needs brackets inside arithmetic, but not beside "equals".
OPEN = Binding.SHIFT


def to_english(node: Node, *, as_number: bool = False) -> str:
    phrase = fold(node, _phrase)
    return phrase.at_least(OPEN) if as_number else _statement(node, phrase).text


def _moment(label: str) -> str:
    return MOMENTS.get(label, f"at the label {label}")


def _statement(node: Node, piece: Piece) -> Piece:
    if node.op == "call" and node.function.is_predicate:
        return Piece(f"{piece.text} holds", Binding.COMPARISON)
    if node.op in CONDITIONS or piece.binding <= Binding.COMPARISON:
        return piece
    return Piece(f"{piece.text} is not zero", Binding.COMPARISON)


def _phrase(node: Node, args: Sequence[Piece]) -> Piece:
    op = node.op
    if op in CONNECTIVES or op in QUANTIFIERS:
        return _logic(node, [_statement(arg, piece) for arg, piece in zip(node.args, args, strict=True)])
    if op in LEAVES:
        return Piece(LEAVES[op])
    if op == "int":
        return Piece(str(node.value))
    if op == "var":
        if difference := as_difference(node.name):
            return fold(difference, _phrase)
        if before := earlier(node.name):
            return Piece(f"{before[0]} {_moment(before[1])}", OPEN)
        return Piece("the result" if node.name in ("return", "\\result") else node.name)
    if op == "at":
        return Piece(f"{args[0].at_least(Binding.ATOM)} {_moment(node.name)}", OPEN)
    if op == "?:":
        condition = _statement(node.args[0], args[0]).at_least(Binding.OR)
        then, otherwise = args[1].at_least(Binding.COMPARISON), args[2].at_least(Binding.CHOICE)
        return Piece(f"{then} if {condition}, otherwise {otherwise}", Binding.CHOICE)
    if op in COMPARISONS:
        return _comparison(op, args)
    if op in BETWEEN:
        binding = INFIX[op]
        left = args[0].at_least(max(binding, Binding.SUM))
        return Piece(f"{left} {BETWEEN[op]} {args[1].at_least(binding + 1)}", binding)
    if op in STATEMENTS:
        text = STATEMENTS[op].format(args[0].at_least(OPEN))
        offsets = f" at offsets {args[1].at_least(OPEN)} to {args[2].at_least(OPEN)}" if len(args) == 3 else ""
        return Piece(text + offsets, Binding.COMPARISON)
    return _term(node, args)


def _term(node: Node, args: Sequence[Piece]) -> Piece:
    # `a[i + 1]` and `p->next` are clearer as they are than in words.
    short_element = node.op == "index" and node.size <= 8 and args[0].binding == Binding.ATOM
    if short_element or node.op in ("call", "apply") or (node.op == "field" and path_name(node)):
        return Piece(to_c(node))
    operands = [arg.at_least(Binding.ATOM) for arg in args]
    if node.op == "total" and is_test(node.args[2]):
        start, stop, condition = operands
        counted = f"integers {node.name} from {start} up to but not including {stop}"
        return Piece(f"the number of {counted} for which {condition}", OPEN)
    if node.op == "strlen" and node.args[1:] not in ((), (num(0),)):
        return Piece(f"the length of the string in {operands[0]} from position {operands[1]}", OPEN)
    if node.op == "**" and node.args[1].op == "int" and node.args[1].number in (2, 3):
        return Piece(f"{operands[0]} {'squared' if node.args[1].number == 2 else 'cubed'}", Binding.PREFIX)
    return Piece(TERMS[node.op].format(*operands, value=node.value), OPEN)


def _comparison(op: str, args: Sequence[Piece]) -> Piece:
    return Piece(f"{args[0].at_least(OPEN)} {BETWEEN[op]} {args[1].at_least(OPEN)}", Binding.COMPARISON)


def _logic(node: Node, args: Sequence[Piece]) -> Piece:
    match node.op:
        case "!":
            return Piece(f"it is not true that {args[0].at_least(Binding.COMPARISON)}", Binding.IMPLIES)
        case "&&" | "||":
            # Speech does not rank "and" over "or", so only a run of the same word goes without brackets.
            binding = INFIX[node.op]
            parts = [arg.text if arg.binding == binding else arg.at_least(Binding.COMPARISON) for arg in args]
            return Piece((" and " if node.op == "&&" else " or ").join(parts), binding)
        case "==>":
            condition, then = args[0].at_least(Binding.OR), args[1].at_least(Binding.IMPLIES)
            return Piece(f"if {condition}, then {then}", Binding.IMPLIES)
        case "<==>":
            return Piece(f"{args[0].at_least(Binding.OR)} exactly when {args[1].at_least(Binding.OR)}", Binding.IFF)
        case "forall":
            return Piece(f"for every integer {node.name}, {args[0].text}", Binding.QUANTIFIER)
    return Piece(f"there is an integer {node.name} such that {args[0].text}", Binding.QUANTIFIER)
