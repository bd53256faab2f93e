"""What the code says of one loop, in the names of its columns: its guard, its tests and its steps."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from scoring.assertions.scope import at
from scoring.assertions.tree import (
    BINDERS,
    COMPARISONS,
    CONNECTIVES,
    FALSE,
    ORDERS,
    QUANTIFIERS,
    TRUE,
    Node,
    all_of,
    fold,
    free_names,
    make,
    opposite,
    rebound,
    split,
    substitute,
    var,
    walk,
    with_args,
)
from scoring.detectors.carrying import LARGEST, carried, plain
from scoring.detectors.relations.expansion import TooManyTerms, expand
from scoring.level import Loop, SampledLevel
from scoring.programs.form import Assert, Assign, Assume, Branch, Head, Instruction, Program, expressions_of

_MOST_TESTS, _LARGEST_TEST = 16, 25
_POLYNOMIAL = frozenset({"+", "-", "*", "neg", "var", "int"})


class Landmarks:
    def __init__(self, program: Program, position: int, loop: Loop) -> None:
        head = program.head(position)
        self.program, self.position, self.head, self.loop, self.scope = program, position, head, loop, loop.scope
        self.variables = {column.name: name for column, name in zip(self.scope.columns, head.variables, strict=True)}
        self._columns = program.columns_at(position)
        self.changing = frozenset(column.name for column in self.scope.columns if column.changes)
        self.counters = [var(each.name) for each in self.scope.columns if each.changes and each.kind == "integer"]

    @cached_property
    def originals(self) -> dict[str, str]:
        """The `\\at` columns that equal a shown column which the loop leaves alone, each with that column."""
        values = list(zip(*self.loop.states, strict=True))
        fixed = [(place, each) for place, each in enumerate(self.scope.columns) if not each.changes]
        return {
            one.name: other.name
            for old, one in fixed
            for now, other in fixed
            if one.earlier and one.name.startswith(f"\\at({other.name},") and values and values[old] == values[now]
        }

    def in_columns(self, formula: Node) -> Node | None:
        """An expression of the program as an assertion here would say it, if the columns can."""
        names = {name: var(self.originals.get(column, column)) for name, column in self._columns.items()}
        if formula.size > LARGEST or not free_names(formula) <= names.keys():
            return None
        return plain(substitute(formula, names), self.scope)

    def in_variables(self, formula: Node) -> Node:
        """The reverse. Quantifiers' variables are marked, since another loop may have a column of the same name."""
        marked = fold(
            formula,
            lambda node, args: rebound(node, args, f"{node.name}'") if node.op in BINDERS else with_args(node, args),
        )
        return substitute(marked, {column: var(name) for column, name in self.variables.items()})

    def needed_for(self, place: int, wanted: Node) -> Node:
        return carried(self.program.code, self.position, place, wanted, past_stores=True)

    @cached_property
    def guards(self) -> list[Node]:
        """The comparisons that must hold for the loop to go on."""
        body = self.program.code[self.position : self.head.end]
        leaving = [each for each in body if isinstance(each, Branch) and each.otherwise >= self.head.end]
        parts = (self.in_columns(part) for each in leaving for part in split(each.condition))
        return [part for part in parts if part and part.op in COMPARISONS]

    @cached_property
    def branches(self) -> list[Node]:
        """The comparisons that choose a path through the body, as they stand and as the head foresees them."""
        code, found = self.program.code, list[Node]()
        for place in range(self.position + 1, self.head.end):
            for test in _tests_of(code[place]) if len(found) < 4 * _MOST_TESTS else ():
                found += [test, *consequences(self.needed_for(place, test))[:2]]
        return [each for each in self._different_tests(found) if each not in self.guards]

    @cached_property
    def tests(self) -> list[Node]:
        """Those, the guards, and the comparisons that the rest of the program makes."""
        others = (test for each in reversed(self.program.code) for test in _tests_of(each))
        return list(dict.fromkeys([*self.branches, *self.guards, *self._different_tests(others)]))[:_MOST_TESTS]

    def _different_tests(self, tests: Iterable[Node]) -> list[Node]:
        """Those that the columns can say, each in one sense only."""
        found: dict[Node, None] = {}
        for each in filter(None, map(self.in_columns, tests)):
            if (
                each.op in COMPARISONS
                and each.size <= _LARGEST_TEST
                and free_names(each)
                and opposite(each) not in found
            ):
                found[each] = None
        return list(found)[:_MOST_TESTS]

    def frame(self) -> Iterator[Node]:
        """What most proofs lean on: the counters' ranges, and that the goal's inputs are unchanged."""
        for guard in self.guards:
            if guard.op in ORDERS:
                low, high = guard.args if guard.op[0] == "<" else guard.args[::-1]
                yield make("<=", low, high if len(guard.op) == 1 else tidied(make("+", high, 1)))
                for side, op in ((low, ">="), (high, "<=")):
                    if side in self.counters and at(side.name, "LoopEntry") in self.scope.positions:
                        yield make(op, side, var(at(side.name, "LoopEntry")))
        goal = (free_names(each.condition) for each in self.program.code if isinstance(each, Assert))
        named = frozenset[str]().union(*goal)
        yield from (
            make("==", var(now), var(old)) for old, now in self.originals.items() if self.variables[old] in named
        )

    @cached_property
    def steps(self) -> dict[str, Node]:
        """What is added to each column that the body sets in one place, and only by adding."""
        writes = [each for each in self.program.code[self.position : self.head.end] if isinstance(each, Assign)]
        counts = Counter(each.target for each in writes)
        found = {}
        for each in writes:
            target, value = self.in_columns(var(each.target)), self.in_columns(each.value)
            value = value.args[0] if value and value.op == "cast" else value
            if target and value and counts[each.target] == 1 and target in self.counters:
                step = tidied(make("-", value, target))
                if target.name not in free_names(step):
                    found[target.name] = step
        return found


