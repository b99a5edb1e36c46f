"""Arithmetic on single long integers, where CPython's own is far slower than FLINT's."""

from decimal import Decimal
from fractions import Fraction
from functools import reduce
from math import gcd, isqrt
from numbers import Rational
from typing import NamedTuple

from refpca.engine import tuning
from refpca.extras import accelerator


def hastened(value: int) -> int:
    """The same number, as FLINT's integer if that pays. Pass what it yields through int()."""
    flint = accelerator("flint") if value.bit_length() >= tuning.FLINT_SCALARS_FROM_BITS else None
    return flint.fmpz(value) if flint else value


def floor_sqrt(value: int) -> int:
    number = hastened(value)
    return isqrt(number) if type(number) is int else int(number.isqrt())  # type: ignore[attr-defined]


def ceil_sqrt(value: int) -> int:
    return floor_sqrt(value - 1) + 1 if value else 0


def common_factor(values: list[int]) -> int:
    """Their greatest common divisor."""
    first = hastened(values[0])
    return gcd(*values) if type(first) is int else int(reduce(type(first).gcd, values, first))  # type: ignore[attr-defined]


@Rational.register
class _Coprime(NamedTuple):
    """Fraction takes a Rational's terms as they are, and spends no gcd on them."""

    numerator: int
    denominator: int


def fraction(top: int, bottom: int) -> Fraction:
    """top / bottom, for bottom > 0. Either may be FLINT's integer."""
    if type(bottom := hastened(bottom)) is int:
        return Fraction(int(top), bottom)
    common = bottom.gcd(top)  # type: ignore[attr-defined]
    return Fraction(_Coprime(int(top // common), int(bottom // common)))  # type: ignore[call-overload,no-any-return]


def multiplied(a: Fraction | int, b: Fraction | int) -> Fraction:
    return fraction(hastened(a.numerator) * b.numerator, hastened(a.denominator) * b.denominator)


def divided(a: Fraction, b: Fraction) -> Fraction:
    """For b > 0."""
    return fraction(hastened(a.numerator) * b.denominator, hastened(a.denominator) * b.numerator)


def to_decimal(value: int) -> Decimal:
    """FLINT writes out a long integer far faster than Decimal converts one."""
    number = hastened(value)
    return Decimal(number if type(number) is int else str(number))


def from_decimal(value: Decimal) -> int:
    """Its whole part."""
    is_long = 3 * value.adjusted() >= tuning.FLINT_SCALARS_FROM_BITS
    flint = accelerator("flint") if is_long else None
    return int(flint.fmpz(format(value, "f").partition(".")[0]) if flint else value)
