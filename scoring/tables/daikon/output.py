"""What real Daikon printed, as findings. Assertions as `judge --file` reads them may stand among it, or alone."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice

from scoring import budgets
from scoring.assertions.aiming import aimed
from scoring.assertions.fitting import read
from scoring.assertions.formulas import congruence, for_all, for_some, one_of, shifted, spare_variables
from scoring.assertions.tree import COMPARISONS, Node, all_of, any_of, free_names, make, var, walk
from scoring.budgets import Deadline
from scoring.detectors.outside.hearing import try_on_rows
from scoring.detectors.protocol import Finding
from scoring.errors import InvalidAssertion
from scoring.level import Loop, SampledLevel
from scoring.tables.daikon.export import point_name
from scoring.tables.daikon.terms import Expression, Inexpressible, Stretch, Vocabulary

_CHATTER = ("Daikon version", "Reading declaration", "Processing trace", "Exiting Daikon", "(read ", "Warning:")
_CHAINED = (COMPARISONS, {"==>"})
_MOST_LISTED_ELEMENTS = 64
_LONGEST_LINE = 10_000
_LONGEST_SHOWN = 120


def read_daikon_output(text: str, level: SampledLevel) -> tuple[list[Finding], list[str]]:
    """The findings for this level's points, and each line about them that is left out, with the reason."""
    findings, left_out, translators = [], [], cache(Translator)
    for loop, heading, line in lines_about(text, level):
        if isinstance(loop, int):
            left_out.append(f"{line[:_LONGEST_SHOWN]} (there is no loop {loop})")
            continue
        try:
            finding = Finding(loop.number, _formula(line, heading, loop, translators), line=line)
        except (Inexpressible, InvalidAssertion) as reason:
            left_out.append(left_out_line(loop, line, str(reason)))
            continue
        heard = try_on_rows(finding, level, Deadline(budgets.IMPORTED_LINE))
        if heard.finding and not heard.reason:
            findings.append(heard.finding)
        else:
            left_out.append(left_out_line(loop, line, heard.reason))
    if not findings and not left_out and ":::" in text:
        points = ", ".join(point_name(level, loop) for loop in level.loops)
        return [], [f"The file has none of this level's points. An exported trace calls them {points}."]
    return list(dict.fromkeys(findings)), left_out


def left_out_line(loop: Loop, line: str, reason: str) -> str:
    return f"{loop.name}: {line if len(line) <= _LONGEST_SHOWN else f'{line[:_LONGEST_SHOWN]}...'} ({reason})"


def lines_about(text: str, level: SampledLevel) -> Iterator[tuple[Loop | int, str, str]]:
    """Each line that is meant for this level: its loop, or the number of one that it lacks, and Daikon's heading."""
    lines, heading = [], ""
    for line in map(str.strip, text.splitlines()):
        if ":::" in line and '"' not in line.partition(":::")[0]:
            heading = line
        elif line.strip("=") and not line.startswith(_CHATTER) and not re.match(r"\[[\d:.T -]+(\s?[AP]M)?\]", line):
            lines.append((heading, line))
    points = {"": 1} | {name: loop.number for loop in level.loops for name in (loop.name, point_name(level, loop))}
    # Daikon's own converter for CSV files names their one point :::POINT.
    if len(level.loops) == len({each for each, _ in lines if each}) == 1 and heading.endswith(":::POINT"):
        points[heading] = level.loops[0].number
    for heading, line in lines:
        if point := points.get(re.sub(r"(?<=:::EXIT)\d+|;condition=.*", "", heading)):
            number = aimed(line, point)[0]
            yield level.loop(number) if number in level.scopes else number, heading, line


def _formula(line: str, heading: str, loop: Loop, translators: Callable[[Loop], "Translator"]) -> Node:
    """The line in a player's notation or in Daikon's. The likelier is tried first, and gives the reason."""
    if re.search(r":::EXIT\d|;condition=", heading):
        raise Inexpressible("it speaks of only some of the point's rows")
    text = aimed(line)[1]
    readers: list[Callable[[str], Node]] = [partial(read, scope=loop.scope), translators(loop).formula]
    # Only Daikon's reading skips missing values, and counts a negative index from the end.
    if heading or re.search(r"\[-\d+\]", text) or any(each.may_be_missing for each in loop.scope.columns):
        readers.reverse()
    try:
        return readers[0](text)
    except (Inexpressible, InvalidAssertion):
        with suppress(Inexpressible, InvalidAssertion):
            return readers[1](text)
        raise


