"""Proper orthogonal decomposition: PCA of a field's snapshots, weighted by cell volumes."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from refpca.analysis.base import Labels, Result, matrix, optional_vector, vector
from refpca.analysis.covariance import Covariance, SquaredScales, covariance_of, divisor_of
from refpca.analysis.eigenpairs import RoundedGrid, RoundedVector
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.analysis.result import PCAResult
from refpca.analysis.retention import Keep, Rule
from refpca.data.cells import exact
from refpca.data.moments import Moments
from refpca.data.table import Data, Table, check_aligned, is_listing, whole_table
from refpca.engine.bounds.enclosure import Enclosure, spread
from refpca.engine.bounds.rounding import decade
from refpca.errors import InputError
from refpca.messages import counted, numbered


class PODResult(Result):
    """With M = diag(volumes), the modes are the components of X sqrt(M), divided by sqrt(M)."""

    def __init__(
        self, covariance: Covariance, precision: Precision, rule: Rule, table: Table | None
    ) -> None:
        """Without the table, `coefficients` has to be among the arrays that are already known."""
        self._pca, self._table = PCAResult(covariance, precision, rule), table
        snapshots = counted(covariance.n_observations or 0, "snapshot")
        title = f"Proper orthogonal decomposition of {snapshots}"
        super().__init__(self._pca._pairs, title, self._pca.notices)

    def _labels(self, array: str) -> Labels:
        modes, cells = numbered("mode ", self._pairs.count), self._pca.variables
        return {"coefficients": (None, modes), "mean": (cells, None)}.get(array, (modes, cells))

    @vector
    def eigenvalues(self) -> RoundedVector:
        """The mean energy in each mode."""
        return self._pairs.eigenvalues

    @optional_vector
    def explained_variance_ratio(self) -> Any:
        return self._pca._rounded("explained_variance_ratio")

    @matrix
    def modes(self) -> RoundedGrid:
        """One per row, orthonormal in the inner product sum(volume * a * b)."""
        pairs, projection = self._pairs, self._pca._projection
        volumes = [1 / square for square in projection.covariance.squared_scales or ()]
        # A mode of unit energy has entries of the order of 1 / sqrt(total volume).
        places = self.digits + decade(sum(volumes, Fraction(0))) // 2

        def enclose(bits: int) -> Enclosure:
            return pairs.axes(bits).scale_columns(projection.scale_factors(bits, 1), bits)

        return pairs.settle_rows("the modes", enclose, [places] * pairs.count, spread(volumes) + 16)

    @matrix
    def coefficients(self) -> RoundedGrid:
        """A row per snapshot, which is the mean plus these multiples of the modes."""
        assert self._table is not None
        return self._pca._projection.transform(self._table, whiten=False)

    @optional_vector
    def mean(self) -> Any:
        return self._pca._rounded("mean")


def pod(
    snapshots: Data,
    volumes: Iterable[Any] | None = None,
    digits: int = DEFAULT_DIGITS,
    *,
    center: bool = True,
    ddof: Any = 0,
    keep: Keep = None,
    max_bits: int = DEFAULT_MAX_BITS,
) -> PODResult:
    """The most energetic modes of a field, given a row per snapshot and a volume per cell.

    >>> pod([[1, 1], [-1, -1]], volumes=[1, 3], digits=3).text.modes[0]
    ('0.500', '0.500')
    """
    precision, rule = Precision.checked(digits, max_bits), Rule.parse(keep)
    check_aligned(volumes, snapshots, "columns", "volumes")
    table = whole_table(snapshots)
    if volumes is not None and not is_listing(volumes):
        raise InputError("volumes must be a sequence with one number per cell")
    sizes = [
        exact(v, f"volumes[{j}]")
        for j, v in enumerate([1] * table.width if volumes is None else volumes)
    ]
    if len(sizes) != table.width or min(sizes) <= 0:
        raise InputError(f"give a positive volume for each of the {table.width} cells")
    moments, scales = Moments.of_table(table), SquaredScales(1 / volume for volume in sizes)
    covariance = covariance_of(moments, scales, center, divisor_of(moments, ddof))
    return PODResult(covariance, precision, rule, table)._settled()
