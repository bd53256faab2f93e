"""Z3's Spacer, asked for invariants that prove the goal. Its answers are only suggestions, and are checked.

Where the program reads arrays, an invariant also speaks of one position, which may be any, and of the elements there.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import compress, product
from typing import Any

from scoring import budgets
from scoring.assertions.formulas import spare_variables
from scoring.assertions.translation.logic import Bindings, Meaning, assumed, translate
from scoring.assertions.translation.terms import NO, Symbol, Term, both, call, negation, reach, unknown, use
from scoring.assertions.tree import Node, all_of, free_names, make, split, var, walk
from scoring.budgets import LIGHT, NORMAL, Deadline
from scoring.detectors.protocol import Finding, Scene
from scoring.detectors.spacer_rules import HornRule
from scoring.detectors.spacer_terms import Untranslatable, to_tree
from scoring.programs.form import Assert, Head, Program, Store
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.obligations import Arrival, Cut
from scoring.programs.proofs.prover import Prover
from scoring.programs.proofs.symbolic import SymbolicState
from scoring.programs.proofs.unrolling import inputs_breaking_goal
from scoring.solver.entailment import Hardness, hardness
from scoring.solver.process import Stopped
from scoring.solver.queries import bare_z3, expressions, mentions, solve

# Without inlining and slicing, the answer speaks of each loop's own variables, with no quantifiers.
_OPTIONS = (
    "(set-option :fp.spacer.global true)(set-option :fp.xform.slice false)(set-option :fp.xform.inline_eager false)"
    "(set-option :fp.xform.inline_linear false)(set-option :fp.xform.subsumption_checker false)"
)
_POSITION = unknown("position!")
_MOST_INSTANCES, _MOST_OPTIONAL_CUTS = 5, 6


def detect(scene: Scene) -> Iterator[Finding]:
    program = scene.level.program
    if program is None or scene.level.refutation is not None:
        return
    houdini = Houdini(Prover(program))
    if not houdini.prover.obligations.hazards:
        return
    proved, obligations = [Claim(each.loop, each.formula) for each in scene.proved], houdini.prover.obligations
    if houdini.support([], LIGHT, scene.deadline) is not None:
        return
    # Spacer seldom copes with a product of two variables, and then only at once.
    points = [each.point for each in obligations.arrivals] + [
        each.point.given(each.broken) for each in obligations.hazards
    ]
    terms = [
        *(term for point in points for term in point.path),
        *mentions([value for each in obligations.arrivals for value in each.columns.values()]),
    ]
    numbers = (x.value for each in obligations.arrivals for x in each.columns.values() if isinstance(x.value, Term))
    reads_arrays = _reads_arrays([*(term for point in points for term in point.path), *numbers])
    share = 0.2 if any(term.nonlinear for term in terms) else 1
    attempts: list[tuple[list[Claim], float]] = [] if reads_arrays else [([], float(budgets.HORN_UNAIDED) * share)]
    is_open = houdini.prover.gives_goal(proved, LIGHT, scene.deadline.within(budgets.HORN_NEEDED)).status != "holds"
    if is_open:
        attempts.append((proved, (float(budgets.HORN_ARRAYS) if reads_arrays else scene.deadline.left) * share))
    for aid, seconds in attempts:
        deadline = scene.deadline.within(seconds)
        found = _Clauses(houdini.prover, aid, reads_arrays).solve(scene, deadline)
        needed = houdini.support([*found, *aid], NORMAL, Deadline(budgets.HORN_CONFIRMED)) if found else None
        if needed is not None or scene.suspects:
            yield from (Finding(each.loop, each.formula, needs_proof=True) for each in found if each in (needed or ()))
            return
    # The brief try on a goal that is proved already is not the budget, so its end is not worth reporting.
    if is_open:
        deadline.check()


def _reads_arrays(terms: Sequence[Term]) -> bool:
    return any(symbol.parameters and not symbol.name.startswith("f.") for symbol in reach(terms, {}))


def _arguments(program: Program, positions: Mapping[int, Node]) -> dict[int, list[Node]]:
    """For each loop, what its invariant may use. A loop's earlier values are there only if the goal has them."""
    in_goal = frozenset[str]().union(*(free_names(each.condition) for each in program.code if isinstance(each, Assert)))
    # An element that the code writes by its number serves as a variable.
    fixed = {each.target: each.index for each in program.code if isinstance(each, Store) and each.index.op == "int"}
    found = {}
    for head in (each for each in program.code if isinstance(each, Head)):
        named = list(zip(program.scopes[head.loop].columns, head.variables, strict=True))
        is_exit = program.scopes[head.loop].point == "exit"
        columns = [column for column, name in named if not column.earlier or name in in_goal or is_exit]
        terms = found[head.loop] = [var(each.name) for each in columns if each.kind == "integer"]
        arrays = [var(each.name) for each in columns if each.kind == "array"]
        if arrays and (position := positions.get(head.loop)):
            terms += [position, *(make("len", each) for each in arrays)]
            terms += [make("index", var(x.name), fixed[name]) for x, name in named if name in fixed]
            terms += [make("index", each, position) for each in arrays]
    return found


