"""How far eigenpairs can move when each cell moves within its radius. Trusted.

S is the central matrix, with the unit eigenvector v for the eigenvalue lambda, and S' is any in
range.

1. Weyl. Each eigenvalue moves by at most ||S' - S||, and each singular value of a table Z by at
   most ||Z' - Z||. Call the nearest ends of the neighbours' intervals alpha and beta.
2. Kato and Temple. Let rho = vS'v', and r the length of the part of vS' across v. No eigenvalue
   lies between alpha and lambda', so v(S' - alpha)(S' - lambda')v' >= 0. If rho > alpha, that gives
   lambda' <= rho + r^2/(rho - alpha). Likewise lambda' >= rho - r^2/(beta - rho).
3. Davis and Kahan. The sine of the angle to the new vector is at most r/min(rho - alpha, beta -
   rho).

For a table, S = Z'Z and Z' = Z + D. With t = Zv, rho = lambda + 2 t'Dv + ||Dv||^2. The middle term
is linear in the cells, so its bound is reached at a corner. That is what keeps the intervals
narrow.

A column z that is scaled to length 1, and moved by d with ||d|| <= e < 1, turns by an angle of sine
at most e. It becomes z + d_across + c z + f, with -e^2/(2 - e^2) <= c <= 0, and f across z and no
longer than e^2/(1 - e). Also z't = lambda v_j, and it moves by at most e/sqrt(1 - e^2) in all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat
from operator import mul, rshift, sub
from typing import NamedTuple

from refpca.engine.bounds.enclosure import Enclosure, spread
from refpca.engine.bounds.interval import Interval, magnitude, power_of_two
from refpca.engine.integers.backends import product
from refpca.engine.integers.product import dot, largest_row_sum, transpose

BOUND_BITS = 48
"""The relative accuracy of a bound. More would not narrow an interval visibly."""


class Moved(NamedTuple):
    """Bounds on rho - lambda, and on r."""

    least: Fraction
    most: Fraction
    across: Fraction


def above(value: Fraction) -> Fraction:
    """A short number that is a little larger, for one that is not negative."""
    unit = power_of_two(magnitude(value) - BOUND_BITS)
    return -(-value // unit) * unit


def root_above(square: Fraction) -> Fraction:
    return Interval.point(max(square, Fraction(0))).sqrt(BOUND_BITS).high


def sizes(row: Sequence[int], radius: int) -> list[int]:
    return [abs(x) + radius for x in row]


def refined(
    value: Interval, weyl: Interval, moved: Moved, alpha: Fraction | None, beta: Fraction | None
) -> tuple[Interval, Fraction]:
    """The eigenvalue's interval, and a bound on the sine. None stands for no neighbour."""
    least, most, square = value.low + moved.least, value.high + moved.most, moved.across**2
    low, high, gaps = weyl.low, weyl.high, []
    if alpha is None:
        high = min(high, most)
    else:
        gaps.append(least - alpha)
        if least > alpha:  # the bound is convex in rho, so it is largest at an end
            high = min(high, max(rho + above(square / (rho - alpha)) for rho in (least, most)))
    if beta is None:
        low = max(low, least)
    else:
        gaps.append(beta - most)
        if most < beta:
            low = max(low, min(rho - above(square / (beta - rho)) for rho in (least, most)))
    sine = Fraction(0) if not gaps else moved.across / min(gaps) if min(gaps) > 0 else Fraction(1)
    return Interval.between(low, high), min(above(sine), Fraction(1))


class MatrixRange:
    """Symmetric matrices within `radii` of the central one."""

    def __init__(self, radii: Enclosure) -> None:
        self.radii = radii
        frobenius = root_above(Fraction(sum(dot(row, row) for row in radii.rows)))
        self.norm = min(frobenius, Fraction(largest_row_sum(radii.rows))) * radii.unit

    def weyl(self, index: int, value: Interval) -> Interval:
        return value + Interval(-1, 1, Fraction(1)).times(self.norm)

    def moves(
        self, values: Sequence[Interval], indices: Sequence[int], axes: Enclosure
    ) -> list[Moved]:
        """For the eigenvectors `axes`, which belong to the values at these indices."""
        return [self._moved(axes.take([k])) for k in range(len(indices))]

    def _moved(self, vector: Enclosure) -> Moved:
        v, unit = sizes(vector.rows[0], vector.radius), vector.unit * self.radii.unit
        image = [dot(row, v) for row in self.radii.rows]
        along = above(dot(image, v) * unit * vector.unit)
        return Moved(-along, along, min(self.norm, root_above(Fraction(dot(image, image))) * unit))


