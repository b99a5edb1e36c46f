"""Correspondence analysis: PCA of a table of counts under the chi-squared metric."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from refpca.analysis.certified import Certified
from refpca.analysis.eigenpairs import Eigenpairs, Labels
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision, whole_number
from refpca.analysis.views import (
    GridField,
    Number,
    NumberField,
    OptionalField,
    VectorField,
    View,
    numbered,
)
from refpca.data.moments import check_side
from refpca.data.table import Data, Table, column_names, row_names, whole_table
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.matrices import Gram
from refpca.engine.bounds.rounded import Bounds, Mpf
from refpca.engine.bounds.rounding import round_exact
from refpca.engine.eigensystem import Eigensystem
from refpca.engine.integers.product import transpose
from refpca.errors import CellError, InputError


class Inertias(Eigenpairs):
    """Eigenpairs of Z'Z for Z_ij = (n_ij - r_i c_j / N) / sqrt(r_i c_j), with margins r and c."""

    def __init__(self, table: Table, names: Labels, precision: Precision, keep: int | None) -> None:
        self.names, counts = names, table.enclosure().rows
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
        self.gram = Gram(
            excess,
            [Fraction(1, total * total * r) for r in rows],
            [Fraction(1, c) for c in columns],
        )
        self.inverse_masses = [
            [Fraction(total, margin) for margin in side] for side in (rows, columns)
        ]
        tall = table.height > table.width
        matrix = self.gram.twin() if tall else self.gram
        system = Eigensystem(matrix, precision.bits, precision.max_bits, direct=tall)
        super().__init__(
            system, precision, most if keep is None else whole_number(keep, "keep", 0, most)
        )
        inertia = matrix.trace()
        self.total_inertia = round_exact(inertia, self.digits)
        self.explained_variance_ratio = self.shares_of(inertia) if inertia else None
        self.row_coordinates = self.settle_scores("the rows", self._rows, table.height)
        self.column_coordinates = self.settle_scores("the columns", self._columns, table.width)
        self.title = f"Correspondence analysis of a {table.height} x {table.width} table"
        self.notices = () if keep is None else tuple(self.cut_notices())

    def _over_root_masses(self, axes: Enclosure, side: int, bits: int) -> Enclosure:
        return axes.scale_columns(
            [Interval.point(x).sqrt(bits) for x in self.inverse_masses[side]], bits
        )

    def _rows(self, bits: int) -> Enclosure:
        return self._over_root_masses(self.gram.twin().times_factor(self.axes(bits), bits), 0, bits)

    def _columns(self, bits: int) -> Enclosure:
        return self._over_root_masses(self.stretched_axes(bits), 1, bits)

    def labels(self, field: str) -> Labels:
        axes = numbered("axis ", self.count)
        return {"row_coordinates": self.names[0], "column_coordinates": self.names[1]}.get(
            field, axes
        ), axes


class CorrespondenceNumbers(View[Inertias, Number]):
    eigenvalues = VectorField()
    """The principal inertias, without the trivial one."""
    explained_variance_ratio = OptionalField()
    total_inertia = NumberField()
    """The chi-squared statistic over the total count."""
    row_coordinates = GridField()
    """Principal coordinates: over the rows' masses, an axis has its eigenvalue as variance."""
    column_coordinates = GridField()


class CorrespondenceResult(
    Certified[
        CorrespondenceNumbers[Bounds], CorrespondenceNumbers[Decimal], CorrespondenceNumbers[str]
    ],
    CorrespondenceNumbers[Mpf],
):
    _numbers = CorrespondenceNumbers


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
    return CorrespondenceResult(Inertias(table, names, precision, keep))
