"""What every certified result offers: other forms of its numbers, tables, and conversions."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar, cast

from refpca.analysis.views import (
    FORMAT_VERSION,
    Field,
    GridField,
    NumberField,
    Printable,
    as_bounds,
    as_decimal,
    as_text,
    numbered,
)
from refpca.errors import InputError
from refpca.extras import require
from refpca.messages import counted
from refpca.output.document import Block, Grid, Heading, Paragraph

Enclosures = TypeVar("Enclosures")
Decimals = TypeVar("Decimals")
Texts = TypeVar("Texts")


class Certified(Printable, Generic[Enclosures, Decimals, Texts]):
    """Mixed into a view whose numbers are `mpf`."""

    _numbers: ClassVar[type]
    _source: Any

    @cached_property
    def enclosures(self) -> Enclosures:
        """Each number as (low, high) Fractions that contain the true value."""
        return cast(Enclosures, self._numbers(self._source, as_bounds))

    @cached_property
    def decimals(self) -> Decimals:
        """Each number as the Decimal that is printed."""
        return cast(Decimals, self._numbers(self._source, as_decimal))

    @cached_property
    def text(self) -> Texts:
        """Each number as it is printed."""
        return cast(Texts, self._numbers(self._source, as_text))

    @property
    def rank(self) -> int:
        """The exact number of nonzero eigenvalues, kept or not."""
        return int(self._source.rank)

    @property
    def multiplicities(self) -> tuple[int, ...]:
        """How often each kept eigenvalue occurs in the whole spectrum."""
        return tuple(self._source.multiplicities)

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(self._source.notices)

    def _fields(self) -> dict[str, Field]:
        return {
            name: field for name, field in vars(self._numbers).items() if isinstance(field, Field)
        }

    def _array(self, view: object, name: str) -> Any:
        if name not in self._fields():
            raise InputError(f"there is no array {name!r}; choose from {', '.join(self._fields())}")
        if (value := getattr(view, name)) is None:
            raise InputError(f"this result has no {name}")
        return value

    def _defined(self, view: object) -> dict[str, Any]:
        found = {}
        for name in self._fields():
            try:
                found[name] = self._array(view, name)
            except InputError:
                continue
        return found

    def to_numpy(self, name: str | None = None) -> Any:
        """One array as float64, or a dict of all of them. These are the printed digits, rounded."""
        if name is None:
            return {key: self.to_numpy(key) for key in self._defined(self.text)}
        return require("numpy", "fast").array(self._array(self.text, name), dtype=float)

    def to_mpmath(self, name: str | None = None) -> Any:
        """One array as an mpmath matrix with every digit, or a dict of all of them."""
        from mpmath import mp

        if name is None:
            return {key: self.to_mpmath(key) for key in self._defined(self)}
        value = self._array(self, name)
        return (mp.matrix(value) if value else mp.matrix(0)) if isinstance(value, tuple) else value

    def to_pandas(self, name: str | None = None, dtype: Any = float) -> Any:
        """The main table, or one array, with names. `dtype=Decimal` keeps every digit."""
        grid = self.as_grid(name)
        rows = list(grid.rows)
        cells = [list(map(dtype, row[1:])) for row in rows]
        return require("pandas", "pandas").DataFrame(
            cells, [row[0] for row in rows], grid.header[1:]
        )

    def as_grid(self, name: str | None = None) -> Grid:
        """One array as a table; by default the first that has rows and columns."""
        fields = self._fields()
        name = name or next(
            (n for n, f in fields.items() if isinstance(f, GridField)), next(iter(fields))
        )
        value = self._array(self.text, name)
        row_names, column_names = self._source.labels(name)
        if isinstance(fields[name], NumberField):
            return Grid(["", "value"], [[name, value]])
        if not isinstance(fields[name], GridField):
            value, column_names = [[entry] for entry in value], [name]
        header = column_names or numbered("", len(value[0]) if value else 0)
        rows = zip(row_names or numbered("", len(value)), value, strict=True)
        return Grid(["", *header], [[label, *row] for label, row in rows])

    def to_dict(self) -> dict[str, Any]:
        arrays = {name: getattr(self.text, name) for name in self._fields()}
        head = {"format_version": FORMAT_VERSION, "digits": self._source.digits}
        return {**head, **self._source.facts(), **arrays, "notices": self.notices}

    def blocks(self) -> Iterator[Block]:
        source = self._source
        yield Paragraph(
            f"{source.title}: rank {self.rank}, {counted(source.digits, 'proved digit')}."
        )
        yield from (Paragraph(f"Note: {notice}.") for notice in self.notices)
        if max(self.multiplicities, default=1) > 1:
            yield Paragraph(f"Multiplicities: {', '.join(map(str, self.multiplicities))}.")
        for name, value in self._defined(self.text).items():
            if value:
                yield Heading(name.replace("_", " ").capitalize())
                yield self.as_grid(name)
