"""The thin singular value decomposition."""

from fractions import Fraction
from functools import partial
from typing import Any

from refpca.analysis.base import Result, matrix, vector
from refpca.analysis.covariance import covariance_of
from refpca.analysis.eigenpairs import Eigenpairs, RoundedGrid, RoundedVector
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.analysis.stored import StoredRounding
from refpca.data.entries import Entries, as_given
from refpca.data.floats import stored_bits
from refpca.data.moments import Moments
from refpca.data.table import Data, Table, whole_table
from refpca.engine.bounds.canonical import Projector, canonical_basis
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import power_of_two
from refpca.engine.bounds.matrices import SymmetricMatrix
from refpca.engine.bounds.rounded import Flipped
from refpca.engine.eigensystem import Eigensystem
from refpca.engine.search.pivots import propose_pivots


class SVDResult(Result):
    """A certified A = u diag(singular_values) vt. Multiplicities are those in A'A."""

    def __init__(
        self, gram: SymmetricMatrix, precision: Precision, height: int, table: Table | None
    ) -> None:
        """Without the table, `u` has to be among the arrays that are already known."""
        system = Eigensystem(gram, precision.bits, precision.max_bits)
        pairs = Eigenpairs(system, precision, min(height, system.size))
        super().__init__(pairs, f"SVD of a {height} x {system.size} matrix")
        self._height, self._table = height, table

    @vector
    def singular_values(self) -> RoundedVector:
        """Descending, correctly rounded."""
        return self._pairs.roots()

    @matrix
    def u(self) -> RoundedGrid:
        """n x min(n, p), with orthonormal columns."""
        assert self._table is not None
        pairs, enclose = self._pairs, partial(self._left_vectors, self._table.enclosure().T)
        places = [self.digits] * pairs.count
        left = pairs.settle_rows(
            "the left singular vectors", enclose, places, pairs.root_range_bits
        )
        return Flipped(left, self._height)

    @matrix
    def vt(self) -> RoundedGrid:
        """min(n, p) x p, with orthonormal rows."""
        return self._pairs.components

    def certificate(self, rows: Data = None) -> dict[str, Any]:
        """The matrix, the result and the evidence for it, which `refpca.recheck` takes."""
        from refpca.analysis.certificates import of_svd

        return of_svd(self, self._read(rows))

    def _left_vectors(self, columns: Enclosure, bits: int) -> Enclosure:
        """u = A v / sigma, completed for sigma = 0 by the rule that picks components."""
        unit = power_of_two(-bits)
        left = Enclosure([[0] * len(columns.rows[0])], 0, unit)
        if self.rank:
            reciprocals = [root.reciprocal() for root in self._pairs.system.roots(self.rank, bits)]
            right = self._pairs.axes(bits).take(range(self.rank)).scale_rows(reciprocals, bits)
            left = (right.as_factor(bits) @ columns).in_units(unit)
        return completed(left, self.rank, self._pairs.count, bits)


def completed(rows: Enclosure, rank: int, count: int, bits: int, copies: int = 1) -> Enclosure:
    """`rank` orthonormal rows in units of 2^-bits, and more by the rule that picks components."""
    if rank == count:
        return rows
    rest = canonical_basis(Projector(rows, bits, True, copies), count - rank, propose_pivots)
    return Enclosure(rows.rows[:rank] + rest.rows, max(rows.radius, rest.radius), rows.unit)


def svd(
    matrix: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    floats: str = "exact",
    max_bits: int = DEFAULT_MAX_BITS,
) -> SVDResult:
    """The thin SVD of a real or complex matrix, with every digit proved.

    matrix: as for `eigh`, but of any shape.

    >>> svd([[3, 0], [4, 5]], digits=6).text.singular_values
    ('6.70820', '2.23607')
    """
    precision, matrix = Precision.checked(digits, max_bits), as_given(matrix, floats)
    if isinstance(matrix, Entries):
        from refpca.analysis.general.svd import GeneralSVDResult

        return GeneralSVDResult(matrix, precision)._settled()
    table = whole_table(matrix)
    gram = covariance_of(Moments.of_table(table), False, False, Fraction(1))
    stored = StoredRounding.of_table(gram, Fraction(0), stored_bits(matrix))
    result = SVDResult(gram.matrix, precision, table.height, table)
    return result._settled()._reading(floats)._with_rounding(stored, "the rank")
