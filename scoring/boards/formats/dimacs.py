"""DIMACS CNF, the old `p wcnf` form, and the MaxSAT Evaluation's form since 2022, which has no header."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scoring.boards.formats.source import MOST_WEIGHT, BoardSource, ClauseList, too_large
from scoring.boards.problem import HARD, Bits, as_text
from scoring.errors import Refusal
from scoring.limits import LIMITS

_NUMBER = re.compile(r"[-+]?[0-9]{1,20}")


@dataclass(frozen=True)
class _Preamble:
    weighted: bool
    variables: int
    clauses: int | None = None
    # A clause that weighs this or more is hard.
    top: int | None = None
    line: int | None = None


def read_dimacs(lines: Iterable[str], *, needs_header: bool = False) -> BoardSource:
    """Every clause of a CNF is soft, and weighs 1."""
    preamble, clauses, highest = _Preamble(True, LIMITS.board_clauses), ClauseList(), 0
    for line, words in _statements(lines):
        if words[:1] == ["p"]:
            if preamble.line or len(clauses):
                raise Refusal("a file has one `p` line, before its clauses", line=line)
            preamble = _preamble(words, line)
            continue
        if needs_header and not preamble.line:
            raise Refusal("a .cnf file starts with `p cnf VARIABLES CLAUSES`. A weighted one is a .wcnf.", line=line)
        weight = _weight(words.pop(0), preamble, line) if preamble.weighted else 1
        literals = _numbers(words, line)
        if 0 in literals:
            raise Refusal("a literal is never 0", line=line)
        highest = max(highest, max(literals, default=0), -min(literals, default=0))
        if highest > preamble.variables:
            cause = f"there is no variable {highest}: the `p` line declares {preamble.variables}"
            raise Refusal(cause, line=line) if preamble.line else too_large(line)
        clauses.add(literals, weight, line)
    if preamble.clauses not in (None, len(clauses)):
        cause = f"this declares {preamble.clauses} clauses, and the file has {len(clauses)}"
        raise Refusal(cause, line=preamble.line)
    return BoardSource("dimacs", clauses.problem(preamble.variables if preamble.line else highest), clauses.lines())


def _statements(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The header, and each clause without its closing 0, with the line that it starts on. Clauses may share lines."""
    words: list[str] = []
    first, weighted = 0, True
    for number, line in enumerate(lines, 1):
        more = line.split()
        if not more or more[0][0] == "c":
            continue
        if more[0] == "%":  # SATLIB's files end so
            break
        if more[0] == "p" and not words:
            weighted = more[1:2] != ["cnf"]
            yield number, more
            continue
        if not words:
            first = number
        words += more
        start = 0
        # A weight may be 0, and closes nothing.
        while start + weighted < len(words):
            try:
                end = words.index("0", start + weighted)
            except ValueError:
                break
            yield first, words[start:end]
            first, start = number, end + 1
        del words[:start]
        if words:
            _numbers([each for each in more if each != "h"], number)
            if len(words) > 2 * LIMITS.board_clauses:
                raise too_large(number)
    if words:
        raise Refusal("this clause does not end with 0", line=first)


def _preamble(words: list[str], line: int) -> _Preamble:
    kind, numbers = words[1:2], _numbers(words[2:], line)
    if (kind, len(numbers)) not in ((["cnf"], 2), (["wcnf"], 2), (["wcnf"], 3)) or min(numbers) < 0:
        raise Refusal("this is neither `p cnf VARIABLES CLAUSES` nor `p wcnf VARIABLES CLAUSES [TOP]`", line=line)
    if max(numbers[:2]) > LIMITS.board_clauses:
        raise too_large(line)
    return _Preamble(kind == ["wcnf"], numbers[0], numbers[1], numbers[2] if numbers[2:] else None, line)


def _weight(word: str, preamble: _Preamble, line: int) -> int:
    if word == "h":
        return HARD
    (weight,) = _numbers([word], line)
    if preamble.top is not None and weight >= preamble.top:
        return HARD
    if not 0 <= weight <= MOST_WEIGHT:
        hint = "" if preamble.line else ". Without a `p cnf` line, a clause starts with its weight or with h."
        raise Refusal(f"a weight is from 0 to 2^63 - 1, and this one is {word}{hint}", line=line)
    return weight


def _numbers(words: list[str], line: int) -> list[int]:
    try:
        return list(map(int, words))
    except ValueError:
        wrong = next(word for word in words if not _NUMBER.fullmatch(word))
        raise Refusal(f'"{wrong[:40]}" is not a whole number', line=line) from None


def write_dimacs(source: BoardSource, values: Bits, optimal: bool) -> str:
    """As a solver of the MaxSAT Evaluation prints it, with the conflicts in comments."""
    problem = source.problem
    broken = problem.broken(values)
    lines = [f"c conflicts: {len(broken)}"]
    for number, (literals, weight) in zip(broken.tolist(), problem.only(broken).listed(), strict=True):
        place = f", line {source.lines[number]}" if len(source.lines) else ""
        lines.append(f"c clause {number + 1}{place}, weight {weight}: {' '.join(map(str, [*literals, 0]))}")
    status = "OPTIMUM FOUND" if optimal else "SATISFIABLE"
    return "\n".join([*lines, f"s {status}", f"o {problem.tab(values).cost}", f"v {as_text(values)}", ""])


def write_wcnf(source: BoardSource) -> str:
    """The board itself, for any solver."""
    rows = (["h" if weight == HARD else weight, *literals, 0] for literals, weight in source.problem.listed())
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)
