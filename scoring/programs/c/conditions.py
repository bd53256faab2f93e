"""The value of an `#if`, in C's widest types. pcpp's own arithmetic differs from C's."""

from functools import lru_cache

from pycparser import c_ast, c_parser

from scoring.integers import TYPES, DataModel
from scoring.programs.c.arithmetic import Arithmetic, Typed, constant, truth
from scoring.programs.c.headers import constants
from scoring.programs.c.literals import as_number, characters, integer_literal

_ARITHMETIC = Arithmetic("wrap")


@lru_cache(maxsize=2_048)
def condition_holds(words: tuple[str, ...], data_model: DataModel) -> bool:
    """Macros are expanded already. Raises ValueError, or pycparser's ParseError."""
    standard = constants(data_model)

    def spelled(word: str) -> str:
        if word in standard:
            value, of, _ = standard[word]
            return f"({value + 1} - 1)" if value < 0 else f"{value}{'' if of.signed else 'u'}"
        # A keyword is an unknown name like any other here.
        return f"{word}_" if word.isidentifier() else as_number(word)

    text = " ".join(map(spelled, words))
    (declaration,) = c_parser.CParser().parse(f"int condition = ({text});").ext
    value = _value(declaration.init).constant
    if value is None:
        raise ValueError("it has no value")
    return value != 0


def _widened(term: Typed | None) -> Typed:
    if term is None:
        raise ValueError("a number is too large")
    return _ARITHMETIC.convert(term, TYPES["long" if term.type.signed else "unsigned long"])


def _value(node: c_ast.Node) -> Typed:
    match node:
        case c_ast.Constant(value=text) if text.startswith("'") and len(codes := characters(text)) == 1:
            return _widened(constant(codes[0]))
        case c_ast.Constant(value=text) if node.type.endswith("int"):
            # Every type is as wide as `long` here, so 0xffffffff is signed.
            return _widened(integer_literal(text if "l" in text.lower() else f"{text}l"))
        case c_ast.ID() | c_ast.FuncCall():
            return _widened(constant(0))
        case c_ast.UnaryOp(op="!"):
            return _widened(_ARITHMETIC.binary("==", _value(node.expr), constant(0)))
        case c_ast.UnaryOp(op="+" | "-" | "~"):
            return _ARITHMETIC.unary(node.op, _value(node.expr))
        case c_ast.BinaryOp(op="&&" | "||"):
            left = _ARITHMETIC.binary("!=", _value(node.left), constant(0))
            settled = left.constant in (None, node.op == "||")
            return _widened(left if settled else _ARITHMETIC.binary("!=", _value(node.right), constant(0)))
        case c_ast.BinaryOp():
            return _widened(_ARITHMETIC.binary(node.op, _value(node.left), _value(node.right)))
        case c_ast.TernaryOp():
            return _ARITHMETIC.choice(truth(_value(node.cond).node), _value(node.iftrue), _value(node.iffalse))
    raise ValueError("it is not an integer expression")
