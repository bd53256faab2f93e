"""What can be reached in a graph."""

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def reachable(roots: Iterable[T], following: Callable[[T], Iterable[T]]) -> set[T]:
    """The roots, all that follow them, and so on."""
    found, waiting = set(), list(roots)
    while waiting:
        if (each := waiting.pop()) not in found:
            found.add(each)
            waiting += following(each)
    return found
