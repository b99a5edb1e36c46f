"""Real matrices known to within a radius. Trusted: each result contains the true one."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil, gcd, lcm
from operator import add, mul

from refpca.engine import tuning
from refpca.engine.bounds.interval import Interval, magnitude, power_of_two
from refpca.engine.integers.backends import product
from refpca.engine.integers.bigint import divided, multiplied
from refpca.engine.integers.product import Matrix, largest_row_sum, length, shifted, transpose


@dataclass(frozen=True)
class Enclosure:
    """Each true entry lies within `radius * unit` of `rows[i][j] * unit`, with unit > 0."""

    rows: Matrix
    radius: int = 0
    unit: Fraction = Fraction(1)

    @cached_property
    def length(self) -> int:
        return length(self.rows)

    @cached_property
    def largest_row_sum(self) -> int:
        return largest_row_sum(self.rows)

    @cached_property
    def largest_column_sum(self) -> int:
        return largest_row_sum(zip(*self.rows, strict=True))

    @property
    def T(self) -> "Enclosure":
        return Enclosure(transpose(self.rows), self.radius, self.unit)

    def take(self, indices: Sequence[int]) -> "Enclosure":
        """The chosen rows."""
        return Enclosure([self.rows[i] for i in indices], self.radius, self.unit)

    def entry(self, i: int, j: int) -> Interval:
        return Interval(self.rows[i][j] - self.radius, self.rows[i][j] + self.radius, self.unit)

    def __neg__(self) -> "Enclosure":
        return Enclosure([[-x for x in row] for row in self.rows], self.radius, self.unit)

    def __add__(self, other: "Enclosure") -> "Enclosure":
        unit = min(self.unit, other.unit)
        left, right = self.in_units(unit), other.in_units(unit)
        rows = [list(map(add, a, b)) for a, b in zip(left.rows, right.rows, strict=True)]
        return Enclosure(rows, left.radius + right.radius, unit)

    def __sub__(self, other: "Enclosure") -> "Enclosure":
        return self + -other

    def minus_exactly(self, other: "Enclosure") -> "Enclosure":
        """On a grid that is finer than both, so that nothing is rounded."""
        unit = common_unit(self.unit, other.unit)
        return self.in_units(unit) - other.in_units(unit)

    def __matmul__(self, other: "Enclosure") -> "Enclosure":
        # (A + E)(B + F) - AB = AF + EB + EF, bounded entry by entry.
        radius = len(other.rows) * self.radius * other.radius
        if other.radius:
            radius += self.largest_row_sum * other.radius
        if self.radius:
            radius += other.largest_column_sum * self.radius
        return Enclosure(product(self.rows, other.rows), radius, self.unit * other.unit)

    def squared(self) -> "Enclosure":
        """Entry by entry: (a + e)^2 - a^2 = e (2a + e), and |a| < 2^length."""
        radius = self.radius * ((2 << self.length) + self.radius)
        return Enclosure([[x * x for x in row] for row in self.rows], radius, self.unit**2)

    def in_units(self, unit: Fraction) -> "Enclosure":
        """The same matrix on another grid. Rounding down adds at most one unit."""
        ratio = divided(self.unit, unit)
        if ratio == power_of_two(magnitude(ratio)):
            rows = shifted(self.rows, magnitude(ratio))
        else:
            top, bottom = ratio.as_integer_ratio()
            rows = [[x * top // bottom for x in row] for row in self.rows]
        return Enclosure(rows, ceil(self.radius * ratio) + (ratio.denominator > 1), unit)

    def trimmed(self, bits: int) -> "Enclosure":
        """Drop low bits until the largest entry has at most `bits`."""
        excess = self.length - bits
        return self.in_units(multiplied(self.unit, 1 << excess)) if excess > 0 else self

    def as_factor(self, bits: int) -> "Enclosure":
        """Trimmed for a product that should be good to so many bits."""
        return self.trimmed(bits + tuning.FACTOR_GUARD_BITS)

    def scale_columns(self, factors: Sequence[Interval], bits: int) -> "Enclosure":
        """Multiply column j by factors[j] >= 0, keeping at least `bits` of each factor."""
        places = bits + 1 - min((f.magnitude for f in factors if f.upper), default=0)
        lows, highs = zip(*(factor.outer(places) for factor in factors), strict=True)
        # (a + e) f - a low = a (f - low) + e f
        radius = max(
            max(map(abs, column)) * (high - low) + self.radius * high
            for column, low, high in zip(zip(*self.rows, strict=True), lows, highs, strict=True)
        )
        rows = [list(map(mul, row, lows)) for row in self.rows]
        return Enclosure(rows, radius, self.unit * power_of_two(-places))

    def scale_rows(self, factors: Sequence[Interval], bits: int) -> "Enclosure":
        return self.T.scale_columns(factors, bits).T


def common_unit(a: Fraction, b: Fraction) -> Fraction:
    """The largest of which both are whole multiples."""
    return Fraction(gcd(a.numerator, b.numerator), lcm(a.denominator, b.denominator))


def spread(values: Sequence[Fraction]) -> int:
    """How many bits lie between the largest and the smallest nonzero value."""
    sizes = [magnitude(value) for value in values if value]
    return max(sizes) - min(sizes) + 2 if sizes else 0
