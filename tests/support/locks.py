"""Locks that another process holds."""

import multiprocessing
from contextlib import contextmanager

from django.db import connections


@contextmanager
def held_elsewhere(lock):
    """`lock` gives one of `games.services.work.locks`' context managers."""
    processes = multiprocessing.get_context("fork")
    got, done = processes.Event(), processes.Event()

    def hold():
        # The parent's connection must be neither used nor closed.
        inherited = connections["default"]
        connections["default"] = inherited.copy()
        with lock() as held:
            assert held
            got.set()
            done.wait(120)

    holder = processes.Process(target=hold)
    holder.start()
    try:
        assert got.wait(60)
        yield
    finally:
        done.set()
        holder.join()
