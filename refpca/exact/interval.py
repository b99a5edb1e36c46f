"""Closed intervals with rational ends. Each operation contains every possible result."""

from dataclasses import dataclass
from fractions import Fraction
from math import isqrt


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
    return (value > 0) - (value < 0)


@dataclass(frozen=True)
class Interval:
    low: Fraction
    high: Fraction

    @classmethod
    def point(cls, value: Fraction | int) -> "Interval":
        return cls(Fraction(value), Fraction(value))

    @property
    def width(self) -> Fraction:
        return self.high - self.low

    def is_narrow(self, bits: int) -> bool:
        """Whether the width is at most 2^-bits of either end's size."""
        (a, b), (c, d) = self.low.as_integer_ratio(), self.high.as_integer_ratio()
        return (c * b - a * d) << bits <= min(abs(a * d), abs(c * b))

    def compare(self, value: Fraction) -> int | None:
        """The sign of x - value if it is the same for every x inside, otherwise None."""
        below, above = ((end > value) - (end < value) for end in (self.low, self.high))
        return below if below == above else None

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def times(self, factor: Fraction | int) -> "Interval":
        if factor == 1:
            return self
        ends = self.low * factor, self.high * factor
        return Interval(*ends) if factor >= 0 else Interval(ends[1], ends[0])

    def reciprocal(self) -> "Interval":
        if self.low <= 0 <= self.high:
            raise ZeroDivisionError("the interval contains 0")
        return Interval(1 / self.high, 1 / self.low)

    def sqrt(self, bits: int) -> "Interval":
        """The square root, widened by less than a relative 2^-bits."""
        places = bits + 3 - magnitude(self.high) // 2
        low = isqrt(floor_scaled(self.low, 2 * places))
        square = -floor_scaled(-self.high, 2 * places)
        high = isqrt(square - 1) + 1 if square else 0
        unit = power_of_two(-places)
        return Interval(low * unit, high * unit)
