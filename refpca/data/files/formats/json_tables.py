"""Reads tables from JSON and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from typing import IO, Any

from refpca.data.cells import is_missing
from refpca.data.files.records import NO_SHEETS, Contents, Record, Typed
from refpca.errors import InputError
from refpca.messages import listing

_NO_TABLE = "holds no table; give a list of rows, a list of objects or an object of columns"
_ORIENTS = ("columns", "index")  # pandas' words for what the outer keys are
# Row numbers, timestamps and dates. A year is as often the name of a column.
_ROW_KEY = re.compile(r"(?!(?:19|20)[0-9]{2}$)[0-9]+|[0-9]{4}-[0-9]{2}-[0-9]{2}.*")


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An object. JSON leaves open which value a repeated key has, so that is an error."""
    found = dict(pairs)
    if len(found) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is repeated")
    return found


_DECODER = json.JSONDecoder(
    parse_float=Typed, parse_int=Typed, parse_constant=str, object_pairs_hook=unique_keys
)


def _parsed(text: str, place: str = "") -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}is not valid JSON ({error}); correct it") from None


def _cells(values: Any, number: int) -> list[str]:
    if any(isinstance(value, list | dict) for value in values):
        raise InputError(f"row {number} holds a list or an object in one cell; flatten it")
    return [v if isinstance(v, str) else "null" if v is None else str(v) for v in values]


def _mixes_types(values: Iterable[Any]) -> bool:
    """Whether there are both numbers and words, as in a row with a label."""
    return len({isinstance(value, Typed) for value in values if not is_missing(value)}) > 1


def _orient(data: dict[str, dict[str, Any]], keys: list[str]) -> str:
    """What the outer keys of an object of objects are. `keys` are the inner ones."""
    outer_mixed = any(_mixes_types(inner.values()) for inner in data.values())
    inner_mixed = any(_mixes_types(inner.get(key) for inner in data.values()) for key in keys)
    if outer_mixed != inner_mixed:
        return "index" if outer_mixed else "columns"
    name_rows = "0" in keys or all(map(_ROW_KEY.fullmatch, keys))
    if list(data) == keys or (name_rows and not all(map(_ROW_KEY.fullmatch, data))):
        return "columns"
    raise InputError(
        f"the outer keys ({listing(list(data), 3)}) could name columns or rows; give "
        "--sheet columns if they are the variables, or --sheet index if they are the observations"
    )


def _nested(
    data: dict[str, dict[str, Any]], orient: str | None
) -> tuple[list[Any], list[list[Any]]]:
    """An object of objects. Keys that are more than row numbers become a column of labels."""
    if orient not in (None, *_ORIENTS):
        raise InputError(f"has no sheet {orient!r}; choose from {listing(_ORIENTS)}")
    keys = list(dict.fromkeys(key for inner in data.values() for key in inner))
    if (orient or _orient(data, keys)) == "index":
        names, rows = keys, {label: list(map(row.get, keys)) for label, row in data.items()}
    else:
        names, rows = list(data), {key: [c.get(key) for c in data.values()] for key in keys}
    if all(map(_ROW_KEY.fullmatch, rows)) or "0" in rows:
        return names, list(rows.values())
    return ["", *names], [[label, *row] for label, row in rows.items()]


def _names_and_rows(data: Any, orient: str | None) -> tuple[list[Any] | None, list[list[Any]]]:
    if isinstance(data, dict) and data and all(isinstance(v, dict) for v in data.values()):
        return _nested(data, orient)
    if orient:
        raise InputError(NO_SHEETS)
    names = None
    if isinstance(data, dict) and isinstance(rows := data.get("data"), list):
        if rows and isinstance(rows[0], list | dict):
            names, data = data.get("columns"), rows
    if isinstance(data, dict):
        if all(isinstance(column, list) for column in data.values()):
            return list(data), list(map(list, zip_longest(*data.values())))
    elif isinstance(data, list) and all(isinstance(row, dict) for row in data):
        names = list(dict.fromkeys(key for row in data for key in row))
        return names, [[row.get(name) for name in names] for row in data]
    elif isinstance(data, list) and all(isinstance(row, list) for row in data):
        return names if isinstance(names, list) else None, data
    raise InputError(_NO_TABLE)


def _without_names(records: Callable[[], Iterator[Record]]) -> Contents:
    """A top row that has a number in it is data, since JSON would give names as text."""
    _, first = next(records(), (0, []))
    is_data = any(isinstance(cell, Typed) for cell in first)
    is_array = all(isinstance(cell, Typed) for cell in first)
    return Contents(records, header_rows=0 if is_data else None, is_array=is_array)


def read_json(text: str, orient: str | None) -> Contents:
    data = _parsed(text)
    names, rows = _names_and_rows(data, orient)
    records = [(number, _cells(row, number)) for number, row in enumerate(rows, 1)]
    if names is None:
        return _without_names(lambda: iter(records))
    # pandas adds its index as a column when it writes a schema.
    keys = data.get("schema", {}) if isinstance(data, dict) else {}
    index = keys.get("primaryKey") if isinstance(keys, dict) else None
    index = tuple(key for key in index if key in names) if isinstance(index, list) else ()
    return Contents(lambda: [(0, list(map(str, names))), *records], header_rows=1, index=index)


def read_json_lines(open_text: Callable[[], IO[str]]) -> Contents:
    def rows() -> Iterator[tuple[int, Any]]:
        with open_text() as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield number, _parsed(line, f"line {number}: ")

    kinds, names = set(), dict[str, None]()
    for _, row in rows():  # a key may first appear on the last line
        kinds.add(type(row))
        names.update(dict.fromkeys(row) if isinstance(row, dict) else {})
    if kinds == {list}:
        return _without_names(lambda: ((number, _cells(row, number)) for number, row in rows()))
    if kinds != {dict}:
        raise InputError("holds no table; give an object on every line, or a list on every line")

    def records() -> Iterator[Record]:
        yield 0, list(names)
        for number, row in rows():
            yield number, _cells([row.get(name) for name in names], number)

    return Contents(records, header_rows=1)
