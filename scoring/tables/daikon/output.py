"""What real Daikon printed, as findings."""

import re
from collections.abc import Iterator
from itertools import islice

from scoring.assertions.evaluation import checker
from scoring.assertions.formulas import congruence, for_all, for_some, one_of, shifted, spare_variables
from scoring.assertions.tree import Node, all_of, any_of, free_names, make, var
from scoring.detectors.protocol import Finding
from scoring.level import Loop, SampledLevel
from scoring.tables.daikon.export import point_name
from scoring.tables.daikon.terms import Expression, Inexpressible, Stretch, Vocabulary

_CHATTER = ("Daikon version", "Reading declaration", "Processing trace", "Exiting Daikon", "(read ", "Warning:")
_MOST_LISTED_ELEMENTS = 64
_LONGEST_LINE = 10_000


def read_daikon_output(text: str, level: SampledLevel) -> tuple[list[Finding], list[str]]:
    """The findings for this level's points, and each line about them that is left out, with the reason."""
    findings, left_out = [], []
    sections = list(sections_of(text, level))
    if not sections:
        points = ", ".join(point_name(level, loop) for loop in level.loops)
        return [], [f"The file has none of this level's points. An exported trace calls them {points}."]
    for loop, heading, lines in sections:
        translator = Translator(loop)
        for line in lines:
            try:
                if re.search(r":::EXIT\d|;condition=", heading):
                    raise Inexpressible("it speaks of only some of the point's rows")
                findings.append(Finding(loop.number, translator.finding(line)))
            except Inexpressible as reason:
                left_out.append(f"{loop.name}: {line if len(line) <= 120 else f'{line[:120]}...'} ({reason})")
    return list(dict.fromkeys(findings)), left_out


def sections_of(text: str, level: SampledLevel) -> Iterator[tuple[Loop, str, list[str]]]:
    """The level's loops that the output speaks of, each with its heading and its lines."""
    sections: dict[str, list[str]] = {}
    heading = ""
    for line in map(str.strip, text.splitlines()):
        if ":::" in line and '"' not in line.partition(":::")[0]:
            heading = line
        elif line.strip("=") and not line.startswith(_CHATTER) and not re.match(r"\[[\d:.T -]+(\s?[AP]M)?\]", line):
            sections.setdefault(heading, []).append(line)
    loops = {name: loop for loop in level.loops for name in (loop.name, point_name(level, loop))}
    # Daikon's own converter for CSV files names their one point :::POINT.
    if len(level.loops) == len(sections) == 1 and (not heading or heading.endswith(":::POINT")):
        loops[heading] = level.loops[0]
    for heading, lines in sections.items():
        if loop := loops.get(re.sub(r"(?<=:::EXIT)\d+|;condition=.*", "", heading)):
            yield loop, heading, lines


class Translator:
    def __init__(self, loop: Loop) -> None:
        self._loop, self._vocabulary = loop, Vocabulary(loop.scope)
        self._k, self._j = islice(spare_variables(loop.scope), 2)

    def finding(self, line: str) -> Node:
        formula = self.formula(line)
        holds = checker(formula, self._loop.scope)
        if any(holds(row.state) is False for row in self._loop.rows):
            raise Inexpressible("one of the level's rows breaks it")
        return formula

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
