"""From enclosures to digits. Trusted.

Both rules below are nondecreasing functions of the true value. So when the two ends of an
enclosure round alike, the true value rounds the same way. When they differ, no digit is
returned until an exact comparison or a narrower enclosure has settled the matter.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import floor
from typing import TypeVar

from refpca.errors import Undecided
from refpca.exact.enclosure import Enclosure
from refpca.exact.interval import Interval, floor_scaled, magnitude
from refpca.exact.product import length
from refpca.exact.proved import Proved, ProvedRow, power_of_ten

Answer = TypeVar("Answer")

MIDPOINT_BITS = 64
_HALF = Fraction(1, 2)
_NEAR = Fraction(1, 1 << MIDPOINT_BITS)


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
            bits = min(max_bits, bits + max(wide.shortfall + 32, 64, bits // 4))


def undecided(subject: str, max_bits: int) -> Undecided:
    return Undecided(f"{subject} stayed open at {max_bits} bits; raise max_bits (--max-bits)")


def bits_for(digits: int) -> int:
    """Enough bits for `digits`, with a margin that makes a second attempt rare."""
    return digits * 3322 // 1000 + 20


def decade(value: Fraction) -> int:
    """floor(log10 |value|), exactly."""
    size = abs(value)
    exponent = (magnitude(size) + 1) * 30103 // 100000
    while size < power_of_ten(exponent):
        exponent -= 1
    while size >= power_of_ten(exponent + 1):
        exponent += 1
    return exponent


def _nearest(value: Fraction) -> int:
    """Round to an integer; within 2^-64 of a midpoint, to the even one."""
    below = floor(value)
    if abs(value - below - _HALF) <= _NEAR:
        return below + below % 2
    return round(value)


def _significant(
    value: Fraction, digits: int, rule: Callable[[Fraction], int] = round
) -> tuple[int, int]:
    if not value:
        return 0, 0
    exponent = decade(value) - digits + 1
    mantissa = rule(value * power_of_ten(-exponent))
    if abs(mantissa) == power_of_ten(digits):
        return mantissa // 10, exponent + 1
    return mantissa, exponent


def _proved(rounded: tuple[int, int], interval: Interval) -> Proved:
    return Proved(*rounded, interval.low + interval.high, interval.width, _HALF)


def round_exact(value: Fraction, digits: int) -> Proved:
    """Round a rational to significant digits, half to even."""
    return _proved(_significant(value, digits), Interval.point(value))


def round_correctly(interval: Interval, digits: int, compare: Callable[[Fraction], int]) -> Proved:
    """Round the x in `interval` to significant digits, half to even.

    `compare(t)` is the exact sign of x - t. The interval must be narrow enough to hold at
    most one rounding boundary.
    """
    low, high = _significant(interval.low, digits), _significant(interval.high, digits)
    if low == high:
        return _proved(low, interval)
    if not interval.is_narrow(digits * 3322 // 1000 + 2):
        raise ValueError("the interval may hold several rounding boundaries")
    boundary = (low[0] * power_of_ten(low[1]) + high[0] * power_of_ten(high[1])) / 2
    side = compare(boundary)
    if side == 0:
        return round_exact(boundary, digits)
    return _proved(high if side > 0 else low, interval)


def round_significant(interval: Interval, digits: int) -> Proved:
    """Round to significant digits by the midpoint rule, or raise Unsettled."""
    low = _significant(interval.low, digits, _nearest)
    if low != _significant(interval.high, digits, _nearest):
        raise Unsettled
    return _proved(low, interval)


def round_places(interval: Interval, places: int) -> Proved:
    """Round to decimal places by the midpoint rule, or raise Unsettled."""
    scaled = interval.times(power_of_ten(places))
    mantissa = _nearest(scaled.low)
    if mantissa != _nearest(scaled.high):
        raise Unsettled(max(0, magnitude(scaled.width) + 16))
    return _proved((mantissa, -places), interval)


def round_rows(matrix: Enclosure, places: Sequence[int]) -> tuple[ProvedRow, ...]:
    """`round_places` on every entry, with places[i] for row i."""
    return tuple(
        _round_row(row, matrix.radius, matrix.unit, count)
        for row, count in zip(matrix.rows, places, strict=True)
    )


def _round_row(row: Sequence[int], radius: int, unit: Fraction, places: int) -> ProvedRow:
    # Entries clearly away from a midpoint are rounded in fixed point, with `shift` bits
    # after the point. `doubt` covers the radius, the truncated factor and the midpoint zone.
    size_bits = length([row])
    shift = size_bits + MIDPOINT_BITS
    multiplier = floor_scaled(unit * power_of_ten(places), shift)
    doubt = radius * (multiplier + 1) + (2 << size_bits) + 1
    half, mask = 1 << (shift - 1), (1 << shift) - 1
    limit, margin = mask - doubt, Fraction(radius)
    mantissas = [
        scaled >> shift
        if doubt <= (scaled := entry * multiplier + half) & mask <= limit
        else round_places(Interval(entry - margin, entry + margin).times(unit), places).mantissa
        for entry in row
    ]
    return ProvedRow(mantissas, -places, row, radius, unit)
