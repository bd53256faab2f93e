"""What lowering has learned of a program's memory. It is lowered again until a pass learns nothing new.

A pointer's variables depend on all that is ever assigned to it, and much of that comes later in the text.
"""

from dataclasses import dataclass, field
from typing import Literal

from scoring.programs.c.lowering.bindings import Type
from scoring.programs.c.lowering.storage import Habits, Key, Origin, Storage
from scoring.programs.form import Variable

# An object may be `mortal`: used after its end, for all that is known. An input may be `indexed`, and so an array, or
# a `string`. A function's pointers are kept `apart` where its calls differ in what they point to.
Trait = Literal["mortal", "indexed", "string", "apart"]


@dataclass
class Plan:
    # False at first. Then every pointer is an array under another name, and a program that needs more is refused.
    is_general: bool = False
    has_changed: bool = False
    traits: set[tuple[Trait, Key]] = field(default_factory=set)
    habits: dict[Key, Habits] = field(default_factory=dict)
    # The type of the elements of memory that has no declared type, and the pointer that first takes it.
    elements: dict[Key, Type] = field(default_factory=dict)
    labels: dict[Key, str] = field(default_factory=dict)
    # The objects so far. A pointer may be read before this pass has come to the object that it will point to.
    objects: dict[Key, Storage] = field(default_factory=dict)
    names: dict[Key, str] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)
    # For each object and each of its fields, the whole object and its origin.
    origins: dict[Storage, tuple[Storage, Origin]] = field(default_factory=dict)
    # The fields of arrays of structs.
    interleaved: set[Storage] = field(default_factory=set)
    _is_reshaped: bool = False

    def knows(self, trait: Trait, key: Key) -> bool:
        return (trait, key) in self.traits

    def learn(self, trait: Trait, key: Key) -> None:
        if not self.knows(trait, key):
            self.traits.add((trait, key))
            self.has_changed = True
            self._is_reshaped |= trait == "indexed"

    def learn_elements(self, key: Key, element: Type) -> None:
        self.elements.setdefault(key, element)
        self.has_changed = self._is_reshaped = True

    def generalise(self) -> None:
        self.is_general = self.has_changed = self._is_reshaped = True
        self.traits = {each for each in self.traits if each[0] == "string"}

    def begin_pass(self) -> None:
        if self._is_reshaped:
            for table in (self.objects, self.names, self.variables, self.origins, self.interleaved):
                table.clear()
        self.has_changed = self._is_reshaped = False

    def origin(self, storage: Storage) -> Origin:
        return self.origins[storage][1]
