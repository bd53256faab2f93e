"""The command that checks a proof, and what that takes as given."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence

from scoring.programs.c.annotations import LEMMAS
from scoring.programs.c.front_end import UNWRAPPED, Reading
from scoring.programs.c.syntax import Function
from scoring.programs.frama_c import logic

# One Z3, driven in two ways. Why3's usual way has Z3 expand pointer arithmetic early, and it then misses easy goals
# about arrays that the other way proves at once.
_PROVERS = "z3-ce,z3"
_MACHINES = {"LP64": "gcc_x86_64", "ILP32": "gcc_x86_32"}
_FLAGS = {"math": [], "wrap": ["-no-warn-signed-overflow"], "checked": ["-wp-rte"]}
_INTEGERS = {
    "math": "Signed arithmetic does not overflow. Indices are not checked against lengths, nor divisors against 0.",
    "wrap": "Signed arithmetic wraps. Indices are not checked against lengths, nor divisors against 0.",
    "checked": "Nothing of overflow, indices or divisors: -wp-rte adds them to the goals.",
}
_CASTS = "Typed+cast"


def callees(reading: Reading) -> list[Function]:
    """The functions that the entry reaches and the file declares, other than conventional ones and itself."""
    functions, called = reading.unit.functions, reading.draft.called
    names = (name for name, role in called.items() if role is None and name != reading.program.function)
    return [functions[name] for name in names if name in functions]


def inlined(reading: Reading) -> list[Function]:
    return [x for x in callees(reading) if x.definition and not reading.draft.graph.is_called_by_contract(x.name)]


def checked_functions(reading: Reading) -> list[str]:
    """The entry, and those that are called by their contracts."""
    others = (site.function for site in reading.sites.values() if site.point == "entry")
    return list(dict.fromkeys([reading.program.function, *others]))


def command(reading: Reading, text: str, file: str, flags: Sequence[str] = ()) -> list[str]:
    """`text` is all the code and annotations that WP is to see."""
    program, names = reading.program, [each.name for each in inlined(reading)]
    words = ["frama-c", "-machdep", _MACHINES[program.options.data_model]]
    words += ["-inline-calls", ",".join(names)] * bool(names)
    words += [*_FLAGS[program.integers], "-wp", "-wp-prover", _PROVERS]
    casts = reading.draft.plan.is_general and re.search(r"\*\s*\)|void\s*\*", text)
    words += ["-wp-model", _CASTS] * bool(casts)
    return [*words, *flags, "-wp-fct", ",".join(checked_functions(reading)), file]


def preprocessing(flags: Sequence[str]) -> list[str]:
    """Frama-C cuts this option at its commas, and gives the pieces to a shell."""
    text = shlex.join(flags).replace("\\", "\\\\").replace(",", "\\,")
    return [f"-cpp-extra-args={text}"] * bool(flags)


def assumptions(reading: Reading, words: Sequence[str], definitions: Iterable[str], text: str) -> Iterator[str]:
    """In sentences. `words` is the command."""
    program = reading.program
    yield _INTEGERS[program.integers]
    yield "An uninitialised variable holds any value of its type."
    if UNWRAPPED in program.notices:
        yield f"{UNWRAPPED} Frama-C wraps it, and may need a bound that Loopwright did not."
    if program.has_arrays or reading.draft.inputs:
        yield "Arrays do not overlap: each is an object of its own. Allocation succeeds."
    taken = (each for each in program.notices if re.search(r" (is|are) taken to |not to be null", each))
    yield from (each.replace("\\", "") for each in taken)
    if _CASTS in words:
        yield "A pointer keeps its address when it is cast. WP does not see a write through it from the other type."
    if lemmas := logic.lemmas_in(definitions):
        yield f"These lemmas, which the command leaves unproved: {', '.join(lemmas)}."
    if any(clause.keyword in LEMMAS for each in reading.unit.annotations for clause in each.clauses):
        yield "The file's own lemmas and axioms, which the command leaves unproved."
    if "admit loop invariant" in text:
        yield "Each `admit loop invariant`, which is one case of a definition or a lemma."


def inert(text: str) -> str:
    """Text that cannot end its comment or its line, or start an annotation, whatever the preprocessor does."""
    return "".join(each if each.isprintable() and each not in "*@\\?" else f"<U+{ord(each):04X}>" for each in text)
