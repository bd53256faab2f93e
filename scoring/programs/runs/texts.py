"""Inputs for a program that works on text: strings of a few letters, so that searches both hit and miss."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from scoring.assertions.tree import COMPARISONS, Node, free_names, split, walk
from scoring.integers import IntegerType
from scoring.programs.form import Allocate, Assign, Fill, Program, Store, expressions_of

# A `letter` is compared with the elements of a text. A `buffer` is a text that is written, and so needs room.
TextRole = Literal["letter", "text", "buffer", "text length", "buffer length"]

_LETTERS = range(ord("a"), ord("z") + 1)


@dataclass(frozen=True)
class TextUse:
    """What a program does with its texts."""

    # By variable.
    roles: dict[str, TextRole]
    # The characters that it tests for.
    characters: tuple[int, ...]


def text_use(program: Program) -> TextUse:
    code, texts = program.code if program.texts else (), program.texts
    written = {each.target for each in code if isinstance(each, Store | Fill) and not _is_terminator(each)}
    roles: dict[str, TextRole] = {name: "buffer" if name in written else "text" for name in texts}
    for each in code:
        if isinstance(each, Allocate) and each.target in texts and each.length.op == "var":
            roles[each.length.name] = "buffer length" if each.target in written else "text length"
    copies = [(each.target, _bare(each.value)) for each in code if isinstance(each, Assign)]
    # What holds an element, or is compared with one.
    letters, characters = {name for name, value in copies if _is_element(value, texts)}, set[int]()
    for node in (node for each in code for root in expressions_of(each) for node in walk(root)):
        sides = [_bare(arg) for arg in node.args] if node.op in COMPARISONS else []
        if any(_is_element(each, texts) or (each.op == "var" and each.name in letters) for each in sides):
            letters.update(each.name for each in sides if each.op == "var")
            characters.update(each.number for each in sides if each.op == "int" and 0 < each.number < 128)
    letters.update(
        name for each in code if isinstance(each, Store | Fill) and each.target in texts for name in _copied(each.value)
    )
    for name, value in reversed(copies):
        letters.update(_copied(value) if name in letters else ())
    held: dict[str, TextRole] = dict.fromkeys(letters, "letter")
    return TextUse(held | roles, tuple(sorted(characters)))


def _bare(node: Node) -> Node:
    return split(node, "cast")[0]


def _copied(value: Node) -> frozenset[str]:
    return free_names(value) if _bare(value).op == "var" else frozenset()


def _is_element(node: Node, texts: frozenset[str]) -> bool:
    return node.op == "index" and node.args[0].name in texts


def _is_terminator(write: Store | Fill) -> bool:
    return write.value.op == "int" and not write.value.number


class Alphabet:
    """The few characters that one run's texts are mostly made of."""

    def __init__(self, random: Random, characters: Sequence[int]) -> None:
        self._random, self._texts = random, list[list[int]]()
        self._letters = random.sample(_LETTERS[: random.choice((3, 6, 26))], random.choice((2, 3, 3)))
        self._letters += random.sample(_LETTERS, random.choice((0, 0, 2, 8)))
        for each in random.sample(characters, min(len(characters), random.choice((1, 2, 4)))):
            self._letters += [each, each + random.choice((0, 0, 1, -1, 3)) or each]
        # Some runs have any characters at all, or it would seem that there are no others.
        self._strays = random.choice((0, 0, 0, 0, 0.1, 0.5))

    def letter(self, of: IntegerType) -> int:
        kind = self._random.random()
        return 0 if kind < 0.04 else self._random.choice(_LETTERS) if kind < 0.2 else self._character(of)

    def length(self, role: TextRole, size: int) -> int:
        return (
            self._random.randint(size, 2 * size + 1) if role == "buffer length" else self._random.randint(1, size + 1)
        )

    def text(self, role: TextRole, length: int, of: IntegerType) -> list[int]:
        """It usually ends with 0. A comparison or a search should often find that it is like an earlier one."""
        random = self._random
        values = [self._character(of) for _ in range(min(length, 512))]
        values = (values * (length // 512 + 1))[:length]
        if self._texts and random.random() < 0.5:
            earlier = random.choice(self._texts)
            start = random.randrange(len(earlier)) if random.random() < 0.3 else 0
            shared = [of.wrap(each) for each in earlier[start:][: random.choice((length, random.randint(0, length)))]]
            values[: len(shared)] = shared
        if values and random.random() < (0.8 if role == "buffer" else 0.1):
            values[random.randrange(length // 2 + 1 if role == "buffer" and length > 1 else length)] = 0
        if values and random.random() < 0.9:
            values[-1] = 0
        self._texts += [values] if values else []
        return list(values)

    def _character(self, of: IntegerType) -> int:
        if self._random.random() < self._strays:
            return of.wrap(self._random.randint(-128, 255))
        return self._random.choice(self._letters)
