"""A column may be named by a path through memory, such as `p->next->key` or `*p`."""

from scoring.assertions.scope import at
from scoring.assertions.tree import Node

# Longer paths than this name no column, and are not worth spelling out.
LONGEST_PATH = 64


def path_name(node: Node) -> str | None:
    """How a column for this path is spelled, or None if the node is not a path."""
    if node.depth > LONGEST_PATH:
        return None
    steps = []
    while node.op in ("field", "deref", "at") or (node.op == "index" and node.args[1].op == "int"):
        steps.append(node)
        node = node.args[0]
    if node.op != "var":
        return None
    name, starred = node.name, False
    while steps:
        step = steps.pop()
        operand = f"({name})" if starred else name
        starred = False
        if step.op == "deref" and steps and steps[-1].op == "field":
            name = f"{operand}->{steps.pop().name}"
        elif step.op == "deref":
            name, starred = f"*{name}", True
        elif step.op == "field":
            name = f"{operand}.{step.name}"
        elif step.op == "index":
            name = f"{operand}[{step.args[1].number}]"
        else:
            name = f"orig({name})" if step.name == "Pre" else at(name, step.name)
    return name
