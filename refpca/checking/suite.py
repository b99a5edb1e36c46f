"""Runs a list of cases on an implementation."""

from collections.abc import Sequence

from refpca.checking.cases import Case
from refpca.checking.report import Report
from refpca.checking.runner import Outcome, Runner
from refpca.checking.selection import Selection
from refpca.checking.verdict import Verdict
from refpca.progress import track

_PATIENCE = {"timeout": 3, "crashed": 40}  # in a row
_PATIENCE_UNANSWERED = 5


def run_suite(runner: Runner, cases: Sequence[Case], selection: Selection, report: Report) -> None:
    misses, answered = 0, False
    for case in track(cases, "checking"):
        if reason := selection.why_skipped(case) or (report.stopped and "the run was cut off"):
            report.record(Outcome(case, Verdict(case.id, "skipped", reason)))
            continue
        report.record(outcome := runner.run(selection.adapted(case)))
        if outcome.reply is not None:
            misses, answered = 0, True
        elif patience := _PATIENCE.get(outcome.verdict.verdict):
            misses += 1
            if misses >= (patience if answered else min(patience, _PATIENCE_UNANSWERED)):
                report.stopped = f"{misses} cases in a row got no reply"
