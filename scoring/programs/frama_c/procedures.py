"""The contract of a function that is called by one: what is proved of its entry and exit, and what it may change."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from scoring.assertions.tree import Node
from scoring.programs.c.front_end import Reading
from scoring.programs.frama_c.loops import measure_clause, stated
from scoring.programs.frama_c.terms import Terms

Formulas = Mapping[int, Sequence[Node]]


class Contract(NamedTuple):
    function: str
    clauses: list[str]
    # A plain comment to go before it.
    aside: str


def contracts_of(
    reading: Reading, invariants: Formulas, measures: Formulas, every_index: str, *, within_lengths: bool = False
) -> Iterator[Contract]:
    numbers = {(site.function, site.point): number for number, site in reading.sites.items()}
    for function in (name for name, point in numbers if point == "entry"):
        first, last = numbers[function, "entry"], numbers[function, "exit"]
        entry, exit_ = Terms(reading, first), Terms(reading, last)
        required = [*entry.whereabouts(changing=False), *entry.memory()]
        required += map(entry.text, stated(entry, invariants.get(first, ())))
        ensured = [each for each in exit_.whereabouts(changing=False) if "\\result" in each]
        ensured += map(exit_.text, stated(exit_, invariants.get(last, ())))
        decreases, aside = measure_clause(entry, "decreases", measures.get(first, ()))
        assigns = ", ".join(exit_.assigned(every_index, within_lengths=within_lengths)) or "\\nothing"
        clauses = [*(f"requires {x}" for x in required), *decreases, f"assigns {assigns}"]
        yield Contract(function, list(dict.fromkeys([*clauses, *(f"ensures {x}" for x in ensured)])), aside)
