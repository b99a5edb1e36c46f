"""Singular spectrum analysis: PCA of a series' sliding windows."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from operator import add
from typing import Any

from refpca.analysis.certified import Certified
from refpca.analysis.covariance import covariance_of
from refpca.analysis.eigenpairs import Eigenpairs
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision, whole_number
from refpca.analysis.views import GridField, Number, OptionalField, VectorField, View
from refpca.data.moments import Moments
from refpca.data.table import Table, is_listing, whole_table
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.rounded import Bounds, Mpf, RoundedNumber
from refpca.engine.bounds.rounding import decade
from refpca.engine.eigensystem import Eigensystem
from refpca.errors import InputError
from refpca.messages import counted

_MAX_CELLS = 20_000_000


class Windows(Eigenpairs):
    """The eigenpairs of T'T, where each row of T is a window. Nothing is centred."""

    def __init__(self, series: Table, window: int, precision: Precision, keep: int | None) -> None:
        self.length = length = series.height
        window = whole_number(window, "window", 1, length)
        (values,), (bottom,), height = series.columns, series.denominators, length - window + 1
        if window * height > _MAX_CELLS:
            raise InputError(f"the windows hold over {_MAX_CELLS:,} values; use a shorter window")
        self.lagged = Table([values[j : j + height] for j in range(window)], [bottom] * window)
        self.most = most = min(window, height)
        count = most if keep is None else whole_number(keep, "keep", 0, most)
        covariance = covariance_of(Moments.of_table(self.lagged), False, False, Fraction(1))
        system = Eigensystem(covariance.matrix, precision.bits, precision.max_bits, None, keep)
        super().__init__(system, precision, count)
        self.singular_values = tuple(system.rounded_root(i, self.digits) for i in range(count))
        self.explained_variance_ratio = self.shares_of(covariance.trace) if self.rank else None
        self.places = self.digits - 1 - decade(Fraction(max(map(abs, values)) or bottom, bottom))
        self.title = f"Singular spectrum of {counted(length, 'value')}, window {window}"
        self.notices = () if keep is None else tuple(self.cut_notices())

    def _averaged(self, matrix: Enclosure, bits: int) -> Enclosure:
        """The mean of each antidiagonal, as one row. A mean is as certain as its terms."""
        sums = [0] * self.length
        for lag, row in enumerate(matrix.rows):
            sums[lag : lag + len(row)] = map(add, sums[lag : lag + len(row)], row)
        counts = (min(t + 1, self.most, self.length - t) for t in range(self.length))
        means = [(total << bits) // count for total, count in zip(sums, counts, strict=True)]
        return Enclosure([means], (matrix.radius << bits) + 1, matrix.unit / (1 << bits))

    def series_of(self, group: Iterable[int], rest: bool = False) -> Iterable[RoundedNumber]:
        """The part of the series along these components, or all but that part."""
        if not is_listing(group):
            raise InputError("each group is a list of components, as in [[0], [1, 2]]")
        chosen = sorted(
            {whole_number(k, "a component (counting from 0)", 0, self.count - 1) for k in group}
        )
        lagged = Enclosure(self.lagged.columns, 0, Fraction(1, self.lagged.denominators[0]))

        def enclose(bits: int) -> Enclosure:
            part = Enclosure([[0] * len(lagged.rows[0])] * len(lagged.rows), 0, lagged.unit)
            if chosen:
                axes = self.axes(bits).take(chosen)
                part = axes.T @ (axes @ lagged).trimmed(bits + 8)
            return self._averaged(lagged - part if rest else part, bits)

        return self.settle_rows("the series", enclose, [self.places], 32)[0]


class SSANumbers(View[Windows, Number]):
    eigenvalues = VectorField()
    """The squared singular values of the matrix of windows."""
    singular_values = VectorField()
    explained_variance_ratio = OptionalField()
    components = GridField()
    """One window-long pattern per row."""

    def reconstruct(
        self, groups: Iterable[Iterable[int]] | None = None
    ) -> tuple[tuple[Number, ...], ...]:
        """A series for each group of components, numbered from 0; by default for each one alone."""
        groups = ([k] for k in range(self._source.count)) if groups is None else groups
        return self._grid(map(self._source.series_of, groups))

    def remainder(self, groups: Iterable[Iterable[int]]) -> tuple[Number, ...]:
        """What the groups leave. With disjoint groups' series, it sums back to the series."""
        return self._vector(
            self._source.series_of([k for group in groups for k in group], rest=True)
        )


class SSAResult(
    Certified[SSANumbers[Bounds], SSANumbers[Decimal], SSANumbers[str]], SSANumbers[Mpf]
):
    _numbers = SSANumbers


def ssa(
    series: Iterable[Any] | Table,
    window: int,
    digits: int = DEFAULT_DIGITS,
    *,
    keep: int | None = None,
    max_bits: int = DEFAULT_MAX_BITS,
) -> SSAResult:
    """Split a series into trend, oscillations and noise. Its largest value gets `digits` digits.

    >>> ssa([3, 1, 3, 1, 3], window=2, digits=3).text.reconstruct([[1]])
    (('1.00', '-1.00', '1.00', '-1.00', '1.00'),)
    """
    precision = Precision.checked(digits, max_bits)
    if not isinstance(series, Table) and not is_listing(series):
        raise InputError("the series must be a sequence of numbers")
    table = series if isinstance(series, Table) else whole_table([value] for value in series)
    return SSAResult(Windows(table, window, precision, keep))
