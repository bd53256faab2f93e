"""Which of a file's functions call which."""

from scoring.programs.c.conventions import role_of
from scoring.programs.c.syntax import Unit, called_name, descendants


class CallGraph:
    """It reads only the functions that it is asked about, and those that they reach."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._defined = {each.function: each for each in unit.items if each.function}
        self._callees: dict[str, set[str]] = {}
        self._recursive: dict[str, bool] = {}

    def callees(self, name: str) -> set[str]:
        """Among the functions that the file defines."""
        if name not in self._callees:
            called = map(called_name, descendants(self._defined[name].nodes[0]))
            self._callees[name] = {each for each in called if each and each in self._defined}
        return self._callees[name]

    def is_recursive(self, name: str) -> bool:
        if name not in self._recursive:
            reached, waiting = set[str](), [name] if name in self._defined else []
            while waiting:
                new = {each for each in self.callees(waiting.pop()) - reached if not role_of(each, self._unit)}
                reached |= new
                waiting += new
            self._recursive[name] = name in reached
        return self._recursive[name]

    def is_called_by_contract(self, name: str) -> bool:
        return name in self._defined and (name in self._unit.options.modular or self.is_recursive(name))
