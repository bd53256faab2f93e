"""Z3's Spacer, asked for invariants that prove the goal. Its answers are only suggestions, and are checked."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from scoring import budgets
from scoring.assertions.translation.logic import Bindings, assumed
from scoring.assertions.translation.terms import NO, Symbol, Term, both, call, reach, use
from scoring.assertions.tree import free_names, split, var
from scoring.budgets import LIGHT, NORMAL, Deadline
from scoring.detectors.protocol import Finding, Scene
from scoring.detectors.spacer_terms import Untranslatable, to_tree
from scoring.programs.form import Assert, Head, Program
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.houdini import Houdini
from scoring.programs.proofs.prover import Prover
from scoring.programs.proofs.symbolic import SymbolicState
from scoring.programs.proofs.unrolling import inputs_breaking_goal
from scoring.solver.entailment import Hardness, hardness
from scoring.solver.process import Stopped, Z3Process
from scoring.solver.queries import expressions, mentions

# Without inlining and slicing, the answer speaks of each loop's own variables, with no quantifiers.
_OPTIONS = (
    "(set-option :fp.spacer.global true)(set-option :fp.xform.slice false)(set-option :fp.xform.inline_eager false)"
    "(set-option :fp.xform.inline_linear false)(set-option :fp.xform.subsumption_checker false)"
)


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
    share = 0.2 if any(term.nonlinear for term in terms) else 1
    attempts: list[tuple[list[Claim], float]] = [([], float(budgets.HORN_UNAIDED) * share)]
    if houdini.prover.gives_goal(proved, LIGHT, scene.deadline.within(budgets.HORN_NEEDED)).status != "holds":
        attempts.append((proved, scene.deadline.left * share))
    for aid, seconds in attempts:
        deadline = scene.deadline.within(seconds)
        found = _Clauses(houdini.prover, aid).solve(scene, deadline)
        needed = houdini.support([*found, *aid], NORMAL, Deadline(budgets.HORN_CONFIRMED)) if found else None
        if needed is not None or scene.suspects:
            yield from (Finding(each.loop, each.formula, needs_proof=True) for each in found if each in (needed or ()))
            return
    # The brief try on a goal that is proved already is not the budget, so its end is not worth reporting.
    if len(attempts) > 1:
        deadline.check()


def _arguments(program: Program) -> dict[int, list[str]]:
    """For each loop, the columns that its invariant may use: integers, and earlier values only if the goal has them."""
    in_goal = frozenset[str]().union(*(free_names(each.condition) for each in program.code if isinstance(each, Assert)))
    return {
        head.loop: [
            column.name
            for column, name in zip(program.scopes[head.loop].columns, head.variables, strict=True)
            if column.kind == "integer" and (not column.earlier or name in in_goal)
        ]
        for head in program.code
        if isinstance(head, Head)
    }


class _Clauses:
    """The program's obligations as Horn clauses, each from the last head that its path passed."""

    def __init__(self, prover: Prover, aid: Sequence[Claim]) -> None:
        self.program, self.obligations = prover.program, prover.obligations
        self.aid = [claim for claim in aid if hardness(claim.formula) == Hardness.LINEAR]
        self.arguments = _arguments(self.program)
        self.invariants = {loop: Symbol(f"inv{loop}", "Bool", tuple(names)) for loop, names in self.arguments.items()}

    def solve(self, scene: Scene, deadline: Deadline) -> list[Claim]:
        try:
            text = self.text()
        except Untranslatable:
            return []
        process = Z3Process()
        try:
            status = process.ask(f"{_OPTIONS}{text}(check-sat)", deadline.left).strip()
            if status == "sat":
                return list(self.claims(expressions(process.ask("(get-model)", budgets.Z3_READING))[0]))
            if status == "unsat":
                self.suspect(scene, process, text, deadline)
        except (Stopped, Untranslatable):
            pass
        finally:
            process.close()
        return []

    def suspect(self, scene: Scene, process: Z3Process, text: str, deadline: Deadline) -> None:
        """Spacer's refutation lists the heads that a run visits. Unrolling that far gives the run's inputs."""
        question = f"(reset)(set-option :produce-proofs true){_OPTIONS}{text}(check-sat)(get-proof)"
        visits = process.ask(question, deadline.left).count("hyper-res")
        script = inputs_breaking_goal(self.program, visits + 1)
        if script is not None:
            scene.suspects.append(script)

    def claims(self, model: list[Any]) -> Iterator[Claim]:
        for _, name, parameters, _, body in model:
            if match := re.fullmatch(r"inv(\d+)", name):
                columns = map(var, self.arguments[int(match[1])])
                names = {parameter: column for (parameter, _), column in zip(parameters, columns, strict=True)}
                yield from (Claim(int(match[1]), part) for part in split(to_tree(body, names)))

    def text(self) -> str:
        ends = [(each.point, self.invariant(each.loop, each.columns)) for each in self.obligations.arrivals]
        ends += [(each.point.given(each.broken), NO) for each in self.obligations.hazards]
        clauses = [self.clause(body, head) for point, head in ends for body in self.bodies(point)]
        return "".join(["(set-logic HORN)", *(each.command for each in self.invariants.values()), *clauses])

    def invariant(self, loop: int, columns: Bindings) -> Term:
        return use(self.invariants[loop], *(columns[name].number for name in self.arguments[loop]))

    def bodies(self, point: SymbolicState) -> Iterator[Term]:
        if (start := both(*point.path, call("=", point.last_head, -1))) is not NO and not point.surely_passed:
            yield start
        for head in sorted(point.passed):
            cut = self.obligations.cuts[head]
            known = [assumed(claim.formula, cut.columns) for claim in self.aid if claim.loop == cut.loop]
            # Facts about arrays are left out, so that an array that the goal does not need is no obstacle.
            known = [term for term in known if not any(symbol.parameters for symbol in reach([term], {}))]
            last = call("=", point.last_head, head)
            if last is not NO:
                yield both(self.invariant(cut.loop, cut.columns), last, *point.path, *known)

    def clause(self, body: Term, head: Term) -> str:
        symbols = reach([body, head], {each.name: each for each in self.invariants.values()})
        if any(symbol.parameters and not symbol.name.startswith("f.") for symbol in symbols):
            raise Untranslatable
        # A function that Spacer does not know may take any value.
        unknowns = [each for each in symbols if not each.parameters and (each.body is None or each.application)]
        lets = [f"(let (({each.name} {each.body.text})) " for each in symbols if each.body and each not in unknowns]
        axioms = " ".join(each.axiom for each in unknowns)
        variables = "(unused Int)" + "".join(f"({each.name} {each.sort})" for each in unknowns)
        rule = f"(=> (and {body.text} {axioms}) {head.text})"
        return f"(assert (forall ({variables}) {''.join(lets)}{rule}{')' * len(lets)}))"
