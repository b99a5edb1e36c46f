"""From a central table and the radius of each cell to the range of problems that they allow."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import compress, product
from typing import Any

from refpca.analysis.covariance import (
    Covariance,
    Scale,
    Scatter,
    Symmetrize,
    covariance_of,
    divisor_of,
)
from refpca.analysis.eigh import checked_count, signed_matrix
from refpca.analysis.general.pairs import UNIT_RANGE, not_negative
from refpca.analysis.general.perturbation import BOUND_BITS, MatrixRange, TableRange, above
from refpca.analysis.general.uncertain import UncertainEigh, UncertainPairs, UncertainPCA
from refpca.analysis.options import Precision
from refpca.analysis.retention import Rule
from refpca.data.moments import Moments
from refpca.data.table import Table, is_listing
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval
from refpca.engine.integers.product import dot
from refpca.errors import InputError
from refpca.messages import listing


def _around(middle: Fraction, radius: Fraction) -> Interval:
    return Interval.between(middle - radius, middle + radius)


def _refuse_flat(names: Sequence[str], are_flat: Iterable[bool]) -> None:
    if flat := list(compress(names, are_flat)):
        raise InputError(
            f"cannot scale {listing(flat)}, whose variance may be 0 within the uncertainty; "
            "leave it out, or do not scale"
        )


def uncertain_pca(
    table: Table,
    radii: Table,
    weights: Table | None,
    options: tuple[Scale, bool, Any],
    precision: Precision,
    rule: Rule,
) -> UncertainPCA:
    scale, center, ddof = options
    moments = Moments.of_table(table, weights)
    central = covariance_of(moments, scale, center, divisor := divisor_of(moments, ddof))
    weights = weights or Table.ones(table.height)
    (masses,), (bottom,) = weights.columns, weights.denominators
    squares = central.squared_scales or [Fraction(1)] * table.width
    is_standardised = bool(central.squared_scales) and not is_listing(scale)
    assert central.mean is not None
    spread = TableRange(
        table.minus(central.mean).enclosure(),
        radii.enclosure(),
        Enclosure([masses], 0, 1 / (bottom * divisor)),
        squares,
        is_standardised,
        sum(map(bool, masses)) - center,
    )
    if is_standardised:
        _refuse_flat(central.variables, (shift >= 1 for shift in spread.shifts))
    means, variances = [], []
    for j, (column, q) in enumerate(zip(radii.columns, radii.denominators, strict=True)):
        mean_radius = Fraction(center * dot(masses, column), q * sum(masses))
        means.append(_around(central.mean[j], mean_radius))
        length = Interval.point(central.variances[j] / squares[j]).sqrt(precision.bits)
        length = not_negative(length + UNIT_RANGE.times(spread.shifts[j]))
        variances.append((length * length).times(squares[j]))
    return UncertainPCA(central, spread, variances, means, is_standardised, precision, rule)


def _symmetric_radii(radii: Table) -> list[list[Fraction]]:
    """An entry and its mirror image are one number, so both get the larger radius."""
    rows, span = radii.fractions(), range(radii.width)
    return [[max(rows[i][j], rows[j][i]) for j in span] for i in span]


def _range_of(radii: Sequence[Sequence[Fraction]]) -> MatrixRange:
    return MatrixRange(Table.from_cells(radii).enclosure())


def uncertain_eigh(
    table: Table,
    radii: Table,
    symmetrize: Symmetrize,
    precision: Precision,
    keep: int | None,
    smallest: bool,
) -> UncertainEigh:
    central = signed_matrix(table, symmetrize, smallest)
    count = checked_count(keep, central.size)
    pairs = UncertainPairs(central, _range_of(_symmetric_radii(radii)), precision)
    return UncertainEigh(pairs, count, smallest)


def uncertain_pca_from_covariance(
    central: Covariance,
    scatter: Scatter,
    radii: Table,
    scale: Scale,
    precision: Precision,
    rule: Rule,
) -> UncertainPCA:
    spread, squares, size = _symmetric_radii(radii), central.squared_scales, radii.width
    variances = [_around(own, spread[j][j]) for j, own in enumerate(central.variances)]
    if is_standardised := bool(squares) and not is_listing(scale):
        _refuse_flat(central.variables, (own.lower <= 0 for own in variances))
    if squares:
        bits = precision.bits + BOUND_BITS
        fixed = [Interval.point(1 / square).sqrt(bits) for square in squares]
        loose = [own.sqrt(bits).reciprocal() for own in variances] if is_standardised else fixed
        for i, j in product(range(size), repeat=2):
            middle = scatter.core[i][j] * scatter.unit
            moved = _around(middle, spread[i][j]) * loose[i] * loose[j]
            change = moved - (fixed[i] * fixed[j]).times(middle)
            is_one = is_standardised and i == j
            spread[i][j] = Fraction(0) if is_one else above(max(-change.low, change.high))
    return UncertainPCA(central, _range_of(spread), variances, (), is_standardised, precision, rule)
