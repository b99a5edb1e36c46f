"""A result's numbers without its problem, which may be a function and cannot be stored."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from refpca.analysis.base import Array, Labels, Result
from refpca.engine.bounds.rounded import ComplexRow, Flipped, RoundedNumber
from refpca.output.document import Block, Paragraph

_FACTS = "variables n_observations n_components retained stable_digits digits rank multiplicities"


class SavedArray(NamedTuple):
    name: str
    dimensions: int
    rows: list[list[RoundedNumber]] | None
    is_complex: bool
    is_flipped: bool
    labels: Labels

    @classmethod
    def of(cls, result: Result, name: str, dimensions: int) -> "SavedArray":
        found, labels = result._rounded(name), result._labels(name)
        if found is None:
            return cls(name, dimensions, None, False, False, labels)
        is_flipped = isinstance(found, Flipped)
        rows = ([[found]], [found], found.columns if is_flipped else found)[dimensions]
        is_complex = any(isinstance(row, ComplexRow) for row in rows)
        return cls(name, dimensions, list(map(list, rows)), is_complex, is_flipped, labels)

    def rounded(self, _: object) -> Any:
        if self.rows is None:
            return None
        rows: list[Any] = [ComplexRow(row) if self.is_complex else row for row in self.rows]
        if self.dimensions < 2:
            return rows[0] if self.dimensions else rows[0][0]
        return Flipped(rows, len(self.labels[0] or ())) if self.is_flipped else rows


class Snapshot(Result):
    """It has the attributes and the printed forms of the result, and none of its other methods."""

    def __init__(self, arrays: Sequence[SavedArray], fields: str, facts: str, text: str) -> None:
        """`fields` and `facts` are JSON."""
        self._saved, self._texts = {own.name: own for own in arrays}, (fields, facts, text)
        self._facts_given, self._form, self._known = json.loads(facts), "mpf", {}
        self._notices, self._method_notices = tuple(json.loads(fields)["notices"]), ()

    @classmethod
    def of(cls, result: Result) -> "Snapshot":
        names = result._defined(result.text, or_none=True)
        arrays = [SavedArray.of(result, name, result._arrays()[name].dimensions) for name in names]
        keys = _FACTS.split()
        facts = json.dumps({key: getattr(result, key) for key in keys if hasattr(result, key)})
        snapshot = cls(arrays, json.dumps(result.to_dict()), facts, result.to_text())
        snapshot._form = result._form
        return snapshot

    def _arrays(self) -> dict[str, Array[Any]]:
        return {name: Array(own.rounded, own.dimensions, name) for name, own in self._saved.items()}

    def _labels(self, array: str) -> Labels:
        return self._saved[array].labels

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name in self._saved:
            return self._arrays()[name].__get__(self, type(self))
        if not name.startswith("_") and name in self._facts_given:
            return _with_tuples(self._facts_given[name])
        raise AttributeError(f"a saved result of this kind has no {name}; solve the problem again")

    digits = property(lambda self: self.__getattr__("digits"))
    rank = property(lambda self: self.__getattr__("rank"))
    multiplicities = property(lambda self: self.__getattr__("multiplicities"))
    stable_digits = property(lambda self: self.__getattr__("stable_digits"))

    def to_dict(self) -> dict[str, Any]:
        return dict(_with_tuples(json.loads(self._texts[0])))

    def blocks(self) -> Iterator[Block]:
        yield Paragraph(repr(self))

    def to_text(self) -> str:
        return repr(self)

    def __repr__(self) -> str:
        return self._texts[2]

    def _repr_html_(self) -> Any:
        return None


def _with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_tuples(own) for key, own in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
