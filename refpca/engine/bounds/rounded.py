"""One output number: its proved digits, its enclosure, and the forms it is handed out in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import repeat
from operator import add, sub
from typing import Any, NamedTuple

from refpca.engine.integers.bigint import hastened, to_decimal

Bounds = tuple[Fraction, Fraction]
Mpf = Any  # mpmath ships no type information


def decimal_context(digits: int = MAX_PREC) -> Context:
    """A context with every field given, so that the caller's defaults cannot leak in."""
    return Context(digits, ROUND_HALF_EVEN, MIN_EMIN, MAX_EMAX, 1, 0, [], [])


_EXACT = decimal_context()


@lru_cache(maxsize=256)
def power_of_ten(exponent: int) -> Fraction:
    return Fraction(10) ** exponent


class RoundedNumber(NamedTuple):
    """The true value is from lower * unit to upper * unit, and rounds to mantissa * 10^exponent."""

    mantissa: int
    exponent: int
    lower: int
    upper: int
    unit: Fraction

    @property
    def withheld(self) -> bool:
        return isinstance(self, Withheld)

    def bounds(self) -> Bounds:
        return self.lower * self.unit, self.upper * self.unit

    def decimal(self) -> Decimal:
        return _EXACT.scaleb(to_decimal(self.mantissa), self.exponent)


class Withheld(RoundedNumber):
    """It has an enclosure, but no digit is proved."""

    def decimal(self) -> Decimal:
        return Decimal("NaN")


@dataclass(frozen=True)
class ComplexRow:
    """Real and imaginary parts, in turn."""

    parts: Iterable[RoundedNumber]

    def __iter__(self) -> Iterator[RoundedNumber]:
        return iter(self.parts)


@dataclass(frozen=True)
class RoundedRow:
    """Numbers that share an exponent, a radius and a unit, stored without an object each."""

    mantissas: Sequence[int]
    exponent: int
    centres: Sequence[int]
    radius: int
    unit: Fraction

    def __iter__(self) -> Iterator[RoundedNumber]:
        lowers = map(sub, self.centres, repeat(self.radius))
        uppers = map(add, self.centres, repeat(self.radius))
        fields = zip(self.mantissas, repeat(self.exponent), lowers, uppers, repeat(self.unit))
        return map(tuple.__new__, repeat(RoundedNumber), fields)


@dataclass(frozen=True)
class Flipped:
    """The transpose of some rows, which has `height` rows even if there are none."""

    columns: Sequence[Iterable[Any]]
    height: int

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return zip(*self.columns, strict=True) if self.columns else repeat((), self.height)


def decimal_text(value: Decimal, digits: int, exponent: int | None = None) -> str:
    """Write every stored digit, with an exponent only where zeros would pad or pile up."""
    exponent = int(value.as_tuple().exponent) if exponent is None else exponent
    return format(value, "f" if -digits - 6 <= exponent <= 0 else "e")


def brief(value: Fraction) -> str:
    """A few digits of a number, for a message."""
    return format(rounded_towards(value, 3, ROUND_HALF_EVEN), "g")


def rounded_towards(value: Fraction, digits: int, way: str) -> Decimal:
    context = decimal_context(digits)
    context.rounding = way
    return context.divide(to_decimal(value.numerator), to_decimal(value.denominator))


def as_mpf(numbers: Iterable[RoundedNumber], digits: int) -> tuple[Mpf, ...]:
    """`mpf` values that hold the rounded digits, and 64 bits more, whatever mp.dps is."""
    from mpmath import mp

    bits = digits * 3322 // 1000 + 68
    if isinstance(numbers, RoundedRow):
        # As mp.make_mpf does, without a call for each number.
        made = tuple(map(object.__new__, repeat(mp.mpf, len(numbers.mantissas))))
        for own, raw in zip(made, _binary(numbers.mantissas, numbers.exponent, bits), strict=True):
            own._mpf_ = raw
        return made
    return tuple(
        mp.nan if x.withheld else mp.make_mpf(*_binary([x.mantissa], x.exponent, bits))
        for x in numbers
    )


@lru_cache(maxsize=64)
def _reciprocal(power: int, bits: int) -> tuple[int, int, int]:
    """5^power, a reciprocal with so many bits, and the power of two that it is scaled by."""
    fives = power_of_ten(power).numerator >> power
    lift = fives.bit_length() + bits
    return fives, int(hastened(1 << lift) // fives), lift


def _binary(mantissas: Iterable[int], exponent: int, bits: int) -> Iterator[object]:
    """Each mantissa * 10^exponent in mpmath's form: (sign, odd mantissa, exponent, bit count)."""
    from mpmath.libmp import MPZ, from_man_exp

    if exponent >= 0:
        yield from (from_man_exp(m * power_of_ten(exponent).numerator, 0) for m in mantissas)
        return
    fives, reciprocal, lift = _reciprocal(-exponent, bits)
    # A mantissa times this is mpmath's own kind of integer, or else converts to it.
    factor = hastened(reciprocal) if MPZ is int else MPZ(reciprocal)
    is_own = type(factor) is type(MPZ(0))
    sieve, base = 5 ** min(-exponent, 12), exponent - lift
    for mantissa in mantissas:
        if mantissa % sieve or mantissa % fives:
            size = mantissa.bit_length()
            odd = abs(mantissa) * factor >> size | 1
            odd = odd if is_own else MPZ(odd)
            yield 1 if mantissa < 0 else 0, odd, base + size, odd.bit_length()
        else:
            yield from_man_exp(mantissa // fives, exponent)
