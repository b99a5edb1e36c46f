"""One answer's verdict, with its errors, correct digits and diagnosis."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from refpca.checking.conventions import SIGN_RULES
from refpca.checking.grading.arithmetic import Arithmetic
from refpca.checking.grading.measures import Measure
from refpca.messages import listing
from refpca.output.document import Block, Grid, Paragraph
from refpca.output.printable import FORMAT_VERSION, Printable

VERDICTS = ("pass", "fail", "refused", "skipped", "crashed", "timeout")


def json_ratio(ratio: Decimal) -> float:
    return float(f"{min(ratio, Decimal('1e300')):.3g}")


@dataclass(frozen=True, repr=False, eq=False)
class Verdict(Printable):
    id: str
    verdict: str
    message: str = ""
    findings: dict[str, str] = field(default_factory=dict)
    """The diagnoses: codes, each with a sentence."""
    measures: tuple[Measure, ...] = ()
    correct_digits: tuple[float | None, ...] = ()
    notes: tuple[str, ...] = ()
    sign_rules: tuple[str, ...] = SIGN_RULES
    """Those that this answer does not contradict."""
    approximate: bool = False
    """Whether the implementation says that it used a solver that is approximate by design."""
    ungraded: tuple[str, ...] = ()
    """The keys of the reply that mean nothing here, and may be misspelt."""
    arithmetic: Arithmetic | None = None
    parts: tuple[str, ...] = ()
    """The keys of the reply that were graded."""

    @property
    def is_bad(self) -> bool:
        return self.verdict not in ("pass", "skipped")

    def has_note(self, kind: str) -> bool:
        return any(note.startswith(f"{kind}:") for note in self.notes)

    @property
    def error_over_tolerance(self) -> float | None:
        return max((json_ratio(measure.ratio) for measure in self.measures), default=None)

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
            "ratios": {measure.name: json_ratio(measure.ratio) for measure in self.measures},
            "correct_digits": self.correct_digits,
            "notes": self.notes,
            "approximate": self.approximate,
            "precision": self.arithmetic and self.arithmetic.bits,
            "graded": self.parts,
            "not_graded": self.ungraded,
        }

    def to_dict(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **self.fields(), "cases": [self.fields()]}

    def blocks(self) -> Iterator[Block]:
        yield Paragraph(f"{self.verdict.upper()}{': ' * bool(self.summary)}{self.summary}")
        if self.arithmetic:
            yield Paragraph(f"Graded {', '.join(self.parts) or 'nothing'} at {self.arithmetic}.")
        yield from (Paragraph(f"Note, {note}.") for note in self.notes)
        if self.ungraded:
            yield Paragraph(f"Unknown keys, not graded: {listing(self.ungraded, 20)}.")
        if self.measures:
            rows = [(m.name, m.place, f"{json_ratio(m.ratio):.2g}") for m in self.measures]
            yield Grid(["quantity", "worst at", "error / tolerance"], rows, labels=2)
        if self.correct_digits:
            digits = ("(exactly 0)" if d is None else f"{d:.1f}" for d in self.correct_digits)
            yield Grid(
                ["value", "correct digits"], [(str(i), d) for i, d in enumerate(digits, 1)], 2
            )
