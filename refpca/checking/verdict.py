"""One answer's verdict, with its errors, correct digits and diagnosis."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal, localcontext
from typing import Any

from refpca.checking.answer import KEYS, Answer, Malformed
from refpca.checking.cases import Case
from refpca.checking.conventions import SIGN_RULES, Conventions
from refpca.checking.diagnosis import Findings, diagnose, transposed, unit_loadings
from refpca.checking.grading import Measure, correct_digits, follows_sign_rule, measures, notes
from refpca.checking.truth import WORKING_DIGITS, Problem, Tolerance, Truth
from refpca.data.table import whole_table
from refpca.engine.bounds.rounded import decimal_context
from refpca.messages import listing
from refpca.output.document import Block, Grid, Paragraph
from refpca.output.printable import FORMAT_VERSION, Printable

VERDICTS = ("pass", "fail", "refused", "skipped", "crashed", "timeout")


def _json_ratio(ratio: Decimal) -> float:
    return float(f"{min(ratio, Decimal('1e300')):.3g}")


@dataclass(frozen=True, repr=False, eq=False)
class Verdict(Printable):
    id: str
    verdict: str
    message: str = ""
    findings: Findings = field(default_factory=dict)
    measures: tuple[Measure, ...] = ()
    correct_digits: tuple[float | None, ...] = ()
    notes: tuple[str, ...] = ()
    sign_rules: tuple[str, ...] = SIGN_RULES
    """Those that this answer does not contradict."""
    approximate: bool = False
    """Whether the implementation says that it used a solver that is approximate by design."""
    ungraded: tuple[str, ...] = ()
    """The keys of the reply that mean nothing here, and may be misspelt."""

    @property
    def is_bad(self) -> bool:
        return self.verdict not in ("pass", "skipped")

    @property
    def is_weak(self) -> bool:
        return any(note.startswith("weak") for note in self.notes)

    @property
    def error_over_tolerance(self) -> float | None:
        return max((_json_ratio(measure.ratio) for measure in self.measures), default=None)

    @property
    def summary(self) -> str:
        explained = [f"{code}: {sentence}" for code, sentence in self.findings.items()]
        return "; ".join([self.message, *explained] if self.message else explained)

    def fields(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "verdict": self.verdict,
            "diagnosis": list(self.findings),
            "message": self.summary,
            "error_over_tolerance": self.error_over_tolerance,
            "ratios": {measure.name: _json_ratio(measure.ratio) for measure in self.measures},
            "correct_digits": self.correct_digits,
            "notes": self.notes,
            "approximate": self.approximate,
            "not_graded": self.ungraded,
        }

    def to_dict(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **self.fields(), "cases": [self.fields()]}

    def blocks(self) -> Iterator[Block]:
        yield Paragraph(f"{self.verdict.upper()}{': ' * bool(self.summary)}{self.summary}")
        yield from (Paragraph(f"Note, {note}.") for note in self.notes)
        if self.ungraded:
            yield Paragraph(f"Unknown keys, not graded: {listing(self.ungraded, 20)}.")
        if self.measures:
            rows = [(m.name, m.place, f"{_json_ratio(m.ratio):.2g}") for m in self.measures]
            yield Grid(["quantity", "worst at", "error / tolerance"], rows, labels=2)
        if self.correct_digits:
            digits = ("(exactly 0)" if d is None else f"{d:.1f}" for d in self.correct_digits)
            yield Grid(
                ["eigenvalue", "correct digits"], [(str(i), d) for i, d in enumerate(digits, 1)], 2
            )


def _refuses(reply: Mapping[str, Any]) -> bool:
    return bool(reply.get("error")) or (
        reply.get("error") is not None and "eigenvalues" not in reply
    )


def judge(
    name: str, reply: Mapping[str, Any], problem: Problem, conventions: Conventions
) -> Verdict:
    if _refuses(reply):
        return Verdict(name, "refused", " ".join(str(reply["error"]).split())[:300])
    with localcontext(decimal_context(WORKING_DIGITS)):
        truth = Truth(problem, conventions)
        try:
            answer = Answer.read(reply, bool(truth.trace))
        except Malformed as fault:
            return Verdict(name, "fail", str(fault))
        answer = transposed(answer) if conventions.vectors_in_columns else answer
        answer = unit_loadings(answer) if conventions.times_deviation else answer
        verdict = _graded(name, answer, truth)
        approximate = reply.get("approximate") is True
        findings = diagnose(answer, truth) if verdict.is_bad else {}
        if approximate:
            findings.pop("cancellation", None)  # the solver's own error would fit that bound too
        ungraded = tuple(sorted(map(str, set(reply) - KEYS)))
        return replace(verdict, findings=findings, approximate=approximate, ungraded=ungraded)


def _graded(name: str, answer: Answer, truth: Truth) -> Verdict:
    tolerance, values = Tolerance.of(truth), (answer.eigenvalues or [])[: truth.p]
    digits = tuple(correct_digits(values, truth))
    try:
        found = tuple(measures(answer, truth, tolerance))
    except Malformed as fault:
        return Verdict(name, "fail", str(fault), correct_digits=digits)
    axes = answer.components or []
    signs = tuple(r for r in SIGN_RULES if all(follows_sign_rule(a, r, tolerance) for a in axes))
    remarks = list(notes(max(len(values), len(axes)), bool(answer.scores), truth, tolerance))
    if truth.conventions.sign and any(
        follows_sign_rule([-x for x in axis], truth.conventions.sign, tolerance)
        and follows_sign_rule(axis, truth.conventions.sign, tolerance)
        for axis in axes
    ):
        remarks.append("sign: the entries that decide a sign are tied, so both signs are accepted")
    failed = [measure for measure in found if not measure.ratio <= 1]
    if not failed:
        return Verdict(name, "pass", "", {}, found, digits, tuple(remarks), signs)
    worst = max(failed, key=lambda measure: (measure.name == "eigenvalues", measure.ratio))
    message = f"{worst.name} off by {_json_ratio(worst.ratio):.2g} times the tolerance"
    return Verdict(name, "fail", message, {}, found, digits, tuple(remarks))


def judge_case(case: Case, reply: Mapping[str, Any], conventions: Conventions) -> Verdict:
    refused = _refuses(reply)
    if refused and case.result != "valid":
        return Verdict(case.id, "pass", "refused, as it may be")
    if case.result == "invalid":
        return Verdict(case.id, "fail", "answered an input that has no answer")
    if not refused and (absent := [k for k in ("eigenvalues", "components") if k not in reply]):
        return Verdict(case.id, "fail", f"the reply has no {' and no '.join(absent)}")
    options = case.options
    threshold = options.get("threshold")
    problem = Problem.of(
        whole_table(case.block),
        dtype=case.dtype,
        k=case.k,
        scale=options.get("scale", False),
        whiten=options.get("whiten", False),
        weights=whole_table([[w] for w in options["weights"]]) if "weights" in options else None,
        keep=f"{threshold}e2%" if threshold else options.get("rule"),
        repeat=case.repeat,
    )
    return judge(case.id, reply, problem, conventions)
