"""The thin singular value decomposition."""

from decimal import Decimal
from fractions import Fraction

from refpca.analysis.certified import Certified
from refpca.analysis.covariance import covariance_of
from refpca.analysis.eigenpairs import Eigenpairs
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.analysis.views import GridField, Number, VectorField, View
from refpca.data.moments import Moments
from refpca.data.table import Data, Table, whole_table
from refpca.engine.bounds.canonical import Projector, canonical_basis
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import power_of_two
from refpca.engine.bounds.rounded import Bounds, Flipped, Mpf
from refpca.engine.eigensystem import Eigensystem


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
        self.u, self.vt = Flipped(left, table.height), self.components
        self.title = f"SVD of a {table.height} x {table.width} matrix"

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
    singular_values = VectorField()
    """Descending, correctly rounded."""
    u = GridField()
    """n x min(n, p), with orthonormal columns."""
    vt = GridField()
    """min(n, p) x p, with orthonormal rows."""


class SVDResult(
    Certified[SVDNumbers[Bounds], SVDNumbers[Decimal], SVDNumbers[str]], SVDNumbers[Mpf]
):
    """A certified A = u diag(singular_values) vt. Multiplicities are those in A'A."""

    _numbers = SVDNumbers


def svd(
    matrix: Data, digits: int = DEFAULT_DIGITS, *, max_bits: int = DEFAULT_MAX_BITS
) -> SVDResult:
    """The thin SVD of a real matrix, with every digit proved.

    >>> svd([[3, 0], [4, 5]], digits=6).text.singular_values
    ('6.70820', '2.23607')
    """
    precision = Precision.checked(digits, max_bits)
    return SVDResult(Triples(whole_table(matrix), precision))
