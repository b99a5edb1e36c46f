"""Checks the options that every analysis shares."""

from dataclasses import dataclass
from numbers import Integral

from refpca.engine.bounds.rounding import bits_for
from refpca.errors import InputError

DEFAULT_DIGITS = 30
MAX_DIGITS = 100_000
DEFAULT_MAX_BITS = 1 << 20


def whole_number(value: object, name: str, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}")
    return int(value)


@dataclass(frozen=True)
class Precision:
    digits: int
    max_bits: int

    @classmethod
    def checked(cls, digits: object, max_bits: object = DEFAULT_MAX_BITS) -> "Precision":
        return cls(
            whole_number(digits, "digits", 1, MAX_DIGITS),
            whole_number(max_bits, "max_bits", 32, 1 << 26),
        )

    @property
    def bits(self) -> int:
        return bits_for(self.digits)
