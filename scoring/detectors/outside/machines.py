"""The operator's file of machines. Each of its tables becomes a detector."""

import difflib
import json
import re
import tomllib
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scoring.detectors.outside.model import LanguageModel
from scoring.detectors.outside.tool import Tool
from scoring.detectors.registry import DETECTORS, LARGEST_WEIGHT, LONGEST_NAME, NO_MACHINE, Registration
from scoring.errors import Refusal, reading

# Reports and weights use these beside the detectors' names.
RESERVED = (NO_MACHINE, "baseline", "pooled")

# Whether a value will do, and what to ask for if not.
Wanted = tuple[Callable[[Any], object], str]


def _whole(low: int, high: int) -> Wanted:
    return lambda value: type(value) is int and low <= value <= high, f"a whole number from {low} to {high:,}"


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _is_variable(value: object) -> bool:
    return isinstance(value, str) and value.isascii() and value.isidentifier()


def _is_url(value: object) -> bool:
    if not isinstance(value, str) or re.search(r"[\s@?#]", value):
        return False
    try:
        parts = urlsplit(value)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


_WANTED: dict[str, Wanted] = {
    "weight": _whole(0, LARGEST_WEIGHT),
    "seconds": (lambda value: type(value) in (int, float) and 0 < value <= 3_600, "a number above 0, up to 3,600"),
    "command": (
        lambda value: isinstance(value, list) and value and value[0] and all(map(_is_text, value)),
        'a program and its arguments, as in ["python3", "mytool.py"]',
    ),
    "variables": (
        lambda value: isinstance(value, list) and all(map(_is_variable, value)),
        'names of environment variables, as in ["JAVA_HOME"]',
    ),
    "url": (_is_url, 'an address with no password or query, as in "http://127.0.0.1:11434/v1"'),
    "model": (lambda value: _is_text(value) and value.strip(), "the model's name, in quotes"),
    "key_variable": (_is_variable, "the name of the environment variable that holds the key"),
    "rounds": _whole(1, 10),
    "max_tokens": _whole(1, 1_000_000),
    "send_hidden": (lambda value: isinstance(value, bool), "true or false"),
}


def read_machines(path: Path) -> dict[str, Registration]:
    """The file's machines, ready to be added to the registry."""
    with reading(path):
        text = path.read_text(encoding="utf-8-sig")
    try:
        return {name: _machine(name, table, path.absolute().parent) for name, table in tomllib.loads(text).items()}
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"this is not TOML: {error}", str(path)) from None
    except Refusal as refusal:
        raise Refusal(refusal.cause, str(path)) from None


def _machine(name: str, table: Any, folder: Path) -> Registration:
    if not isinstance(table, dict):
        raise Refusal(f"{_setting(name, table)} belongs to no machine. Put it under a heading such as [mytool].")
    if fault := _fault_of_name(name) or _fault_of_table(table):
        raise Refusal(f"[{name}] {fault}")
    weight = table.pop("weight", 1)
    machine = Tool(folder=folder, **table) if "command" in table else LanguageModel(**table)
    return Registration(machine, weight, outside=True)


def _fault_of_name(name: str) -> str:
    if name.lower() in RESERVED:
        return "has a name that is reserved. Choose another."
    if name.lower() in DETECTORS and not DETECTORS[name.lower()].outside:
        return "has the name of a built-in machine. Choose another."
    if len(name) > LONGEST_NAME:
        return f"has a name of {len(name)} characters. It may have {LONGEST_NAME}."
    if not re.fullmatch(r"[A-Za-z][\w.-]*", name, re.ASCII):
        return "needs a name that starts with a letter, and has only letters, digits, dots, - and _."
    return ""


def _fault_of_table(table: dict[str, Any]) -> str:
    for key, value in table.items():
        if key not in _WANTED:
            close = difflib.get_close_matches(key.lower(), _WANTED, 1)
            fix = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(_WANTED)}."
            return f"has an unknown key: {_setting(key, value)}. {fix}"
        will_do, wanted = _WANTED[key]
        if not will_do(value):
            return f"has {_setting(key, value)}. It must be {wanted}."
    if "command" in table and "url" in table:
        return f"has both {_setting('command', table['command'])} and {_setting('url', table['url'])}. Keep one."
    if "command" not in table and "url" not in table:
        return "has neither a command nor a url. Give it one."
    kind, other = (Tool, "a url") if "command" in table else (LanguageModel, "a command")
    for key, value in table.items():
        if key not in ("weight", *(each.name for each in fields(kind))):
            return f"has {_setting(key, value)}, which is only for a machine with {other}."
    if kind is LanguageModel and "model" not in table:
        return 'has a url but no model. Name one, as in model = "qwen2.5-coder".'
    return ""


def _setting(key: str, value: object) -> str:
    """As the file has it, unless it may be a secret that was written in the wrong place."""
    secret = isinstance(value, str) and re.search(r"(?i)key|secret|password|token\b|auth", key)
    shown = '"..."' if secret else "{...}" if isinstance(value, dict) else json.dumps(value, default=str)
    return f"{key} = " + re.sub(r'(?<=//)[^"]*(?=@)|(?<=\?)[^"]+', "...", shown)[:200]
