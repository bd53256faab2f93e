"""A machine that is a command."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from scoring import budgets
from scoring.detectors.outside.hearing import Hearing
from scoring.detectors.outside.process import run_program, without_secrets
from scoring.detectors.outside.question import question
from scoring.detectors.protocol import Finding, Scene
from scoring.errors import Refusal

_SHOWN_ERRORS = 400


@dataclass(frozen=True)
class Tool:
    command: Sequence[str]
    # Where it runs: the folder of the operator's file.
    folder: Path
    seconds: float = budgets.OUTSIDE_COMMAND
    variables: Sequence[str] = ()

    def __call__(self, scene: Scene) -> Iterator[Finding]:
        given = json.dumps(question(scene.level)) + "\n"
        printed = run_program(self.command, given, self.seconds, folder=self.folder, variables=self.variables)
        scene.transcript.add(without_secrets(printed.output, self.variables))
        hearing = Hearing(scene.level, scene.proposals)
        yield from hearing.hear(printed.output.splitlines())
        scene.transcript.summary = hearing.summary()
        if printed.fault:
            errors = " ".join(without_secrets(printed.errors, self.variables).split())[-_SHOWN_ERRORS:]
            raise Refusal(f"{printed.fault} Its standard error ends: {errors}" if errors else printed.fault)
        if hearing.is_nonsense:
            raise Refusal("Nothing that it printed could be read.")
