"""What all results share: the same proved numbers as mpf, enclosures, Decimals or text."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import FrozenInstanceError
from decimal import Decimal
from typing import Any, Generic, Protocol, TypeVar

from refpca.data.table import Table
from refpca.engine.bounds.rounded import Bounds, Flipped, RoundedNumber, as_mpf, decimal_text
from refpca.output.document import Block
from refpca.output.render import html_lines, text_lines
from refpca.output.serialise import json_lines

FORMAT_VERSION = 1


class HasDigits(Protocol):
    digits: int


Number = TypeVar("Number")
Source = TypeVar("Source", bound=HasDigits)
Form = Callable[[Iterable[RoundedNumber], int], tuple[Number, ...]]
"""Converts numbers that have so many digits."""


def as_bounds(numbers: Iterable[RoundedNumber], _: int) -> tuple[Bounds, ...]:
    return tuple(map(RoundedNumber.bounds, numbers))


def as_decimal(numbers: Iterable[RoundedNumber], _: int) -> tuple[Decimal, ...]:
    return tuple(map(RoundedNumber.decimal, numbers))


def as_text(numbers: Iterable[RoundedNumber], digits: int) -> tuple[str, ...]:
    return tuple(decimal_text(number.decimal(), digits, number.exponent) for number in numbers)


class View(Generic[Source, Number]):
    """A frozen window on proved numbers, which it hands out in one form."""

    _source: Source
    _form: Form[Number]

    def __init__(self, source: Source, form: Form[Number] = as_mpf) -> None:
        vars(self).update(_source=source, _form=form)

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError("a result cannot be changed")

    def __delattr__(self, name: str) -> None:
        raise FrozenInstanceError("a result cannot be changed")

    def __getstate__(self) -> dict[str, Any]:
        return {"_source": self._source, "_form": self._form}

    @property
    def digits(self) -> int:
        return self._source.digits

    def _vector(self, numbers: Iterable[RoundedNumber]) -> tuple[Number, ...]:
        return self._form(numbers, self.digits)

    def _number(self, number: RoundedNumber) -> Number:
        return self._vector([number])[0]

    def _grid(self, rows: Iterable[Iterable[RoundedNumber]]) -> tuple[tuple[Number, ...], ...]:
        if isinstance(rows, Flipped):  # numbers that were rounded together convert fastest together
            return tuple(Flipped(self._grid(rows.columns), rows.height))
        return tuple(map(self._vector, rows))

    def _each(
        self, compute: Callable[[Table], Iterable[Iterable[RoundedNumber]]], tables: Iterable[Table]
    ) -> tuple[tuple[Number, ...], ...]:
        """The rows computed from each part of a table, together."""
        return tuple(row for table in tables for row in self._grid(compute(table)))


class Printable(ABC):
    """A result that prints as tables and as JSON. Results are equal if they print alike."""

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """The result as a document."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, with each real number a string of its digits."""

    def to_json(self) -> str:
        return "\n".join(json_lines(self.to_dict()))

    def __repr__(self) -> str:
        return "\n".join(text_lines(self.blocks()))

    def _repr_html_(self) -> str:
        return "\n".join(html_lines(self.blocks()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash(self.to_json())


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{i + 1}" for i in range(count)]


class Field:
    """Declares an array of a view: the source's attribute of the same name, converted once."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def _converted(self, view: Any, convert: str) -> Any:
        if view is None:
            return self
        numbers = getattr(view._source, self.name)
        value = vars(view)[self.name] = None if numbers is None else getattr(view, convert)(numbers)
        return value


class VectorField(Field):
    def __get__(self, view: "View[Any, Number]", owner: type) -> tuple[Number, ...]:
        value: tuple[Number, ...] = self._converted(view, "_vector")
        return value


class OptionalField(Field):
    def __get__(self, view: "View[Any, Number]", owner: type) -> tuple[Number, ...] | None:
        value: tuple[Number, ...] | None = self._converted(view, "_vector")
        return value


class NumberField(Field):
    def __get__(self, view: "View[Any, Number]", owner: type) -> Number | None:
        value: Number | None = self._converted(view, "_number")
        return value


class GridField(Field):
    def __get__(self, view: "View[Any, Number]", owner: type) -> tuple[tuple[Number, ...], ...]:
        value: tuple[tuple[Number, ...], ...] = self._converted(view, "_grid")
        return value
