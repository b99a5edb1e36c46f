"""The thin singular value decomposition."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

from refpca.analysis.covariance import covariance_of
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.analysis.quantities import Eigenpairs, flipped
from refpca.analysis.views import (
    FORMAT_VERSION,
    Number,
    Printable,
    View,
    as_bounds,
    as_decimal,
    as_mpf,
    as_text,
    numbered,
)
from refpca.exact.enclosure import Enclosure
from refpca.exact.interval import power_of_two
from refpca.exact.moments import Moments
from refpca.exact.proved import Bounds, Mpf
from refpca.exact.table import Data, Table, whole_table
from refpca.files.document import Block, Grid, Heading, Paragraph, counted
from refpca.spectrum.canonical import Projector, canonical_basis
from refpca.spectrum.eigensystem import Eigensystem


class Triples(Eigenpairs):
    """The eigenpairs of A'A, with the singular values and left vectors that follow."""

    def __init__(self, table: Table, precision: Precision) -> None:
        matrix = covariance_of(Moments.of_table(table), False, False, Fraction(1)).matrix
        system = Eigensystem(matrix, precision.bits, precision.max_bits)
        super().__init__(system, precision, min(table.height, table.width))
        self.singular_values = tuple(system.rounded_root(i, self.digits) for i in range(self.count))
        columns = table.enclosure().T
        left = self.settle_rows(
            "the left singular vectors",
            lambda bits: self._left_vectors(columns, bits),
            [self.digits] * self.count,
            self.root_range_bits,
        )
        self.u = flipped(left, table.height)

    def _left_vectors(self, columns: Enclosure, bits: int) -> Enclosure:
        """u = A v / sigma, completed for sigma = 0 by the rule that picks components."""
        unit = power_of_two(-bits)
        left = Enclosure([[0] * len(columns.rows[0])], 0, unit)
        if self.rank:
            reciprocals = [root.reciprocal() for root in self.system.roots(self.rank, bits)]
            right = self.axes(bits).take(range(self.rank)).scale_rows(reciprocals, bits)
            left = (right.trimmed(bits + 8) @ columns).in_units(unit)
        if self.rank == self.count:
            return left
        rest = canonical_basis(Projector(left, bits, complement=True), self.count - self.rank)
        return Enclosure(left.rows[: self.rank] + rest.rows, max(left.radius, rest.radius), unit)


class SVDNumbers(View[Triples, Number]):
    @cached_property
    def u(self) -> tuple[tuple[Number, ...], ...]:
        """n x min(n, p), with orthonormal columns."""
        return self._grid(self._source.u)

    @cached_property
    def singular_values(self) -> tuple[Number, ...]:
        """Descending, correctly rounded."""
        return self._vector(self._source.singular_values)

    @cached_property
    def vt(self) -> tuple[tuple[Number, ...], ...]:
        """min(n, p) x p, with orthonormal rows."""
        return self._grid(self._source.vectors)


class SVDResult(Printable, SVDNumbers[Mpf]):
    """A certified A = u diag(singular_values) vt, with the same views as a PCA's result."""

    @cached_property
    def enclosures(self) -> SVDNumbers[Bounds]:
        return SVDNumbers(self._source, as_bounds)

    @cached_property
    def decimals(self) -> SVDNumbers[Decimal]:
        return SVDNumbers(self._source, as_decimal)

    @cached_property
    def text(self) -> SVDNumbers[str]:
        return SVDNumbers(self._source, as_text)

    @property
    def rank(self) -> int:
        return self._source.rank

    @property
    def multiplicities(self) -> tuple[int, ...]:
        """Of each squared singular value among the p eigenvalues of A'A."""
        return self._source.multiplicities

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "digits": self.digits,
            "rank": self.rank,
            "multiplicities": self.multiplicities,
            "singular_values": self.text.singular_values,
            "u": self.text.u,
            "vt": self.text.vt,
        }

    def blocks(self) -> Iterator[Block]:
        u, vt = self.text.u, self.text.vt
        yield Paragraph(
            f"SVD of a {len(u)} x {len(vt[0])} matrix: rank {self.rank}, "
            f"{counted(self.digits, 'proved digit')}."
        )
        yield Heading("Singular values")
        yield Grid(
            ["", "value"], zip(numbered("", len(vt)), self.text.singular_values, strict=True)
        )
        yield Heading("Left vectors")
        yield Grid(["", *numbered("u", len(vt))], [(str(i), *row) for i, row in enumerate(u, 1)])
        yield Heading("Right vectors")
        yield Grid(["", *numbered("v", len(vt))], zip(numbered("", len(vt[0])), *vt, strict=True))


def svd(
    matrix: Data, digits: int = DEFAULT_DIGITS, *, max_bits: int = DEFAULT_MAX_BITS
) -> SVDResult:
    """The thin SVD of a real matrix, with every digit proved.

    >>> svd([[3, 0], [4, 5]], digits=6).text.singular_values
    ('6.70820', '2.23607')
    """
    precision = Precision.checked(digits, max_bits)
    return SVDResult(Triples(whole_table(matrix), precision), as_mpf)
