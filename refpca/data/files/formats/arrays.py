"""Reads binary tables: NumPy's, MATLAB's and Parquet. A float is its binary value."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from refpca.data.cells import ratio
from refpca.data.files.records import (
    NO_SHEETS,
    Contents,
    Opener,
    Record,
    Typed,
    as_text,
    check_sparse_shape,
    chosen_part,
)
from refpca.data.table import array_rows, float_type
from refpca.errors import InputError, RefpcaError
from refpca.extras import require

_HEADER_BYTES = 32
_NOT_NUMBERS = "is not a table of real numbers; save a numeric array of 2 dimensions"


@contextmanager
def readable_as(kind: str) -> Iterator[None]:
    """A library may raise anything at all on a damaged file."""
    try:
        yield
    except (RefpcaError, MemoryError):
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:150] or type(error).__name__
        raise InputError(f"is not a readable {kind} ({reason}); save it again") from None


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return Typed(value.hex())
    if isinstance(value, int | Decimal):
        return Typed(int(value) if isinstance(value, bool) else value)
    try:
        top, bottom = ratio(value)  # a long double
    except InputError:
        return str(value)
    return Typed(f"{top:#x}p{1 - bottom.bit_length()}")


def _contents(array: Any, part: str | None = None) -> Contents:
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf":
        raise InputError(_NOT_NUMBERS)
    table = array if array.ndim == 2 else array.reshape(-1, 1)
    if hasattr(table, "tocsr"):
        check_sparse_shape(*table.shape)
        with readable_as("sparse matrix"):
            if hasattr(table, "check_format"):
                table.check_format(full_check=True)  # SciPy trusts a stored matrix's indices
            table = table.tocsr()

    def records() -> Iterator[Record]:
        return enumerate((list(map(_cell, row)) for row in array_rows(table)), 1)

    dtype, holds_floats = float_type(array.dtype), array.dtype.kind == "f"
    return Contents(records, 0, part, dtype=dtype, holds_floats=holds_floats, is_array=True)


def read_npy(opener: Opener, path: str | None) -> Contents:
    """With a `path`, the file is mapped and not held."""
    numpy = require("numpy", "formats")
    with readable_as("NumPy array"), opener() as file:
        if b"'|O'" in file.read(_HEADER_BYTES):  # objects, which only unpickling could read
            raise InputError(_NOT_NUMBERS)
        file.seek(0)
        array = numpy.load(path or file, allow_pickle=False, mmap_mode="r" if path else None)
        return _contents(array)


def read_npz(opener: Opener, wanted: str | None) -> Contents:
    numpy = require("numpy", "formats")
    with readable_as("NumPy archive"), opener() as file:
        with numpy.load(file, allow_pickle=False) as archive:
            if not {"format", "shape", "data"} <= set(archive.files):
                name = chosen_part(archive.files, wanted, "array")
                return _contents(archive[name], f"array {name}")
        if wanted:
            raise InputError(NO_SHEETS)
        file.seek(0)
        return _contents(require("scipy.sparse", "formats").load_npz(file))


def read_matlab(opener: Opener, wanted: str | None) -> Contents:
    loadmat = require("scipy.io", "formats").loadmat
    with readable_as("MATLAB file of version 7 or earlier"), opener() as file:
        variables = {k: v for k, v in loadmat(file).items() if not k.startswith("__")}
    numeric = [name for name, value in variables.items() if value.dtype.kind in "biufc"]
    matrices = [name for name in numeric if variables[name].shape != (1, 1)]
    name = chosen_part(matrices or numeric, wanted, "numeric matrix")
    return _contents(variables[name], f"variable {name}")


def read_parquet(opener: Opener) -> Contents:
    parquet = require("pyarrow.parquet", "formats")
    with readable_as("Parquet file"), opener() as file:
        schema = parquet.ParquetFile(file).schema_arrow
        pandas = schema.pandas_metadata or {}
        indices = pandas.get("index_columns", [])
        kinds = {
            column["field_name"]: column["pandas_type"] for column in pandas.get("columns", [])
        }
    if nested := [field.name for field in schema if field.type.num_fields]:
        raise InputError(f"column {nested[0]!r} holds lists or records; flatten it")
    index = [name for name in indices if isinstance(name, str)]

    def cell(value: Any) -> str:
        is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
        return _cell(value) if is_number else "" if value is None else as_text(value)

    def records() -> Iterator[Record]:
        yield 0, list(schema.names)
        with readable_as("Parquet file"), opener() as file:
            batches = parquet.ParquetFile(file).iter_batches(batch_size=1000)
            columns = ([column.to_pylist() for column in batch.columns] for batch in batches)
            rows = (row for batch in columns for row in zip(*batch, strict=True))
            yield from enumerate((list(map(cell, row)) for row in rows), 1)

    floats = {str(field.type) for field in schema} & {"float", "double"}
    dtype = "float32" if floats == {"float"} else None
    categories = tuple(name for name, kind in kinds.items() if kind == "categorical")
    return Contents(
        records,
        1,
        index=tuple(index),
        categories=categories,
        dtype=dtype,
        holds_floats=bool(floats),
    )