@lru_cache(maxsize=1)
def landmarks_of(level: SampledLevel, *, unserved: bool = False) -> Sequence[Landmarks]:
    """For each loop that has rows, or for all, later and outer loops first. One that is inlined twice is read once."""
    if level.program is None:
        return []
    heads = {each.loop: (place, each) for place, each in enumerate(level.program.code) if isinstance(each, Head)}
    ordered = sorted(heads.values(), key=lambda pair: -pair[1].end)
    loops = ((place, level.loop(head.loop)) for place, head in ordered)
    return [Landmarks(level.program, place, loop) for place, loop in loops if loop.rows or unserved]


def _tests_of(instruction: Instruction) -> Iterator[Node]:
    if isinstance(instruction, Branch | Assume | Assert):
        conditions = [instruction.condition]
    elif isinstance(instruction, Assign):
        conditions = [node.args[0] for root in expressions_of(instruction) for node in walk(root) if node.op == "?:"]
    else:
        return
    for part in (part for each in reversed(conditions) for part in split(each, *CONNECTIVES)):
        if part.op not in {*QUANTIFIERS, "defined"}:
            yield part if part.op in COMPARISONS else make("!=", part, 0)


def clauses(formula: Node) -> Iterator[tuple[tuple[Node, ...], Node]]:
    """A formula's parts, each with the conditions under which it is claimed, outermost first."""
    stack: list[tuple[tuple[Node, ...], Node]] = [((), formula)]
    while stack:
        conditions, part = stack.pop()
        if part.op == "&&":
            stack += [(conditions, each) for each in reversed(part.args)]
        elif part.op == "==>":
            stack.append(((*conditions, part.args[0]), part.args[1]))
        elif part.op == "!" and part.args[0].op == "||":
            stack += [(conditions, opposite(each)) for each in part.args[0].args]
        elif part.op == "!" and part.args[0].op in {*COMPARISONS, "!"}:
            stack.append((conditions, opposite(part.args[0])))
        elif part not in (TRUE, FALSE) and part.op != "defined":
            yield conditions, part


def consequences(formula: Node) -> list[Node]:
    return list(dict.fromkeys(part for _, part in clauses(formula)))


def under(conditions: Sequence[Node], fact: Node) -> Node:
    return make("==>", all_of(conditions), fact) if conditions else fact


def tidied(formula: Node) -> Node:
    """With like terms collected wherever that is shorter, so that `n - (n - i)` is `i`."""

    def rebuild(node: Node, args: Sequence[tuple[Node, bool]]) -> tuple[Node, bool]:
        node = with_args(node, [arg for arg, _ in args])
        is_polynomial = node.op in _POLYNOMIAL and all(flag for _, flag in args)
        if is_polynomial and node.size > 2:
            try:
                return min(node, expand(node).node, key=lambda each: each.size), True
            except TooManyTerms:
                return node, False
        return node, is_polynomial

    return fold(formula, rebuild)[0]
