"""Correspondence analysis: PCA of a table of counts under the chi-squared metric."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from refpca.analysis.base import (
    Labels,
    Result,
    matrix,
    number,
    optional_vector,
    vector,
)
from refpca.analysis.eigenpairs import Eigenpairs, RoundedGrid, RoundedVector
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision, whole_number
from refpca.data.moments import check_side
from refpca.data.table import Data, Table, column_names, row_names, whole_table
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.matrices import Gram
from refpca.engine.bounds.rounded import RoundedNumber
from refpca.engine.bounds.rounding import round_exact
from refpca.engine.eigensystem import Eigensystem
from refpca.engine.integers.product import transpose
from refpca.errors import CellError, InputError
from refpca.messages import numbered


class CorrespondenceResult(Result):
    """Eigenpairs of Z'Z for Z_ij = (n_ij - r_i c_j / N) / sqrt(r_i c_j), with margins r and c."""

    def __init__(self, table: Table, names: Labels, precision: Precision, keep: int | None) -> None:
        self._table, self._names = table, names
        counts = table.enclosure().rows
        rows, columns = list(map(sum, counts)), list(map(sum, transpose(counts)))
        for i, row in enumerate(counts):
            if min(row) < 0:
                raise CellError(
                    "a count is negative; use counts of 0 or more", i, row.index(min(row))
                )
        for word, totals, known in zip(("row", "column"), (rows, columns), names, strict=True):
            if 0 in totals:
                which = known[totals.index(0)] if known else f"{totals.index(0)} (counting from 0)"
                raise InputError(f"{word} {which} holds only zeros; leave it out")
        total, most = sum(rows), min(table.height, table.width) - 1
        check_side(most)
        excess = [
            [total * x - r * c for x, c in zip(row, columns, strict=True)]
            for row, r in zip(counts, rows, strict=True)
        ]
        self._gram = Gram(
            excess,
            [Fraction(1, total * total * r) for r in rows],
            [Fraction(1, c) for c in columns],
        )
        self._inverse_masses = [
            [Fraction(total, margin) for margin in side] for side in (rows, columns)
        ]
        tall = table.height > table.width
        smaller = self._gram.twin() if tall else self._gram
        system = Eigensystem(smaller, precision.bits, precision.max_bits, direct=tall)
        count = most if keep is None else whole_number(keep, "keep", 0, most)
        pairs, self._inertia = Eigenpairs(system, precision, count), smaller.trace()
        title = f"Correspondence analysis of a {table.height} x {table.width} table"
        super().__init__(pairs, title, () if keep is None else pairs.cut_notices())

    def _coordinates(self, side: int, axes: Callable[[int], Enclosure]) -> RoundedGrid:
        masses = self._inverse_masses[side]

        def enclose(bits: int) -> Enclosure:
            return axes(bits).scale_columns([Interval.point(x).sqrt(bits) for x in masses], bits)

        return self._pairs.settle_scores("the coordinates", enclose, len(masses))

    def _labels(self, array: str) -> Labels:
        axes, (rows, columns) = numbered("axis ", self._pairs.count), self._names
        return {"row_coordinates": rows, "column_coordinates": columns}.get(array, axes), axes

    @vector
    def eigenvalues(self) -> RoundedVector:
        """The principal inertias, without the trivial one."""
        return self._pairs.eigenvalues

    @optional_vector
    def explained_variance_ratio(self) -> RoundedVector | None:
        return self._pairs.shares_of(self._inertia) if self._inertia else None

    @number
    def total_inertia(self) -> RoundedNumber:
        """The chi-squared statistic over the total count."""
        return round_exact(self._inertia, self.digits)

    @matrix
    def row_coordinates(self) -> RoundedGrid:
        """Principal coordinates: over the rows' masses, an axis has its eigenvalue as variance."""
        twin = self._gram.twin()
        return self._coordinates(0, lambda bits: twin.times_factor(self._pairs.axes(bits), bits))

    @matrix
    def column_coordinates(self) -> RoundedGrid:
        return self._coordinates(1, self._pairs.stretched_axes)


def correspondence(
    counts: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    keep: int | None = None,
    labels: Iterable[Any] | None = None,
    max_bits: int = DEFAULT_MAX_BITS,
) -> CorrespondenceResult:
    """The principal inertias of a table of counts, and coordinates for its rows and columns.

    >>> correspondence([[3, 1], [1, 3]], digits=3).text.eigenvalues
    ('0.250',)
    """
    precision, table = Precision.checked(digits, max_bits), whole_table(counts)
    names = row_names(counts, labels, table.height), column_names(counts)
    return CorrespondenceResult(table, names, precision, keep)._settled()
