"""Sends generated cases until one fails or the time is up."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from random import Random
from typing import Any

from refpca.checking.cases import Case
from refpca.checking.failures import described
from refpca.checking.fuzzing.generator import generate
from refpca.checking.fuzzing.shrinking import shrink
from refpca.checking.runner import Outcome, Runner
from refpca.checking.selection import Selection
from refpca.errors import InputError
from refpca.messages import counted
from refpca.output.document import Block, Paragraph
from refpca.output.printable import FORMAT_VERSION, Printable
from refpca.progress import track

_MOST_UNSUITABLE = 2000  # in a row


def generated(seed: int, selection: Selection) -> Iterator[Case]:
    """Each has a stream of its own, so its id and the options determine it."""
    unsuitable = 0
    for number in count(1):
        name = f"fuzz/{seed}-{number}"
        if case := generate(Random(name), name, selection):
            unsuitable = 0
            yield case
        elif (unsuitable := unsuitable + 1) > _MOST_UNSUITABLE:
            raise InputError("no generated table has room for a component; raise --max-k")


@dataclass(repr=False, eq=False)
class Hunt(Printable):
    implementation: str
    seed: int
    passed: int = 0
    worst_ratio: float = 0
    """Among the cases that passed."""
    first: Outcome | None = None
    shrunk: Outcome | None = None

    def run(
        self,
        runner: Runner,
        selection: Selection,
        cases: int | None,
        seconds: float,
        shrink_seconds: float,
    ) -> None:
        deadline = None
        for case in track(islice(generated(self.seed, selection), cases), "fuzzing"):
            outcome = runner.run(case, explain=False)
            if outcome.verdict.is_bad:
                self.first = outcome
                self.shrunk = shrink(outcome, runner, selection, shrink_seconds)
                return
            self.passed += 1
            self.worst_ratio = max(self.worst_ratio, outcome.verdict.error_over_tolerance or 0)
            deadline = deadline or time.monotonic() + seconds  # not counting the adapter's start
            if time.monotonic() > deadline:
                return

    def to_dict(self) -> dict[str, Any]:
        failure = self.shrunk and {
            **self.shrunk.verdict.fields(),
            "case": described(self.shrunk.case),
        }
        return {
            "format_version": FORMAT_VERSION,
            "implementation": self.implementation,
            "ok": not self.shrunk,
            "seed": self.seed,
            "passed": self.passed,
            "error_over_tolerance": self.worst_ratio,
            "failure": failure,
        }

    def blocks(self) -> Iterator[Block]:
        run = f"{self.implementation}: {counted(self.passed, 'case')} of seed {self.seed} passed"
        if not (self.first and self.shrunk):
            yield Paragraph(
                f"PASS: {run}. The worst error is {self.worst_ratio:.2g} of its tolerance."
            )
            return
        first, verdict = self.first.case, self.shrunk.verdict
        size = f"{first.record['n']} x {first.record['p']}"
        yield Paragraph(f"FAIL: {run}, and then {first.id} ({size}) did not. It shrinks to:")
        yield Paragraph(described(self.shrunk.case))
        yield Paragraph(f"{verdict.verdict}: {verdict.summary}")
