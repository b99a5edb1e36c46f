"""Reads tables from JSON and JSON Lines."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from typing import IO, Any

from refpca.data.files.records import Contents, Record, Typed
from refpca.errors import InputError

_NO_TABLE = "holds no table; give a list of rows, a list of objects or an object of columns"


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


def _names_and_rows(data: Any) -> tuple[list[Any] | None, list[list[Any]]]:
    names = None
    if isinstance(data, dict) and isinstance(rows := data.get("data"), list):
        if rows and isinstance(rows[0], list | dict):
            names, data = data.get("columns"), rows
    if isinstance(data, dict):
        values = list(data.values())
        if all(isinstance(column, list) for column in values):
            values = [dict(enumerate(column)) for column in values]
        if all(isinstance(column, dict) for column in values):
            keys = dict.fromkeys(key for column in values for key in column)
            return list(data), [[column.get(key) for column in values] for key in keys]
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


def read_json(text: str) -> Contents:
    data = _parsed(text)
    names, rows = _names_and_rows(data)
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
