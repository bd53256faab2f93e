"""Fewer of Python's garbage collections, for work that makes very many objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS = 10_000


@contextmanager
def collected_rarely() -> Iterator[None]:
    """At Python's own pace, a small level's rows set off a full collection, which is a tenth of its preparing."""
    usual = gc.get_threshold()[0]
    gc.set_threshold(usual and max(usual, _OBJECTS))
    try:
        yield
    finally:
        gc.set_threshold(usual)
