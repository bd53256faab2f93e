"""Which of a file's functions call which."""

from functools import cache

from scoring.graphs import reachable
from scoring.programs.c.conventions import role_of
from scoring.programs.c.syntax import Unit, called_name, descendants


class CallGraph:
    """It reads only the functions that it is asked about, and those that they reach."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._defined = {each.function: each for each in unit.items if each.function}
        self.callees, self.is_recursive = cache(self._callees), cache(self._is_recursive)

    def _callees(self, name: str) -> set[str]:
        """Among the functions that the file defines."""
        called = map(called_name, descendants(self._defined[name].nodes[0]))
        return {each for each in called if each and each in self._defined}

    def _is_recursive(self, name: str) -> bool:
        def entered(caller: str) -> list[str]:
            return [each for each in self.callees(caller) if not role_of(each, self._unit)]

        return name in self._defined and name in reachable(entered(name), entered)

    def is_called_by_contract(self, name: str) -> bool:
        return name in self._defined and (name in self._unit.options.modular or self.is_recursive(name))
