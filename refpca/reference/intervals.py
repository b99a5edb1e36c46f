"""Intervals that hold a true value, and the digits that all of an interval agrees on."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import isqrt

ZONE = Fraction(1, 2**64)


class Rejected(Exception):
    """The evidence does not prove the claim."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Rejected(problem)


@dataclass(frozen=True)
class Interval:
    """It has enough arithmetic for `refpca.formulas` to run on matrices of them."""

    low: Fraction
    high: Fraction

    @staticmethod
    def of(value: "Real") -> "Interval":
        return value if isinstance(value, Interval) else Interval(Fraction(value), Fraction(value))

    def __add__(self, value: "Real") -> "Interval":
        other = Interval.of(value)
        return Interval(self.low + other.low, self.high + other.high)

    def __mul__(self, value: "Real") -> "Interval":
        other = Interval.of(value)
        ends = [a * b for a in {self.low, self.high} for b in {other.low, other.high}]
        return Interval(min(ends), max(ends))

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, value: "Real") -> "Interval":
        return self + value * -1

    def __rsub__(self, value: "Real") -> "Interval":
        return self * -1 + value

    def __truediv__(self, value: "Real") -> "Interval":
        other = Interval.of(value)
        require(other.low > 0, "a divisor is not seen to be positive")
        return self * Interval(1 / other.high, 1 / other.low)

    def exceeds(self, value: "Real") -> bool:
        difference = self - value
        require(difference.low > 0 or difference.high <= 0, "a comparison is not settled")
        return difference.low > 0

    def on_grid(self, one: int) -> "Interval":
        """Widened to multiples of 1 / one, which keeps the ends short."""
        return Interval(Fraction(self.low * one // 1, one), -Fraction(-self.high * one // 1, one))


Real = Interval | Fraction | int


def root(value: Real, one: int) -> Interval:
    """The square root, widened by at most a relative 1 / one, and exact where it is rational."""
    square = Interval.of(value)
    require(square.low >= 0, "a square is not seen to be 0 or more")
    (a, b), (c, d) = square.low.as_integer_ratio(), square.high.as_integer_ratio()
    ceiling = isqrt(c * d * one * one - 1) + 1 if c else 0
    return Interval(Fraction(isqrt(a * b * one * one), b * one), Fraction(ceiling, d * one))


def decade(value: Fraction) -> int:
    """floor(log10 |value|). The lengths of its two parts give that, or one more. -1 for 0."""
    guess = Decimal(value.numerator).adjusted() - Decimal(value.denominator).adjusted()
    return guess - (abs(value) < Fraction(10) ** guess)


def _rounded(value: Fraction, exponent: int, zone: Fraction) -> int:
    """To the nearest multiple of 10^exponent. Within `zone` of a half, the even one wins."""
    below, rest = divmod(value / Fraction(10) ** exponent, 1)
    return below + (below % 2 if abs(rest - Fraction(1, 2)) <= zone else 2 * rest > 1)


def _text(ends: set[tuple[int, int]], digits: int) -> str:
    """Rounding never reverses an order, so if both ends round alike, so does the true value."""
    require(len(ends) == 1, "the evidence is too coarse to settle a digit")
    ((mantissa, exponent),) = ends
    style = "f" if -digits - 6 <= exponent <= 0 else "e"
    return format(Decimal(f"{Decimal(mantissa):f}e{exponent}"), style)


def to_places(value: Interval, places: int, digits: int) -> str:
    ends = {(_rounded(end, -places, ZONE), -places) for end in (value.low, value.high)}
    return _text(ends, digits)


def to_digits(value: Real, digits: int, zone: Fraction = Fraction(0)) -> str:
    ends = set()
    for end in Interval.of(value).low, Interval.of(value).high:
        exponent = decade(end) - digits + 1 if end else 0
        exponent += abs(_rounded(end, exponent, zone)) == 10**digits  # 9.99 may become 10.0
        ends.add((_rounded(end, exponent, zone), exponent))
    return _text(ends, digits)
