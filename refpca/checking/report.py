"""The report of a run of cases, by family, and the list of known failures."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any
from xml.etree import ElementTree

from refpca import __version__
from refpca.checking.cases import all_cases, vector_files
from refpca.checking.conventions import SIGN_RULES
from refpca.checking.runner import Outcome
from refpca.checking.verdict import VERDICTS, Verdict
from refpca.errors import InputError
from refpca.messages import counted, listing, printable
from refpca.output.document import Block, Grid, Heading, Paragraph
from refpca.output.printable import FORMAT_VERSION, Printable

_FAILURES_LISTED = 3  # per family
_JUNIT_TAGS = {"fail": "failure", "refused": "failure", "skipped": "skipped"}
_JUNIT_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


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
        if not reason or not set(verdicts) <= set(VERDICTS) - {"pass", "skipped"}:
            raise InputError(
                f"{name}, line {number}: give a reason, as in '{printable(case)}  # why' or "
                f"'{printable(case)} crashed  # why'"
            )
        expected[case] = KnownFailure(reason, tuple(verdicts) or KnownFailure.verdicts)
    return expected


def _tally(verdicts: Sequence[Verdict]) -> Counter[str]:
    return Counter(verdict.verdict for verdict in verdicts)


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
    smallest: Outcome | None = None

    def excuse(self, verdict: Verdict) -> str | None:
        known = self.expected.get(verdict.id)
        return known.reason if known and verdict.verdict in (*known.verdicts, "pass") else None

    def record(self, outcome: Outcome) -> None:
        def rank(own: Outcome) -> tuple[bool, int]:
            """A wrong answer makes a better report than a refusal does."""
            return own.verdict.verdict != "fail", own.case.cells

        self.verdicts.append(outcome.verdict)
        if outcome.verdict.is_bad and not self.excuse(outcome.verdict):
            self.smallest = min(self.smallest or outcome, outcome, key=rank)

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
        known = {case.id for case in all_cases()} | {verdict.id for verdict in self.verdicts}
        return sorted(set(self.expected) - known)

    @property
    def sign_rules(self) -> list[str]:
        return [rule for rule in SIGN_RULES if all(rule in v.sign_rules for v in self.verdicts)]

    def families(self) -> dict[str, list[Verdict]]:
        return _by_family(self.verdicts)

    def to_dict(self) -> dict[str, Any]:
        tally = _tally(self.verdicts)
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
            tally = _tally(verdicts)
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
        tally = _tally(self.verdicts)
        counts = ", ".join(f"{tally[name]} {name}" for name in VERDICTS if tally[name])
        yield Paragraph(f"{'PASS' if self.ok else 'FAIL'}: {self.implementation}: {counts}.")
        if self.is_empty:
            yield Paragraph("No case was run; see --dtype, --features and --max-k.")
            return
        header = ["family", "pass", "fail", "refused", "no reply", "error/tol", "digits", "fewest"]
        yield Grid(header, list(self._family_rows()))
        yield Paragraph(
            "error/tol is the worst error over its tolerance. digits is the median, and fewest the "
            "least, of the correct digits of each case's worst nonzero value."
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
        elif skips := [v.message for v in self.verdicts if v.verdict == "skipped"]:
            reasons = Counter(re.sub(r"(--dtype|--features) .*", r"other \1", why) for why in skips)
            yield f"Skipped: {'; '.join(f'{why} ({n})' for why, n in sorted(reasons.items()))}."
        if precisions := sorted({v.arithmetic.bits for v in self.verdicts if v.arithmetic}):
            parts = dict.fromkeys(key for verdict in self.verdicts for key in verdict.parts)
            yield f"Graded {', '.join(parts)} at {', '.join(map(str, precisions))} bits."
        if negative := [v.id for v in self.verdicts if v.has_note("negative")]:
            yield f"A variance is negative, though within the tolerance: {listing(negative, 4)}."
        if any(verdict.has_note("precision") for verdict in self.verdicts):
            yield "The answers have more digits than were graded; see --precision."
        if weak := [v.id for v in self.verdicts if v.has_note("weak") and not v.is_bad]:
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

    def _test_suite(self, family: str, verdicts: Sequence[Verdict]) -> ElementTree.Element:
        suite = ElementTree.Element("testsuite", name=family, tests=str(len(verdicts)))
        for verdict in verdicts:
            case = ElementTree.SubElement(suite, "testcase", classname=family, name=verdict.id)
            if verdict.is_bad and (excuse := self.excuse(verdict)):
                ElementTree.SubElement(case, "skipped", message=printable(excuse))
            elif verdict.verdict != "pass":
                tag, message = _JUNIT_TAGS.get(verdict.verdict, "error"), printable(verdict.summary)
                ElementTree.SubElement(case, tag, type=verdict.verdict, message=message)
        for attribute, tag in _JUNIT_COUNTS.items():
            suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
        return suite

    def junit(self) -> str:
        root = ElementTree.Element("testsuites", name=printable(self.implementation))
        families = self.families()
        if self.stopped or self.is_empty:
            reason = self.stopped or "no case was run"
            families["run"] = [Verdict("run/complete", "crashed", reason)]
        root.extend(self._test_suite(family, verdicts) for family, verdicts in families.items())
        ElementTree.indent(root)
        return ElementTree.tostring(root, encoding="unicode")
