"""Closed intervals with rational ends. Each operation contains every possible result."""

from dataclasses import dataclass
from fractions import Fraction

from refpca.engine.integers.bigint import ceil_sqrt, divided, floor_sqrt, hastened, multiplied


def power_of_two(exponent: int) -> Fraction:
    return Fraction(1 << exponent) if exponent >= 0 else Fraction(1, 1 << -exponent)


def magnitude(value: Fraction) -> int:
    """An integer within 1 of log2 |value|."""
    return value.numerator.bit_length() - value.denominator.bit_length()


def floor_scaled(value: Fraction, bits: int) -> int:
    """floor(value * 2^bits), without the gcd that Fraction arithmetic would spend."""
    if bits >= 0:
        return (value.numerator << bits) // value.denominator
    return value.numerator // (value.denominator << -bits)


def sign(value: Fraction | int) -> int:
    return (value.numerator > 0) - (value.numerator < 0)


@dataclass(frozen=True, eq=False)
class Interval:
    """From lower * unit to upper * unit, with unit > 0.

    Sharing a unit spares the ends the gcd that Fraction arithmetic spends on every operation.
    """

    lower: int
    upper: int
    unit: Fraction

    @classmethod
    def point(cls, value: Fraction | int) -> "Interval":
        return cls(sign(value), sign(value), abs(Fraction(value)) or Fraction(1))

    @classmethod
    def between(cls, low: Fraction, high: Fraction) -> "Interval":
        (a, b), (c, d) = low.as_integer_ratio(), high.as_integer_ratio()
        return cls(a * d, c * b, Fraction(1, b * d))

    @property
    def ends(self) -> tuple[int, int]:
        return self.lower, self.upper

    @property
    def low(self) -> Fraction:
        return self.lower * self.unit

    @property
    def high(self) -> Fraction:
        return self.upper * self.unit

    @property
    def width(self) -> Fraction:
        return (self.upper - self.lower) * self.unit

    @property
    def magnitude(self) -> int:
        """An integer within 2 of log2 |upper end|."""
        return self.upper.bit_length() + magnitude(self.unit)

    def is_narrow(self, bits: int) -> bool:
        """Whether the width is at most 2^-bits of either end's size."""
        return (self.upper - self.lower) << bits <= min(abs(self.lower), abs(self.upper))

    def compare(self, value: Fraction) -> int | None:
        """The sign of x - value if it is the same for every x inside, otherwise None."""
        scale = self.unit.numerator * value.denominator
        other = value.numerator * self.unit.denominator
        below, above = sign(self.lower * scale - other), sign(self.upper * scale - other)
        return below if below == above else None

    def outer(self, bits: int) -> tuple[int, int]:
        """The ends times 2^bits, rounded outwards."""
        top, bottom = self.unit.as_integer_ratio()
        top, bottom = hastened(top << max(bits, 0)), bottom << max(-bits, 0)
        return int(self.lower * top // bottom), -int(-self.upper * top // bottom)

    def __add__(self, other: "Interval") -> "Interval":
        a, b = divided(self.unit, other.unit).as_integer_ratio()
        lower, upper = self.lower * a + other.lower * b, self.upper * a + other.upper * b
        return Interval(lower, upper, multiplied(self.unit, Fraction(1, a)))

    def __sub__(self, other: "Interval") -> "Interval":
        return self + other.times(-1)

    def __mul__(self, other: "Interval") -> "Interval":
        ends = [a * b for a in self.ends for b in other.ends]
        return Interval(min(ends), max(ends), multiplied(self.unit, other.unit))

    def times(self, factor: Fraction | int) -> "Interval":
        if factor in (0, 1):
            return self if factor else self.point(0)
        lower, upper = self.ends if factor > 0 else (-self.upper, -self.lower)
        return Interval(lower, upper, multiplied(self.unit, abs(Fraction(factor))))

    def reciprocal(self) -> "Interval":
        """1/x, widened by at most a quarter of its width."""
        if self.lower <= 0 <= self.upper:
            raise ZeroDivisionError("the interval contains 0")
        if self.lower == self.upper:
            return self.point(1 / self.low)
        places = 2 * max(self.lower.bit_length(), self.upper.bit_length()) + 3
        one = hastened(1 << places)
        return Interval(
            int(one // self.upper), -int(-one // self.lower), power_of_two(-places) / self.unit
        )

    def sqrt(self, bits: int) -> "Interval":
        """The square root, widened by less than a relative 2^-bits."""
        places = bits + 4 - self.magnitude // 2
        low, high = self.outer(2 * places)
        return Interval(floor_sqrt(low), ceil_sqrt(high), power_of_two(-places))
