"""How a C file is read: all that its program depends on, besides the text of the file and its headers."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from scoring.integers import DataModel, Semantics


@dataclass(frozen=True)
class ReadOptions:
    integers: Semantics = "math"
    # The entry. None leaves the choice to the front end.
    function: str | None = None
    # Where `#include` looks, after the file's own folder.
    include_folders: tuple[str, ...] = ()
    # Each is `NAME` or `NAME=VALUE`.
    defines: tuple[str, ...] = ()
    # A file of prototypes with ACSL contracts.
    contracts: str | None = None
    data_model: DataModel = "LP64"
    # Whether the file's own loop annotations are left out.
    without_annotations: bool = False
    # Whether they are to be checked.
    own: bool = False
    # Whether the file's lemmas and axioms are used without proof.
    trust_lemmas: bool = False
    # The functions that are called by their contracts, and not inlined.
    modular: tuple[str, ...] = ()
    # Whether the level asks if its loops end.
    termination: bool = False
    # Whether a `char *` input that is read before it is written is a string. False for what formats 1 and 2 stored.
    strings: bool = True

    def __post_init__(self) -> None:
        # JSON, TOML and argparse give lists.
        for name in ("include_folders", "defines", "modular"):
            object.__setattr__(self, name, tuple(getattr(self, name)))

    def changed(self) -> dict[str, Any]:
        """Those that are not at their defaults, by name."""
        values = ((each, getattr(self, each.name)) for each in fields(ReadOptions))
        return {each.name: value for each, value in values if value != each.default}


DEFAULTS = ReadOptions()


def options_among(values: Mapping[str, Any]) -> ReadOptions:
    """From a mapping that may lack some and hold other things too, such as a command's arguments."""
    names = (each.name for each in fields(ReadOptions))
    return ReadOptions(**{name: values[name] for name in names if values.get(name) is not None})
