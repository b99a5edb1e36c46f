"""Singular spectrum analysis: PCA of a series' sliding windows."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from operator import add
from typing import Any

from refpca.analysis.base import (
    Matrix,
    Result,
    Vector,
    matrix,
    optional_vector,
    vector,
)
from refpca.analysis.covariance import rational_matrix
from refpca.analysis.eigenpairs import Eigenpairs, RoundedGrid, RoundedVector
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision, whole_number
from refpca.data.moments import check_side
from refpca.data.table import Table, TableSource, is_listing, whole_table
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.matrices import Gram, SymmetricMatrix
from refpca.engine.bounds.rounded import RoundedNumber
from refpca.engine.bounds.rounding import decade
from refpca.engine.eigensystem import Eigensystem
from refpca.engine.integers.product import dot
from refpca.errors import InputError
from refpca.messages import counted
from refpca.progress import track

_MAX_CELLS = 20_000_000
_CELLS_AT_ONCE = 200_000


def _lagged_products(values: list[int], window: int) -> list[list[int]]:
    """T'T. Along a diagonal, each entry differs from the last by one product at either end."""
    height = len(values) - window + 1
    rows = [[dot(values[:height], values[j : j + height]) for j in range(window)]]
    for i in range(window - 1):
        leaving, entering = values[i], values[i + height]
        moved = (
            x - leaving * values[j] + entering * values[j + height]
            for j, x in enumerate(rows[i][:-1])
        )
        rows.append([rows[0][i + 1], *moved])
    return rows


class SSAResult(Result):
    """The eigenpairs of T'T, where each row of T is a window. Nothing is centred."""

    def __init__(self, series: Table, window: int, precision: Precision, keep: int | None) -> None:
        self._series, window = series, whole_number(window, "window", 1, series.height)
        (values,), (bottom,) = series.columns, series.denominators
        height = series.height - window + 1
        if window * height > _MAX_CELLS:
            raise InputError(f"the windows hold over {_MAX_CELLS:,} values; use a shorter window")
        self._window = window
        self._most = most = min(window, height)
        count = most if keep is None else whole_number(keep, "keep", 0, most)
        check_side(most)
        unit = Fraction(1, bottom * bottom)
        products: SymmetricMatrix
        if height < window:
            windows = [values[i : i + window] for i in range(height)]
            products = Gram(windows, [unit] * height, [Fraction(1)] * window)
        else:
            products = rational_matrix(_lagged_products(values, window), unit)
        system = Eigensystem(products, precision.bits, precision.max_bits, None, keep)
        pairs = Eigenpairs(system, precision, count)
        self._trace = unit * dot(list(self._counts()), [x * x for x in values])
        title = f"Singular spectrum of {counted(series.height, 'value')}, window {window}"
        super().__init__(pairs, title, () if keep is None else pairs.cut_notices())
        self._places = self.digits - 1 - decade(Fraction(max(map(abs, values)) or bottom, bottom))

    def _counts(self) -> Iterator[int]:
        """How many windows hold each value."""
        length = self._series.height
        return (min(t + 1, self._most, length - t) for t in range(length))

    def _averaged(self, axes: Enclosure, bits: int) -> Enclosure:
        """The windows' projections, averaged into one row. A mean is as certain as its terms."""
        (values,), (bottom,), window = self._series.columns, self._series.denominators, self._window
        sums, radius, height = [0] * len(values), 0, len(values) - window + 1
        step = max(window, _CELLS_AT_ONCE // window)
        for start in track(range(0, height, step), "reconstructing"):
            stop = min(start + step, height)
            lagged = Enclosure([values[start + j : stop + j] for j in range(window)])
            part = axes.T @ (axes @ lagged)
            radius = max(radius, part.radius)
            for lag, row in enumerate(part.rows):
                sums[start + lag : stop + lag] = map(add, sums[start + lag : stop + lag], row)
        means = [
            (total << bits) // count for total, count in zip(sums, self._counts(), strict=True)
        ]
        return Enclosure([means], (radius << bits) + 1, axes.unit**2 / (bottom << bits))

    def _series_of(self, group: Iterable[int], rest: bool = False) -> Iterable[RoundedNumber]:
        """The part of the series along these components, or all but that part."""
        if not is_listing(group):
            raise InputError("each group is a list of components, as in [[0], [1, 2]]")
        chosen = sorted(
            {
                whole_number(k, "a component (counting from 0)", 0, self._pairs.count - 1)
                for k in group
            }
        )
        whole = self._series.enclosure().T

        def enclose(bits: int) -> Enclosure:
            part = Enclosure([[0] * self._series.height], 0, whole.unit)
            if chosen:
                part = self._averaged(self._pairs.axes(bits).take(chosen), bits).as_factor(bits)
            return whole - part if rest else part

        return self._pairs.settle_rows("the series", enclose, [self._places], 32)[0]

    @vector
    def eigenvalues(self) -> RoundedVector:
        """The squared singular values of the matrix of windows."""
        return self._pairs.eigenvalues

    @vector
    def singular_values(self) -> RoundedVector:
        return self._pairs.roots()

    @optional_vector
    def explained_variance_ratio(self) -> RoundedVector | None:
        return self._pairs.shares_of(self._trace) if self.rank else None

    @matrix
    def components(self) -> RoundedGrid:
        """One window-long pattern per row."""
        return self._pairs.components

    def reconstruct(self, groups: Iterable[Iterable[int]] | None = None) -> Matrix:
        """A series for each group of components, numbered from 0; by default for each one alone."""
        groups = ([k] for k in range(self._pairs.count)) if groups is None else groups
        return self._matrix(map(self._series_of, groups))

    def remainder(self, groups: Iterable[Iterable[int]]) -> Vector:
        """What the groups leave. With disjoint groups' series, it sums back to the series."""
        return self._vector(self._series_of([k for group in groups for k in group], rest=True))


def ssa(
    series: Iterable[Any] | Table | TableSource,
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
    if isinstance(series, Table | TableSource):
        table = whole_table(series)
    elif is_listing(series):
        table = whole_table([value] for value in series)
    else:
        raise InputError("the series must be a sequence of numbers")
    if table.width != 1:
        raise InputError(
            "the table has several columns of numbers; pick one with columns (--columns)"
        )
    return SSAResult(table, window, precision, keep)._settled()
