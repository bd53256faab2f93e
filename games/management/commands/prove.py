from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from rich.console import Console

from games.management.explaining import STYLES, show_paths, show_step
from games.management.playing import LevelCommand, assertions_from
from scoring import budgets, engine
from scoring.assertions.statements import Statement, read_statement
from scoring.assertions.tree import Node, split
from scoring.errors import InvalidAssertion
from scoring.judging.explaining import Explanation
from scoring.judging.moves import Json
from scoring.judging.preview import scope_at
from scoring.judging.termination.given import prove_termination
from scoring.programs.frama_c.export import export_acsl
from scoring.programs.options import options_among
from scoring.programs.proofs.claims import Claim
from scoring.programs.proofs.own import prove_own
from scoring.programs.proofs.prover import Prover
from scoring.programs.proofs.termination.claims import TerminationClaim

_OBLIGATIONS = {"entry": "holds on entry", "preserved": "is preserved", "goal": "gives the goal"}
_WORDS = {
    "loop": _OBLIGATIONS,
    "entry": {"entry": "holds at calls", "preserved": "holds at its own calls", "goal": "gives the goal"},
    "exit": {"entry": "holds at returns", "goal": "gives the goal"},
}


def _title(loop: Json) -> str:
    return (
        f"Loop {loop['loop']}"
        if loop["kind"] == "loop"
        else f"The {loop['kind']} of {loop['function']} ({loop['loop']})"
    )


class Command(LevelCommand):
    help = "Checks exactly these invariants, measures and divergences together, with no machine's help."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--own", action="store_true", help="check the file's own loop annotations too")
        parser.add_argument("--paths", action="store_true", help="show the paths that are closed too")
        parser.add_argument("--acsl", metavar="OUT.c", type=Path, help="write the proof for Frama-C, if it is complete")

    def result(self, options: dict[str, Any]) -> Json:
        self.every_path = options["paths"]
        program = engine.load_program(options["level"], options_among(options))
        invariants: dict[int, list[Node]] = {}
        claims: list[TerminationClaim] = []
        for loop, text in assertions_from(options, program.scopes):
            try:
                statement = read_statement(text, scope_at(program.scopes, loop))
            except InvalidAssertion as error:
                marker = " " * (error.column - 1) + "^" * error.width
                raise CommandError(f"an invariant cannot be read:\n{text}\n{marker} {error}") from error
            if statement.kind == "invariant":
                invariants.setdefault(loop, []).extend(statement.parts)
            else:
                claims.append(TerminationClaim(loop, statement))
        prover, notices = Prover(program), list(program.notices)
        own = prove_own(prover, invariants) if options["own"] else None
        if own:
            notices += own.notices
            variants = (each for each in program.own_measures if each.parts)
            claims += [TerminationClaim(each.place, Statement("decreases", each.parts)) for each in variants]
        proof = own.proof if own else prover.prove(invariants)
        given = own.invariants if own else invariants
        ending = prove_termination(prover, given, claims)
        result: Json = {name: getattr(proof, name) for name in _OBLIGATIONS}
        statuses = own.statuses if own else ()
        annotations = [{"loop": x.loop, "line": x.line, "text": x.text, "status": status} for x, status in statuses]
        hypotheses = [Claim(loop, part) for loop, nodes in given.items() for node in nodes for part in split(node)]
        explanation = Explanation(prover, hypotheses, budgets.EXPLAINING_A_PROOF, budgets.NORMAL)
        loops = []
        for number, each in proof.loops.items():
            checks = {name: getattr(each, name) for name in _OBLIGATIONS}
            loops.append(
                {
                    "loop": number,
                    "kind": program.scopes[number].point,
                    "function": program.scopes[number].function or None,
                }
                | {name: check.status for name, check in checks.items()}
                | explanation.of_proof(number, checks)
                | {"own": [check for check in annotations if check["loop"] == number]}
                | {"termination": [check for check in ending.checks if check["loop"] == number]}
            )
        written = None
        if options["acsl"] and {*result.values(), *(each["status"] for each in ending.checks)} == {"holds"}:
            needed, measures = ending.with_invariants(proof.needed), ending.measures
            source = export_acsl(program, needed, name=options["acsl"].name, measures=measures)
            written = self.write(options["acsl"], source)
        elif options["acsl"]:
            notices.append(f"{options['acsl']} was not written, since the proof is not complete.")
        result["termination"] = ending.status if claims or program.options.termination else "none"
        return {**result, "loops": loops, "acsl": written, "notices": notices}

    def write(self, path: Path, source: str) -> str:
        try:
            path.write_text(source, encoding="utf-8")
        except OSError as error:
            raise CommandError(f"{path}: cannot be written: {error.strerror}") from error
        return str(path)

    def show(self, result: Json, console: Console) -> None:
        for loop in result["loops"]:
            console.print(_title(loop), style="bold")
            for name, words in _WORDS[loop["kind"]].items():
                console.print(f"  {words:<15} {loop[name]}", style=STYLES[loop[name]])
                for failure in (each for each in loop["failures"] if each["obligation"] == name):
                    show_step(failure, console)
                if self.every_path or loop[name] != "holds":
                    show_paths(loop["paths"][name], console, closed_too=self.every_path)
            for check in (each for each in loop["own"] if each["status"] != "holds"):
                console.print(
                    f"  line {check['line']}: {check['text']}: {check['status']}", style=STYLES[check["status"]]
                )
            for check in loop["termination"]:
                console.print(f"  {check['text']:<15} {check['status']}", style=STYLES[check["status"]])
                if check["reason"]:
                    console.print(f"    {check['reason']}")
                paths = (check["counterexample"] or {}).get("paths", {})
                show_paths(paths.get("preserved", []), console, closed_too=self.every_path)
        names = [*_OBLIGATIONS, *(["termination"] if result["termination"] != "none" else [])]
        console.print(", ".join(f"{name}: {result[name]}" for name in names), style="bold")
        if result["acsl"]:
            console.print(f"Wrote {result['acsl']}")
