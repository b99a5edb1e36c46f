"""Arithmetic on single long integers, where CPython's own is far slower than FLINT's."""

from math import isqrt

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
