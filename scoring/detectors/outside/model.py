"""A machine that is a language model, behind an OpenAI-compatible chat endpoint."""

import json
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scoring import budgets
from scoring.detectors.outside.hearing import Hearing
from scoring.detectors.outside.process import run_program, without_secrets
from scoring.detectors.outside.prompts import Critic, opening
from scoring.detectors.outside.replies import assertions_in
from scoring.detectors.protocol import Finding, Scene
from scoring.errors import Refusal

_CHAT = (sys.executable, "-P", str(Path(__file__).with_name("chat.py")))
_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_CHAT_VARIABLES = (*_PROXIES, *map(str.upper, _PROXIES), "SSL_CERT_FILE", "SSL_CERT_DIR", "PYTHONPATH")
_LONGEST_FAULT = 400


@dataclass(frozen=True)
class LanguageModel:
    url: str
    model: str
    key_variable: str = ""
    rounds: int = 3
    # For all rounds together.
    seconds: float = budgets.OUTSIDE_MODEL
    max_tokens: int | None = None
    send_hidden: bool = False

    def __call__(self, scene: Scene) -> Iterator[Finding]:
        if scene.hidden and not self.send_hidden:
            raise Refusal("The level was not sent to it, since its source is hidden and send_hidden is not true.")
        hearing = Hearing(scene.level, scene.proposals)
        critic, left = Critic(hearing), self.seconds
        messages = [{"role": "user", "content": opening(scene.level)}]
        for round_ in range(1, self.rounds + 1):
            started = time.monotonic()
            reply = self._ask(messages, left)
            left -= time.monotonic() - started
            lines = assertions_in(reply)
            if reply:
                scene.transcript.add(f"Round {round_}:\n{reply}\n\n")
            yield from hearing.hear(lines)
            scene.transcript.summary = f"Rounds: {round_}. {hearing.summary()}"
            if round_ == self.rounds or not (objections := critic.objections(lines)):
                break
            # Some servers refuse an empty message.
            messages += [{"role": "assistant", "content": reply or "..."}, {"role": "user", "content": objections}]
        if not scene.transcript.said:
            raise Refusal("Its replies were empty.")
        if hearing.is_nonsense or not hearing.lines:
            raise Refusal("No assertion could be read in its replies.")

    def _ask(self, messages: list[dict[str, str]], seconds: float) -> str:
        late = Refusal(f"It ran out of time, and was stopped after {self.seconds:g} s.")
        if seconds <= 0:
            raise late
        limit = {"max_tokens": self.max_tokens} if self.max_tokens else {}
        request = {"model": self.model, "messages": messages, **limit}
        given = json.dumps({"url": self.url, "key": self._key(), "seconds": seconds, "request": request})
        printed = run_program(_CHAT, given, seconds, variables=_CHAT_VARIABLES)
        if printed.late:
            raise late
        last_words = printed.errors.strip().rpartition("\n")[2]
        answer = {"fault": f"Asking it failed. {last_words}"} if printed.fault else json.loads(printed.output)
        if "fault" in answer:
            raise Refusal(" ".join(without_secrets(answer["fault"], [self.key_variable]).split())[:_LONGEST_FAULT])
        return without_secrets(answer["reply"], [self.key_variable])

    def _key(self) -> str:
        if not self.key_variable:
            return ""
        key = os.environ.get(self.key_variable, "").strip()
        # A name that does not look like a variable's may be the key itself.
        name = self.key_variable if self.key_variable.isupper() else "that key_variable names"
        if not key:
            raise Refusal(f"It was not asked, since the variable {name} is not set.")
        if not (key.isascii() and key.isprintable()):
            raise Refusal(f"It was not asked, since the variable {name} holds characters that no key has.")
        return key
