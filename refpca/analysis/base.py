"""What every certified result is: proved arrays, handed out in one of four forms."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import FrozenInstanceError
from decimal import Decimal
from functools import cached_property, partial
from typing import Any, Generic, Self, TypeVar

from refpca.analysis.eigenpairs import Eigenpairs, RoundedGrid, RoundedVector
from refpca.analysis.stored import StoredRounding
from refpca.data.floats import reading_floats
from refpca.data.table import Data, Table
from refpca.engine.bounds.rounded import (
    Bounds,
    ComplexRow,
    Flipped,
    RoundedNumber,
    as_mpf,
    decimal_text,
)
from refpca.engine.bounds.rounding import ends_of
from refpca.errors import InputError
from refpca.extras import require
from refpca.messages import counted, numbered
from refpca.output.document import Block, Grid, Heading, Paragraph, abridged
from refpca.output.printable import FORMAT_VERSION, Printable
from refpca.saving import Savable

Number = Any
"""An `mpf`; or in a view, a pair of Fractions, a Decimal or a string."""
Vector = tuple[Number, ...]
Matrix = tuple[Vector, ...]
Labels = tuple[Sequence[str] | None, Sequence[str] | None]
Form = Callable[[Iterable[RoundedNumber], int], Vector]
"""Converts numbers that have so many digits."""
Value = TypeVar("Value")
_SPECTRA = ("eigenvalues", "singular_values")


def as_bounds(numbers: Iterable[RoundedNumber], _: int) -> tuple[Bounds, ...]:
    return tuple(map(RoundedNumber.bounds, numbers))


def as_decimal(numbers: Iterable[RoundedNumber], _: int) -> tuple[Decimal, ...]:
    return tuple(map(RoundedNumber.decimal, numbers))


def as_text(numbers: Iterable[RoundedNumber], digits: int) -> tuple[str, ...]:
    return tuple(decimal_text(number.decimal(), digits, number.exponent) for number in numbers)


def _as_shown(numbers: Iterable[RoundedNumber], digits: int) -> tuple[str, ...]:
    """As text, but with its enclosure in the place of a number that is withheld."""
    return tuple(
        f"[{', '.join(ends_of(x, digits))}]" if x.withheld else as_text([x], digits)[0]
        for x in numbers
    )


def _as_complex(form: str, real: Number, imaginary: Number) -> Number:
    """An `mpc`, a string that `complex` reads, or in the other forms a pair."""
    if form in ("text", "shown"):
        return f"{real}{'' if imaginary.startswith('-') else '+'}{imaginary}j"
    if form == "mpf":
        from mpmath import mp

        return mp.make_mpc((real._mpf_, imaginary._mpf_))
    return real, imaginary


def _machine_type(texts: Any) -> type:
    while isinstance(texts, tuple | list) and texts:
        texts = texts[-1]
    return complex if str(texts).endswith("j") else float


def _count_text(count: Any) -> str:
    return "unknown" if count is None else str(count)


_FORMS: dict[str, Form] = {
    "mpf": as_mpf,
    "enclosures": as_bounds,
    "decimals": as_decimal,
    "text": as_text,
    "shown": _as_shown,
}


class Array(Generic[Value]):
    """Makes a method that rounds numbers into an attribute that gives them in the result's form."""

    def __init__(self, compute: Callable[[Any], Any], dimensions: int, name: str = "") -> None:
        self.compute, self.dimensions = compute, dimensions
        self.name, self.__doc__ = name or compute.__name__, compute.__doc__

    def __get__(self, result: Any, owner: type) -> Value:
        found: Any = self
        if result is not None:
            found = result._rounded(self.name)
            if found is not None:
                found = (result._number, result._vector, result._matrix)[self.dimensions](found)
            vars(result)[self.name] = found
        value: Value = found
        return value


def number(compute: Callable[[Any], RoundedNumber | None]) -> Array[Number]:
    return Array(compute, 0)


def vector(compute: Callable[[Any], Iterable[RoundedNumber]]) -> Array[Vector]:
    return Array(compute, 1)


def optional_vector(compute: Callable[[Any], RoundedVector | None]) -> Array[Vector | None]:
    return Array(compute, 1)


def matrix(compute: Callable[[Any], RoundedGrid]) -> Array[Matrix]:
    return Array(compute, 2)


