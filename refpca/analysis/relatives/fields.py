"""Proper orthogonal decomposition: PCA of a field's snapshots, weighted by cell volumes."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from refpca.analysis.certified import Certified
from refpca.analysis.covariance import SquaredScales, covariance_of, divisor_of
from refpca.analysis.eigenpairs import Labels
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.analysis.quantities import Quantities
from refpca.analysis.retention import Keep, Rule
from refpca.analysis.views import (
    GridField,
    Number,
    OptionalField,
    VectorField,
    View,
    numbered,
)
from refpca.data.cells import exact
from refpca.data.moments import Moments
from refpca.data.table import Data, Table, check_aligned, is_listing, whole_table
from refpca.engine.bounds.enclosure import Enclosure, spread
from refpca.engine.bounds.rounded import Bounds, Mpf
from refpca.engine.bounds.rounding import decade
from refpca.errors import InputError
from refpca.messages import counted


class Modes(Quantities):
    """With M = diag(volumes), the modes are the components of X sqrt(M), divided by sqrt(M)."""

    def __init__(
        self,
        table: Table,
        volumes: Sequence[Fraction],
        center: bool,
        ddof: Any,
        precision: Precision,
        rule: Rule,
    ) -> None:
        moments = Moments.of_table(table)
        scales = SquaredScales(1 / volume for volume in volumes)
        super().__init__(
            covariance_of(moments, scales, center, divisor_of(moments, ddof)), precision, rule
        )
        self.title = f"Proper orthogonal decomposition of {counted(table.height, 'snapshot')}"
        self.coefficients = self.transform(table, whiten=False)
        # A mode of unit energy has entries of the order of 1 / sqrt(total volume).
        places = self.digits + decade(sum(volumes, Fraction(0))) // 2

        def enclose(bits: int) -> Enclosure:
            return self.axes(bits).scale_columns(self.scale_factors(bits, 1), bits)

        self.modes = self.settle_rows(
            "the modes", enclose, [places] * self.count, spread(volumes) + 16
        )

    def labels(self, field: str) -> Labels:
        modes, cells = numbered("mode ", self.count), self.covariance.variables
        return {"coefficients": (None, modes), "mean": (cells, None)}.get(field, (modes, cells))


class PODNumbers(View[Modes, Number]):
    eigenvalues = VectorField()
    """The mean energy in each mode."""
    explained_variance_ratio = OptionalField()
    modes = GridField()
    """One per row, orthonormal in the inner product sum(volume * a * b)."""
    coefficients = GridField()
    """A row per snapshot, which is the mean plus these multiples of the modes."""
    mean = OptionalField()


class PODResult(
    Certified[PODNumbers[Bounds], PODNumbers[Decimal], PODNumbers[str]], PODNumbers[Mpf]
):
    _numbers = PODNumbers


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
    return PODResult(Modes(table, sizes, center, ddof, precision, rule))
