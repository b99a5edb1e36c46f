"""Runs the conformance vectors on a command, and reports by family."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from statistics import median
from typing import Any
from xml.etree import ElementTree

from refpca import __version__
from refpca.checking.cases import Case, all_cases, exact_json, vector_files
from refpca.checking.conventions import SIGN_RULES, Conventions
from refpca.checking.process import NoReply, Process
from refpca.checking.verdict import VERDICTS, Verdict, judge_case
from refpca.errors import InputError
from refpca.messages import counted, listing, printable
from refpca.output.document import Block, Grid, Heading, Paragraph
from refpca.output.printable import FORMAT_VERSION, Printable
from refpca.progress import track

_PATIENCE = {"timeout": 3, "crashed": 40}  # in a row; 5 crashes if nothing was ever answered
_FAILURES_LISTED = 3  # per family


def select(patterns: Sequence[str]) -> list[Case]:
    """The cases with these ids, in these families, or matching these globs; all if none."""

    def matches(case: Case, pattern: str) -> bool:
        return fnmatchcase(case.id, pattern) or case.id.startswith(pattern.rstrip("/") + "/")

    for pattern in patterns:
        if not any(matches(case, pattern) for case in all_cases()):
            families = sorted({case.family for case in all_cases()})
            raise InputError(
                f"no case matches {pattern!r}; the families are {listing(families, 40)}"
            )
    return [c for c in all_cases() if not patterns or any(matches(c, p) for p in patterns)]


def why_skipped(case: Case, dtypes: Collection[str], features: Collection[str]) -> str | None:
    if case.dtype not in dtypes:
        return f"needs --dtype {case.dtype}"
    lacking = sorted(case.features - set(features))
    return f"needs --features {','.join(lacking)}" if lacking else None


@dataclass(frozen=True)
class KnownFailure:
    reason: str
    verdicts: tuple[str, ...] = ("fail", "refused")
    """What it excuses. A known inaccuracy is no excuse for a crash."""


def read_expected(text: str, name: str) -> dict[str, KnownFailure]:
    """Known failures: on each line an id, any verdicts, then # and the reason."""
    expected = {}
    for number, line in enumerate(text.splitlines(), 1):
        entry, _, reason = (part.strip() for part in line.partition("#"))
        if not entry:
            continue
        case, *verdicts = entry.split()
        if not reason or not set(verdicts) <= {"fail", "refused", *_PATIENCE}:
            raise InputError(
                f"{name}, line {number}: give a reason, as in '{printable(case)}  # why' or "
                f"'{printable(case)} crashed  # why'"
            )
        expected[case] = KnownFailure(reason, tuple(verdicts) or KnownFailure.verdicts)
    return expected


def _by_family(verdicts: Sequence[Verdict]) -> dict[str, list[Verdict]]:
    families: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        families.setdefault(verdict.id.partition("/")[0], []).append(verdict)
    return families


