"""Puts a case to an implementation, and grades what comes back."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from refpca.checking.answer import KEYS
from refpca.checking.cases import Case
from refpca.checking.conventions import Conventions
from refpca.checking.judging import judge_case, refuses
from refpca.checking.process import NoReply, Process
from refpca.checking.verdict import Verdict

Reply = Mapping[str, Any]
Ask = Callable[[Case], Reply]
_CELLS_PER_TIMEOUT = 1_000_000  # a table gets the time once more for each so many


@dataclass(frozen=True)
class Outcome:
    case: Case
    verdict: Verdict
    reply: Reply | None = None


class Command:
    """An adapter in a process of its own, which is started again after a crash or a timeout."""

    def __init__(self, words: Sequence[str], timeout: float) -> None:
        self._words, self._timeout = words, timeout
        self._process: Process | None = None

    def __call__(self, case: Case) -> Reply:
        self._process = self._process or Process(self._words)
        seconds = self._timeout * (1 + case.cells / _CELLS_PER_TIMEOUT)
        try:
            return self._process.ask(case.id, case.request(), seconds)
        except NoReply as miss:
            if miss.verdict != "fail":
                self._process.stop()
                self._process = None
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.stop(patience=1)


def _changed_part(first: Reply, second: Reply) -> str | None:
    """Other keys, such as a timing, are free to change."""
    if refuses(first) != refuses(second):
        return "error"
    pairs = ((key, first.get(key), second.get(key)) for key in sorted(KEYS))
    texts = ((key, json.dumps(a, default=str), json.dumps(b, default=str)) for key, a, b in pairs)
    return next((key for key, a, b in texts if a != b), None)


@dataclass(frozen=True)
class Runner:
    ask: Ask
    conventions: Conventions
    twice: bool = False
    """Whether each case is sent again, and must get the same answer."""

    def run(self, case: Case, explain: bool = True) -> Outcome:
        try:
            reply = self.ask(case)
            changed = self.twice and _changed_part(reply, self.ask(case))
        except NoReply as miss:
            return Outcome(case, Verdict(case.id, miss.verdict, miss.message))
        verdict = judge_case(case, reply, self.conventions, explain)
        if changed:
            found = {**verdict.findings, "not-repeatable": f"{changed} changed when asked again"}
            verdict = replace(verdict, verdict="fail", findings=found)
        return Outcome(case, verdict, reply)

    def explained(self, outcome: Outcome) -> Outcome:
        """With its diagnosis. The case is not sent again, as it may not fail every time."""
        if outcome.reply is None:
            return outcome
        found = judge_case(outcome.case, outcome.reply, self.conventions).findings
        verdict = replace(outcome.verdict, findings={**found, **outcome.verdict.findings})
        return replace(outcome, verdict=verdict)
