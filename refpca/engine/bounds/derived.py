"""Symmetric matrices that are known through enclosures of their entries. Trusted."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from math import ceil
from operator import index

from refpca.engine import tuning
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import magnitude, power_of_two
from refpca.engine.bounds.matrices import Pencil, SymmetricMatrix
from refpca.engine.bounds.rounding import Unsettled
from refpca.engine.integers.product import Matrix, largest, unit_rows
from refpca.errors import Undecided

Encloser = Callable[[int], Enclosure]
"""A matrix, from arithmetic at so many bits. May raise Unsettled."""


def sharpened(entries: Encloser, bits: int) -> Enclosure:
    """With a radius below 2^-bits of the largest entry, however many bits cancel on the way."""
    extra = tuning.RETRY_MARGIN_BITS
    while extra <= bits + tuning.MOST_CANCELLED_BITS:
        try:
            found = entries(bits + extra)
            if found.radius << bits <= largest(found.rows):
                return found
        except Unsettled:
            pass
        extra *= 4
    raise Undecided(
        "the matrix stays too wide at any precision; it may be all 0, or if a function gives "
        "intervals that do not narrow, pass those intervals themselves as the cells"
    )


def symmetric_part(matrix: Enclosure) -> Enclosure:
    if (mirrored := matrix.T) == matrix:
        return matrix
    total = matrix + mirrored
    return Enclosure(total.rows, total.radius, total.unit / 2)


class Enclosed(SymmetricMatrix):
    """It has no exact form, so no equality between its eigenvalues can be proved."""

    def __init__(self, size: int, entries: Encloser) -> None:
        self.size, self._entries = size, entries

    def _enclose(self, bits: int) -> Enclosure:
        return symmetric_part(sharpened(self._entries, bits))

    def similar(self) -> tuple[Sequence[Fraction], Matrix] | None:
        return None


class Reduced(Enclosed):
    """L^-1 A L^-T, where B = LL'. If y is an eigenvector, v = y L^-1 has vA = lambda vB, vBv' = 1.

    An untrusted pass proposes a lower triangular W with a positive diagonal. If WBW' = I + D with
    ||D|| <= 1/4, then B is positive definite, and as in `canonical.py`, L^-1 = (I + N)^-1 W with
    ||N|| <= ||D||. So each column of W is off by at most 2 ||D|| of its length.
    """

    def __init__(
        self, a: SymmetricMatrix, b: SymmetricMatrix, propose: Callable[[Matrix, int], Matrix]
    ) -> None:
        super().__init__(a.size, self._reduced)
        self.a, self.b, self._propose, self.copies = a, b, propose, a.copies
        self._factor: tuple[int, Enclosure] | None = None

    def inverse_factor(self, bits: int) -> Enclosure:
        """L^-1."""
        finest = self._factor
        if finest is None or finest[0] < bits:
            finest = self._factor = bits, sharpened(self._inverse_factor, bits)
        return finest[1].as_factor(bits)

    def _inverse_factor(self, bits: int) -> Enclosure:
        b = self.b.enclose(bits)
        half = (magnitude(b.unit) + b.length - bits) // 2
        b = b.in_units(power_of_two(2 * half))
        places = bits + b.length // 2
        rows = [list(map(index, row)) for row in self._propose(list(map(list, b.rows)), places)]
        if {len(rows), *map(len, rows)} != {self.size}:
            raise Unsettled
        if any(row[k] <= 0 or any(row[k + 1 :]) for k, row in enumerate(rows)):
            raise Unsettled
        factor = Enclosure(rows, 0, power_of_two(-places - half))
        defect = (factor @ b).trimmed(2 * bits) @ factor.T - Enclosure(unit_rows(self.size))
        distance = self.size * (largest(defect.rows) + defect.radius) * defect.unit
        if distance > Fraction(1, 4):
            raise Unsettled
        return Enclosure(rows, ceil(2 * distance * factor.largest_column_sum), factor.unit)

    def _reduced(self, bits: int) -> Enclosure:
        factor = self.inverse_factor(bits)
        return (factor @ self.a.enclose(bits)).as_factor(bits) @ factor.T

    def same_rank(self) -> Matrix | None:
        return self.a.same_rank()

    def similar(self) -> tuple[Sequence[Fraction], Matrix] | None:
        return self._similar

    @cached_property
    def _similar(self) -> tuple[Sequence[Fraction], Matrix] | None:
        """B^-1 A, by Bareiss's elimination, in which each division is exact."""
        a, b, size, divisor = self.a, self.b, self.size, 1
        if not (isinstance(a, Pencil) and isinstance(b, Pencil)):
            return None
        if len(set(a.weights)) > 1 or len(set(b.weights)) > 1:
            return None
        rows = [left + right for left, right in zip(b.core, a.core, strict=True)]
        for k in range(size):
            pivot, *rest = rows[k]
            rows = [
                [(pivot * x - row[0] * y) // divisor for x, y in zip(row[1:], rest, strict=True)]
                if i != k
                else rest
                for i, row in enumerate(rows)
            ]
            divisor = pivot
        return [a.weights[0] / (b.weights[0] * divisor)] * size, rows


def times_i(row: Sequence[int]) -> list[int]:
    """A complex vector, held as re, im, re, im, ..., times i."""
    return [x for re, im in zip(row[::2], row[1::2], strict=True) for x in (-im, re)]


def real_form(rows: Enclosure, step: int) -> Enclosure:
    """For complex rows (a `step` of 2), each row and then i times it. Real rows stay as they are.

    Given a Hermitian matrix's columns, this is symmetric, and has each of its eigenvalues twice.
    """
    if step == 1:
        return rows
    return Enclosure(
        [own for row in rows.rows for own in (row, times_i(row))], rows.radius, rows.unit
    )