@dataclass(repr=False, eq=False)
class Report(Printable):
    implementation: str
    expected: Mapping[str, KnownFailure]
    verdicts: list[Verdict] = field(default_factory=list)
    stopped: str | None = None
    """Why the run was cut off, if it was."""
    smallest: tuple[Case, Verdict, Any] | None = None

    def excuse(self, verdict: Verdict) -> str | None:
        known = self.expected.get(verdict.id)
        return known.reason if known and verdict.verdict in (*known.verdicts, "pass") else None

    def record(self, case: Case, verdict: Verdict, reply: Any = None) -> None:
        self.verdicts.append(verdict)
        if verdict.is_bad and not self.excuse(verdict):
            # A wrong answer makes a better report than a refusal does.
            def rank(case: Case, verdict: Verdict) -> tuple[bool, int]:
                return verdict.verdict != "fail", case.cells

            if not self.smallest or rank(case, verdict) < rank(*self.smallest[:2]):
                self.smallest = case, verdict, reply

    @property
    def failures(self) -> list[Verdict]:
        return [v for v in self.verdicts if v.is_bad and not self.excuse(v)]

    @property
    def is_empty(self) -> bool:
        return all(verdict.verdict == "skipped" for verdict in self.verdicts)

    @property
    def ok(self) -> bool:
        return not (self.failures or self.stopped or self.is_empty)

    @property
    def unexpected_passes(self) -> list[str]:
        return [v.id for v in self.verdicts if v.verdict == "pass" and v.id in self.expected]

    @property
    def stale(self) -> list[str]:
        return sorted(set(self.expected) - {case.id for case in all_cases()})

    @property
    def sign_rules(self) -> list[str]:
        return [rule for rule in SIGN_RULES if all(rule in v.sign_rules for v in self.verdicts)]

    def families(self) -> dict[str, list[Verdict]]:
        return _by_family(self.verdicts)

    def to_dict(self) -> dict[str, Any]:
        tally = Counter(verdict.verdict for verdict in self.verdicts)
        return {
            "format_version": FORMAT_VERSION,
            "refpca": __version__,
            "vectors_sha256": hashlib.sha256(b"".join(vector_files().values())).hexdigest(),
            "implementation": self.implementation,
            "ok": self.ok,
            "stopped": self.stopped,
            "summary": {name: tally[name] for name in VERDICTS},
            "sign_rules": self.sign_rules,
            "unexpected_passes": self.unexpected_passes,
            "stale_expectations": self.stale,
            "cases": [{**v.fields(), "expected_failure": self.excuse(v)} for v in self.verdicts],
        }

    def _family_rows(self) -> Iterator[list[str]]:
        for family, verdicts in self.families().items():
            tally = Counter(verdict.verdict for verdict in verdicts)
            if tally["skipped"] == len(verdicts):
                continue
            digits = [
                min(known)
                for v in verdicts
                if (known := [d for d in v.correct_digits if d is not None])
            ]
            ratios = [r for v in verdicts if (r := v.error_over_tolerance) is not None]
            silent = tally["crashed"] + tally["timeout"]
            yield [
                family,
                *map(str, (tally["pass"], tally["fail"], tally["refused"], silent)),
                f"{max(ratios):.2g}" if ratios else "",
                *((f"{median(digits):.1f}", f"{min(digits):.1f}") if digits else ("", "")),
            ]

    def blocks(self) -> Iterator[Block]:
        tally = Counter(verdict.verdict for verdict in self.verdicts)
        counts = ", ".join(f"{tally[name]} {name}" for name in VERDICTS if tally[name])
        yield Paragraph(f"{'PASS' if self.ok else 'FAIL'}: {self.implementation}: {counts}.")
        if self.is_empty:
            yield Paragraph("No case was run; see --dtype and --features.")
            return
        header = ["family", "pass", "fail", "refused", "no reply", "error/tol", "digits", "fewest"]
        yield Grid(header, list(self._family_rows()))
        yield Paragraph(
            "error/tol is the worst error over its tolerance. digits is the median, and fewest the "
            "least, of the correct digits of each case's worst nonzero eigenvalue."
        )
        yield from map(Paragraph, self._remarks())
        if failures := self.failures:
            yield Heading("Failures")
            codes = Counter(
                f"{code} ({text})" for v in failures for code, text in v.findings.items()
            )
            yield from (
                Paragraph(f"{counted(count, 'case')}: {code}")
                for code, count in codes.most_common()
            )
            shown = [v for own in _by_family(failures).values() for v in own[:_FAILURES_LISTED]]
            yield from (Paragraph(f"{v.id}: {v.verdict}: {v.summary}") for v in shown)
            if len(failures) > len(shown):
                yield Paragraph(f"And {len(failures) - len(shown)} more; see --format json.")

    def _remarks(self) -> Iterator[str]:
        if self.stopped:
            yield f"The run was cut off: {self.stopped}."
        elif any(verdict.verdict == "skipped" for verdict in self.verdicts):
            yield "The skipped cases need another --dtype, or --features."
        if weak := [v.id for v in self.verdicts if v.is_weak and not v.is_bad]:
            yield f"Weak passes (a tolerance is over 1%): {listing(weak, 4)}."
        if rough := [v.id for v in self.failures if v.approximate]:
            yield f"Failures that are approximate by design (see --rtol): {listing(rough, 4)}."
        if len(self.sign_rules) == 1:
            yield f"Every passing answer follows the sign rule '{self.sign_rules[0]}'."
        if known := sum(v.is_bad for v in self.verdicts) - len(self.failures):
            yield f"Expected failures: {known}."
        if changed := [v for v in self.failures if v.id in self.expected]:
            yield (
                f"Listed, but with another verdict: {listing([v.id for v in changed])}"
                f". To excuse one, write '{changed[0].id} {changed[0].verdict}  # why'."
            )
        if ungraded := sorted({key for v in self.verdicts for key in v.ungraded}):
            yield f"Unknown keys, not graded: {listing(ungraded, 20)}."
        if self.unexpected_passes:
            yield f"Unexpected passes: {listing(self.unexpected_passes, 50)}."
        if self.stale:
            yield f"Stale ids, which name no case: {listing(self.stale, 50)}."

    def junit(self) -> str:
        root = ElementTree.Element("testsuites", name=printable(self.implementation))
        families = self.families()
        if self.stopped or self.is_empty:
            families["run"] = [
                Verdict("run/complete", "crashed", self.stopped or "no case was run")
            ]
        for family, verdicts in families.items():
            suite = ElementTree.SubElement(root, "testsuite", name=family, tests=str(len(verdicts)))
            for verdict in verdicts:
                case = ElementTree.SubElement(suite, "testcase", classname=family, name=verdict.id)
                tag = {"fail": "failure", "refused": "failure", "skipped": "skipped"}.get(
                    verdict.verdict, "error"
                )
                if verdict.is_bad and (excuse := self.excuse(verdict)):
                    ElementTree.SubElement(case, "skipped", message=printable(excuse))
                elif verdict.verdict != "pass":
                    ElementTree.SubElement(
                        case, tag, type=verdict.verdict, message=printable(verdict.summary)
                    )
            for attribute, tag in (
                ("failures", "failure"),
                ("errors", "error"),
                ("skipped", "skipped"),
            ):
                suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
        ElementTree.indent(root)
        return ElementTree.tostring(root, encoding="unicode")

    def bug_report(self) -> Iterator[str]:
        """The smallest failing case, with its request, the reply and the certified answer."""
        assert self.smallest is not None
        case, verdict, reply = self.smallest
        parts = {
            "format_version": FORMAT_VERSION,
            "implementation": self.implementation,
            "hunts": case.record["hunts"],
            "verdict": verdict.fields(),
            "expected": case.record["expected"],
            "reply_line": reply and json.dumps(reply, default=str),
        }
        yield "{"
        yield from (f' "{key}": {exact_json(value)},' for key, value in parts.items())
        yield f' "request": {case.request()}'
        yield "}"


def run_suite(
    command: Sequence[str],
    cases: Sequence[Case],
    report: Report,
    conventions: Conventions,
    dtypes: Collection[str],
    features: Collection[str],
    timeout: float,
) -> None:
    process, misses, answered = None, 0, False
    try:
        for case in track(cases, "checking"):
            if reason := why_skipped(case, dtypes, features) or (
                report.stopped and "the run was cut off"
            ):
                report.record(case, Verdict(case.id, "skipped", reason))
                continue
            process = process or Process(command)
            try:
                reply = process.ask(case.id, case.request(), timeout * (1 + case.cells / 1e6))
            except NoReply as miss:
                report.record(case, Verdict(case.id, miss.verdict, miss.message))
                if miss.verdict in _PATIENCE:
                    process.stop()
                    process, misses = None, misses + 1
                    if misses >= min(_PATIENCE[miss.verdict], 40 if answered else 5):
                        report.stopped = f"{misses} cases in a row got no reply"
                continue
            misses, answered = 0, True
            report.record(case, judge_case(case, reply, conventions), reply)
    finally:
        if process:
            process.stop(patience=1)
