"""What plainly follows from a formula's guards, by Fourier and Motzkin's elimination. Reading a file runs no solver.

A term that is not linear counts as a variable. So every "yes" is right, and a "no" only means that it is not plain.
"""

from collections.abc import Iterator, Mapping, Sequence
from math import gcd

from scoring.assertions.tree import COMPARISONS, ORDERS, TRUE, Node, fold, make, num, opposite

ONE = num(1)
# The weight of each term. That of `ONE` is the constant.
Form = Mapping[Node, int]

_MOST_FORMS, _LARGEST = 300, 500
# `a op b` as forms that are at least 0: the sign of `a - b` in each, and its constant.
_AT_LEAST_ZERO = {"<": [(-1, -1)], "<=": [(-1, 0)], ">": [(1, -1)], ">=": [(1, 0)], "==": [(1, 0), (-1, 0)]}


def combined(*parts: tuple[int, Form]) -> Form:
    found: dict[Node, int] = {}
    for factor, form in parts:
        for term, weight in form.items():
            found[term] = found.get(term, 0) + factor * weight
    return {term: weight for term, weight in found.items() if weight}


def form_of(term: Node) -> Form:
    def combine(node: Node, args: Sequence[Form]) -> Form:
        if node.op == "int":
            return combined((node.number, {ONE: 1}))
        if node.op in ("+", "-", "neg"):
            return combined(*zip({"+": (1, 1), "-": (1, -1), "neg": (-1,)}[node.op], args, strict=True))
        for factor, other in (args, args[::-1]) if node.op == "*" else ():
            if factor.keys() <= {ONE}:
                return combined((factor.get(ONE, 0), other))
        return {node: 1}

    return fold(term, combine)


def known_from(condition: Node, holds: bool = True) -> Iterator[Node]:
    """The comparisons that hold wherever the condition holds, or wherever it does not."""
    stack = [(condition, holds)]
    while stack:
        node, holds = stack.pop()
        if node.op == "!":
            stack.append((node.args[0], not holds))
        elif node.op == ("&&" if holds else "||"):
            stack += [(arg, holds) for arg in reversed(node.args)]
        elif node.op == "==>" and not holds:
            stack += [(node.args[1], False), (node.args[0], True)]
        elif node.op in COMPARISONS and node.size <= _LARGEST:
            yield node if holds else opposite(node)


def forms_of(comparison: Node) -> list[Form]:
    """Forms that are at least 0 where it holds."""
    difference = form_of(make("-", *comparison.args))
    return [combined((sign, difference), (gap, {ONE: 1})) for sign, gap in _AT_LEAST_ZERO.get(comparison.op, ())]


def follows(wanted: Node, facts: Sequence[Node]) -> bool:
    """`facts` are comparisons. A quantifier's variable must not be free in them."""
    if wanted.op == "&&":
        return all(follows(each, facts) for each in wanted.args)
    if wanted.op == "==>":
        return follows(wanted.args[1], [*facts, *known_from(wanted.args[0])])
    if wanted.op == "forall":
        return follows(wanted.args[0], facts)
    if wanted == TRUE or wanted in facts:
        return True
    if wanted.op == "!=":
        return any(follows(make(op, *wanted.args), facts) for op in "<>")
    if wanted.op not in ORDERS or wanted.size > _LARGEST:
        return False
    return _is_impossible(_system([*facts[-_MOST_FORMS:], opposite(wanted)]))


def _system(facts: Sequence[Node]) -> list[Form]:
    forms = [form for each in facts for form in forms_of(each)]
    for each in facts:
        # With `n >= 0`, `n != 0` is `n > 0`.
        for op, strict in ((">=", ">"), ("<=", "<")) if each.op == "!=" else ():
            if forms_of(make(op, *each.args))[0] in forms:
                forms += forms_of(make(strict, *each.args))
    for term in dict.fromkeys(term for form in forms for term in form if term.op in ("/", "%")):
        dividend, divisor = term.args
        if not all(
            _is_impossible([*forms, *forms_of(each)]) for each in (make("<", dividend, 0), make("<", divisor, 1))
        ):
            continue
        known = [make("<=", 0, term), make("<=", term, dividend)]
        if term.op == "%":
            known.append(make("<", term, divisor))
        elif divisor.op == "int":
            known.append(make("<=", make("*", divisor, term), dividend))
        forms += [form for each in known for form in forms_of(each)]
    return forms


def _is_impossible(forms: Sequence[Form]) -> bool:
    """Whether no integers make all of them at least 0."""
    while not any(form.keys() <= {ONE} and form.get(ONE, 0) < 0 for form in forms):
        signs: dict[Node, tuple[list[Form], list[Form]]] = {}
        for form in forms:
            for term, weight in form.items():
                signs.setdefault(term, ([], []))[weight < 0].append(form)
        signs.pop(ONE, None)
        if not signs:
            return False
        term = min(signs, key=lambda each: len(signs[each][0]) * len(signs[each][1]))
        rising, falling = signs[term]
        if len(forms) + len(rising) * len(falling) > 2 * _MOST_FORMS:
            return False
        joined = [_reduced(combined((-down[term], up), (up[term], down))) for up in rising for down in falling]
        forms = [*(form for form in forms if term not in form), *joined]
    return True


def _reduced(form: Form) -> Form:
    """Divided through. The constant may be rounded down, since the terms are integers."""
    divisor = gcd(*(weight for term, weight in form.items() if term != ONE)) or 1
    return combined((1, {term: weight // divisor for term, weight in form.items()}))
