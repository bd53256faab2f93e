"""New names for what the file calls by a word that ACSL reserves, such as a variable `real`."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from scoring.assertions.tree import BINDERS, Node, fold, rebound, walk, with_args
from scoring.programs.c.front_end import Reading, read_again
from scoring.programs.c.lexing import written_words
from scoring.programs.c.syntax import Unit
from scoring.programs.frama_c.edits import Edits

_TYPES = {"integer", "boolean"}
# Frama-C 25 takes these for keywords where a variable or a type may stand. It lets ACSL's other keywords be names.
_RESERVED = _TYPES | {"real", "reads", "writes", "breaks", "continues", "returns", "exits", "requires", "ensures"}
_RESERVED |= {"loop", "invariant", "lemma"}
# The export writes these too, so a macro must not replace them.
_WRITTEN = {"admit", "assigns", "Pre", "LoopEntry"}


def without_reserved_words(reading: Reading) -> tuple[Reading, dict[str, str]]:
    """The same program with other names, and the new name for each word that was changed."""
    unit, edits, renamed = reading.unit, Edits(reading.unit), {}
    for word, offset in _misused(unit):
        renamed[word] = _unused(f"{word}_", {*unit.words, *unit.preprocessed.macros})
        edits.replace(offset, offset + len(word), renamed[word])
    if not renamed:
        return reading, {}
    program = reading.program
    entry = renamed.get(program.function, program.function)
    return read_again(program, edits.text(), entry), renamed


def reserved_names(unit: Unit) -> set[str]:
    return {word for word, _ in _misused(unit)}


def with_unreserved_variables(formula: Node, unit: Unit, names: Collection[str]) -> Node:
    """An invariant whose quantifiers name no keyword, no macro, and none of these types and constants."""
    taken = {*_RESERVED, *unit.preprocessed.macros, *names}
    used = {node.name for node in walk(formula) if node.op == "var"}

    def rebuild(node: Node, args: Sequence[Node]) -> Node:
        if node.op not in BINDERS or node.name not in taken:
            return with_args(node, args)
        return rebound(node, args, _unused(node.name, taken | used))

    return fold(formula, rebuild)


def _unused(word: str, taken: Collection[str]) -> str:
    return _unused(f"{word}_", taken) if word in taken or word in _RESERVED else word


def _misused(unit: Unit) -> Iterator[tuple[str, int]]:
    """Each place where such a word is a name of the file's own."""
    words, macros = list(written_words(unit.source)), unit.preprocessed.macros
    in_code = {word for word, _, in_annotation in words if not in_annotation}
    reserved = _RESERVED | (_WRITTEN & macros.keys())
    if not any(word == "assert" and after == "(" for word, after in pairwise(each.text for each in unit.tokens)):
        # Frama-C keeps it for the standard macro.
        reserved |= {"assert"} & in_code
    keywords = {clause.offset for annotation in unit.annotations for clause in annotation.clauses}
    ignored = [range(each.start, each.end) for each in unit.annotations if each.is_for_loop]
    for (word, offset, in_annotation), (after, _, _) in pairwise(words):
        if word in reserved and offset not in keywords and not any(offset in each for each in ignored):
            is_type = word in _TYPES and word not in macros and (after.isidentifier() or word not in in_code)
            if not (in_annotation and is_type):
                yield word, offset
