"""From enclosures to digits. Trusted.

Both rules below are nondecreasing functions of the true value. So when the two ends of an
enclosure round alike, the true value rounds the same way. When they differ, no digit is
returned until an exact comparison or a narrower enclosure has settled the matter.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction
from operator import floordiv, ge, lt
from typing import TypeVar

from refpca.engine import tuning
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.rounded import (
    RoundedNumber,
    RoundedRow,
    Withheld,
    power_of_ten,
    rounded_towards,
)
from refpca.engine.integers.bigint import hastened
from refpca.errors import Undecided

Answer = TypeVar("Answer")

MIDPOINT_BITS = 64


class Unsettled(Exception):
    """An enclosure is too wide to decide; about `shortfall` more bits should do."""

    def __init__(self, shortfall: int = 0) -> None:
        self.shortfall = shortfall


def settle(attempt: Callable[[int], Answer], bits: int, max_bits: int, subject: str) -> Answer:
    """Call `attempt(bits)` with rising precision until it decides."""
    while True:
        try:
            return attempt(bits)
        except Unsettled as wide:
            if bits >= max_bits:
                raise undecided(subject, max_bits) from None
            more = max(wide.shortfall + tuning.RETRY_MARGIN_BITS, tuning.LEAST_RETRY_BITS)
            bits = min(max_bits, bits + max(more, bits // 4))


def undecided(subject: str, max_bits: int) -> Undecided:
    return Undecided(f"{subject} stayed open at {max_bits} bits; raise max_bits (--max-bits)")


def bits_for(digits: int) -> int:
    """Enough bits for `digits`, with a margin that makes a second attempt rare."""
    return digits * 3322 // 1000 + tuning.ROUNDING_MARGIN_BITS


def decade(value: Fraction) -> int:
    """floor(log10 |value|), exactly."""
    return _decade(*value.as_integer_ratio())


def _in_tens(top: int, bottom: int, exponent: int) -> tuple[int, int]:
    """top / bottom / 10^exponent, as a ratio."""
    power = hastened(power_of_ten(abs(exponent)).numerator)
    return (top, bottom * power) if exponent >= 0 else (top * power, bottom)


def _decade(top: int, bottom: int) -> int:
    exponent = (top.bit_length() - bottom.bit_length() + 1) * 30103 // 100000
    while lt(*_in_tens(abs(top), bottom, exponent)):
        exponent -= 1
    while ge(*_in_tens(abs(top), bottom, exponent + 1)):
        exponent += 1
    return exponent


def _nearest(top: int, bottom: int, zone: bool) -> int:
    """Round to an integer, half to even. With `zone`, within 2^-64 of a half counts as a half."""
    below, rest = map(int, divmod(hastened(top), bottom))
    excess = 2 * rest - bottom
    if not excess or (zone and abs(excess) << MIDPOINT_BITS - 1 <= bottom):
        return below + below % 2
    return below + (excess > 0)


def _significant(count: int, unit: Fraction, digits: int, zone: bool) -> tuple[int, int]:
    if not count:
        return 0, 0
    top, bottom = count * unit.numerator, unit.denominator
    exponent = _decade(top, bottom) - digits + 1
    mantissa = _nearest(*_in_tens(top, bottom, exponent), zone)
    if abs(mantissa) == power_of_ten(digits).numerator:
        return mantissa // 10, exponent + 1
    return mantissa, exponent


def _proved(rounded: tuple[int, int], interval: Interval) -> RoundedNumber:
    return RoundedNumber(*rounded, interval.lower, interval.upper, interval.unit)


def round_exact(value: Fraction, digits: int) -> RoundedNumber:
    """Round a rational to significant digits, half to even."""
    point = Interval.point(value)
    return _proved(_significant(point.lower, point.unit, digits, False), point)


def round_correctly(
    interval: Interval, digits: int, compare: Callable[[Fraction], int]
) -> RoundedNumber:
    """Round the x in `interval` to significant digits, half to even.

    `compare(t)` is the exact sign of x - t. The interval must be narrow enough to hold at
    most one rounding boundary.
    """
    low, high = (_significant(end, interval.unit, digits, False) for end in interval.ends)
    if low == high:
        return _proved(low, interval)
    if not interval.is_narrow(digits * 3322 // 1000 + 2):
        raise ValueError("the interval may hold several rounding boundaries")
    boundary = (low[0] * power_of_ten(low[1]) + high[0] * power_of_ten(high[1])) / 2
    side = compare(boundary)
    if side == 0:
        return round_exact(boundary, digits)
    return _proved(high if side > 0 else low, interval)


def round_significant(interval: Interval, digits: int, zone: bool = True) -> RoundedNumber:
    """Round to significant digits, with the `zone` of the midpoint rule, or raise Unsettled."""
    low, high = (_significant(end, interval.unit, digits, zone) for end in interval.ends)
    if low != high:
        raise Unsettled
    return _proved(low, interval)


def round_places(interval: Interval, places: int) -> RoundedNumber:
    """Round to decimal places by the midpoint rule, or raise Unsettled."""
    top, bottom = _in_tens(*interval.unit.as_integer_ratio(), -places)
    low, high = (_nearest(end * top, bottom, True) for end in interval.ends)
    if low != high:
        width = (interval.upper - interval.lower) * top
        raise Unsettled(max(0, width.bit_length() - bottom.bit_length() + 16))
    return _proved((low, -places), interval)


def withheld(interval: Interval) -> RoundedNumber:
    return Withheld(0, 0, interval.lower, interval.upper, interval.unit)


def ends_of(number: RoundedNumber, digits: int) -> tuple[str, str]:
    """Its enclosure, rounded outwards to about two digits of the width."""
    low, high = number.bounds()
    if low != high:
        digits = min(digits, decade(max(-low, high)) - decade(high - low) + 2)
    below = rounded_towards(low, max(2, digits), ROUND_FLOOR)
    return format(below, "g"), format(rounded_towards(high, max(2, digits), ROUND_CEILING), "g")


def surviving_digits(interval: Interval, digits: int) -> RoundedNumber:
    """The most significant digits, up to `digits`, to which all of the interval rounds alike."""
    if interval.lower == interval.upper:
        return round_exact(interval.low, digits)
    if interval.lower * interval.upper > 0:
        size = max(abs(interval.low), abs(interval.high))
        for count in range(min(digits, decade(size) - decade(interval.width) + 1), 0, -1):
            low, high = (_significant(end, interval.unit, count, False) for end in interval.ends)
            if low == high:
                return _proved(low, interval)
    return withheld(interval)


def surviving_places(interval: Interval, places: int) -> RoundedNumber:
    """Likewise, in decimal places."""
    most = min(places, -decade(interval.width)) if interval.width else places
    for count in range(most, 0, -1):
        with suppress(Unsettled):
            return round_places(interval, count)
    return withheld(interval)


def round_rows(matrix: Enclosure, places: Sequence[int]) -> tuple[RoundedRow, ...]:
    """`round_places` on every entry, with places[i] for row i."""
    # Entries clearly away from a midpoint are rounded in fixed point, with `shift` bits
    # after the point. `doubt` covers the radius, the truncated factor and the midpoint zone.
    radius, unit, size_bits = matrix.radius, matrix.unit, matrix.length
    shift = size_bits + MIDPOINT_BITS
    half, mask = hastened(1 << (shift - 1)), hastened((1 << shift) - 1)
    multipliers = {
        count: floordiv(*_in_tens(hastened(unit.numerator << shift), unit.denominator, -count))
        for count in set(places)
    }
    rounded = []
    for row, count in zip(matrix.rows, places, strict=True):
        multiplier = multipliers[count]
        doubt = radius * (multiplier + 1) + (2 << size_bits) + 1
        limit = mask - doubt
        mantissas = [
            int(scaled >> shift)
            if doubt <= (scaled := entry * multiplier + half) & mask <= limit
            else round_places(Interval(entry - radius, entry + radius, unit), count).mantissa
            for entry in row
        ]
        rounded.append(RoundedRow(mantissas, -count, row, radius, unit))
    return tuple(rounded)
