"""Guesses the rational polynomial whose roots lie in given intervals. Untrusted."""

from collections.abc import Sequence
from fractions import Fraction
from math import isqrt

from refpca.engine import tuning
from refpca.engine.bounds.certify import Polynomial
from refpca.engine.bounds.interval import Interval, floor_scaled, magnitude


def recognise(intervals: Sequence[Interval], unit: Fraction) -> Polynomial | None:
    """The polynomial, if every coefficient is closer to a fraction than chance would explain."""
    scaled = [interval.times(1 / unit) for interval in intervals]
    widths = [interval.width for interval in scaled if interval.width]
    sharpest = (
        -magnitude(max(widths))
        if widths
        else sum(interval.low.denominator.bit_length() for interval in scaled) * 2
        + 2 * tuning.SURPRISE_BITS
    )
    if sharpest < tuning.SURPRISE_BITS:
        return None
    bits = sharpest + 4
    coefficients, errors = [1 << bits], [0]
    for interval in scaled:
        root, doubt = floor_scaled(interval.low, bits), floor_scaled(interval.width, bits) + 2
        errors = [
            own + (before * (abs(root) + doubt) + abs(value) * doubt >> bits) + 2
            for own, before, value in zip(
                [*errors, 0], [0, *errors], [0, *coefficients], strict=True
            )
        ]
        coefficients = [
            own - (before * root >> bits)
            for own, before in zip([*coefficients, 0], [0, *coefficients], strict=True)
        ]
    polynomial = []
    for power in range(1, len(coefficients)):
        value = Fraction(coefficients[power], 1 << bits)
        error = Fraction(errors[power], 1 << bits)
        simplest = isqrt(floor_scaled(1 / error, -tuning.SURPRISE_BITS))
        if not simplest or abs((candidate := value.limit_denominator(simplest)) - value) > error:
            return None
        polynomial.append(candidate * unit**power)
    return tuple(polynomial)
