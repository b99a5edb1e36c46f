"""Coordinates from inner products alone: classical scaling and kernel PCA."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from refpca.analysis.certified import Certified
from refpca.analysis.covariance import Symmetrize, rational_matrix, symmetric_entries
from refpca.analysis.eigenpairs import Eigenpairs, Grid, Labels
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision, whole_number
from refpca.analysis.relatives.kernels import KERNELS, CentredGaussian, Kernel, centred
from refpca.analysis.views import GridField, Number, VectorField, View, numbered
from refpca.data.cells import exact
from refpca.data.moments import check_side
from refpca.data.table import (
    Data,
    Table,
    check_names,
    column_names,
    row_names,
    table_chunks,
    whole_table,
)
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.matrices import SymmetricMatrix
from refpca.engine.bounds.rounded import Bounds, Mpf
from refpca.engine.eigensystem import Eigensystem
from refpca.errors import CellError, InputError, Undecided
from refpca.messages import counted


class Embedding(Eigenpairs):
    """The positive eigenpairs of a doubly centred matrix, and the points that they give."""

    def __init__(
        self,
        matrix: SymmetricMatrix,
        precision: Precision,
        keep: int | None,
        names: Sequence[str] | None,
    ) -> None:
        size, self.names = matrix.size, names
        keep = None if keep is None else whole_number(keep, "keep", 0, size)
        system = Eigensystem(matrix, precision.bits, precision.max_bits, None, keep)
        positive = matrix.known_rank
        if positive is None:
            positive = sum(system.compare(i, Fraction(0)) > 0 for i in range(size))
        super().__init__(system, precision, positive if keep is None else min(keep, positive))
        self.negative = self.rank - positive
        self.notices = tuple(self.cut_notices())
        if keep is not None and keep > positive:
            self.notices += (f"only positive eigenvalues are kept, and the matrix has {positive}",)
        self.coordinates = self.settle_scores("the coordinates", self.stretched_axes, size)

    def labels(self, field: str) -> Labels:
        return (self.names if field == "coordinates" else None), numbered("axis ", self.count)


class Scaling(Embedding):
    """Unlike a kernel's, all of its eigenvalues are given."""

    def __init__(
        self,
        matrix: SymmetricMatrix,
        precision: Precision,
        keep: int | None,
        names: Sequence[str] | None,
    ) -> None:
        super().__init__(matrix, precision, keep, names)
        self.eigenvalues = tuple(self.system.rounded(i, self.digits) for i in range(matrix.size))
        self.multiplicities = tuple(len(self.system.equal_range(i)) for i in range(matrix.size))
        verdict = "are not" if self.negative else "are"
        self.title = (
            f"Classical scaling of {counted(matrix.size, 'point')}, "
            f"whose distances {verdict} Euclidean"
        )

    def facts(self) -> dict[str, Any]:
        return {**super().facts(), "is_euclidean": not self.negative}


class ScalingNumbers(View[Scaling, Number]):
    eigenvalues = VectorField()
    """All those of -H D^2 H / 2, negative ones included."""
    coordinates = GridField()
    """A row per point, and a column per positive eigenvalue kept."""


class ScalingResult(
    Certified[ScalingNumbers[Bounds], ScalingNumbers[Decimal], ScalingNumbers[str]],
    ScalingNumbers[Mpf],
):
    _numbers = ScalingNumbers

    @property
    def is_euclidean(self) -> bool:
        """Whether some points have exactly these distances. If so, `rank` is their dimension."""
        return not self._source.negative


def classical_mds(
    distances: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    keep: int | None = None,
    squared: bool = False,
    symmetrize: Symmetrize = False,
    max_bits: int = DEFAULT_MAX_BITS,
) -> ScalingResult:
    """Points from their distances. With `squared`, irrational distances can be given exactly.

    >>> fit = classical_mds([[0, 3, 4], [3, 0, 5], [4, 5, 0]])
    >>> fit.is_euclidean, fit.rank
    (True, 2)
    """
    precision = Precision.checked(digits, max_bits)
    rows, unit = symmetric_entries(distances, symmetrize)
    for i, row in enumerate(rows):
        if row[i] or min(row) < 0:
            place = i if row[i] else row.index(min(row))
            raise CellError(
                "distances must be 0 on the diagonal and never negative; correct it", i, place
            )
    power = 1 if squared else 2
    halves = Enclosure([[-(x**power) for x in row] for row in rows], 0, unit**power / 2)
    inner = centred(halves, halves)
    matrix = rational_matrix(inner.rows, inner.unit)
    return ScalingResult(Scaling(matrix, precision, keep, column_names(distances)))


