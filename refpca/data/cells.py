"""Reads numbers exactly. Nothing is rounded unless a float type is asked for."""

import re
import reprlib
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import repeat
from math import isfinite, lcm
from numbers import Rational
from operator import methodcaller, mul
from typing import Any

from refpca.errors import CellError, InputError
from refpca.extras import at_hand

MAX_EXPONENT = 100_000
MAX_CELL_LENGTH = 100_000
MAX_BINARY_EXPONENT = MAX_EXPONENT * 10 // 3

MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "?", ".", "-"})
MISSING_VALUE = "the value is missing; fill it in or leave the row out"

_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eEdD]([+-]?[0-9]+))?")
_FRACTION = re.compile(r"([+-]?[0-9]+) ?/ ?([0-9]+)")
_HEXADECIMAL = re.compile(r"([+-]?)0x(?=\.?[0-9a-f])([0-9a-f]*)(?:\.([0-9a-f]*))?p([+-]?[0-9]+)")
_DECIMAL_COLUMN = re.compile(r"(?:-?[0-9]{1,200}+(?:\.[0-9]{1,200}+)?+(?:e[+-]?[0-9]{1,3})?\n)*+")
_WORD_DIGITS = 18
_NOT_FINITE = frozenset({"inf", "infinity"})

# Significand bits, exponent of the smallest normal number, exponent of the overflow threshold.
FLOAT_TYPES = {
    "bfloat16": (8, -126, 128),
    "float16": (11, -14, 16),
    "float32": (24, -126, 128),
    "float64": (53, -1022, 1024),
    "longdouble": (64, -16382, 16384),
}


def tidy(text: str) -> str:
    return text.strip().replace("\N{MINUS SIGN}", "-").lower()


def looks_numeric(text: str) -> bool:
    """Whether the text is spelled as a number, even one too large to accept."""
    text = tidy(text)
    return bool(
        _DECIMAL.fullmatch(text) or _FRACTION.fullmatch(text) or _HEXADECIMAL.fullmatch(text)
    )


