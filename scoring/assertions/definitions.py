"""The predicates and logic functions of a C file, which its annotations and players' assertions may both use."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from scoring.assertions.tree import LogicFunction, Node, walk

# ACSL's unbounded type.
INTEGER = "integer"


@dataclass(frozen=True)
class Parameter:
    name: str
    is_pointer: bool = False
    # Its own, or that of what it points to: a key of `TYPES`, or `INTEGER`. None for any other.
    type: str | None = None


@dataclass(frozen=True)
class Definition:
    name: str
    labels: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    is_predicate: bool
    # As the file has it.
    text: str
    # One of these three says what it means. The body is a written tree, in which a pointer is an address.
    body: Node | None = None
    function: LogicFunction | None = None
    unusable: str = ""
    # The globals and constants that it reads, directly or not.
    needs: tuple[str, ...] = ()
    # The type of its value, as a parameter has one.
    result: str | None = None

    @property
    def usage(self) -> str:
        labels = f"{{{', '.join(self.labels)}}}" if self.labels[1:] else ""
        operands = f"({', '.join(each.name for each in self.parameters)})" if self.parameters else ""
        return self.name + labels + operands


# A name has several definitions where it is overloaded.
Definitions = Mapping[str, Sequence[Definition]]


def application(name: str, labels: Sequence[str], args: Sequence[Node], span: tuple[int, int] | None = None) -> Node:
    return Node("apply", tuple(args), " ".join([name, *labels]), span)


def applied(node: Node) -> tuple[str, list[str]]:
    """The name and the labels of an `apply`."""
    name, *labels = node.name.split()
    return name, labels


def definitions_json(definitions: Definitions) -> list[dict[str, Any]]:
    return [
        asdict(replace(each, body=None, function=None))
        | {"body": each.body and _tree_json(each.body), "function": each.function and _function_json(each.function)}
        for overloads in definitions.values()
        for each in overloads
    ]


def definitions_from(stored: Sequence[Mapping[str, Any]]) -> Definitions:
    found: dict[str, list[Definition]] = {}
    for each in stored:
        parts = {
            "labels": tuple(each["labels"]),
            "parameters": tuple(Parameter(**parameter) for parameter in each["parameters"]),
            "body": each["body"] and _tree(each["body"]),
            "function": each["function"] and _function(each["function"]),
            "needs": tuple(each["needs"]),
        }
        found.setdefault(each["name"], []).append(Definition(**{**each, **parts}))
    return found


def _tree_json(root: Node) -> list[Any]:
    """Flat, since JSON's own nesting has a limit."""
    return [
        [each.op, _function_json(each.value) if isinstance(each.value, LogicFunction) else each.value, len(each.args)]
        for each in walk(root)
    ]


def _tree(stored: Sequence[Any]) -> Node:
    built: list[Node] = []
    for op, value, count in reversed(stored):
        args = tuple(built.pop() for _ in range(count))
        built.append(Node(op, args, _function(value) if isinstance(value, dict) else value))
    return built[0]


def _function_json(function: LogicFunction) -> dict[str, Any]:
    return asdict(replace(function, body=None)) | {"body": function.body and _tree_json(function.body)}


def _function(stored: Mapping[str, Any]) -> LogicFunction:
    body = stored["body"] and _tree(stored["body"])
    return LogicFunction(stored["name"], tuple(stored["states"]), stored["is_predicate"], body)
