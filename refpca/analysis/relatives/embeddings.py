"""Coordinates from inner products alone: classical scaling and kernel PCA."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from refpca.analysis.base import (
    Labels,
    Matrix,
    Result,
    matrix,
    vector,
)
from refpca.analysis.covariance import (
    Symmetrize,
    rational_matrix,
    symmetric_entries,
    variable_names,
)
from refpca.analysis.eigenpairs import Eigenpairs, RoundedGrid, RoundedVector
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision, whole_number
from refpca.analysis.relatives.kernels import KERNELS, Kernel, centred, centred_gaussian
from refpca.analysis.stored import StoredRounding
from refpca.data.cells import exact
from refpca.data.floats import stored_bits
from refpca.data.frames import matched
from refpca.data.moments import check_side
from refpca.data.table import (
    Data,
    Table,
    column_names,
    row_names,
    table_chunks,
    whole_table,
)
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.matrices import Gram, SymmetricMatrix
from refpca.engine.eigensystem import Eigensystem
from refpca.errors import CellError, InputError, Undecided
from refpca.messages import counted, numbered

_MOST_UNASKED_EIGENVALUES = 300
_COORDINATE_BITS = 56
"""About what coordinates need beyond the axes. Asking at once saves a second certificate."""


class Embedding(Result):
    """The positive eigenpairs of a doubly centred matrix, and the points that they give."""

    _gives_every_eigenvalue = False

    def __init__(
        self,
        inner: SymmetricMatrix,
        precision: Precision,
        keep: int | None,
        names: Sequence[str] | None,
    ) -> None:
        points = len(inner.column_weights) if isinstance(inner, Gram) else inner.size
        keep = None if keep is None else whole_number(keep, "keep", 0, points)
        leading = None if self._gives_every_eigenvalue else keep
        system = Eigensystem(
            inner, precision.bits + _COORDINATE_BITS, precision.max_bits, None, leading
        )
        positive = inner.known_rank
        if positive is None:
            positive = sum(system.compare(i, Fraction(0)) > 0 for i in range(inner.size))
        pairs = Eigenpairs(system, precision, positive if keep is None else min(keep, positive))
        super().__init__(pairs, "", pairs.cut_notices())
        self._names, self._negative = names, pairs.rank - positive
        if keep is not None and keep > positive:
            self._notices += (f"only positive eigenvalues are kept, and the matrix has {positive}",)

    def _points(self) -> RoundedGrid:
        pairs = self._pairs
        return pairs.settle_scores("the coordinates", pairs.stretched_axes, pairs.system.size)

    def _labels(self, array: str) -> Labels:
        return self._names if array == "coordinates" else None, numbered("axis ", self._pairs.count)


class ScalingResult(Embedding):
    """All of its eigenvalues are given, except for many points with a `keep`."""

    def __init__(
        self,
        inner: SymmetricMatrix,
        precision: Precision,
        keep: int | None,
        names: Sequence[str] | None,
    ) -> None:
        self._gives_every_eigenvalue = keep is None or inner.size <= _MOST_UNASKED_EIGENVALUES
        super().__init__(inner, precision, keep, names)
        shown = inner.size if self._gives_every_eigenvalue else self._pairs.count
        if shown < inner.size:
            self._notices += ("only the kept eigenvalues are given; for all, leave out keep",)
        system, verdict = self._pairs.system, "are not" if self._negative else "are"
        self._multiplicities = tuple(len(system.equal_range(i)) for i in range(shown))
        self._title = (
            f"Classical scaling of {counted(inner.size, 'point')}, "
            f"whose distances {verdict} Euclidean"
        )

    def _facts(self) -> dict[str, Any]:
        return {**super()._facts(), "is_euclidean": self.is_euclidean}

    @vector
    def eigenvalues(self) -> RoundedVector:
        """Those of -H D^2 H / 2, negative ones included."""
        system = self._pairs.system
        return tuple(system.rounded(i, self.digits) for i in range(len(self._multiplicities)))

    @matrix
    def coordinates(self) -> RoundedGrid:
        """A row per point, and a column per positive eigenvalue kept."""
        return self._points()

    @property
    def multiplicities(self) -> tuple[int, ...]:
        return self._multiplicities

    @property
    def is_euclidean(self) -> bool:
        """Whether some points have exactly these distances. If so, `rank` is their dimension."""
        return not self._negative


def squared_distances(
    distances: Data, are_squared: bool, symmetrize: Symmetrize
) -> tuple[list[list[int]], Fraction]:
    """As integers and a unit."""
    rows, unit = symmetric_entries(distances, symmetrize)
    for i, row in enumerate(rows):
        if row[i] or min(row) < 0:
            place = i if row[i] else row.index(min(row))
            raise CellError(
                "distances must be 0 on the diagonal and never negative; correct it", i, place
            )
    return (rows, unit) if are_squared else ([[x * x for x in row] for row in rows], unit * unit)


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
    squares, unit = squared_distances(distances, squared, symmetrize)
    halves = -Enclosure(squares, 0, unit / 2)
    inner = centred(halves, halves)
    products = rational_matrix(inner.rows, inner.unit)
    # No squared distance exceeds four times the largest product.
    stored = StoredRounding.of_matrix(products, stored_bits(distances), 5)
    result = ScalingResult(products, precision, keep, column_names(distances))._settled()
    return result._with_rounding(stored, "the rank and is_euclidean")


class KernelResult(Embedding):
    def __init__(
        self,
        kernel: Kernel,
        table: Table,
        precision: Precision,
        keep: int | None,
        names: Sequence[str] | None,
    ) -> None:
        check_side(table.height)
        self._kernel, self._table = kernel, table
        self._within = lru_cache(maxsize=1)(partial(kernel.between, table, table))
        products: SymmetricMatrix | None = kernel.centred_features(table)
        if kernel.name == "gaussian":
            products = centred_gaussian(kernel, table)
        elif products is None:
            inner = centred(self._within(0), self._within(0))
            products = rational_matrix(inner.rows, inner.unit)
        super().__init__(products, precision, keep, names)
        self._title = f"PCA of {counted(table.height, 'row')} with the {kernel.name} kernel"
        if self._negative:
            self._notices += (
                f"the kernel is indefinite, with {counted(self._negative, 'negative eigenvalue')}",
            )

    @vector
    def eigenvalues(self) -> RoundedVector:
        """Of the centred kernel matrix, with no divisor."""
        return self._pairs.eigenvalues

    @matrix
    def coordinates(self) -> RoundedGrid:
        """The scores of the fitted rows."""
        return self._points()

    def _scores(self, table: Table) -> RoundedGrid:
        pairs = self._pairs

        def enclose(bits: int) -> Enclosure:
            inner = centred(self._kernel.between(table, self._table, bits), self._within(bits))
            reciprocals = [root.reciprocal() for root in pairs.system.roots(pairs.count, bits)]
            return pairs.axes(bits).scale_rows(reciprocals, bits).as_factor(bits) @ inner.T

        return pairs.settle_scores("the scores", enclose, table.height)

    def transform(self, rows: Data) -> Matrix:
        """New rows' scores. For a precomputed kernel, give their kernel with the fitted rows."""
        fitted = self._table
        rows, order, width = matched(rows, variable_names(fitted.names, fitted.width))
        return self._each(self._scores, (t.take_columns(order) for t in table_chunks(rows, width)))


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
        names = row_names(rows, labels, table.height)
        return KernelResult(chosen, table, precision, keep, names)._settled()
    except Undecided as error:
        if name != "gaussian":
            raise
        raise Undecided(
            f"{error}. With a Gaussian kernel a true tie cannot be proved at any precision, and "
            "rows that are far apart give near ties; try a smaller gamma, or rescale the columns"
        ) from None
