"""Builds the tree from `c.lark`, and refuses what parses but would surprise the person who typed it."""

import codecs
import re
import unicodedata
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, reduce

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from scoring.assertions.bounds import whole_number
from scoring.assertions.definitions import application
from scoring.assertions.notation import products
from scoring.assertions.notation.calls import called, word_for
from scoring.assertions.notation.mistakes import c_mistake, complaint, did_you_mean, quoted
from scoring.assertions.tree import COMPARISONS, CONDITIONS, Node, make, var
from scoring.errors import InvalidAssertion
from scoring.integers import type_named

SPELLINGS = {
    **{"=": "==", "===": "==", "!==": "!=", "<>": "!=", "≠": "!=", "≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">="},
    **{"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "÷": "/", "mod": "%"},
}
# Words that are never a variable, unless in backticks.
WORDS = {
    **{"true": "true", "\\true": "true", "false": "false", "\\false": "false"},
    **{"NULL": "null", "\\null": "null", "\\const": "const", "\\error": "error"},
}
PREFIXES = {"-": "neg", "*": "deref", "&": "address", "!": "!", "~": "~"}
SIGNED_BINDERS = {"", "integer", "int", "long", "long int", "long long", "signed", "signed int", "ℤ"}
UNSIGNED_BINDERS = {"unsigned", "unsigned int", "unsigned long", "unsigned long long", "size_t"}
LITERAL = re.compile(r"(?:0x(?P<hex>[0-9a-f]+)|0b(?P<binary>[01]+)|(?P<decimal>[0-9]+))(?:ul{0,2}|l{1,2}u?)?", re.I)
# The names of the definitions that the text in hand may use. One parser serves every level.
_words = ContextVar("words", default=frozenset[str]())
_names = ContextVar("names", default=frozenset[str]())


def parse_c(text: str, words: frozenset[str] = frozenset(), names: frozenset[str] = frozenset()) -> Node:
    _words.set(words)
    _names.set(names)
    try:
        root: Node = _parser().parse(text)  # type: ignore[assignment]
    except UnexpectedInput as error:
        raise c_mistake(text, error) from None
    if ".." in text or "\\lambda" in text:
        _refuse_strays(root)
    return root


@cache
def _parser() -> Lark:
    return Lark.open(
        "c.lark", rel_to=__file__, parser="lalr", transformer=_Tree(), postlex=products.Signs(LITERAL, _names, _words)
    )


def _refuse_strays(root: Node) -> None:
    """Ranges and lambdas that no `\\valid`, `sum` or `count` has used up."""
    seen: set[int] = set()
    stack = [root]
    while stack:
        node = stack.pop()
        if node.op == "offsets":
            fix = r"For each element, write \forall integer k; i <= k <= j ==> ..."
            raise complaint(node, r"a range can only stand in \valid(a + (i .. j)) or sum(a[i .. j]).", fix)
        if node.op == "lambda":
            fix = r"Write \sum(0, n - 1, \lambda integer k; a[k]), or sum(k, 0, n, a[k])."
            raise complaint(node, r"a \lambda can only be the last of the three operands of \sum or \numof.", fix)
        # Chains share their middle terms, and the size of the tree has not been checked yet.
        if id(node) not in seen:
            seen.add(id(node))
            stack.extend(node.args)


class _Bracketed(Node):
    """A node that was written in brackets. It equals the same node without them."""

    __slots__ = ()


def _span(first: Node | Token, last: Node | Token | None = None) -> tuple[int, int]:
    def own(part: Node | Token) -> tuple[int, int]:
        return (part.span or (1, 1)) if isinstance(part, Node) else ((part.start_pos or 0) + 1, len(part))

    (start, _), (end, width) = own(first), own(first if last is None else last)
    return start, end + width - start


def _joined(op: str, left: Node, right: Node) -> Node:
    return Node(op, (left, right), None, _span(left, right))


def _operator(sign: Token) -> str:
    return SPELLINGS.get(sign.lower(), str(sign))


def _is_bare_comparison(node: Node) -> bool:
    return (node.op in COMPARISONS or node.op == "&&") and not isinstance(node, _Bracketed)


def _name(word: Token) -> str:
    return word[1:-1].replace("``", "`") if word.type == "QUOTED" else str(word)


@v_args(inline=True)
class _Tree(Transformer):
    def choice(self, condition: Node, then: Node, otherwise: Node) -> Node:
        return Node("?:", (condition, then, otherwise), None, _span(condition, otherwise))

    def equivalence(self, left: Node, right: Node) -> Node:
        return _joined("<==>", left, right)

    def implication(self, left: Node, right: Node) -> Node:
        return _joined("==>", left, right)

    def disjunction(self, left: Node, right: Node) -> Node:
        return _joined("||", left, right)

    def conjunction(self, left: Node, right: Node) -> Node:
        # The links of a chain join the run of `&&` that it stands in, so that it prints without brackets.
        links = [right]
        while links[-1].op == "&&" and not isinstance(links[-1], _Bracketed):
            links[-1:] = reversed(links[-1].args)
        return reduce(lambda so_far, link: _joined("&&", so_far, link), reversed(links), left)

    def denied(self, word: Token, operand: Node) -> Node:
        return Node("!", (operand,), None, _span(word, operand))

    def bitwise(self, left: Node, sign: Token, right: Node) -> Node:
        def is_condition(node: Node) -> bool:
            return node.op in CONDITIONS or (node.op in ("&", "|") and node.args[1].op in CONDITIONS)

        if any(map(_is_bare_comparison, (left, right))) and not (is_condition(left) and is_condition(right)):
            cause = f'"{sign}" beside a comparison is ambiguous: C reads x {sign} 1 == 0 as x {sign} (1 == 0).'
            raise InvalidAssertion(cause, *_span(sign), f"Add brackets, as in (x {sign} 1) == 0.")
        return _joined(str(sign), left, right)

    def chain(self, *parts: Node | Token) -> Node:
        terms = [part for part in parts if isinstance(part, Node)]
        signs = [part for part in parts if isinstance(part, Token)]
        ops = [_operator(sign) for sign in signs]
        if len(ops) > 1 and ("!=" in ops or {"<", ">"} <= {op[0] for op in ops}):
            cause = 'a chain cannot have "!=" in it.' if "!=" in ops else "a chain must run in one direction."
            fix = 'Join the comparisons with "&&", or with "<==>" if they are true together.'
            raise InvalidAssertion(cause, *_span(signs[0], signs[-1]), fix)
        return reduce(lambda left, right: _joined("&&", left, right), map(_joined, ops, terms, terms[1:]))

    def binary(self, left: Node, sign: Token, right: Node) -> Node:
        if isinstance(sign, products.Unwritten) and left.op in ("/", "%", "**") and not isinstance(left, _Bracketed):
            cause = f'a product with no sign is ambiguous after "{left.op}".'
            raise InvalidAssertion(cause, *_span(left, right), 'Add brackets, or write the "*".')
        return _joined(_operator(sign), left, right)

    def prefix(self, sign: Token, operand: Node) -> Node:
        op, span = _operator(sign), _span(sign, operand)
        if op == "+":
            return operand
        if op == "-" and operand.op == "int" and operand.number >= 0 and not isinstance(operand, _Bracketed):
            return Node("int", (), -operand.number, span)
        return Node(PREFIXES[op], (operand,), None, span)

    def cast(self, written: Token, operand: Node) -> Node:
        to = type_named(re.findall(r"\w+", written))
        if to is None:
            raise InvalidAssertion(f"{quoted(written)} is not one of C's integer types.", *_span(written))
        return Node("cast", (operand,), to.name, _span(written, operand))

    def view(self, written: Token, operand: Node) -> Node:
        words = [word for word in re.findall(r"\w+", written) if word != "const"]
        to = type_named(words)
        if to is None and words != ["void"]:
            raise InvalidAssertion(f"{quoted(written)} is not a pointer to one of C's integer types.", *_span(written))
        return Node("view", (operand,), to.name if to else "void", _span(written, operand))

    def binder(self, *words: Token) -> tuple[Token, ...]:
        return words

    def quantified(self, word: Token, *parts: tuple[Token, ...] | Node) -> Node:
        op = "exists" if word.lower().lstrip("\\")[0] in "e∃" else "forall"
        *binders, body = parts
        assert isinstance(body, Node)
        span, kind, names = _span(word, body), "", []
        for binder in binders:
            assert isinstance(binder, tuple)
            *kind_words, name = binder
            kind = " ".join(kind_words) or kind
            if kind not in SIGNED_BINDERS | UNSIGNED_BINDERS:
                cause = f"a quantifier ranges over integers, not {quoted(kind)}."
                raise InvalidAssertion(cause, *_span(binder[0], name), rf"Write \{op} integer i, j; ...")
            if name in WORDS or not name.isidentifier():
                raise InvalidAssertion(f"{quoted(name)} cannot name a quantifier's variable.", *_span(name))
            names.append((str(name), kind))
        for name_text, kind in names:
            if kind in UNSIGNED_BINDERS:
                body = _guarded(op, make("<=", 0, var(name_text)), body)
        for name_text, _ in reversed(names):
            body = Node(op, (body,), name_text, span)
        return body

    def function(self, word: Token, binder: tuple[Token, ...], body: Node) -> Node:
        *kind, name = binder
        if " ".join(kind) not in SIGNED_BINDERS:
            cause = f"a sum ranges over integers, not {quoted(' '.join(kind))}."
            raise InvalidAssertion(cause, *_span(binder[0], name), r"Write \lambda integer k; ...")
        return Node("lambda", (self.name(name), body), None, _span(word, body))

    def index(self, array: Node, position: Node, closing: Token) -> Node:
        return Node("index", (array, position), None, _span(array, closing))

    def field(self, struct: Node, sign: Token, word: Token) -> Node:
        if sign == "->":
            if struct.op == "int" or struct.op in CONDITIONS:
                raise InvalidAssertion('"->" reads a field.', *_span(sign), 'For "implies", write "==>".')
            struct = Node("deref", (struct,), None, struct.span)
        return Node("field", (struct,), _name(word), _span(struct, word))

    def raised(self, base: Node, digits: Token) -> Node:
        return _joined("**", base, Node("int", (), int(unicodedata.normalize("NFKC", digits)), _span(digits)))

    def offsets(self, first: Node, last: Node) -> Node:
        return _joined("offsets", first, last)

    def bracketed(self, opening: Token, inner: Node, closing: Token) -> Node:
        return _Bracketed(inner.op, inner.args, inner.value, _span(opening, closing))

    def name(self, word: Token) -> Node:
        if word in WORDS:
            return Node(WORDS[word], (), None, _span(word))
        return Node("var", (), _name(word), _span(word))

    def call(self, function: Token, *parts: Node | Token) -> Node:
        args = tuple(part for part in parts if isinstance(part, Node))
        labels = re.findall(r"\w+", parts[0]) if isinstance(parts[0], Token) else []
        span, words = _span(function, parts[-1]), _words.get()
        if function in words and word_for(function, len(args)) == function:
            return application(function, labels, args, span)
        if labels:
            cause = f"{quoted(function)} is not one of the file's definitions, and only those take labels."
            raise InvalidAssertion(cause, *_span(function), did_you_mean(function, words))
        return replace(called(str(function), args, _span(function), words), span=span)

    def number(self, text: Token) -> Node:
        span = _span(text)
        literal = LITERAL.fullmatch(text)
        if literal is None:
            product = re.fullmatch(r"([0-9]+)([A-Za-z_]\w*)", text)
            if product and not re.fullmatch(r"[eE][0-9]+", product[2]):
                fix = f"Did you mean {quoted(f'{product[1]}*{product[2]}')}?"
            else:
                fix = "Write it out in digits, and multiply both sides to clear a fraction."
            raise InvalidAssertion(f"{quoted(text)} is not a whole number.", *span, fix)
        notation = literal.lastgroup or "decimal"
        value = whole_number(literal[notation], {"hex": 16, "binary": 2, "decimal": 10}[notation], span)
        if notation == "decimal" and text[0] == "0" and value > 7:
            cause = f"{quoted(text)} is ambiguous: a leading zero means octal in C."
            raise InvalidAssertion(cause, *span, "Write it in decimal, without the zero.")
        return Node("int", (), value, span)

    def character(self, text: Token) -> Node:
        if not re.fullmatch(r"[ -~]|\\([abfnrtv\\'\"]|[0-7]{1,2}|[01][0-7]{2}|x[0-7][0-9A-Fa-f])", text[1:-1]):
            raise InvalidAssertion(f"{quoted(text)} is not an ASCII character.", *_span(text), "Write its number.")
        return Node("int", (), ord(codecs.decode(text[1:-1], "unicode_escape")), _span(text))


def _guarded(quantifier: str, guard: Node, body: Node) -> Node:
    """Add a condition to a quantifier's range."""
    if quantifier == "exists":
        return make("&&", guard, body)
    if body.op == "==>":
        return make("==>", make("&&", guard, body.args[0]), body.args[1])
    return make("==>", guard, body)
