"""Most passes over a tree leave most of it alone, and making a node costs more than anything else that they do."""

from collections.abc import Sequence
from operator import is_

from scoring.assertions.tree import Node


def with_args(node: Node, args: Sequence[Node]) -> Node:
    """The node with these operands: itself, if they are the ones that it has."""
    return node if all(map(is_, args, node.args)) else Node(node.op, tuple(args), node.value)
