"""Writes JSON and CSV a line at a time, and files all at once or not at all."""

import csv
import io
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any

from refpca.errors import InputError
from refpca.messages import printable
from refpca.output.document import Grid

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/[0-9]+")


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
    """A spreadsheet would run a cell that starts like a formula, and a terminal an escape."""
    label = _CONTROLS.sub(lambda found: printable(found[0]), label)
    starts_formula = label.lstrip().startswith(("=", "+", "-", "@")) or label.startswith("\t")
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


def _is_stream(target: Path) -> bool:
    """A pipe, a terminal or a file that the shell has opened for us is never replaced."""
    if _DESCRIPTOR.fullmatch(os.path.abspath(target)):
        return True
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(target.stat(), os.fstat(descriptor)):
                return True
    return target.exists() and not target.is_file() and not target.is_dir()


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is complete."""
    target = Path(path)
    if _is_stream(target):
        with target.open("ab") as stream:
            yield stream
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
