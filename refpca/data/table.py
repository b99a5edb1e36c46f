"""Tables of exact numbers, and how Python's containers become one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from math import lcm
from typing import Any

from refpca.data.cells import integer_column
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.integers.product import Matrix, transpose
from refpca.errors import CellError, InputError

Data = Any
"""Rows of numbers: nested sequences, an iterator, an array, a data frame or a matrix."""

CELLS_PER_CHUNK = 50_000
FRACTION_ROWS = 250
"""Unlike denominators multiply within a chunk, so rows of fractions come only so many at a time."""
_TYPE_ALIASES = {
    "halffloat[pyarrow]": "float16",
    "float[pyarrow]": "float32",
    "double[pyarrow]": "float64",
    "float128": "longdouble",
}


@dataclass(frozen=True)
class Table:
    """Entry (i, j) is columns[j][i] / denominators[j]."""

    columns: Matrix
    denominators: list[int]
    names: tuple[str, ...] | None = None

    @classmethod
    def from_cells(cls, columns: Iterable[Sequence[Any]], dtype: str | None = None) -> "Table":
        """Read every cell exactly. An error names the first bad cell in reading order."""
        converted, errors = [], []
        for j, cells in enumerate(columns):
            try:
                converted.append(integer_column(cells, dtype))
            except CellError as error:
                errors.append(CellError(error.problem, error.row, j))
        if errors:
            raise min(errors, key=lambda error: error.row)
        return cls([column for column, _ in converted], [bottom for _, bottom in converted])

    @classmethod
    def ones(cls, height: int) -> "Table":
        """The weights of rows that have none."""
        return cls([[1] * height], [1])

    @classmethod
    def stack(cls, tables: Sequence["Table"]) -> "Table":
        """The rows of all the tables, in order."""
        denominators = list(map(lcm, *(table.denominators for table in tables)))
        columns: Matrix = [[] for _ in denominators]
        for table in tables:
            for column, part in zip(columns, table.over(denominators), strict=True):
                column += part
        return cls(columns, denominators)

    @property
    def height(self) -> int:
        return len(self.columns[0])

    @property
    def width(self) -> int:
        return len(self.columns)

    def over(self, denominators: Sequence[int]) -> Matrix:
        """The columns' numerators over multiples of their own denominators."""
        factors = [new // old for new, old in zip(denominators, self.denominators, strict=True)]
        return [
            column if factor == 1 else [entry * factor for entry in column]
            for column, factor in zip(self.columns, factors, strict=True)
        ]

    def enclosure(self) -> Enclosure:
        """The rows, exactly, over one denominator."""
        common = lcm(*self.denominators)
        return Enclosure(transpose(self.over([common] * self.width)), 0, Fraction(1, common))

    def fractions(self) -> list[list[Fraction]]:
        return [
            list(map(Fraction, row, self.denominators)) for row in zip(*self.columns, strict=True)
        ]

    def minus(self, centre: Sequence[Fraction]) -> "Table":
        """Subtract one number from each column."""
        pairs = zip(self.denominators, centre, strict=True)
        denominators = [lcm(bottom, value.denominator) for bottom, value in pairs]
        offsets = [
            c.numerator * (q // c.denominator) for c, q in zip(centre, denominators, strict=True)
        ]
        shifted = zip(self.over(denominators), offsets, strict=True)
        return Table([[x - offset for x in column] for column, offset in shifted], denominators)

    def take_rows(self, indices: Sequence[int]) -> "Table":
        return Table([[column[i] for i in indices] for column in self.columns], self.denominators)

    def take_columns(self, indices: Sequence[int]) -> "Table":
        return Table([self.columns[j] for j in indices], [self.denominators[j] for j in indices])


class TableSource(ABC):
    """Rows that are read exactly, and anew for each pass."""

    variables: tuple[str, ...]
    fills: Sequence[Fraction] | None
    """What it puts in each column's gaps, if it fills them."""
    holds_floats: bool
    """Whether some cells are stored in binary floating point."""

    @abstractmethod
    def refilled(self, fills: Mapping[int, Fraction]) -> "TableSource":
        """The same rows, with other values in the gaps of these columns."""

    @property
    @abstractmethod
    def moments(self) -> Any: ...

    @abstractmethod
    def chunks(self) -> Iterator[Table]: ...

    @abstractmethod
    def rows_and_weights(self) -> tuple[Table, Table | None]: ...

    @abstractmethod
    def cells(self) -> list[list[Fraction | None]]:
        """The rows, with None for a gap."""

    @abstractmethod
    def texts(self) -> list[Sequence[str]]:
        """The rows, with each number in the digits that were written."""

    @abstractmethod
    def text_columns(self) -> list[tuple[str, Sequence[str]]]:
        """The names and cells of the columns that were set aside."""

    @property
    @abstractmethod
    def row_labels(self) -> Sequence[str] | None: ...

    @abstractmethod
    def axis_labels(self, axis: str) -> Sequence[str] | None:
        """Those of the rows ("index") or of the "columns", as they are analysed."""


def _is_xarray(data: Data) -> bool:
    return hasattr(data, "coords") and hasattr(data, "dims")


def unwrapped(data: Data) -> Data:
    """The array inside one of xarray's, which may be NumPy's or Dask's."""
    if not _is_xarray(data):
        return data
    if not hasattr(data, "ndim"):
        raise InputError("an xarray Dataset is not one table; pass dataset.to_dataframe()")
    return data.data


def is_dask(data: Data) -> bool:
    """Whether it is one of Dask's collections, or one of xarray's around it."""
    return hasattr(unwrapped(data), "__dask_graph__")


def float_type(dtype: object) -> str:
    """One spelling for NumPy's, PyTorch's, pandas' and Polars' types, in any byte order."""
    name = getattr(dtype, "__name__", None) or getattr(dtype, "name", None) or str(dtype)
    name = str(name).lower().removeprefix("torch.")
    return _TYPE_ALIASES.get(name, name)


def column_names(data: Data) -> tuple[str, ...] | None:
    """A data frame's column names."""
    if isinstance(data, Table):
        return data.names
    if isinstance(data, TableSource):
        return data.variables
    if _is_xarray(data) and data.ndim == 2 and data.dims[1] in data.coords:
        return tuple(map(str, data.coords[data.dims[1]].values))
    if hasattr(data, "column_names"):
        return tuple(data.column_names)
    return tuple(map(str, data.columns)) if hasattr(data, "columns") else None


def partitions(collection: Any) -> list[Any]:
    """A Dask collection as delayed blocks of whole rows, whether or not their sizes are known."""
    if not hasattr(collection, "rechunk"):
        return list(collection.to_delayed())
    if collection.ndim != 2:
        raise InputError(f"expected an array of 2 dimensions, not {collection.ndim}; reshape it")
    if any(size != size for size in collection.chunks[1]) and collection.numblocks[1] > 1:
        collection = collection.copy().compute_chunk_sizes()
    whole_rows = collection.rechunk({1: -1}) if collection.numblocks[1] > 1 else collection
    return list(whole_rows.to_delayed().ravel())


def _rows(data: Data) -> Any:
    data = data.cells() if isinstance(data, TableSource) else unwrapped(data)
    if is_dask(data):
        return (row for part in partitions(data) for row in _rows(part.compute()))
    if hasattr(data, "column_names"):  # Arrow's
        return zip(*(column.to_pylist() for column in data.columns), strict=True)
    if hasattr(data, "itertuples"):
        return data.itertuples(index=False, name=None)
    if hasattr(data, "iter_rows"):
        return data.iter_rows()
    if hasattr(data, "tocsr"):
        data = data.tocsr()
    if hasattr(data, "dtype") and hasattr(data, "shape"):
        return array_rows(data)
    if hasattr(data, "tolist"):
        return data.tolist()
    if not is_listing(data):
        raise InputError(
            f"expected rows of numbers, not {type(data).__name__}; pass [[1, 2], [3, 5]], an "
            "array or a data frame (for a file, pass refpca.read(path))"
        )
    return data


def array_rows(array: Any) -> Iterator[Any]:
    if len(array.shape) != 2:
        raise InputError(
            f"expected an array of 2 dimensions, not {len(array.shape)}; "
            "give a row per observation and a column per variable"
        )
    if getattr(array.dtype, "kind", "") in ("m", "M"):
        raise InputError("dates and durations are not numbers; convert them to a unit first")
    step = rows_per_chunk(array.shape[1])
    for start in range(0, array.shape[0], step):
        part = array[start : start + step]
        yield from (part.toarray() if hasattr(part, "toarray") else part).tolist()


def rows_per_chunk(width: int) -> int:
    # At least `width` rows, so that merging a chunk's moments costs less than making them.
    return max(CELLS_PER_CHUNK // max(width, 1), min(width, 1000))


def _cells(row: Any, index: int, width: int | None) -> Sequence[Any]:
    if type(row) not in (list, tuple):
        if not is_listing(row):
            raise InputError(
                f"row {index} (counting from 0) is a {type(row).__name__}, not a sequence of "
                "numbers; for one variable write [[1], [2], [4]]"
            )
        row = list(row)
    if not row or (width is not None and len(row) != width):
        raise InputError(
            f"row {index} (counting from 0) has length {len(row)}, not "
            f"{width or '1 or more'}; give every row one value per variable"
        )
    cells: Sequence[Any] = row
    return cells


def has_fractions(row: Sequence[Any]) -> bool:
    return any(type(cell) is Fraction or (type(cell) is str and "/" in cell) for cell in row)


def cell_chunks(data: Data, width: int | None = None) -> Iterator[list[Sequence[Any]]]:
    """The rows as they are, checked to be equally long, a bounded number at a time."""
    rows, count = iter(_rows(data)), 0
    for first in rows:
        chunk = [_cells(first, count, width)]
        width = len(chunk[0])
        most = rows_per_chunk(width)
        rest = islice(rows, (min(most, FRACTION_ROWS) if has_fractions(chunk[0]) else most) - 1)
        chunk += [_cells(row, i, width) for i, row in enumerate(rest, count + 1)]
        count += len(chunk)
        yield chunk


def table_of(
    rows: Sequence[Sequence[Any]], positions: Sequence[int], dtype: str | None = None
) -> Table:
    """Read rows exactly; an error gives row i the number positions[i]."""
    try:
        return Table.from_cells(zip(*rows, strict=True), dtype)
    except CellError as error:
        raise CellError(error.problem, positions[error.row], error.column) from None


def table_chunks(data: Data, width: int | None = None, dtype: str | None = None) -> Iterator[Table]:
    """With a `dtype`, each cell is first rounded as that binary type would hold it."""
    if isinstance(data, TableSource) and dtype is None and width == len(data.variables):
        yield from data.chunks()
        return
    if isinstance(data, Table):
        if dtype is None:
            yield data
            return
        data = data.fractions()
    start = 0
    for chunk in cell_chunks(data, width):
        yield table_of(chunk, range(start, start + len(chunk)), dtype)
        start += len(chunk)


def is_listing(value: object) -> bool:
    """Whether iterating over it gives its values, in a fixed order."""
    unordered = isinstance(value, str | bytes | Mapping | Set) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not unordered


def no_rows() -> InputError:
    return InputError("the table has no rows; give at least one")


def no_weights() -> InputError:
    return InputError("this analysis takes no weights per row; leave out weights (--weights)")


def whole_table(data: Data, dtype: str | None = None) -> Table:
    if isinstance(data, TableSource):
        data, weights = data.rows_and_weights()
        if weights:
            raise no_weights()
    tables = list(table_chunks(data, None, dtype))
    if not tables:
        raise no_rows()
    return replace(tables[0] if len(tables) == 1 else Table.stack(tables), names=column_names(data))


def axis_labels(data: Any, axis: str) -> Any:
    """Those of the rows ("index") or of the "columns", or None if the data have none."""
    if hasattr(type(data), "axis_labels"):
        return data.axis_labels(axis)
    if _is_xarray(data):
        position = ("index", "columns").index(axis)
        has_axis = position < getattr(data, "ndim", 0)
        return data.indexes.get(data.dims[position]) if has_axis else None
    if hasattr(labels := getattr(data, axis, None), "equals"):  # pandas'
        return labels
    return column_names(data) if axis == "columns" else None


def check_aligned(values: object, data: Data, axis: str, name: str, along: str = "index") -> None:
    """Values are used by position, so their labels `along` one axis must not say otherwise."""
    if (own := axis_labels(values, along)) is None or (labels := axis_labels(data, axis)) is None:
        return
    if hasattr(own, "equals") and own.equals(labels):
        return
    own, labels = list(map(str, own)), list(map(str, labels))  # a file's are always text
    if own != labels and set(own) == set(labels):
        raise InputError(f"{name} is labelled in another order than the data; reindex it")


def row_names(data: Data, given: Iterable[Any] | None, height: int) -> list[str] | None:
    """The names given, or else a data frame's."""
    if given is None and hasattr(data, "itertuples"):
        given = data.index
    elif given is None and isinstance(data, TableSource):
        given = data.row_labels
    names = None if given is None else list(map(str, given))
    if names is not None and len(names) != height:
        raise InputError(f"{len(names)} labels for {height} rows; give one for each")
    return names
