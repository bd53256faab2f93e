"""What to do where a condition has no value, as when it reads outside an array.

To a run and to the prover, that is the end of the path, after which anything would be proved. So a goal without a value
is broken, and an assumption rules out only what it would rule out whatever the missing values were.
"""

from collections.abc import Collection, Sequence

from scoring.assertions.formulas import for_all, for_some
from scoring.assertions.notation.definedness import where_defined
from scoring.assertions.tree import QUANTIFIERS, TRUE, Node, all_of, fold, make, substitute, var, walk, with_args
from scoring.programs.c.acsl.linear import follows, known_from
from scoring.programs.c.arithmetic import may_lack_value
from scoring.programs.c.lowering.draft import Item, Mark, Needed
from scoring.programs.form import POSITION, Assert, Fill, Find, Store, expressions_of

# A larger comparison is taken to have no plain value.
_LARGEST = 500


def with_a_value(holds: Node) -> Node:
    """Lacking a value would end the run unnoticed, but an assertion without one does not hold."""
    return make("&&", make("defined", holds), holds) if may_lack_value(holds) else holds


def guarded(items: list[Item], line: int, text: str) -> list[Item]:
    """A goal's condition may take several instructions. Where one of them has no value, the goal is broken."""

    def guard(item: Item) -> Item:
        if isinstance(item, list):
            return guarded(item, line, text)
        if isinstance(item, Mark | Assert):
            return item
        if isinstance(item, Needed):
            return Assert(line, with_a_value(item.condition), text)
        if isinstance(item, Find):
            return [Assert(line, _has_a_value(item), text), item]
        needs = [make("index", var(item.target), item.index)] if isinstance(item, Store) else []
        needs += expressions_of(item)[: 2 if isinstance(item, Fill) else None]
        checks = [Assert(line, make("defined", each), text) for each in needs if may_lack_value(each)]
        return [*checks, item] if checks else item

    return list(map(guard, items))


def _has_a_value(search: Find) -> Node:
    """That wherever the search meets a place with no value, it has stopped before."""
    before = var(f"{POSITION}.before")
    earlier = substitute(search.condition, {POSITION: before})
    has_stopped = for_some(before, search.start, var(POSITION), make("&&", make("defined", earlier), earlier))
    holds = for_all(
        var(POSITION), search.start, search.stop, make("||", make("defined", search.condition), has_stopped)
    )
    return all_of([make("defined", search.start), make("defined", search.stop), holds])


def possibly(condition: Node, facts: Sequence[Node], any_length: Collection[str] = ()) -> Node:
    """What an assumption says for certain. A part that plainly has a value, given these comparisons, stays as it is.

    So does a read of an array that may have any length, which only asks for a long enough one.
    """

    lengths = {make("len", var(name)) for name in any_length}

    def with_long_arrays(node: Node, args: Sequence[Node]) -> Node:
        return TRUE if node.op in ("<", "<=") and args[1] in lengths else with_args(node, args)

    def has_value(atom: Node, known: Sequence[Node]) -> bool:
        return atom.size < _LARGEST and follows(fold(where_defined(atom), with_long_arrays), known)

    def weakened(node: Node, known: Sequence[Node], wanted: bool) -> Node:
        if not may_lack_value(node):
            return node
        if node.op == "!" or node.op in QUANTIFIERS:
            return with_args(node, [weakened(node.args[0], known, wanted != (node.op == "!"))])
        if node.op in ("&&", "||", "==>"):
            left = weakened(node.args[0], known, wanted != (node.op == "==>"))
            more = known_from(node.args[0], node.op != "||") if left is node.args[0] else ()
            return with_args(node, [left, weakened(node.args[1], [*known, *more], wanted)])
        if (
            node.op == "<==>"
            and node.size < _LARGEST
            and not any(each.op == "<==>" for arg in node.args for each in walk(arg))
        ):
            both_ways = make("&&", make("==>", *node.args), make("==>", *node.args[::-1]))
            return node if (found := weakened(both_ways, known, wanted)) is both_ways else found
        return node if has_value(node, known) else make("==>" if wanted else "&&", make("defined", node), node)

    return with_a_value(weakened(condition, facts, True))
