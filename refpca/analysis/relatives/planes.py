"""Pearson's line and plane of closest fit, as coefficients."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from refpca.analysis.base import (
    Labels,
    Result,
    number,
    optional_vector,
    vector,
)
from refpca.analysis.covariance import Covariance, covariance_of, divisor_of, moments_of
from refpca.analysis.eigenpairs import Eigenpairs, RoundedVector
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.data.table import Data
from refpca.engine.bounds.enclosure import spread
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.rounded import RoundedNumber, RoundedRow
from refpca.engine.bounds.rounding import Unsettled, decade, round_exact, round_places
from refpca.engine.eigensystem import Eigensystem
from refpca.errors import InputError
from refpca.messages import counted

_VERTICAL_BITS = 256


class PlaneResult(Result):
    """The plane passes through the centroid, and its normal is the last component.

    With fewer rows than columns, the normal is the first component that has no variance.
    """

    def __init__(self, covariance: Covariance, precision: Precision) -> None:
        self._covariance, size = covariance, len(covariance.variables)
        if size < 2:
            raise InputError("a line or plane needs at least 2 columns; add one")
        system = Eigensystem(covariance.matrix, precision.bits, precision.max_bits)
        points = counted(covariance.n_observations or 0, "point")
        title = f"Closest fit to {points} in {size} dimensions"
        # A wide table has very many normals, and the last would need all the others to be found.
        count = system.rank + 1 if system.gram and system.rank else size
        super().__init__(Eigenpairs(system, precision, count), title)
        for end, name in ((0, "line"), (-1, "plane")):
            if self.multiplicities[end] > 1:
                self._notices += (
                    f"the closest {name} is not unique; this one follows a convention",
                )
        self._equation: list[RoundedNumber] = []
        extra = spread(covariance.variances) + 16
        if self._is_upright(precision.bits + extra) and self._is_upright(
            2 * precision.bits + extra + _VERTICAL_BITS
        ):
            self._notices += (
                "the plane is vertical to well beyond these digits, so it has no slopes",
            )
        else:
            self._equation = self._pairs.settle("the coefficients", self._coefficients, extra)

    def _is_upright(self, bits: int) -> bool:
        axes = self._pairs.settle("the normal", self._pairs.axes, bits - self._pairs.precision.bits)
        return abs(axes.rows[-1][-1]) <= axes.radius

    def _coefficients(self, bits: int) -> list[RoundedNumber]:
        """Each to the digits of its natural unit: a standard deviation, or a ratio of two."""
        axes, variances = (
            self._pairs.axes(bits),
            [v or Fraction(1) for v in self._covariance.variances],
        )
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
        *centre, height = self._covariance.mean or ()
        intercept = sum(
            (s.times(-m) for s, m in zip(slopes, centre, strict=True)), Interval.point(height)
        )
        units = [*(variances[-1] / variance for variance in variances[:-1]), variances[-1]]
        pairs = zip([*slopes, intercept], units, strict=True)
        return [round_places(value, self.digits - 1 - decade(unit) // 2) for value, unit in pairs]

    @property
    def multiplicities(self) -> tuple[int, ...]:
        own = self._pairs.multiplicities
        return own + own[-1:] * (self._pairs.system.size - len(own))

    def _labels(self, array: str) -> Labels:
        names = self._covariance.variables
        return (names[:-1] if array == "slopes" else names), None

    @optional_vector
    def slopes(self) -> RoundedVector | None:
        """Last column = intercept + slopes . other columns. None if the plane is vertical."""
        return tuple(self._equation[:-1]) or None

    @number
    def intercept(self) -> RoundedNumber | None:
        return self._equation[-1] if self._equation else None

    @vector
    def normal(self) -> RoundedRow:
        return self._pairs.components[-1]

    @vector
    def direction(self) -> RoundedRow:
        """Of the closest line, which for two columns is the plane itself."""
        return self._pairs.components[0]

    @vector
    def centroid(self) -> RoundedVector:
        return tuple(round_exact(value, self.digits) for value in self._covariance.mean or ())

    @number
    def mean_squared_distance(self) -> RoundedNumber:
        """From the points to the plane."""
        return self._pairs.eigenvalues[-1]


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
    precision, moments = Precision.checked(digits, max_bits), moments_of(rows, weights)
    return PlaneResult(covariance_of(moments, False, True, divisor_of(moments, 0)), precision)
