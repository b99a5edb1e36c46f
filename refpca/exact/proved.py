"""One output number: its proved digits, its enclosure, and the forms it is handed out in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

Bounds = tuple[Fraction, Fraction]
Mpf = Any  # mpmath ships no type information


def decimal_context(digits: int = MAX_PREC) -> Context:
    """A context with every field given, so that the caller's defaults cannot leak in."""
    return Context(digits, ROUND_HALF_EVEN, MIN_EMIN, MAX_EMAX, 1, 0, [], [])


_EXACT = decimal_context()


@lru_cache(maxsize=256)
def power_of_ten(exponent: int) -> Fraction:
    return Fraction(10) ** exponent


class Proved(NamedTuple):
    """The true value lies in (centre ± radius) * unit and rounds to mantissa * 10^exponent."""

    mantissa: int
    exponent: int
    centre: Fraction | int
    radius: Fraction | int
    unit: Fraction | int

    def bounds(self) -> Bounds:
        low, high = self.centre - self.radius, self.centre + self.radius
        return Fraction(low * self.unit), Fraction(high * self.unit)

    def decimal(self) -> Decimal:
        return _EXACT.scaleb(Decimal(self.mantissa), self.exponent)


@dataclass(frozen=True)
class ProvedRow:
    """Numbers that share an exponent, a radius and a unit, stored without an object each."""

    mantissas: Sequence[int]
    exponent: int
    centres: Sequence[int]
    radius: int
    unit: Fraction

    def __iter__(self) -> Iterator[Proved]:
        shared = repeat(self.radius), repeat(self.unit)
        fields = zip(self.mantissas, repeat(self.exponent), self.centres, *shared)
        return map(tuple.__new__, repeat(Proved), fields)


def decimal_text(value: Decimal, digits: int) -> str:
    """Write every stored digit, with an exponent only where zeros would pad or pile up."""
    exponent = int(value.as_tuple().exponent)
    return format(value, "f" if -digits - 6 <= exponent <= 0 else "e")


def brief(value: Fraction) -> str:
    """A few digits of a number, for a message."""
    context = decimal_context(3)
    return format(context.divide(Decimal(value.numerator), Decimal(value.denominator)), "g")


def mpf_converter(digits: int) -> Callable[[Proved], Mpf]:
    """Make `mpf` values that hold the rounded digits, and 64 bits more, whatever mp.dps is."""
    from mpmath import mp
    from mpmath.libmp import MPZ, from_man_exp

    make, least = mp.make_mpf, digits * 3322 // 1000 + 66
    powers: dict[int, tuple[int, int]] = {}

    def convert(number: Proved) -> Mpf:
        mantissa, exponent, _, _, _ = number
        if exponent >= 0:
            return make(from_man_exp(mantissa * power_of_ten(exponent).numerator, 0))
        if exponent not in powers:
            fives = 5**-exponent
            powers[exponent] = fives, fives.bit_length() + least
        fives, lift = powers[exponent]
        lift -= mantissa.bit_length()
        if lift < 0:
            lift = 0
        quotient, inexact = divmod(abs(mantissa) << lift, fives)
        if not inexact:
            return make(from_man_exp(mantissa // fives, exponent))
        # mpmath's own form is (sign, odd mantissa, exponent, bit count).
        return make((int(mantissa < 0), MPZ(quotient | 1), exponent - lift, quotient.bit_length()))

    return convert
