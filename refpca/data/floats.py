"""Floats as the decimals that name them, and the signs that floats were rounded."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice, repeat
from math import isfinite
from typing import Any, NamedTuple

from refpca.data.cells import FLOAT_TYPES, as_stored, ratio
from refpca.data.table import (
    Data,
    TableSource,
    axis_labels,
    cell_chunks,
    column_names,
    float_type,
    is_dask,
    is_listing,
    unwrapped,
)
from refpca.errors import InputError

_CELLS_SAMPLED = 500
_SPARE_BITS = 4
"""A rounded number ends in this many zero bits only one time in 32."""
_LEAST_MPF_BITS, _MPF_SPREAD_BITS = 40, 16
_NARROW_TYPES, _MOST_NARROW_DIGITS = ("float32", "float16", "bfloat16"), 9


class ExactComplex(NamedTuple):
    real: str
    imag: str


def _part_type(dtype: object) -> str:
    """The type itself, or for a complex one that of its two parts."""
    return float_type(dtype).replace("complex64", "float32")


def _column_types(data: Data) -> Iterator[str]:
    data = unwrapped(data)
    if hasattr(data, "schema") and hasattr(data.schema, "types"):  # Arrow's
        return (float_type(f"{own}[pyarrow]") for own in data.schema.types)
    if hasattr(data, "columns") and hasattr(data, "dtypes"):
        return map(_part_type, data.dtypes)
    return repeat(_part_type(getattr(data, "dtype", None)))


def _floats_in(cell: Any) -> set[Any]:
    """Those in one of SymPy's expressions."""
    if not hasattr(cell, "atoms"):
        return set()
    return {atom for atom in cell.atoms() if atom.is_Float}


def _is_complex(cell: Any) -> bool:
    return isinstance(cell, complex) or type(cell).__name__ in ("mpc", "complex64")


def _shortest_mpf(cell: Any) -> str:
    """An `mpf` does not record its precision, so that is taken from its length."""
    from mpmath import libmp

    raw = cell._mpf_
    bits = max(getattr(cell, "_prec", raw[3]), FLOAT_TYPES["float64"][0])
    texts = (libmp.to_str(raw, n) for n in range(libmp.prec_to_dps(bits), libmp.repr_dps(bits) + 3))
    return next((own for own in texts if libmp.from_str(own, bits, "n") == raw), "nan")


def shortest(cell: Any, dtype: str = "") -> Any:
    """A float as the shortest decimal that names it in its own type. Any other cell stays."""
    if type(cell).__name__ in ("mpf", "Float"):
        return _shortest_mpf(cell)
    if inside := _floats_in(cell):
        from sympy import Rational

        return cell.xreplace({own: Rational(*ratio(_shortest_mpf(own))) for own in inside})
    if _is_complex(cell):
        return ExactComplex(shortest(cell.real, dtype), shortest(cell.imag, dtype))
    if not isinstance(cell, float):
        return str(cell) if type(cell).__name__ in (*_NARROW_TYPES, "longdouble") else cell
    if dtype in _NARROW_TYPES and isfinite(cell):
        for digits in range(1, _MOST_NARROW_DIGITS + 1):
            with suppress(InputError):  # a rounding of the largest floats may overflow
                if as_stored(Fraction(text := f"{cell:.{digits}g}"), dtype) == cell:
                    return text
    return repr(float(cell))


def reading_numbers(values: Any, floats: str) -> Any:
    """Weights, scales or one number, to go with rows that are read so."""
    if floats != "decimal" or is_dask(values):  # Dask's are read with the rows that they join
        return values
    dtype = float_type(getattr(values, "dtype", None))
    if is_listing(values):
        return [shortest(own, dtype) for own in unwrapped(values)]
    return shortest(values, dtype)


class DecimalRows:
    """Rows that are converted as they are read, under the table's own labels."""

    def __init__(self, data: Data) -> None:
        self.source = data
        if (names := column_names(data)) is not None:
            self.columns = names

    def axis_labels(self, axis: str) -> Any:
        return axis_labels(self.source, axis)

    def __iter__(self) -> Iterator[Sequence[Any]]:
        for chunk in cell_chunks(self.source):
            types = list(islice(_column_types(self.source), len(chunk[0])))
            yield from (list(map(shortest, row, types)) for row in chunk)


def reading_floats(data: Data, floats: str) -> Data:
    if floats not in ("exact", "decimal"):
        raise InputError('floats must be "exact" or "decimal"')
    if floats == "decimal" and isinstance(data, TableSource) and data.holds_floats:
        raise InputError(
            'floats="decimal" does not reach into a binary file; load it as an array or a frame'
        )
    is_rows = is_listing(data) or hasattr(data, "tolist") or hasattr(data, "column_names")
    return DecimalRows(data) if floats == "decimal" and is_rows else data


def _first_cells(data: Data) -> Iterator[tuple[Any, str]]:
    """Each with its column's type. None, if looking would use up an iterator or compute a graph."""
    data, rows = unwrapped(data), []
    if isinstance(data, list | tuple):
        rows = [row for row in data[:_CELLS_SAMPLED] if not isinstance(row, Iterator)]
    elif not is_dask(data):
        if hasattr(data, "__array__") and hasattr(data, "ndim"):  # these can be sliced cheaply
            positions: Any = getattr(data, "iloc", data)
            data = positions[: _CELLS_SAMPLED // data.shape[1] + 1]
        if hasattr(data, "shape") or hasattr(data, "tolist"):
            rows = next(cell_chunks(data))
    types = list(islice(_column_types(data), _CELLS_SAMPLED))
    cells = chain.from_iterable(zip(row, types, strict=False) for row in rows)
    for cell, dtype in islice(cells, _CELLS_SAMPLED):
        if type(cell) in (int, str, Fraction):
            continue
        parts = (cell.real, cell.imag) if _is_complex(cell) else _floats_in(cell) or (cell,)
        yield from ((part, dtype) for part in parts)


def stored_bits(data: Data) -> int | None:
    """The precision of a valid table's floats or `mpf`, if its first cells show them rounded."""
    found, lengths = set(), set()
    for cell, dtype in _first_cells(data):
        kind = type(cell).__name__
        if isinstance(cell, float) or kind == "float32":
            bits = FLOAT_TYPES["float32" if "float32" in (dtype, kind) else "float64"][0]
            top, bottom = float(cell).as_integer_ratio() if isfinite(cell) else (0, 1)
            if bottom > 1 and top.bit_length() >= bits - _SPARE_BITS:
                found.add(bits)
        elif kind in ("mpf", "Float") and cell._mpf_[2] < 0:
            lengths.add(cell._mpf_[3])
    # An mpf's precision shows only in its length, and the cells may have several precisions.
    if shortest_length := min((own for own in lengths if own >= _LEAST_MPF_BITS), default=0):
        found.add(max(own for own in lengths if own <= shortest_length + _MPF_SPREAD_BITS))
    return min(found, default=None)
