"""Why a proof fails, as players see it: the step that breaks it, and the tree of each obligation's paths."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial

from scoring import budgets
from scoring.assertions.causes import cause_of, has_details
from scoring.assertions.notation.printing import to_c
from scoring.assertions.scope import Column, Scope, Value
from scoring.assertions.translation.terms import YES, Term, both
from scoring.assertions.tree import Node, all_of, fold, free_names, make, opposite, split, var, with_args
from scoring.budgets import LIGHT, Deadline
from scoring.judging.display import shown_cause, shown_failure
from scoring.judging.moves import Json
from scoring.programs.form import POSITION, TEMPORARY, Assert, Assign, Branch, Choose, Head, Store, expressions_of
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.failures import Failure
from scoring.programs.proofs.obligations import Arrival, span_of
from scoring.programs.proofs.paths import Ask, Paths, PathTree
from scoring.programs.proofs.prover import Check, Prover
from scoring.programs.proofs.symbolic import Hazard
from scoring.programs.proofs.termination.claims import TerminationClaim, does_not_fall
from scoring.programs.proofs.termination.measures import steps

_MOST_PLACES, _LONGEST_TEXT = 6, 120
# A count of paths stops here, where JavaScript can still hold it.
_MOST_COUNTED = 10**9
_DEFINED = "no overflow, zero divisor or bad index"
_ARRIVALS = {
    ("loop", "entry"): "into the loop",
    ("loop", "preserved"): "round the loop",
    ("entry", "entry"): "to the call",
    ("entry", "preserved"): "to the recursive call",
    ("exit", "entry"): "to the return",
}


class Explanation:
    """Of one result. Its questions to the solver share one budget, and a path that it has no time for is `unknown`."""

    def __init__(
        self,
        prover: Prover,
        hypotheses: Iterable[Claim],
        seconds: budgets.Share = budgets.EXPLAINING,
        effort: int = LIGHT,
    ) -> None:
        self.prover, self.program, self.hypotheses = prover, prover.program, list(hypotheses)
        self._effort, self._deadline = effort, Deadline(seconds)

    def step(self, failure: Failure, loop: int, formula: Node | None = None, also: Sequence[Node] = ()) -> Json:
        """The failure of a formula at a loop, or else of the goal, with the earlier values that `also` names."""
        scopes = self.program.scopes
        if formula is not None and failure.after is not None:
            cause = cause_of(formula, scopes[loop], failure.after)
            return shown_failure(failure, scopes, loop, all_of([formula, *also])) | {"cause": shown_cause(cause)}
        assert isinstance(failure.place, Hazard)
        position = failure.place.position
        needed = self._needed_at(position)
        shown = shown_failure(failure, scopes, loop, all_of([self._renamed(needed, 0), *also]))
        return shown | {"cause": self._cause_in_code(position, needed, dict(failure.values))}

    def in_detail(self, known: Check) -> Check:
        """A failure of the goal that has the elements which it rests on, if one is found."""
        place = known.model and known.model.place
        if not isinstance(place, Hazard) or not has_details(self._needed_at(place.position)):
            return known
        result = self.prover.on_paths(place, YES, None, self.hypotheses, self._effort, self._deadline)
        return result if result.model else known

    def paths(self, loop: int, obligation: str, formula: Node, known: Check) -> list[Json]:
        """A tree for each way to the loop's head, or for `goal`, to each part of the goal that comes after it."""
        given = list(dict.fromkeys([*(Claim(loop, part) for part in split(formula)), *self.hypotheses]))
        places = self.prover.hazards_after(loop) if obligation == "goal" else self.prover.arrivals(loop, obligation)
        ask = partial(self.prover.on_paths, formula=formula, given=given, effort=self._effort, deadline=self._deadline)
        return self._trees({place: partial(ask, place) for place in places}, known)

    def of_proof(self, loop: int, checks: Mapping[str, Check]) -> Json:
        """The `failures` and the `paths` of a loop's obligations, where the hypotheses are what is being proved."""
        invariants = all_of(each.formula for each in self.hypotheses if each.loop == loop)
        checks = {name: self.in_detail(each) for name, each in checks.items()}
        stated = [each.formula for each in self.hypotheses]
        return {
            "failures": [self.step(each.model, loop, invariants, stated) for each in checks.values() if each.model],
            "paths": {name: self.paths(loop, name, invariants, each) for name, each in checks.items()},
        }

    def paths_of_measure(self, claim: TerminationClaim, failure: Failure) -> list[Json]:
        def ask(arrival: Arrival, unwanted: Term, within: Term) -> Check:
            return self.prover.excludes(arrival, both(within, unwanted), self.hypotheses, self._effort, self._deadline)

        asks: dict[Arrival | Hazard, Ask] = {
            arrival: partial(ask, arrival, does_not_fall(claim.parts, before, arrival.columns))
            for before, arrival in steps(self.prover.obligations, claim.loop)
        }
        return self._trees(asks, Check("fails", model=failure))

    def _trees(self, asks: Mapping[Arrival | Hazard, Ask], known: Check) -> list[Json]:
        """Open places come first. Those past the first few are one entry for each status."""
        code, failed = self.program.code, known.model and known.model.place
        roots: list[Json] = []
        for place in sorted(asks, key=lambda each: each is not failed):
            tree = PathTree(self.prover.obligations, place, asks[place])
            paths = tree.grow(known if place is failed or known.status == "holds" else None)
            line = code[span_of(place, code)[0]].line
            roots.append(self._shown(paths) | {"line": line, "text": self._destination(place)})
        roots.sort(key=lambda each: (each["status"] == "holds", each["status"] == "unknown"))
        shown, rest = roots[:_MOST_PLACES], roots[_MOST_PLACES:]
        for status in dict.fromkeys(each["status"] for each in rest):
            counts = [each["paths"] for each in rest if each["status"] == status]
            text = f"to {len(counts)} other place{'s' if counts[1:] else ''}"
            shown.append(self._shown(Paths(None, status, sum(counts), ())) | {"text": text})
        return shown

    def _shown(self, paths: Paths) -> Json:
        line, text, taken = None, "", None
        if paths.turn:
            position, taken = paths.turn
            branch = self.program.code[position]
            assert isinstance(branch, Branch)
            line, text = branch.line, self._text(branch.condition if taken else opposite(branch.condition), position)
        counted = {"status": paths.status, "paths": min(paths.count, _MOST_COUNTED)}
        return {"line": line, "text": text, "taken": taken, **counted, "ways": list(map(self._shown, paths.ways))}

    def _destination(self, place: Arrival | Hazard) -> str:
        if isinstance(place, Arrival):
            return _ARRIVALS[self.program.scopes[place.loop].point, place.obligation]
        instruction = self.program.code[place.position]
        if isinstance(instruction, Assert):
            return f"to the goal {instruction.text}"[:_LONGEST_TEXT]
        values = [each.args[0] for each in split(self._needed_at(place.position)) if each.args]
        text = ", ".join(self._text(each, place.position) for each in values) or "a range of elements"
        return f"to {text[:_LONGEST_TEXT]}, which must be defined"

    def _needed_at(self, position: int) -> Node:
        instruction = self.program.code[position]
        if isinstance(instruction, Assert):
            return instruction.condition
        written = [make("index", var(instruction.target), instruction.index)] if isinstance(instruction, Store) else []
        values = [each for each in (*written, *expressions_of(instruction)) if POSITION not in free_names(each)]
        return all_of(make("defined", each) for each in values)

    def _cause_in_code(self, position: int, needed: Node, values: Mapping[str, Value]) -> Json:
        instruction = self.program.code[position]
        scope = Scope(tuple(Column(name, "array" if isinstance(x, tuple) else "integer") for name, x in values.items()))
        cause = cause_of(needed, scope, tuple(values.values())) if values.keys() >= free_names(needed) else None
        shown = shown_cause(cause) or {"instances": [], "reads": []}
        shown["reads"] = [each | {"array": self._name(each["array"])} for each in shown["reads"]]
        return shown | {"broken": instruction.text if isinstance(instruction, Assert) else _DEFINED}

    def _text(self, condition: Node, position: int) -> str:
        return to_c(self._renamed(condition, position)).replace("`", "")[:_LONGEST_TEXT]

    def _renamed(self, root: Node, position: int) -> Node:
        """An expression of the code in the source's words, where `…` is a value that the source has no name for."""

        def rebuild(node: Node, args: Sequence[Node]) -> Node:
            if node.op == "var" and node.name.startswith(TEMPORARY):
                setter = self._setters.get(node.name)
                if isinstance(setter, Choose):
                    return var(setter.label.split(" on line ")[0])
                if isinstance(setter, Assign) and position and setter is self.program.code[position - 1]:
                    return self._renamed(setter.value, 0)
                return var("…")
            if node.op == "index" and args[1].op == "var" and args[1].name.startswith("offset("):
                return var(f"*{re.split('[(,)]', args[1].name)[1]}")
            if node.op == "var":
                return var(self._name(node.name))
            return args[0] if node.op == "fit" else with_args(node, args)

        return fold(root, rebuild)

    def _name(self, variable: str) -> str:
        return self._columns.get(variable) or variable.split("#")[0]

    @cached_property
    def _columns(self) -> dict[str, str]:
        heads = (each for each in self.program.code if isinstance(each, Head))
        pairs = (zip(head.variables, self.program.scopes[head.loop].columns, strict=True) for head in heads)
        return {variable: column.name for each in pairs for variable, column in each}

    @cached_property
    def _setters(self) -> dict[str, Assign | Choose | None]:
        """The one instruction that sets each variable, where there is just one."""
        found: dict[str, Assign | Choose | None] = {}
        for each in self.program.code:
            if isinstance(each, Assign | Choose):
                found[each.target] = None if each.target in found else each
        return found