@dataclass
class TableRange:
    """Z = sqrt(weights) centred / scales, where each cell may move within its radius."""

    centred: Enclosure
    radii: Enclosure
    weights: Enclosure
    """One row, over the divisor."""
    squared_scales: Sequence[Fraction]
    is_standardised: bool
    most_rank: int

    def __post_init__(self) -> None:
        (self._masses,), unit = self.weights.rows, self.weights.unit * self.radii.unit**2
        self._cells = transpose(self.centred.rows)
        self._weighted = [list(map(mul, own, self._masses)) for own in transpose(self.radii.rows)]
        pairs = zip(self._weighted, transpose(self.radii.rows), self.squared_scales, strict=True)
        self.shifts = [root_above(dot(a, b) * unit / square) for a, b, square in pairs]
        """How far each column moves, before it is scaled anew."""
        self._factors = [Interval.point(1 / s).sqrt(2 * BOUND_BITS) for s in self.squared_scales]
        self._reaches = self.shifts
        if self.is_standardised and max(self.shifts) < 1:
            self._reaches = [root_above(e * e / (1 - e * e)) for e in self.shifts]
        self.norm = root_above(sum((e * e for e in self._reaches), Fraction(0)))

    def weyl(self, index: int, value: Interval) -> Interval:
        if index >= self.most_rank:
            return Interval.point(0)
        root = value.sqrt(BOUND_BITS + value.upper.bit_length())
        low, high = max(Fraction(0), root.low - self.norm) ** 2, (root.high + self.norm) ** 2
        if self.is_standardised:
            high = min(high, Fraction(len(self.shifts), index + 1))
        return Interval.between(low, high)

    def _total_across(self, t: list[int], like: Enclosure, slope: Interval, column: int) -> int:
        """The sum over a column of weight * radius * |t - slope * cell|, or a little more."""
        places, weighted = BOUND_BITS + self.centred.length, self._weighted[column]
        low, high = slope.times(self.centred.unit / like.unit).outer(places)
        doubt = like.radius + 2 + ((high - low << self.centred.length) >> places)
        along = map(rshift, map(mul, self._cells[column], repeat(low)), repeat(places))
        return dot(weighted, list(map(abs, map(sub, t, along)))) + doubt * sum(weighted)

    def _linear(self, values: Sequence[Interval], axes: Enclosure) -> list[Fraction]:
        """For each axis, a bound on |t'Dv| without the terms in e^2."""
        highs = [own.high for own in values]
        bits = BOUND_BITS + spread(highs) // 2 + spread(self.squared_scales) // 2
        scaled = axes.scale_columns(self._factors, bits).trimmed(bits)
        scores = (scaled @ self.centred.T).trimmed(bits)
        if self.is_standardised:
            totals = [
                [
                    self._total_across(t, scores, value * scaled.entry(k, j), j)
                    for j in range(len(self.shifts))
                ]
                for k, (t, value) in enumerate(zip(scores.rows, values, strict=True))
            ]
        else:
            lengths = [sizes(t, scores.radius) for t in scores.rows]
            totals = product(lengths, transpose(self._weighted))
        unit = scaled.unit * scores.unit * self.radii.unit * self.weights.unit
        pairs = zip(totals, scaled.rows, strict=True)
        return [above(dot(own, sizes(v, scaled.radius)) * unit) for own, v in pairs]

    def moves(
        self, values: Sequence[Interval], indices: Sequence[int], axes: Enclosure
    ) -> list[Moved]:
        """For the eigenvectors `axes`, which belong to the values at these indices."""
        linear = self._linear([values[k] for k in indices], axes)
        rough = axes.trimmed(BOUND_BITS)
        return [self._moved(values, k, rough.take([i]), linear[i]) for i, k in enumerate(indices)]

    def _moved(
        self, values: Sequence[Interval], index: int, vector: Enclosure, linear: Fraction
    ) -> Moved:
        value, radius, shrinking = values[index], vector.radius, Fraction(0)
        v, most = [x * vector.unit for x in sizes(vector.rows[0], radius)], above(value.high)
        if self.is_standardised:
            for x, size, e in zip(vector.rows[0], v, self.shifts, strict=True):
                along = value.low * max(0, abs(x) - radius) * vector.unit
                linear += above(size * root_above(most - along**2) * e * e / (1 - e))
                shrinking += above(most * size * size * e * e / (2 - e * e))
        image = min(self.norm, above(sum(map(mul, v, self._reaches), Fraction(0))))
        others = values[0 if index else 1].high if len(values) > 1 else Fraction(0)
        across = (root_above(others) + self.norm) * image + root_above(most) * self.norm
        return Moved(-2 * (linear + shrinking), 2 * linear + image**2, across)
