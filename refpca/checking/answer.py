"""Reads another implementation's answer, trusting nothing about its shape."""

import json
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from refpca.data.cells import MAX_EXPONENT, exact, is_missing
from refpca.data.files.formats.json_tables import unique_keys
from refpca.data.table import is_listing
from refpca.engine.bounds.rounded import decimal_context
from refpca.errors import InputError

Vector = list[Decimal]
_VECTORS = ("eigenvalues", "mean", "explained_variance_ratio", "singular_values")
_MATRICES = ("components", "scores", "transformed")
KEYS = frozenset({*_VECTORS, *_MATRICES, "id", "error", "approximate"})
_CONTEXT = decimal_context(60)


class Malformed(Exception):
    """The answer is not made of finite numbers in the right arrangement."""


def parse_json(text: str) -> Any:
    """Numbers keep their decimal digits. Raises ValueError on anything but JSON."""
    number = _CONTEXT.create_decimal
    try:
        return json.loads(
            text,
            parse_float=number,
            parse_int=number,
            parse_constant=number,
            object_pairs_hook=unique_keys,
        )
    except RecursionError:
        raise ValueError("nested too deeply") from None


def _number(value: Any, place: str) -> Decimal:
    if isinstance(value, Decimal) and value.is_finite() and abs(value.adjusted()) <= MAX_EXPONENT:
        return value
    if isinstance(value, complex):  # as a general eigensolver returns
        if value.imag:
            raise Malformed(f"{place} holds {value}, which is not real")
        value = value.real
    try:
        if isinstance(value, bool):
            raise InputError
        fraction: Fraction = exact(value, place)
    except InputError:
        shown = str(value) if isinstance(value, Decimal) else reprlib.repr(value)
        shown = "null" if value is None else shown
        raise Malformed(f"{place} holds {shown}, which is not a finite number") from None
    return _CONTEXT.divide(fraction.numerator, fraction.denominator)


def _listed(value: Any, place: str) -> list[Any]:
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    value = value.tolist() if hasattr(value, "tolist") else value
    if not is_listing(value):
        raise Malformed(f"{place} is not a list")
    return list(value)


def _is_undefined(value: Any) -> bool:
    return not is_listing(value) and is_missing(value)


def _vector(value: Any, place: str) -> Vector:
    return [_number(entry, place) for entry in _listed(value, place)]


def _matrix(value: Any, place: str) -> list[Vector]:
    rows = [_vector(row, f"a row of {place}") for row in _listed(value, place)]
    if len(set(map(len, rows))) > 1:
        raise Malformed(f"the rows of {place} differ in length")
    return rows


@dataclass(frozen=True)
class Answer:
    eigenvalues: Vector | None = None
    components: list[Vector] | None = None
    mean: Vector | None = None
    explained_variance_ratio: Vector | None = None
    singular_values: Vector | None = None
    scores: list[Vector] | None = None
    transformed: list[Vector] | None = None
    """The scores again, from a separate call on the fitted model."""

    @classmethod
    def read(cls, reply: Mapping[str, Any], has_variance: bool) -> "Answer":
        """Without variance each share is 0/0, so NaN or null is a right answer."""
        shares = reply.get("explained_variance_ratio")
        if not has_variance and (
            shares is None or all(map(_is_undefined, _listed(shares, "shares")))
        ):
            reply = {key: reply[key] for key in reply if key != "explained_variance_ratio"}
        vectors = {key: _vector(reply[key], key) for key in _VECTORS if key in reply}
        matrices = {key: _matrix(reply[key], key) for key in _MATRICES if key in reply}
        parts: dict[str, Any] = {**vectors, **matrices}
        return cls(**parts)
