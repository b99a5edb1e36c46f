"""From moments and options to the exact matrix whose spectrum is the PCA."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain
from math import gcd, lcm
from operator import mul
from typing import Any, Literal

from refpca.data.cells import exact
from refpca.data.distributed import distributed_moments
from refpca.data.floats import DecimalRows
from refpca.data.moments import Moments, RowKeeper, Rows, Sums, check_side, read_moments
from refpca.data.table import (
    Data,
    Table,
    check_aligned,
    column_names,
    is_dask,
    is_listing,
    unwrapped,
    whole_table,
)
from refpca.engine.bounds.matrices import Gram, Pencil, SymmetricMatrix
from refpca.engine.bounds.rounded import brief
from refpca.engine.integers.bigint import common_factor, fraction
from refpca.engine.integers.product import Matrix, dot, transpose
from refpca.errors import InputError
from refpca.formulas import whole_numbers
from refpca.messages import listing

Scale = bool | Iterable[Any]
Symmetrize = bool | Literal["mirror"]
"""True averages a matrix with its transpose; "mirror" fills a triangle of zeros from the other."""


class SquaredScales(tuple[Fraction, ...]):
    """Scales given by their squares, for when they are irrational."""


@dataclass(frozen=True)
class Covariance:
    """The matrix to diagonalise, and how rows are centred and scaled before projection."""

    matrix: SymmetricMatrix
    variables: tuple[str, ...]
    variances: Sequence[Fraction]
    """Of the columns, before scaling."""
    squared_scales: Sequence[Fraction] | None
    mean: Sequence[Fraction] | None = None
    divisor: Fraction | None = None
    n_observations: int | None = None
    whitens: bool = True
    """Whether the eigenvalues are the variances of the scores."""
    is_centred: bool = False
    """Whether `mean` is that of the rows, and not the origin."""

    @cached_property
    def trace(self) -> Fraction:
        if self.squared_scales is None:
            tops, bottom = whole_numbers(self.variances)
            return fraction(sum(tops), bottom)
        pairs = zip(self.variances, self.squared_scales, strict=True)
        return sum((variance / square for variance, square in pairs), Fraction(0))


def variable_names(names: Sequence[str] | None, width: int) -> tuple[str, ...]:
    return tuple(names or (f"x{j + 1}" for j in range(width)))


def rational_matrix(core: Matrix, unit: Fraction) -> Pencil:
    """unit * core, in lowest terms."""
    content = common_factor(list(chain.from_iterable(core))) or 1
    if content > 1:
        core = [[entry // content for entry in row] for row in core]
    return Pencil(core, [unit * content] * len(core))


def squared_scales(
    scale: Scale, variances: Sequence[Fraction], names: Sequence[str]
) -> list[Fraction] | None:
    if isinstance(scale, SquaredScales):
        return list(scale)
    if not isinstance(scale, Iterable) or not is_listing(scale):
        if scale not in (True, False, None):
            raise InputError("scale must be True, False, or one positive number per column")
        if not scale:
            return None
        if flat := [name for name, v in zip(names, variances, strict=True) if v <= 0]:
            raise InputError(
                f"cannot scale {listing(flat)} to unit variance: "
                f"{'the variance is negative' if min(variances) < 0 else 'constant column'}; "
                "leave it out (--drop-constant), or do not scale"
            )
        return list(variances)
    scales = [exact(value, f"scale[{j}]") for j, value in enumerate(scale)]
    if len(scales) != len(names):
        raise InputError(f"give one scale per column: {len(names)}, not {len(scales)}")
    if bad := [name for name, value in zip(names, scales, strict=True) if value <= 0]:
        raise InputError(f"the scale of {listing(bad)} is not positive; give a positive one")
    return [value * value for value in scales]


@dataclass(frozen=True)
class Scatter:
    """The exact matrix with entries unit * core[i][j] / (denominators[i] * denominators[j])."""

    core: Matrix
    denominators: Sequence[int]
    unit: Fraction

    @classmethod
    def of(cls, sums: Sums, center: bool, divisor: Fraction) -> "Scatter":
        """(sum w x x' - (sum w x)(sum w x)' / sum w) / divisor. Exact, so nothing cancels."""
        unit = 1 / (divisor * sums.weight_denominator)
        if not center:
            return cls(sums.second, sums.denominators, unit)
        core = [
            [sums.weight * entry - a * b for entry, b in zip(row, sums.first, strict=True)]
            for row, a in zip(sums.second, sums.first, strict=True)
        ]
        return cls(core, sums.denominators, unit / sums.weight)

    def diagonal(self) -> list[Fraction]:
        return [self.unit * self.core[j][j] / q**2 for j, q in enumerate(self.denominators)]

    def scaled(self, squares: Sequence[Fraction] | None) -> Pencil:
        if squares is not None:
            pairs = zip(self.denominators, squares, strict=True)
            return Pencil(self.core, [self.unit / (q * q * square) for q, square in pairs])
        common = lcm(*self.denominators)
        factors = [common // q for q in self.denominators]
        core = [
            [factor * entry for entry in map(mul, row, factors)]
            for row, factor in zip(self.core, factors, strict=True)
        ]
        return rational_matrix(core, self.unit / common**2)


def moments_of(
    rows: Data,
    weights: Iterable[Any] | None,
    missing: str = "raise",
    keeper: RowKeeper | None = None,
) -> Moments:
    """The moments of a table or a Dask collection, or the `Moments` that were given."""
    given, floats = (rows.source, "decimal") if isinstance(rows, DecimalRows) else (rows, "exact")
    if is_dask(given):
        if unwrapped(given) is not given:  # an xarray, whose chunks are paired by position
            check_aligned(weights, given, "index", "weights")
        moments = distributed_moments(unwrapped(given), unwrapped(weights), missing, floats)
        return replace(moments, variables=column_names(rows))
    if not isinstance(rows, Moments):
        return read_moments(rows, weights, missing, keeper)
    if weights is not None:
        raise InputError("moments already hold their weights; give weights to Moments.of")
    return rows


def divisor_of(moments: Moments, ddof: object) -> Fraction:
    lost = Fraction(not moments.weighted) if ddof is None else exact(ddof, "ddof")
    if moments.total_weight <= lost:
        counted = "total weight" if moments.weighted else "number of rows"
        raise InputError(
            f"the divisor is not positive: the {counted} is {brief(moments.total_weight)} and "
            f"ddof is {brief(lost)}; give more rows or a smaller ddof (--ddof)"
        )
    return moments.total_weight - lost


def checked_center(center: object) -> bool:
    if is_listing(center) or center not in (True, False):
        raise InputError("center must be True or False")
    return bool(center)


def covariance_of(
    moments: Moments, scale: Scale, center: bool, divisor: Fraction, spare_constants: bool = False
) -> Covariance:
    """With `spare_constants`, a constant column is left unscaled and not refused."""

    def scales(variances: list[Fraction]) -> list[Fraction] | None:
        spared = [v or Fraction(1) for v in variances] if spare_constants else variances
        return squared_scales(scale, spared, names)

    center = checked_center(center)
    names = variable_names(moments.variables, moments.width)
    mean = moments.mean if center or not moments.total_weight else [Fraction(0)] * moments.width
    matrix: SymmetricMatrix
    if isinstance(moments.held, Sums):
        scatter = Scatter.of(moments.held, center, divisor)
        variances = scatter.diagonal()
        squares = scales(variances)
        matrix = scatter.scaled(squares)
    else:
        table, masses, unit = _centred(moments.held, mean, divisor)
        pairs = zip(table.columns, table.denominators, strict=True)
        top, bottom = unit.as_integer_ratio()
        variances = [
            Fraction(top * dot(list(map(mul, x, masses)), x), bottom * q * q) for x, q in pairs
        ]
        squares = scales(variances)
        matrix = gram_matrix(table, [unit * mass for mass in masses], squares)
    return Covariance(
        matrix, names, variances, squares, mean, divisor, moments.n_observations, is_centred=center
    )


def _centred(
    rows: Rows, mean: Sequence[Fraction], divisor: Fraction
) -> tuple[Table, list[int], Fraction]:
    """The centred rows that carry weight, and their weights over the divisor, in a unit."""
    (masses,), (bottom,) = rows.weights.columns, rows.weights.denominators
    carrying = [i for i, mass in enumerate(masses) if mass]
    table = (rows.table if all(masses) else rows.table.take_rows(carrying)).minus(mean)
    return table, [masses[i] for i in carrying], 1 / (divisor * bottom)


def gram_matrix(
    table: Table, row_weights: Sequence[Fraction], squares: Sequence[Fraction] | None
) -> Gram:
    if squares is None:
        data = table.enclosure()
        return Gram(data.rows, row_weights, [data.unit**2] * table.width)
    # In lowest terms, columns that differ only in their units get the same weight.
    contents = [gcd(*column) or 1 for column in table.columns]
    columns = [[x // g for x in column] for column, g in zip(table.columns, contents, strict=True)]
    triples = zip(contents, table.denominators, squares, strict=True)
    return Gram(transpose(columns), row_weights, [g * g / (q * q * s) for g, q, s in triples])


def check_symmetrize(symmetrize: object) -> None:
    if is_listing(symmetrize) or symmetrize not in (True, False, None, "mirror"):
        raise InputError('symmetrize must be True, False or "mirror"')


def symmetric_entries(matrix: Data, symmetrize: Symmetrize | None) -> tuple[Matrix, Fraction]:
    """A user's matrix as integers and a unit, checked to be square and exactly symmetric."""
    check_symmetrize(symmetrize)
    table = whole_table(matrix)
    if table.height != table.width:
        raise InputError(f"the matrix is {table.height} x {table.width}; give a square one")
    check_side(table.width)
    entries = table.enclosure()
    rows, columns = entries.rows, transpose(entries.rows)
    if rows == columns:
        return rows, entries.unit
    check_aligned(matrix, matrix, "columns", "the matrix's index")
    pairs = list(zip(rows, columns, strict=True))
    is_triangular = any(
        not any(any(row[:i]) for i, row in enumerate(side)) for side in (rows, columns)
    )
    if symmetrize == "mirror" and is_triangular:
        return [[a or b for a, b in zip(*pair, strict=True)] for pair in pairs], entries.unit
    if symmetrize and symmetrize != "mirror":
        return [[a + b for a, b in zip(*pair, strict=True)] for pair in pairs], entries.unit / 2
    if is_triangular:
        option = 'pass symmetrize="mirror" (--mirror) to ' * (symmetrize is not None)
        raise InputError(
            f"the matrix is not symmetric but triangular; {option}copy its entries over the zeros"
        )
    size, i, j = max(
        (abs(rows[i][j] - rows[j][i]), i, j) for j in range(table.width) for i in range(j)
    )
    option = "pass symmetrize=True (--symmetrize) to " * (symmetrize is not None)
    raise InputError(
        f"the matrix is not symmetric: entries ({i}, {j}) and ({j}, {i}), counting from 0, "
        f"differ by {brief(size * entries.unit)}; correct that, or if it is only rounding, "
        f"{option}use the mean of the matrix and its transpose"
    )
