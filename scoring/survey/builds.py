"""The flags with which a build compiles each file, from its compile_commands.json."""

import json
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from scoring import engine
from scoring.errors import Refusal, reading
from scoring.programs.options import ReadOptions

T = TypeVar("T", bound=ReadOptions)
FILE_NAME = "compile_commands.json"
# In the order in which a compiler searches them.
_FOLDER_FLAGS = ("-iquote", "-I", "-isystem", "-idirafter")
_WITH_A_VALUE = (*_FOLDER_FLAGS, "-D", "-U")


@dataclass(frozen=True)
class Build:
    # By each C file's real path.
    flags: Mapping[Path, ReadOptions] = field(default_factory=dict)

    def options_for(self, path: Path, given: T) -> T:
        """The given folders are searched first, and the given macros are defined last."""
        own = self.flags.get(Path(os.path.realpath(path)))
        if own is None:
            return given
        return replace(
            given,
            include_folders=(*given.include_folders, *own.include_folders),
            defines=(*own.defines, *given.defines),
            data_model=given.changed().get("data_model", own.data_model),
        )


def read_build(path: Path) -> Build:
    """`path` is the file, or its folder. Where it lists a file twice, the first entry counts."""
    path = path / FILE_NAME if path.is_dir() else path
    with reading(path):
        text = path.read_text(encoding="utf-8-sig")
    try:
        entries = json.loads(text)
    except json.JSONDecodeError as error:
        raise Refusal(f"this is not JSON: {error.msg}", str(path), error.lineno) from None
    except RecursionError:
        entries = None
    if not isinstance(entries, list):
        raise Refusal("this must be a list of entries, one a file", str(path))
    flags: dict[Path, ReadOptions] = {}
    for number, entry in enumerate(entries, 1):
        try:
            folder = path.parent / entry.get("directory", "")
            file = Path(os.path.realpath(folder / entry["file"]))
            words = entry["arguments"] if "arguments" in entry else shlex.split(entry["command"] or "")
            if not isinstance(words, list):
                raise TypeError
            if engine.is_program(file):
                flags.setdefault(file, _options(words, folder))
        except (AttributeError, KeyError, TypeError, ValueError):
            cause = f'entry {number} needs a "file", and a "command" or a list of "arguments" that can be read'
            raise Refusal(cause, str(path)) from None
    return Build(flags)


def _options(words: Sequence[str], folder: Path) -> ReadOptions:
    given, defines = list(_valued_flags(words)), dict[str, str]()
    for flag, value in given:
        name = value.partition("=")[0].partition("(")[0]
        if flag == "-D":
            defines[name] = value
        elif flag == "-U":
            defines.pop(name, None)
    # A compiler passes over a folder that is not there, as those for generated headers often are not.
    folders = (folder / value for wanted in _FOLDER_FLAGS for flag, value in given if flag == wanted)
    widths = [each for each in words if each in ("-m32", "-mx32", "-m64")]
    return ReadOptions(
        include_folders=tuple(str(each) for each in folders if each.is_dir()),
        defines=tuple(defines.values()),
        data_model="ILP32" if widths and widths[-1] != "-m64" else "LP64",
    )


def _valued_flags(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    remaining = iter(words)
    for word in remaining:
        if flag := next((each for each in _WITH_A_VALUE if word.startswith(each)), None):
            yield flag, word.removeprefix(flag) or next(remaining, "")