def is_missing(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in MISSING_WORDS
    if isinstance(value, Decimal):
        return value.is_nan()
    return value is None or type(value).__name__ in ("NAType", "NaN") or bool(value != value)


def _exponent(text: str | None, limit: int) -> int:
    digits = (text or "").lstrip("+-").lstrip("0") or "0"
    if len(digits) > 9 or int(digits) > limit:
        raise InputError(f"the exponent is beyond the limit of ±{limit:,}; rescale the column")
    return -int(digits) if text and text[0] == "-" else int(digits)


def _parse(original: str) -> tuple[int, int]:
    if len(original) > MAX_CELL_LENGTH:
        raise InputError(f"the cell is longer than {MAX_CELL_LENGTH:,} characters; shorten it")
    text = tidy(original)
    # Decimal, unlike int, reads any number of digits whatever the interpreter's limit is.
    if match := _DECIMAL.fullmatch(text):
        _exponent(match[1], MAX_EXPONENT)
        return Decimal(text.replace("d", "e")).as_integer_ratio()
    if match := _FRACTION.fullmatch(text):
        top, bottom = int(Decimal(match[1])), int(Decimal(match[2]))
        if not bottom:
            raise InputError(f"{reprlib.repr(original)} divides by zero; correct it")
        return top, bottom
    if match := _HEXADECIMAL.fullmatch(text):
        fraction = match[3] or ""
        exponent = _exponent(match[4], MAX_BINARY_EXPONENT) - 4 * len(fraction)
        return dyadic(int(match[1] + match[2] + fraction, 16), exponent)
    raise _not_a_number(original)


def dyadic(mantissa: int, exponent: int) -> tuple[int, int]:
    return (mantissa << exponent, 1) if exponent >= 0 else (mantissa, 1 << -exponent)


def _not_a_number(value: object) -> InputError:
    if not hasattr(value, "shape") or not value.shape:
        if is_missing(value):
            return InputError(MISSING_VALUE)
        if isinstance(value, str | float | Decimal) or hasattr(value, "_mpf_"):
            if tidy(str(value)).lstrip("+-") in _NOT_FINITE:
                return InputError("the value is infinite; give a finite number")
    if not isinstance(value, str | float | complex | Decimal):
        return InputError(
            f"{reprlib.repr(value)}, of type {type(value).__name__}, is not an exact real number; "
            "give an int, a Fraction, a float or a string"
        )
    return InputError(
        f"{reprlib.repr(value)} is not a finite real number; write one such as 12.5, 1e-3 or 2/3"
    )


def ratio(value: Any) -> tuple[int, int]:
    """The exact value as a numerator and a positive denominator.

    >>> ratio("0.1"), ratio(0.5), ratio("2/3")
    ((1, 10), (1, 2), (2, 3))
    """
    if isinstance(value, str):
        return _parse(value)
    kind = type(value).__name__
    if kind == "DataArray" and value.ndim == 0:  # what iterating over xarray's vectors gives
        return ratio(value.values[()])
    if kind in ("timedelta64", "datetime64"):  # NumPy counts a duration among its integers
        raise InputError("dates and durations are not numbers; convert them to a unit first")
    if isinstance(value, Rational) or kind in ("fmpz", "fmpq"):
        return int(value.numerator), int(value.denominator)
    if isinstance(value, Decimal) and value.is_finite():
        _exponent(str(value.adjusted()), MAX_EXPONENT)
    elif hasattr(value, "_mpf_") and kind != "mpfr":
        # A constant such as pi stores no value, and rounds itself to the caller's precision.
        if kind not in ("mpf", "Float"):
            raise InputError(
                f"{reprlib.repr(value)} has no exact value; give a rounding of it, as a string"
            )
        negative, mantissa, exponent, size = value._mpf_
        if mantissa or not exponent:
            _exponent(str(exponent + size), MAX_BINARY_EXPONENT)
            return dyadic(-int(mantissa) if negative else int(mantissa), int(exponent))
    elif kind in ("bool", "bool_"):
        return int(value), 1
    try:
        top, bottom = value.as_integer_ratio()
    except (AttributeError, ValueError, OverflowError):
        raise _not_a_number(value) from None
    return int(top), int(bottom)


def exact(value: object, place: str) -> Fraction:
    """One number as a Fraction; `place` names it in an error."""
    try:
        return Fraction(*ratio(value))
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _stored(top: int, bottom: int, dtype: str) -> tuple[int, int]:
    precision, lowest, overflow = FLOAT_TYPES[dtype]
    exponent = top.bit_length() - bottom.bit_length()
    exponent -= abs(top) << max(0, -exponent) < bottom << max(0, exponent)
    spacing = max(exponent, lowest) - precision + 1
    divisor = bottom << max(0, spacing)
    mantissa, rest = divmod(top << max(0, -spacing), divisor)
    mantissa += 2 * rest + (mantissa & 1) > divisor
    if mantissa.bit_length() + spacing > overflow:
        raise InputError(f"the value overflows {dtype}; leave out --dtype to read it exactly")
    zeros = (mantissa & -mantissa).bit_length() - 1
    return dyadic(mantissa >> zeros, spacing + zeros) if mantissa else (0, 1)


def as_stored(value: Fraction, dtype: str) -> Fraction:
    """The nearest number of a binary floating-point type, rounded once, half to even."""
    return Fraction(*_stored(value.numerator, value.denominator, dtype))


def integer_column(cells: Sequence[Any], dtype: str | None = None) -> tuple[list[int], int]:
    """Numerators over one denominator. A CellError gives the position in `cells` as its row."""
    kinds = set(map(type, cells))
    if dtype is None and kinds == {int}:
        return list(cells), 1
    decimals = _decimal_column(cells) if kinds == {str} else None
    if decimals and dtype is None:
        return decimals
    if decimals and dtype == "float64" and all(map(isfinite, doubles := list(map(float, cells)))):
        cells, kinds = doubles, {float}  # float() rounds correctly, which is what was asked for
    ratios: list[tuple[int, int]] = []
    try:
        if kinds == {float} and dtype in (None, "float64") and all(map(isfinite, cells)):
            ratios = list(map(float.as_integer_ratio, cells))
        elif kinds <= {Fraction, int} and dtype is None:
            ratios = [cell.as_integer_ratio() for cell in cells]
        else:
            for pair in zip(decimals[0], repeat(decimals[1])) if decimals else map(ratio, cells):
                ratios.append(_stored(*pair, dtype) if dtype else pair)
    except InputError as error:
        raise CellError(str(error), len(ratios)) from None
    tops, bottoms = zip(*ratios, strict=True) if ratios else ((), ())
    # A Fraction made from NumPy integers keeps them, and they would overflow.
    distinct = list(map(int, set(bottoms)))
    denominator = lcm(*distinct)
    factors = {bottom: denominator // bottom for bottom in distinct}
    return list(map(mul, map(int, tops), map(factors.__getitem__, bottoms))), denominator


@cache
def _fixed_column(decimals: int) -> re.Pattern[str]:
    """Lines that all have so many decimals, as programs write them, and that fit in 64 bits."""
    tail = rf"\.[0-9]{{{decimals}}}" if decimals else ""
    return re.compile(rf"(?:-?[0-9]{{1,{_WORD_DIGITS - decimals}}}+{tail}\n)*+")


def _digits(text: str, are_short: bool) -> list[int]:
    """The integer on each line, once its point is taken out."""
    text = text.replace(".", "")
    if are_short and (numpy := at_hand("numpy")):
        found: list[int] = numpy.fromstring(text, numpy.int64, sep="\n").tolist()
        return found
    return list(map(int, text.split()))


def _decimal_column(cells: Sequence[str]) -> tuple[list[int], int] | None:
    """The common case, such as -12.50 or 1.25e-3, handled a column at a time for speed."""
    text = "\n".join(cells).lower() + "\n"
    if text.count("\n") != len(cells):
        return None
    decimals = len(cells[0].partition(".")[2])
    if decimals < _WORD_DIGITS and _fixed_column(decimals).fullmatch(text):
        return _digits(text, are_short=True), 10**decimals
    if not _DECIMAL_COLUMN.fullmatch(text):
        return None
    if "e" in text:
        cells, _, exponents = zip(*map(methodcaller("partition", "e"), text.split()), strict=True)
        text = "\n".join(cells)
        places = [
            len(c.partition(".")[2]) - int(e or 0) for c, e in zip(cells, exponents, strict=True)
        ]
    else:
        places = [len(cell.partition(".")[2]) for cell in cells]
    numerators = _digits(text, are_short=max(map(len, cells)) <= _WORD_DIGITS)
    counts = set(places)
    most = max(0, *counts)
    if counts != {most}:
        powers = {count: 10 ** (most - count) for count in counts}
        numerators = list(map(mul, numerators, map(powers.__getitem__, places)))
    return numerators, 10**most
