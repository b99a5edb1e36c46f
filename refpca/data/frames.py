"""The columns of a data frame: those that hold text, and those of given names."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from refpca.data.cells import is_missing
from refpca.data.files.headers import holds_numbers
from refpca.data.files.identifiers import hides_numbers
from refpca.data.table import Data, Table, TableSource, column_names, is_dask, whole_table
from refpca.errors import InputError
from refpca.messages import listing, numbered

_TEXT_TYPES = ("object", "str", "utf8", "categor", "enum", "dictionary", "date", "timestamp")


def _is_frame(data: Data) -> bool:
    """One of pandas, Polars or Arrow."""
    marks = "itertuples", "iter_rows", "schema"
    return any(hasattr(data, mark) for mark in marks) and not is_dask(data)


def _column(frame: Data, position: int) -> Any:
    return frame.iloc[:, position] if hasattr(frame, "iloc") else frame[_names(frame)[position]]


def _names(data: Data) -> tuple[str, ...]:
    return column_names(data) or ()


def _select(frame: Data, positions: Sequence[int]) -> Data:
    if hasattr(frame, "iloc"):
        return frame.iloc[:, list(positions)]
    names = _names(frame)
    return frame.select([names[j] for j in positions])


def _are_text(cells: Sequence[Any], is_first: bool) -> bool:
    """Dates count as text. Numbers written as text, or with something attached, do not."""
    if all(isinstance(cell, str) for cell in cells):
        return not (holds_numbers(cells) or hides_numbers(cells, is_first))
    return all(isinstance(cell, date) for cell in cells)


def text_columns(data: Data) -> dict[int, list[Any]]:
    """By position."""
    if not _is_frame(data):
        return {}
    found = {}
    types = data.dtypes if hasattr(data, "dtypes") else data.schema.types
    for j, kind in enumerate(types):
        if any(word in str(kind).lower() for word in _TEXT_TYPES):
            column = _column(data, j)
            cells = column.to_pylist() if hasattr(column, "to_pylist") else column.to_list()
            present = [cell for cell in cells if not is_missing(cell)]
            if present and _are_text(present, is_first=j == 0):
                found[j] = cells
    return found


def without_text(data: Data) -> tuple[Data, list[str]]:
    """The other columns, and a notice if any are set aside."""
    text, names = text_columns(data), _names(data)
    if not text or len(text) == len(names):
        return data, []
    notice = f"set aside as text: {listing([names[j] for j in text])}"
    return _select(data, [j for j in range(len(names)) if j not in text]), [notice]


def _positions(wanted: Sequence[str], given: Sequence[str]) -> list[int]:
    if tuple(wanted) == tuple(given):
        return list(range(len(given)))
    places = {name: j for j, name in enumerate(given)}
    if absent := [name for name in wanted if name not in places]:
        raise InputError(f"the columns differ from those fitted: add {listing(absent)}")
    if len(places) < len(given) and (twice := [own for own in wanted if given.count(own) > 1]):
        raise InputError(f"several columns are named {listing(twice)}; rename or drop one")
    return [places[name] for name in wanted]


def are_invented(names: Sequence[str]) -> bool:
    """The names x1, x2, ... may be ours, for a table that had none."""
    return list(names) == numbered("x", len(names))


def no_means() -> InputError:
    return InputError(
        "this fit has no means to put in gaps, as only a centred PCA of a rational table does; "
        'fill them in, or leave those rows out with missing="drop" (--missing drop)'
    )


def matched(
    rows: Data, fitted: Sequence[str], has_means: bool = False
) -> tuple[Data, list[int], int]:
    """New rows, the places of the fitted columns in them, and the width that they must have."""
    if isinstance(rows, TableSource) and rows.fills and not has_means:
        raise no_means()  # the file's own means would make a row's result depend on the others
    given = column_names(rows)
    is_named = not are_invented(fitted) or set(given or ()) == set(fitted)
    if not (is_named and given):
        return without_text(rows)[0], list(range(len(fitted))), len(fitted)
    places = _positions(fitted, given)
    if _is_frame(rows):
        return _select(rows, places), list(range(len(fitted))), len(fitted)
    return rows, places, len(given)


def new_table(rows: Data, fitted: Sequence[str]) -> Table:
    rows, places, width = matched(rows, fitted)
    if (table := whole_table(rows)).width != width:
        raise InputError(f"the rows have {table.width} columns; give the {width} that were fitted")
    return table.take_columns(places)