class Translator:
    def __init__(self, loop: Loop) -> None:
        self._loop, self._vocabulary = loop, Vocabulary(loop.scope)
        self._k, self._j = islice(spare_variables(loop.scope), 2)

    def formula(self, line: str) -> Node:
        """Daikon skips the samples on which a variable is missing, so the formula does too."""
        if len(line) > _LONGEST_LINE:
            raise Inexpressible("it is too long")
        formula = self._claim(" ".join(line.split()).removesuffix(" (elementwise)"))
        named = free_names(formula)
        gaps = [column for column in self._loop.scope.columns if column.may_be_missing and column.name in named]
        return make("==>", all_of(make("defined", var(column.name)) for column in gaps), formula) if gaps else formula

    def _claim(self, line: str) -> Node:
        if '"' in line:
            raise Inexpressible("it speaks of text")
        if line.endswith("(lexically)"):
            raise Inexpressible("assertions do not order arrays")
        if line.endswith("has only one value"):
            raise Inexpressible("it does not say which value")
        if found := re.fullmatch(r"(\S+) (?:== (\[.*\])|one of \{ (\[.*\]) \})", line):
            stretch = self._stretch(found[1])
            return any_of(_listed(stretch, each) for each in re.findall(r"\[(.*?)\]", found[2] or found[3]))
        if found := re.fullmatch(r"(\S+) (?:sorted by ([<>]=?)|elements are equal)", line):
            stretch = self._stretch(found[1])
            pair = make(found[2] or "==", stretch.at(self._k), stretch.at(shifted(self._k, 1)))
            return for_all(self._k, stretch.start, shifted(stretch.end, -1), pair)
        if found := re.fullmatch(r"(\S+) contains no duplicates", line):
            stretch = self._stretch(found[1])
            differ = for_all(self._j, stretch.start, self._k, make("!=", stretch.at(self._j), stretch.at(self._k)))
            return for_all(self._k, stretch.start, stretch.end, differ)
        if found := re.fullmatch(r"(\S+) in (\S+)", line):
            return self._member(self._single(found[1]), self._stretch(found[2]))
        if found := re.fullmatch(r"(\S+) is the reverse of (\S+)", line):
            first, second = self._stretch(found[1]), self._stretch(found[2])
            steps = self._k if first.is_whole else make("-", self._k, first.start)
            mirrored = second.at(make("-", shifted(second.end, -1), steps))
            return self._throughout([first, second], make("==", first.at(self._k), mirrored))
        if found := re.fullmatch(r"(\S+) == (min|max)\((\S+)\)", line):
            extreme, stretch = self._single(found[1]), self._stretch(found[3])
            bound = make("<=" if found[2] == "max" else ">=", stretch.at(self._k), extreme)
            return make("&&", self._throughout([stretch], bound), self._member(extreme, stretch))
        return self._of_elements(line.replace(" elements", "", 1))

    def _of_elements(self, line: str) -> Node:
        """A claim about integers, where each array stands for its elements in turn."""
        if found := re.fullmatch(r"(\S+) one of \{ (.*) \}", line):
            subject = self._parse(found[1])
            claim = one_of(subject.node, _integers(found[2]))
        elif found := re.fullmatch(r"(\S+) is (a power of 2|boolean)", line):
            subject = self._parse(found[1])
            claim = one_of(subject.node, [0, 1]) if found[2] == "boolean" else make("pow2", subject.node)
        elif found := re.fullmatch(r"(\S+) (==|!=) (-?\d{1,19}) \(mod ([1-9]\d{0,18})\)", line):
            subject = self._parse(found[1])
            claim = make(found[2], *congruence(subject.node, int(found[3]), int(found[4])).args)
        else:
            subject = self._parse(line)
            claim = subject.node
            # Daikon prints no chains, so `0 <= i <= n` is a player's, and means something else there.
            if any({each.op, each.args[0].op} <= kind for each in walk(claim) if each.args for kind in _CHAINED):
                raise Inexpressible("its form is not one that Daikon prints")
            if subject.stretches and claim.op in ("==>", "<==>", "&&", "||"):
                raise Inexpressible("it puts a condition on whole arrays")
            wholes = tuple(stretch.at(self._k) for stretch in subject.stretches if stretch.is_whole)
            if claim.op == "==" and claim.args == wholes:
                return make("==", *(stretch.array for stretch in subject.stretches))
        return self._throughout(subject.stretches, claim) if subject.stretches else claim

    def _throughout(self, stretches: list[Stretch], claim: Node) -> Node:
        first, *others = stretches
        lengths = [make("==", first.length, other.length) for other in others if other.length != first.length]
        return all_of([*lengths, for_all(self._k, first.start, first.end, claim)])

    def _member(self, value: Node, stretch: Stretch) -> Node:
        return for_some(self._k, stretch.start, stretch.end, make("==", stretch.at(self._k), value))

    def _parse(self, text: str) -> Expression:
        return Expression(text, self._vocabulary, self._k)

    def _single(self, text: str) -> Node:
        expression = self._parse(text)
        if expression.stretches:
            raise Inexpressible(f"{text} is not one integer")
        return expression.node

    def _stretch(self, text: str) -> Stretch:
        expression = self._parse(text)
        if len(expression.stretches) != 1 or expression.node.op != "index":
            raise Inexpressible(f"{text} is not an array")
        return expression.stretches[0]


def _integers(text: str) -> list[int]:
    words = [{"null": "0", "false": "0", "true": "1"}.get(word, word) for word in text.replace(",", " ").split()]
    if not all(re.fullmatch(r"-?[0-9]{1,19}L?", word) for word in words):
        raise Inexpressible("its values are not integers")
    return [int(word.removesuffix("L")) for word in words]


def _listed(stretch: Stretch, text: str) -> Node:
    values = _integers(text)
    length = make("==", stretch.length, len(values))
    if len(values) <= _MOST_LISTED_ELEMENTS:
        cells = (make("==", stretch.at(shifted(stretch.start, place)), value) for place, value in enumerate(values))
        return all_of([length, *cells])
    raise Inexpressible(f"it lists more than {_MOST_LISTED_ELEMENTS} elements")