class KernelAxes(Embedding):
    def __init__(
        self,
        kernel: Kernel,
        table: Table,
        precision: Precision,
        keep: int | None,
        names: Sequence[str] | None,
    ) -> None:
        check_side(table.height)
        self.kernel, self.table = kernel, table
        self._within: dict[int, Enclosure] = {}
        matrix: SymmetricMatrix = CentredGaussian(kernel, table)
        if kernel.name != "gaussian":
            inner = centred(self.within(0), self.within(0))
            matrix = rational_matrix(inner.rows, inner.unit)
        super().__init__(matrix, precision, keep, names)
        self.title = f"PCA of {counted(table.height, 'row')} with the {kernel.name} kernel"
        if self.negative:
            self.notices += (
                f"the kernel is indefinite, with {counted(self.negative, 'negative eigenvalue')}",
            )

    def within(self, bits: int) -> Enclosure:
        found = self._within.get(bits) or self.kernel.between(self.table, self.table, bits)
        self._within = {bits: found}
        return found

    def transform(self, table: Table) -> Grid:
        def enclose(bits: int) -> Enclosure:
            inner = centred(self.kernel.between(table, self.table, bits), self.within(bits))
            reciprocals = [root.reciprocal() for root in self.system.roots(self.count, bits)]
            return self.axes(bits).scale_rows(reciprocals, bits).trimmed(bits + 8) @ inner.T

        return self.settle_scores("the scores", enclose, table.height)


class KernelNumbers(View[KernelAxes, Number]):
    eigenvalues = VectorField()
    """Of the centred kernel matrix, with no divisor."""
    coordinates = GridField()
    """The scores of the fitted rows."""

    def transform(self, rows: Data) -> tuple[tuple[Number, ...], ...]:
        """New rows' scores. For a precomputed kernel, give their kernel with the fitted rows."""
        source = self._source
        check_names(rows, source.table.names)
        return self._each(source.transform, table_chunks(rows, source.table.width))


class KernelResult(
    Certified[KernelNumbers[Bounds], KernelNumbers[Decimal], KernelNumbers[str]], KernelNumbers[Mpf]
):
    _numbers = KernelNumbers


def kernel_pca(
    rows: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    kernel: str = "linear",
    gamma: Any = None,
    degree: int = 3,
    coef0: Any = 1,
    keep: int | None = None,
    symmetrize: Symmetrize = False,
    labels: Iterable[Any] | None = None,
    max_bits: int | None = None,
) -> KernelResult:
    """PCA in a kernel's feature space, with scikit-learn's parameters. `gamma` defaults to 1/p.

    The Gaussian kernel is irrational, so a tie between its eigenvalues cannot be proved. It raises
    `Undecided` at `max_bits`, which for that kernel defaults to 2,048 more than the digits need.

    >>> kernel_pca([[0], [1]], digits=6, kernel="gaussian").text.eigenvalues  # 1 - 1/e
    ('0.632121',)
    """
    name = {"rbf": "gaussian", "poly": "polynomial"}.get(kernel, kernel)
    if name not in KERNELS:
        raise InputError(f"kernel must be one of {', '.join(KERNELS)}")
    usual = Precision.checked(digits).bits + 2048 if name == "gaussian" else DEFAULT_MAX_BITS
    precision = Precision.checked(digits, usual if max_bits is None else max_bits)
    if name == "precomputed":
        entries, unit = symmetric_entries(rows, symmetrize)
        table = Table(entries, [unit.denominator] * len(entries))
    else:
        table = whole_table(rows)
    width = Fraction(1, table.width) if gamma is None else exact(gamma, "gamma")
    if width <= 0:
        raise InputError("gamma must be positive")
    chosen = Kernel(name, width, whole_number(degree, "degree", 1, 100), exact(coef0, "coef0"))
    try:
        return KernelResult(
            KernelAxes(chosen, table, precision, keep, row_names(rows, labels, table.height))
        )
    except Undecided as error:
        if name != "gaussian":
            raise
        raise Undecided(
            f"{error}. With a Gaussian kernel a true tie cannot be proved at any precision, and "
            "rows that are far apart give near ties; try a smaller gamma, or rescale the columns"
        ) from None
