"""What half a unit in the last place of rounded input can do to the eigenvalues, by Weyl."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile
from typing import Self

from refpca.analysis.covariance import Covariance
from refpca.data.entries import Entries
from refpca.engine.bounds.interval import Interval, power_of_two
from refpca.engine.bounds.matrices import SymmetricMatrix
from refpca.engine.bounds.rounded import RoundedNumber
from refpca.engine.bounds.rounding import decade
from refpca.engine.eigensystem import Eigensystem
from refpca.engine.integers.product import dot, largest
from refpca.errors import Undecided
from refpca.formulas import whole_numbers

_BITS = 16
REMEDY = (
    'give exact entries (strings, Fractions or SymPy constants), floats="decimal" if they were '
    "read from text, or their uncertainty"
)


def _norm_above(matrix: SymmetricMatrix) -> Fraction:
    entries = matrix.enclose(_BITS)
    return matrix.size * (largest(entries.rows) + entries.radius) * entries.unit


@dataclass(frozen=True)
class StoredRounding:
    """No eigenvalue can move by more than `reach`; or for a table, no eigenvalue's root."""

    reach: Fraction
    is_table: bool

    @classmethod
    def of_matrix(cls, matrix: SymmetricMatrix, bits: int | None, growth: int = 1) -> Self | None:
        """Each entry moves by at most `growth` half units in the last place of the largest."""
        return cls(growth * _norm_above(matrix) * power_of_two(-bits), False) if bits else None

    @classmethod
    def of_pair(
        cls, reduced: SymmetricMatrix, a: Self | None, b: Self | None, least: Fraction
    ) -> Self | None:
        """For A v = lambda B v, where no eigenvalue of B is below `least`."""
        if not (a or b):
            return None
        norm, (of_a, of_b) = _norm_above(reduced), (own.reach if own else 0 for own in (a, b))
        # If B may be singular, nothing is left of any eigenvalue.
        return cls((of_a + norm * of_b) / (least - of_b) if least > of_b else norm, False)

    @classmethod
    def of_cells(cls, entries: Entries, weight: Fraction) -> Self | None:
        """For a table whose squared cells count with at most this total weight in each column."""
        if not entries.rounding:
            return None
        count = entries.step * entries.width
        return cls(entries.rounding * Interval.point(weight * count).sqrt(_BITS).high, True)

    @classmethod
    def of_entries(cls, entries: Entries, factor: Fraction = Fraction(1)) -> Self | None:
        """For a matrix whose entries count with at most this factor."""
        size = entries.step * entries.width
        return cls(size * factor * entries.rounding, False) if entries.rounding else None

    @classmethod
    def of_table(cls, covariance: Covariance, weight: Fraction, bits: int | None) -> Self | None:
        """A cell x moves by at most |x| / 2^bits. Scaling a column anew at most doubles that."""
        if not bits:
            return None
        assert covariance.mean is not None and covariance.divisor is not None
        share, squares = weight / covariance.divisor, covariance.squared_scales
        if squares:
            terms = zip(covariance.variances, covariance.mean, squares, strict=True)
            scaled = (4 * (v + share * m * m) / s for v, m, s in terms)
            # Rounding each term up keeps the sum's denominator short.
            total = sum((Interval.point(x).sqrt(_BITS).high ** 2 for x in scaled), Fraction(0))
        else:
            means, bottom = whole_numbers(covariance.mean)
            total = covariance.trace + share * Fraction(dot(means, means), bottom * bottom)
        return cls(Interval.point(total).sqrt(_BITS).high * power_of_two(-bits), True)

    def change(self, size: Fraction) -> Fraction:
        """How far an eigenvalue of this size can move."""
        if not self.is_table:
            return self.reach
        return self.reach * (2 * Interval.point(size).sqrt(_BITS).high + self.reach)

    def stable_digits(self, value: RoundedNumber, digits: int) -> int:
        """The change is below a relative 10^-this."""
        least, most = sorted(map(abs, value.bounds()))
        change = self.change(most)
        return max(0, min(digits, decade(least / change))) if least and change else 0

    def notices(self, system: Eigensystem, stakes: str) -> Iterator[str]:
        limit = self.reach**2 if self.is_table else self.reach

        def side(index: int, value: Fraction) -> int:
            with suppress(Undecided):
                return system.compare(index, value)
            return -1 if value > 0 else 1  # what cannot be told from 0 is doubtful

        small = takewhile(lambda k: side(k, limit) <= 0, reversed(range(system.size)))
        doubtful = sum(side(k, -limit) >= 0 and side(k, Fraction(0)) != 0 for k in small)
        if count := doubtful // system.matrix.copies:
            subject = "1 eigenvalue is" if count == 1 else f"{count} eigenvalues are"
            yield f"{subject} so small that the rounding of the input may decide {stakes}; {REMEDY}"
