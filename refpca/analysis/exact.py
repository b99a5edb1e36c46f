"""What the results share whose numbers are rational, and come from no spectrum."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from refpca.analysis.base import Result
from refpca.analysis.eigenpairs import RoundedVector
from refpca.engine.bounds.rounding import round_exact
from refpca.output.document import Paragraph


class ExactResult(Result):
    def __init__(self, digits: int, title: str, notices: Iterable[str] = ()) -> None:
        self._digits, self._title, self._notices = digits, title, tuple(notices)
        self._method_notices, self._form, self._known = (), "mpf", dict[str, Any]()

    def _round(self, values: Iterable[Fraction]) -> RoundedVector:
        return tuple(round_exact(value, self._digits) for value in values)

    def _headline(self, subject: str) -> Paragraph:
        return Paragraph(f"{subject}. Its numbers are exact, and shown to {self._digits} digits.")

    def _multiplicity_texts(self) -> tuple[str, ...]:
        return ()

    @property
    def digits(self) -> int:
        return self._digits