class Result(Printable, Savable):
    """Its numbers are `mpf`. `enclosures`, `decimals` and `text` give them in other forms."""

    _stored: StoredRounding | None = None
    _promise = ""
    _floats = "exact"
    _shown_variables: Sequence[str] | None = None

    def __init__(self, pairs: Eigenpairs, title: str, notices: Iterable[str] = ()) -> None:
        self._pairs, self._title, self._notices = pairs, title, tuple(notices)
        self._method_notices: tuple[str, ...] = ()
        self._form = "mpf"
        self._known: dict[str, Any] = {}

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise FrozenInstanceError("a result cannot be changed")
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        raise FrozenInstanceError("a result cannot be changed")

    def __copy__(self) -> Self:
        """It cannot change, and a copy through the saved form would lose the fitted rows."""
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _arrays(self) -> dict[str, Array[Any]]:
        members = (pair for kind in reversed(type(self).__mro__) for pair in vars(kind).items())
        return {name: own for name, own in members if isinstance(own, Array)}

    def _rounded(self, name: str) -> Any:
        """An array before conversion. It is computed once, for all the forms."""
        if name not in self._known:
            self._known[name] = self._arrays()[name].compute(self)
        return self._known[name]

    def _settled(self) -> Self:
        """Compute every array now, so that `Undecided` comes from the call that made the result."""
        for name in self._arrays():
            self._rounded(name)
        return self

    def _with_rounding(self, stored: StoredRounding | None, stakes: str) -> Self:
        """Say that the input is rounded, and what hangs on that."""
        self._stored = stored
        self._notices += tuple(stored.notices(self._pairs.system, stakes) if stored else ())
        return self

    def _reading(self, floats: str) -> Self:
        """Later rows are to be read as the fitted ones were."""
        self._floats = floats
        return self

    def _read(self, rows: Data) -> Data:
        return reading_floats(rows, self._floats)

    def _stable_column(self) -> dict[str, tuple[str, ...]]:
        counts = self.stable_digits
        return {} if counts is None else {"stable digits": tuple(map(str, counts))}

    def _headline(self, subject: str) -> Paragraph:
        promise = self._promise or counted(self.digits, "proved digit")
        promise += " of the stored binary values" * bool(self._stored)
        return Paragraph(f"{subject}: rank {_count_text(self.rank)}, {promise}.")

    def _multiplicity_texts(self) -> tuple[str, ...]:
        """Nothing, if there is no tie to tell of."""
        counts = self.multiplicities
        has_ties = set(counts) - {1} and not self._promise
        return tuple(map(_count_text, counts)) if has_ties else ()

    def _in_form(self, form: str) -> Self:
        view = object.__new__(type(self))
        shared = {name: value for name, value in dict(vars(self)).items() if name.startswith("_")}
        vars(view).update(shared, _form=form)
        return view

    def _vector(self, numbers: Iterable[RoundedNumber]) -> Vector:
        converted = _FORMS[self._form](numbers, self.digits)
        if isinstance(numbers, ComplexRow):
            return tuple(map(partial(_as_complex, self._form), converted[::2], converted[1::2]))
        return converted

    def _number(self, own: RoundedNumber) -> Number:
        return self._vector([own])[0]

    def _matrix(self, rows: RoundedGrid) -> Matrix:
        if isinstance(rows, Flipped):  # numbers that were rounded together convert fastest together
            return tuple(Flipped(self._matrix(rows.columns), rows.height))
        return tuple(map(self._vector, rows))

    def _each(self, compute: Callable[[Table], RoundedGrid], tables: Iterable[Table]) -> Matrix:
        """The rows computed from each part of a table, together."""
        return tuple(row for table in tables for row in self._matrix(compute(table)))

    def _labels(self, array: str) -> Labels:
        """The names of an array's rows and columns; None numbers them."""
        return None, self._shown_variables if array in ("eigenvectors", "vt") else None

    def _facts(self) -> dict[str, Any]:
        """What is known exactly, beside the arrays."""
        return {"rank": self.rank, "multiplicities": self.multiplicities}

    @cached_property
    def enclosures(self) -> Self:
        """Each number as (low, high) Fractions that contain the true value."""
        return self._in_form("enclosures")

    @cached_property
    def decimals(self) -> Self:
        """Each number as the Decimal that is printed."""
        return self._in_form("decimals")

    @cached_property
    def text(self) -> Self:
        """Each number as it is printed."""
        return self._in_form("text")

    @property
    def digits(self) -> int:
        return self._pairs.digits

    @property
    def rank(self) -> int:
        """The exact number of nonzero eigenvalues, kept or not."""
        return self._pairs.rank

    @property
    def multiplicities(self) -> tuple[int, ...]:
        """How often each kept eigenvalue occurs in the whole spectrum."""
        return self._pairs.multiplicities

    @property
    def stable_digits(self) -> tuple[int, ...] | None:
        """For rounded input: a relative 10^-this bounds how far that moves each eigenvalue."""
        if not (stored := self._stored):
            return None
        has_own = "eigenvalues" in self._arrays()
        values = self._rounded("eigenvalues") if has_own else self._pairs.eigenvalues
        return tuple(stored.stable_digits(value, self.digits) for value in values)

    @property
    def notices(self) -> tuple[str, ...]:
        """What a reader should know of the answer, and then of the way to it."""
        return self._notices + self._method_notices

    def _array(self, view: object, name: str) -> Any:
        if name not in self._arrays():
            raise InputError(f"there is no array {name!r}; choose from {', '.join(self._arrays())}")
        if (value := getattr(view, name)) is None:
            raise InputError(f"this result has no {name}")
        return value

    def _defined(self, view: object, or_none: bool = False) -> dict[str, Any]:
        found = {}
        for name in self._arrays():
            try:
                found[name] = getattr(view, name) if or_none else self._array(view, name)
            except InputError:
                continue
        return found

    def to_numpy(self, name: str | None = None) -> Any:
        """One array as float64, or a dict of all of them. These are the printed digits, rounded."""
        if name is None:
            return {key: self.to_numpy(key) for key in self._defined(self.text)}
        texts = self._array(self.text, name)
        return require("numpy", "fast").array(texts, dtype=_machine_type(texts))

    def to_mpmath(self, name: str | None = None) -> Any:
        """One array as an mpmath matrix with every digit, or a dict of all of them."""
        from mpmath import mp

        if name is None:
            return {key: self.to_mpmath(key) for key in self._defined(self._in_form("mpf"))}
        value = self._array(self._in_form("mpf"), name)
        return (mp.matrix(value) if value else mp.matrix(0)) if isinstance(value, tuple) else value

    def to_pandas(self, name: str | None = None, dtype: Any = float) -> Any:
        """The main table, or one array, with names. `dtype=Decimal` keeps every digit."""
        grid = self.as_grid(name)
        rows = list(grid.rows)
        cells = [
            [(_machine_type(x) if dtype is float else dtype)(x) for x in row[1:]] for row in rows
        ]
        index = [row[0] for row in rows]
        return require("pandas", "pandas").DataFrame(cells, index, grid.header[1:])

    def as_grid(self, name: str | None = None) -> Grid:
        """One array as a table; by default the first that has rows and columns."""
        arrays = self._arrays()
        name = name or next((n for n, f in arrays.items() if f.dimensions == 2), next(iter(arrays)))
        value = self._array(self.text, name)
        row_names, column_names = self._labels(name)
        if arrays[name].dimensions == 0:
            return Grid(["", "value"], [[name, value]])
        if arrays[name].dimensions == 1:
            value, column_names = [[entry] for entry in value], [name]
        header = column_names or numbered("", len(value[0]) if value else 0)
        rows = zip(row_names or numbered("", len(value)), value, strict=True)
        return Grid(["", *header], [[label, *row] for label, row in rows])

    def to_dict(self) -> dict[str, Any]:
        arrays = {name: getattr(self.text, name) for name in self._arrays()}
        head = {"format_version": FORMAT_VERSION, "digits": self.digits}
        return {**head, **self._facts(), **arrays, "notices": self.notices}

    def _summary(self) -> Iterator[Block]:
        return abridged(self.blocks(), "to_text(), to_json() and to_pandas() give it all")

    def blocks(self) -> Iterator[Block]:
        yield self._headline(self._title)
        yield from (Paragraph(f"Note: {notice}.") for notice in self.notices)
        if counts := self._multiplicity_texts():
            yield Paragraph(f"Multiplicities: {', '.join(counts)}.")
        for name, value in self._defined(self.text).items():
            if value:
                yield Heading(name.replace("_", " ").capitalize())
                grid = self.as_grid(name)
                if name in _SPECTRA and (more := self._stable_column()):
                    rows = zip(grid.rows, *more.values(), strict=True)
                    grid = Grid([*grid.header, *more], [[*row, cell] for row, cell in rows])
                yield grid
