"""How each kind of value is written in a saved result. Long integers are hexadecimal strings."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple


class Codec(NamedTuple):
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def plain(kind: type) -> Codec:
    def read(value: Any) -> Any:
        if type(value) is not kind:
            raise TypeError(f"expected {kind.__name__}")
        return value

    return Codec(kind, read)


def optional(inner: Codec) -> Codec:
    return Codec(
        lambda value: None if value is None else inner.write(value),
        lambda value: None if value is None else inner.read(value),
    )


def sequence(inner: Codec, kind: Callable[[Any], Any] = list) -> Codec:
    return Codec(
        lambda values: list(map(inner.write, values)), lambda values: kind(map(inner.read, values))
    )


def record(make: Callable[..., Any], **fields: Codec) -> Codec:
    """An object with these attributes, which `make` takes by name. Those it lacks are left out."""
    return Codec(
        lambda value: {
            name: own.write(getattr(value, name))
            for name, own in fields.items()
            if hasattr(value, name)
        },
        lambda saved: make(
            **{name: own.read(saved[name]) for name, own in fields.items() if name in saved}
        ),
    )


def either(key: str, first: Codec, second: Codec) -> Codec:
    """One of two records. Only the first has this key."""
    return Codec(
        lambda value: (first if hasattr(value, key) else second).write(value),
        lambda saved: (first if key in saved else second).read(saved),
    )


COUNT, FLAG, TEXT = plain(int), plain(bool), plain(str)
INTEGER = Codec(lambda value: format(int(value), "x"), lambda text: int(text, 16))
RATIONAL = Codec(
    lambda value: f"{value.numerator:x}/{value.denominator:x}",
    lambda text: Fraction(*(int(part, 16) for part in text.split("/"))),
)
DECIMAL = Codec(str, lambda text: Decimal(TEXT.read(text)))
INTEGERS, RATIONALS, TEXTS = sequence(INTEGER), sequence(RATIONAL), sequence(TEXT, tuple)
MATRIX, NAMES = sequence(INTEGERS), optional(TEXTS)
DECIMALS = sequence(DECIMAL, tuple)
DECIMAL_ROWS = sequence(DECIMALS, tuple)
