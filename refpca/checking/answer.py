"""Reads another implementation's answer, trusting nothing about its shape."""

import json
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from typing import Any

from refpca.data.cells import MAX_EXPONENT, exact, is_missing
from refpca.data.files.formats.json_tables import unique_keys
from refpca.data.table import is_listing
from refpca.engine.bounds.rounded import decimal_context
from refpca.errors import InputError
from refpca.formulas import to_decimal

Vector = list[Decimal]
VECTORS = ("eigenvalues", "mean", "explained_variance_ratio", "singular_values")
_MATRICES = ("components", "scores", "transformed", "new_scores", "new_reconstructed")
PARTS = {
    "pca": (*VECTORS, *_MATRICES),
    "eigh": ("eigenvalues", "eigenvectors"),
    "svd": ("singular_values", "u", "vt"),
}
"""The keys of a reply that hold numbers, for each problem."""
KEYS = frozenset(key for parts in PARTS.values() for key in parts)
_EXACT = decimal_context()


class Malformed(Exception):
    """The answer is not made of finite numbers in the right arrangement."""


def parse_json(text: str) -> Any:
    """Numbers keep their decimal digits. Raises ValueError on anything but JSON."""
    number = _EXACT.create_decimal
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
    if isinstance(value, str) and (written := _EXACT.create_decimal(value)).is_finite():
        value = written
    if isinstance(value, Decimal) and value.is_finite() and abs(value.adjusted()) <= MAX_EXPONENT:
        return value
    if type(value) is float and isfinite(value):
        return Decimal(value)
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
    return to_decimal(fraction)


def _listed(value: Any, place: str) -> list[Any]:
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    value = value.tolist() if hasattr(value, "tolist") else value
    if not is_listing(value):
        raise Malformed(f"{place} is not a list")
    return list(value)


def _is_undefined(value: Any) -> bool:
    return not is_listing(value) and is_missing(value)


def _vector(value: Any, place: str) -> Vector:
    if 1 in (getattr(value, "rows", 0), getattr(value, "cols", 0)):  # as mpmath's vectors are
        value = list(value)
    return [_number(entry, place) for entry in _listed(value, place)]


def _matrix(value: Any, place: str) -> list[Vector]:
    rows = [_vector(row, f"a row of {place}") for row in _listed(value, place)]
    if len(set(map(len, rows))) > 1:
        raise Malformed(f"the rows of {place} differ in length")
    return rows


def _flipped(rows: list[Vector] | None) -> list[Vector] | None:
    return rows and list(map(list, zip(*rows, strict=True)))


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
    new_scores: list[Vector] | None = None
    new_reconstructed: list[Vector] | None = None

    @classmethod
    def read(cls, reply: Mapping[str, Any], has_variance: bool) -> "Answer":
        """Without variance each share is 0/0, so NaN or null is a right answer."""
        shares = reply.get("explained_variance_ratio")
        if not has_variance and (
            shares is None or all(map(_is_undefined, _listed(shares, "shares")))
        ):
            reply = {key: reply[key] for key in reply if key != "explained_variance_ratio"}
        vectors = {key: _vector(reply[key], key) for key in VECTORS if key in reply}
        matrices = {key: _matrix(reply[key], key) for key in _MATRICES if key in reply}
        parts: dict[str, Any] = {**vectors, **matrices}
        return cls(**parts)

    def transposed(self) -> "Answer":
        return replace(self, components=_flipped(self.components))

    def reversed(self) -> "Answer":
        """With the components in the opposite order."""
        lists = ("eigenvalues", "components", "explained_variance_ratio", "singular_values")
        parts = {key: own[::-1] for key in lists if (own := getattr(self, key))}
        for key in ("scores", "transformed", "new_scores"):
            if rows := getattr(self, key):
                parts[key] = [row[::-1] for row in rows]
        return replace(self, **parts)

    def with_unit_loadings(self) -> "Answer":
        """Divide each component by the square root of its eigenvalue."""
        if self.components is None or self.eigenvalues is None:
            return self
        pairs = zip(self.components, self.eigenvalues, strict=False)
        rows = [[x / v.sqrt() if v > 0 else x * 0 for x in row] for row, v in pairs]
        return replace(self, components=rows)


@dataclass(frozen=True)
class Decomposition:
    """An answer to eigh or svd, with every vector as a row."""

    values: Vector | None
    right: list[Vector] | None
    """The eigenvectors, or the rows of vt."""
    left: list[Vector] | None = None

    @classmethod
    def read(cls, reply: Mapping[str, Any], problem: str) -> "Decomposition":
        values, *matrices = PARTS[problem]
        found = {key: _matrix(reply[key], key) for key in matrices if key in reply}
        return cls(
            _vector(reply[values], values) if values in reply else None,
            found.get(matrices[-1]),
            _flipped(found.get("u")),
        )

    def transposed(self) -> "Decomposition":
        return replace(self, right=_flipped(self.right))

    def reversed(self) -> "Decomposition":
        values, right, left = self.values, self.right, self.left
        return Decomposition(values and values[::-1], right and right[::-1], left and left[::-1])
