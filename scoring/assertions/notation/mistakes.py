"""What to tell a player whose text does not parse: where, why, and what they probably meant."""

import difflib
import re
from collections.abc import Iterable

from lark import UnexpectedInput, UnexpectedToken

from scoring.assertions.tree import Node
from scoring.errors import InvalidAssertion

# Signs from other languages, each with its cause and fix.
FOREIGN_SIGNS = (
    (r"\^+", '"^" is ambiguous: it is a power in mathematics and exclusive or in C.', "Write x**2, or xor(x, y)."),
    (r"//", '"//" is not an operator.', 'Write "/", which drops the remainder.'),
    (r"=\s*<", '"=<" is not an operator.', 'Did you mean "<="?'),
    (r"=!", '"=!" is not an operator.', 'Did you mean "!="?'),
    (r"[<>=!]\s+=", "there is a space inside this operator.", "Remove it."),
    (r"\+\+|--(?!>)|[-+*/%]=|:=", "an assertion cannot change a variable.", "Compare instead, as in x == y + 1."),
    (r"-?->", '"->" reads a field.', 'For "implies", write "==>".'),
    (r"[{}]", "braces do not group.", "Use round brackets."),
    (r"[\"“”]", "an assertion has no strings.", "Write a name bare, or in `backticks` if it has spaces."),
)


def complaint(node: Node, cause: str, fix: str = "") -> InvalidAssertion:
    """An error that points at a node."""
    return InvalidAssertion(cause, *(node.span or (1, 1)), fix)


def quoted(text: str) -> str:
    """A player's text, short and printable enough to stand in a message."""
    shown = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text[:40])
    return f'"{shown}…"' if len(text) > 40 else f'"{shown}"'


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word[:80].lower(), by_lower_case, n=1, cutoff=0.5)
    return f"Did you mean {quoted(by_lower_case[close[0]])}?" if close else ""


def c_mistake(text: str, error: UnexpectedInput) -> InvalidAssertion:
    start, found = _stumble(text, error)
    for pattern, cause, fix in FOREIGN_SIGNS:
        for sign in re.compile(pattern).finditer(text, max(0, start - 3), start + 4):
            if sign.start() <= start < sign.end() or (not found and sign.end() == start):
                return InvalidAssertion(cause, sign.start() + 1, len(sign[0]), fix)
    before = text[:start].rstrip()
    place = (start + 1, max(1, len(found)))
    expected = error.expected if isinstance(error, UnexpectedToken) else getattr(error, "allowed", ())
    if re.search(r"\\lambda\b[\w\s]*$", before[-80:]):
        return InvalidAssertion(
            r"a \lambda names one variable, then a semicolon.", *place, r"Write \lambda integer k; ..."
        )
    if "_SUCH_THAT" in expected or re.search(r"(forall|exists|[∀∃])$", before[-6:]):
        return InvalidAssertion(
            "a quantifier names its variables, then a semicolon.",
            *place,
            r"Write \forall integer k; 0 <= k < n ==> ...",
        )
    if found == "|" and "NUMBER" in expected:
        return InvalidAssertion('a value is missing before "|".', *place, "For an absolute value, write abs(x).")
    if "NUMBER" in expected:
        cause = f"a value is missing before {quoted(found)}." if found else "the assertion ends too soon."
        if not found or re.match(r"[-+*/%<>=!&|?:;,.)\]≤≥≠×]", found):
            return InvalidAssertion(cause, *place, f"Add a value after {quoted(before[-20:])}." if before else "")
    if unbalanced := _unbalanced(text):
        return unbalanced
    if not found:
        fix = 'A choice is written "condition ? x : y".' if "?" in text else ""
        return InvalidAssertion("the assertion ends too soon.", *place, fix)
    if found == "," or before.endswith(";"):
        return InvalidAssertion("only one assertion fits here.", *place, 'Join them with "&&".')
    if found == "!":
        return InvalidAssertion('"!" cannot follow a value.', *place, 'Write fact(n) for a factorial, or "!=".')
    if found == "xor":
        return InvalidAssertion('"xor" is a function.', *place, "Write xor(x, y).")
    if re.match(r"[\w(]", found) and re.search(r"[\w)\]]$", before[-1:]):
        fix = 'Join it with "*", "==", "&&" or the like. "If p then q" is written "p ==> q".'
        return InvalidAssertion(f"an operator is missing before {quoted(found)}.", *place, fix)
    return InvalidAssertion(f"{quoted(found)} does not belong here.", *place)


def stormbound_mistake(text: str, error: UnexpectedInput, constructors: Iterable[str]) -> InvalidAssertion:
    start, found = _stumble(text, error)
    place = (start + 1, max(1, len(found)))
    word = re.match(r"[A-Za-z_]*", found)
    known = {name.lower(): name for name in constructors}
    if word and word[0] and word[0].lower() not in known:
        fix = did_you_mean(word[0], known.values()) or f"A variable is written Var {quoted(word[0])}."
        return InvalidAssertion(f"StormBound has no constructor {quoted(word[0])}.", *place, fix)
    if unbalanced := _unbalanced(text):
        return unbalanced
    expected = error.expected if isinstance(error, UnexpectedToken) else getattr(error, "allowed", ())
    if "COMPARISON" in expected:
        wanted = 'a formula, such as FGt (Var "n") (Const 0),'
    elif "BINARY" in expected:
        wanted = 'a term, such as (Var "n") or (Const 0),'
    elif "TEXT" in expected:
        wanted = "a name in double quotes"
    else:
        return InvalidAssertion(f"{quoted(found)} does not belong here.", *place, "Is there one operand too many?")
    return InvalidAssertion(f"{wanted} is needed {f'in place of {quoted(found)}' if found else 'at the end'}.", *place)


def _stumble(text: str, error: UnexpectedInput) -> tuple[int, str]:
    """Where the parser stopped, from 0, and the word or sign there, which is empty at the end of the text."""
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return len(text.rstrip()), ""
    start = error.pos_in_stream or 0
    for_message = re.compile(r"\w+|[<>=!]=|&&|\|\||.", re.DOTALL).match(text, start)
    return start, for_message[0] if for_message else ""


def _unbalanced(text: str) -> InvalidAssertion | None:
    closers = {"(": ")", "[": "]"}
    opened: list[re.Match[str]] = []
    for sign in re.finditer(r"""`[^`]*`|"[^"]*"|'.'|[][()]""", text):
        if sign[0] in closers:
            opened.append(sign)
        elif sign[0] in closers.values():
            if not opened:
                return InvalidAssertion(f'this "{sign[0]}" closes nothing.', sign.end(), 1, "Remove it, or open one.")
            wanted = closers[opened.pop()[0]]
            if sign[0] != wanted:
                return InvalidAssertion(f'this "{sign[0]}" is the wrong bracket.', sign.end(), 1, f'Write "{wanted}".')
    if not opened:
        return None
    last = opened[-1]
    return InvalidAssertion(f'this "{last[0]}" is never closed.', last.end(), 1, f'Add a "{closers[last[0]]}".')
