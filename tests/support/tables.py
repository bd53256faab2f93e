"""Table files for the tests, and what they are read as."""

import pytest

from scoring.errors import Refusal
from scoring.tables.files import read_tables


def saved(folder, text, name="table.csv"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def contents(loop):
    """Each column's values, in the file's order."""
    rows = sorted(loop.rows, key=lambda row: row.iteration)
    return {column.name: [row.state[place] for row in rows] for place, column in enumerate(loop.scope.columns)}


def refusal(path):
    with pytest.raises(Refusal) as caught:
        read_tables(path)
    return str(caught.value)


def declared(point, *variables):
    """A declaration, from words such as `n:int` and `a[..]:int[]`."""
    lines = [f"ppt {point}"]
    for name, _, kind in (variable.rpartition(":") for variable in variables):
        lines += [f"  variable {name}", "    var-kind variable", f"    rep-type {kind}"]
    return "\n".join(lines) + "\n\n"


def sample(point, values, nonce=None):
    lines = [point] if nonce is None else [point, "this_invocation_nonce", str(nonce)]
    for name, value in values.items():
        lines += [name, str(value), "2" if value == "nonsensical" else "1"]
    return "\n".join(lines) + "\n\n"