class _Clauses:
    """The program's obligations as Horn clauses, each from the last head that its path passed.

    A call says nothing of its caller's variables, so where there are calls a clause is from all the heads of its path.
    """

    def __init__(self, prover: Prover, aid: Sequence[Claim], with_arrays: bool) -> None:
        self.program, self.obligations, self.with_arrays = prover.program, prover.obligations, with_arrays
        self.positions = {loop: next(spare_variables(scope)) for loop, scope in self.program.scopes.items()}
        self.aid = [claim for claim in aid if hardness(claim.formula) == Hardness.LINEAR]
        self.arguments = _arguments(self.program, self.positions if with_arrays else {})
        self.invariants = {
            loop: Symbol(f"inv{loop}", "Bool", tuple(map(repr, terms))) for loop, terms in self.arguments.items()
        }

    def solve(self, scene: Scene, deadline: Deadline) -> list[Claim]:
        visits = None
        with suppress(Stopped, Untranslatable):
            question = f"{_OPTIONS}{self.text()}(check-sat)"
            with bare_z3() as process:
                status = process.ask(question, deadline.left).strip()
                if status == "sat":
                    return list(self.claims(expressions(process.ask("(get-model)", budgets.Z3_READING))[0]))
                # One position at a time cannot say everything, so with arrays a refutation seldom stands for a run.
                if status == "unsat" and not self.with_arrays:
                    proof = process.ask(f"(reset)(set-option :produce-proofs true){question}(get-proof)", deadline.left)
                    visits = proof.count("hyper-res")
        # Spacer's refutation lists the heads that a run visits. Unrolling that far gives the run's inputs.
        if visits is not None and (script := inputs_breaking_goal(self.program, visits + 1)) is not None:
            scene.suspects.append(script)
        return []

    def claims(self, model: list[Any]) -> Iterator[Claim]:
        for _, name, parameters, _, body in model:
            if match := re.fullmatch(r"inv(\d+)", name):
                loop = int(match[1])
                names = {parameter: term for (parameter, _), term in zip(parameters, self.arguments[loop], strict=True)}
                yield from (Claim(loop, self.everywhere(loop, part)) for part in split(to_tree(body, names)))

    def everywhere(self, loop: int, part: Node) -> Node:
        """A lemma about the position, as a claim of all positions within the arrays that it reads."""
        position = self.positions[loop]
        if position.name not in free_names(part):
            return part
        read = [node for node in walk(part) if node.op == "index" and node.args[1] == position]
        read = read or self.arguments[loop][-1:]
        inside = [make("<=", 0, position), *dict.fromkeys(make("<", position, make("len", x.args[0])) for x in read)]
        return make("forall", make("==>", all_of(inside), part), value=position.name)

    def text(self) -> str:
        ends: list[tuple[SymbolicState, Arrival | None]] = [(each.point, each) for each in self.obligations.arrivals]
        ends += [(each.point.given(each.broken), None) for each in self.obligations.hazards]
        clauses = [self.clause(cuts, body, arrival) for point, arrival in ends for cuts, body in self.bodies(point)]
        return "".join(["(set-logic HORN)", *(each.command for each in self.invariants.values()), *clauses])

    def invariant(self, loop: int, columns: Bindings, position: Term) -> Term:
        bindings = {**columns, self.positions[loop].name: Meaning(position)}
        return use(self.invariants[loop], *(translate(each, bindings).number for each in self.arguments[loop]))

    def bodies(self, point: SymbolicState) -> Iterator[tuple[list[Cut], Term]]:
        if self.program.procedures:
            yield from self.bodies_with_calls(point)
            return
        if (start := both(*point.path, call("=", point.last_head, -1))) is not NO and not point.surely_passed:
            yield [], start
        for head in sorted(point.passed):
            cut, last = self.obligations.cuts[head], call("=", point.last_head, head)
            if last is not NO:
                yield [cut], both(last, *point.path, *self.known_at(cut))

    def bodies_with_calls(self, point: SymbolicState) -> Iterator[tuple[list[Cut], Term]]:
        sure = [self.obligations.cuts[head] for head in sorted(point.surely_passed)]
        maybe = [self.obligations.cuts[head] for head in sorted(point.passed - point.surely_passed)]
        maybe = maybe[-_MOST_OPTIONAL_CUTS:]
        for reached in product((False, True), repeat=len(maybe)):
            ways = [cut.reached if is_in else negation(cut.reached) for cut, is_in in zip(maybe, reached, strict=True)]
            if solve([*point.path, *ways], effort=LIGHT // 10).status != "unsat":
                cuts = [*sure, *compress(maybe, reached)]
                yield cuts, both(*ways, *point.path, *(term for cut in cuts for term in self.known_at(cut)))

    def known_at(self, cut: Cut) -> list[Term]:
        """Facts about elements are left out, since each read would call for one more instance of the invariant."""
        known = [assumed(claim.formula, cut.columns) for claim in self.aid if claim.loop == cut.loop]
        return [term for term in known if not _reads_arrays([term])]

    def clause(self, cuts: Sequence[Cut], body: Term, arrival: Arrival | None) -> str:
        """The invariant of each cut is assumed at each position that the clause reads."""
        rule = HornRule(self.invariants.values())
        head = rule.written(self.invariant(arrival.loop, arrival.columns, _POSITION) if arrival else NO)
        parts = [rule.written(body)]
        indices = rule.indices[:_MOST_INSTANCES] or [_POSITION]
        parts[:0] = dict.fromkeys(rule.written(self.invariant(x.loop, x.columns, at)) for x in cuts for at in indices)
        return rule.text(parts, head)
