"""Writes JSON and CSV a line at a time, and files all at once or not at all."""

import csv
import io
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from refpca.errors import InputError
from refpca.files.document import Grid


def json_lines(fields: Mapping[str, Any]) -> Iterator[str]:
    """One object, with a line per key and per row of a matrix. Rows may come from an iterator."""
    yield "{"
    for position, (key, value) in enumerate(fields.items(), 1):
        start, end = f" {json.dumps(key)}: ", "," if position < len(fields) else ""
        nested = (
            isinstance(value, list | tuple) and value and isinstance(value[0], list | tuple | dict)
        )
        if not nested and not isinstance(value, Iterator):
            yield start + json.dumps(value) + end
            continue
        line, separator = start + "[", ""
        for row in value:
            yield line + separator
            line, separator = "  " + json.dumps(row), ","
        yield line
        yield " ]" + end
    yield "}"


def _inert(label: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    starts_formula = label.lstrip().startswith(("=", "+", "-", "@")) or label.startswith(
        ("\t", "\r")
    )
    return "'" + label if starts_formula else label


def csv_lines(grid: Grid) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    rows = ([*map(_inert, row[: grid.labels]), *row[grid.labels :]] for row in grid.rows)
    for row in chain([list(map(_inert, grid.header))], rows):
        writer.writerow(row)
        yield buffer.getvalue().removesuffix("\r\n")
        buffer.seek(0)
        buffer.truncate()


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is complete."""
    target = Path(path)
    if target.exists() and not target.is_file() and not target.is_dir():
        with target.open("wb") as device:  # a pipe or a terminal cannot be replaced
            yield device
        return
    target = target.resolve()
    draft = target.with_name(f".refpca-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}; choose another path") from None
    finally:
        if draft.exists():
            draft.unlink()
