"""Pearson's line and plane of closest fit, as coefficients."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from refpca.analysis.certified import Certified
from refpca.analysis.covariance import covariance_of, divisor_of, moments_of
from refpca.analysis.eigenpairs import Labels, Vector
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.analysis.quantities import Quantities
from refpca.analysis.retention import Rule
from refpca.analysis.views import Number, NumberField, OptionalField, VectorField, View
from refpca.data.moments import Moments
from refpca.data.table import Data
from refpca.engine.bounds.enclosure import spread
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.rounded import Bounds, Mpf, RoundedNumber
from refpca.engine.bounds.rounding import Unsettled, decade, round_places
from refpca.errors import InputError
from refpca.messages import counted

_VERTICAL_BITS = 256


class Planes(Quantities):
    """The plane passes through the centroid, and its normal is the last component."""

    def __init__(self, moments: Moments, precision: Precision) -> None:
        size = moments.width
        if size < 2:
            raise InputError("a line or plane needs at least 2 columns; add one")
        super().__init__(
            covariance_of(moments, False, True, divisor_of(moments, 0)), precision, Rule(size)
        )
        self.title = (
            f"Closest fit to {counted(moments.n_observations, 'point')} in {size} dimensions"
        )
        self.centroid = self.mean
        self.direction = self.components[0]
        self.normal = self.components[-1]
        self.mean_squared_distance = self.eigenvalues[-1]
        self.slopes: Vector | None = None
        self.intercept: RoundedNumber | None = None
        for end, name in ((0, "line"), (-1, "plane")):
            if self.multiplicities[end] > 1:
                self.notices += (
                    f"the closest {name} is not unique; this one follows a convention",
                )
        extra = spread(self.covariance.variances) + 16
        if self._is_upright(precision.bits + extra) and self._is_upright(
            2 * precision.bits + extra + _VERTICAL_BITS
        ):
            self.notices += (
                "the plane is vertical to well beyond these digits, so it has no slopes",
            )
        else:
            *slopes, self.intercept = self.settle("the coefficients", self._coefficients, extra)
            self.slopes = tuple(slopes)

    def _is_upright(self, bits: int) -> bool:
        axes = self.settle("the normal", self.axes, bits - self.precision.bits)
        return abs(axes.rows[-1][-1]) <= axes.radius

    def _coefficients(self, bits: int) -> list[RoundedNumber]:
        """Each to the digits of its natural unit: a standard deviation, or a ratio of two."""
        axes, variances = self.axes(bits), [v or Fraction(1) for v in self.covariance.variances]
        *others, last = axes.rows[-1]
        if abs(last) <= axes.radius:
            raise Unsettled(bits)
        slopes = []
        for entry in others:
            ends = [
                Fraction(-entry + a, last + b)
                for a in (-axes.radius, axes.radius)
                for b in (-axes.radius, axes.radius)
            ]
            slopes.append(Interval.between(min(ends), max(ends)))
        *centre, height = self.covariance.mean or ()
        intercept = sum(
            (s.times(-m) for s, m in zip(slopes, centre, strict=True)), Interval.point(height)
        )
        units = [*(variances[-1] / variance for variance in variances[:-1]), variances[-1]]
        pairs = zip([*slopes, intercept], units, strict=True)
        return [round_places(value, self.digits - 1 - decade(unit) // 2) for value, unit in pairs]

    def labels(self, field: str) -> Labels:
        names = self.covariance.variables
        return (names[:-1] if field == "slopes" else names), None


class PlaneNumbers(View[Planes, Number]):
    slopes = OptionalField()
    """The plane is: last column = intercept + slopes . other columns. None if it is vertical."""
    intercept = NumberField()
    normal = VectorField()
    direction = VectorField()
    """Of the closest line, which for two columns is the plane itself."""
    centroid = VectorField()
    mean_squared_distance = NumberField()
    """From the points to the plane."""


class PlaneResult(
    Certified[PlaneNumbers[Bounds], PlaneNumbers[Decimal], PlaneNumbers[str]], PlaneNumbers[Mpf]
):
    _numbers = PlaneNumbers


def closest_fit(
    rows: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    weights: Iterable[Any] | None = None,
    max_bits: int = DEFAULT_MAX_BITS,
) -> PlaneResult:
    """The line and the plane with the least sum of squared perpendicular distances.

    >>> fit = closest_fit([[0, 1], [1, 3], [2, 5]], digits=3).text
    >>> fit.slopes, fit.intercept
    (('2.00',), '1.00')
    """
    precision = Precision.checked(digits, max_bits)
    return PlaneResult(Planes(moments_of(rows, weights), precision))
