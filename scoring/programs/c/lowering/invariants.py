"""The file's own loop annotations and lemmas. They are claims to be tried, so none is believed and none is refused."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from scoring.assertions.expansion import HERE
from scoring.assertions.formulas import spare_variables
from scoring.assertions.scope import Scope, at, earlier
from scoring.assertions.tree import TRUE, Node, all_of, any_of, free_names, make, var
from scoring.errors import InvalidAssertion
from scoring.programs.c.acsl.terms import Reader
from scoring.programs.c.annotations import Clause
from scoring.programs.c.lowering.acsl import LABELS, meaning, written_out
from scoring.programs.c.lowering.draft import Draft, LoopSite
from scoring.programs.c.lowering.listed import listed_in, unchanged
from scoring.programs.form import OwnInvariant, OwnMeasure, Program

TRUSTED = "The file's lemmas and axioms are used without proof, as --trust-lemmas asks."


def with_own_claims(program: Program, draft: Draft, sites: Mapping[int, LoopSite]) -> Program:
    """Its scopes gain the file's definitions too."""
    scopes = {
        number: replace(
            scope,
            definitions=draft.logic.seen_from(sites[number].names),
            types=draft.logic.types_in(sites[number].names),
        )
        for number, scope in program.scopes.items()
    }
    loops = {number: _Loop(number, sites[number], scope, draft) for number, scope in scopes.items()}
    invariants, measures, assigns = [], list(_decreases(draft, scopes)), dict[int, list[Clause]]()
    is_asked = program.options.termination or program.options.own
    for number, clause in loop_clauses(draft, sites):
        if clause.keyword == "loop invariant":
            invariants.append(loops[number].invariant(clause))
            continue
        if clause.keyword == "loop variant":
            measures.append(loops[number].measure(clause))
        if clause.keyword == "loop assigns" and program.options.own and not clause.behaviors:
            assigns.setdefault(number, []).append(clause)
        elif clause.keyword != "loop variant" or not (is_asked and measures[-1].parts):
            draft.notice(f'The "{clause.keyword}" clause on line {clause.line} is not checked.')
    lemmas, notices = draft.logic.lemmas(program.options.trust_lemmas)
    for notice in notices + [TRUSTED] * any(each.trusted for each in lemmas):
        draft.notice(notice)
    return replace(
        program,
        scopes=scopes,
        own_invariants=tuple(invariants),
        own_frames=tuple(loops[number].frame(clauses) for number, clauses in assigns.items()),
        own_measures=tuple(measures),
        lemmas=tuple(lemmas),
    )


def _decreases(draft: Draft, scopes: Mapping[int, Scope]) -> Iterator[OwnMeasure]:
    """The `decreases` of each recursive function, at its entry."""
    for number, scope in scopes.items():
        if scope.point == "entry" and scope.is_recursive and scope.function in draft.measures:
            clause, parts = draft.measures[scope.function]
            fits = all(free_names(each) <= scope.positions.keys() for each in parts)
            yield OwnMeasure(number, clause.text, parts if fits else (), clause.line)


def loop_clauses(draft: Draft, sites: Mapping[int, LoopSite]) -> Iterator[tuple[int, Clause]]:
    """An annotation belongs to the next loop of its function or, where it follows them all, to the last."""
    unit = draft.unit
    loops = sorted(
        (unit.tokens[unit.place(site.node)].offset, number) for number, site in sites.items() if site.point == "loop"
    )
    for annotation in (each for each in unit.annotations if each.is_for_loop):
        near = [each for each in loops if unit.is_within(sites[each[1]].function, annotation.start)]
        if annotation.trails:
            near = [each for each in near if each[0] <= annotation.start][-1:]
        for clause in annotation.clauses if near else ():
            yield next((number for offset, number in near if offset >= annotation.end), near[-1][1]), clause


@dataclass(frozen=True)
class _Loop:
    number: int
    site: LoopSite
    scope: Scope
    draft: Draft

    @property
    def reader(self) -> Reader:
        return self.draft.logic.reader(self.site.names)

    def invariant(self, clause: Clause) -> OwnInvariant:
        formula = None
        try:
            formula = self._meaning(self._in_behaviors(clause, self._written(clause)))
        except InvalidAssertion as error:
            self._ignore(clause, error)
        return OwnInvariant(self.number, f"loop invariant {clause.text}", formula, clause.line)

    def measure(self, clause: Clause) -> OwnMeasure:
        try:
            parts = tuple(self._meaning(self.reader.written(each)) for each in self.reader.terms(clause.words))
        except InvalidAssertion:
            parts = ()
        return OwnMeasure(self.number, clause.text, parts, clause.line)

    def frame(self, clauses: Sequence[Clause]) -> OwnInvariant:
        formula = None
        try:
            places = [self._written_out(each) for clause in clauses for each in self.reader.locations(clause.words)]
            formula = all_of(self._unchanged(places))
        except InvalidAssertion as error:
            self._ignore(clauses[0], error)
        text = f"loop assigns {', '.join(each.text for each in clauses)}"
        return OwnInvariant(self.number, text, formula, clauses[0].line)

    def _unchanged(self, places: Sequence[Node]) -> Iterator[Node]:
        listed = [each for place in places for each in listed_in(place, self.scope, self._fitted, pointers=True)]
        k = next(spare_variables(self.scope))
        for column in (each for each in self.scope.columns if each.changes and not each.earlier):
            before = var(at(column.name, "LoopEntry"))
            if (kept := unchanged(column.name, before, k if column.kind == "array" else None, listed)) != TRUE:
                yield kept

    def _in_behaviors(self, clause: Clause, written: Node) -> Node:
        clauses = self.draft.unit.functions[self.site.function].clauses if clause.behaviors else []
        cases = []
        for name in clause.behaviors:
            if not (own := [each for each in clauses if each.behaviors == (name,)]):
                raise InvalidAssertion(f'there is no behaviour "{name}".')
            assumed = all_of(self._written(each) for each in own if each.keyword == "assumes")
            cases.append(make("at", assumed, value="Pre"))
        return make("==>", any_of(cases), written) if cases else written

    def _written(self, clause: Clause) -> Node:
        return self.reader.written(self.reader.syntax(clause.words))

    def _written_out(self, written: Node) -> Node:
        labels = {found[1]: found[1] for found in map(earlier, self.site.earlier) if found}
        labels |= LABELS | {"LoopCurrent": HERE}
        return written_out(written, self.site.names, self.scope, self.draft, labels)

    def _fitted(self, whole: Node) -> Node:
        return meaning(whole, self.site.names, self.scope, self.draft, count().__next__)

    def _meaning(self, written: Node) -> Node:
        return self._fitted(self._written_out(written))

    def _ignore(self, clause: Clause, error: InvalidAssertion) -> None:
        self.draft.notice(f"The {clause.keyword} on line {clause.line} cannot be read, and is ignored: {error}")
