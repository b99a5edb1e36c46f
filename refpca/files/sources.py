"""Opens a file of any supported kind as numbered rows of text cells."""

import codecs
import gzip
import json
import shutil
import sys
import tempfile
import weakref
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import IO, Any

from refpca.errors import InputError
from refpca.exact.numbers import ratio
from refpca.extras import require
from refpca.files.delimited import Record, find_delimiter, split_lines, usual_width
from refpca.files.document import counted, listing
from refpca.files.options import ReadOptions
from refpca.files.spelling import is_number

_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 80, 30_000


@contextmanager
def reading() -> Iterator[None]:
    """Restate a failure to read as bad input."""
    try:
        yield
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be read ({reason}); check the name and the file") from None


class Source:
    """A file that can be read more than once. Standard input and pipes are copied to disk."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self.options, self.path = options, Path(name)
        self.compressed = name.lower().endswith(".gz")
        self.kind = Path(name.lower().removesuffix(".gz")).suffix
        self.delimiter: str | None = None
        self.header_rows = options.header_rows
        self._held: list[Record] | None = None
        if options.sheet and self.kind not in _SPREADSHEETS:
            raise InputError("is not a spreadsheet, so it has no sheets; leave out --sheet")
        with reading():
            if name == "-" or not self.path.is_file():
                self._copy_to_disk(name)
            if self.kind in _SPREADSHEETS:
                self._held = self._sheet()
            elif self.kind == ".json":
                self._held = self._json()
            elif self.kind == ".npy":
                self.header_rows = 0
            else:
                self.delimiter = options.delimiter or find_delimiter(self._sample())
        if options.transpose:
            self._held = _transposed(list(self._trimmed()))
            self.header_rows = options.header_rows

    def _copy_to_disk(self, name: str) -> None:
        with nullcontext(sys.stdin.buffer) if name == "-" else self.path.open("rb") as stream:
            folder = tempfile.mkdtemp()
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            self.path = Path(folder, "input")
            with self.path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)

    def _open_text(self) -> IO[str]:
        try:
            encoding = codecs.lookup(self.options.encoding).name
            "".encode(encoding)
        except LookupError:
            raise InputError("--encoding names no text encoding; try latin-1 or utf-16") from None
        opener: Any = gzip.open if self.compressed else open
        encoding = "utf-8-sig" if encoding == "utf-8" else encoding
        file: IO[str] = opener(self.path, "rt", encoding=encoding, errors="backslashreplace")
        return file

    def _sample(self) -> list[str]:
        lines: list[str] = []
        size = 0
        with self._open_text() as file:
            for line in islice(file, self.options.skip_lines, None):
                if "\0" in line:
                    raise InputError(
                        f"is not {self.options.encoding} text; name its encoding, as in "
                        "--encoding utf-16; other kinds of file are known by their suffix"
                    )
                if line.strip() and not (line.startswith("#") and len(lines) > _SAMPLE_LINES // 2):
                    lines.append(line)
                    size += len(line)
                if len(lines) >= _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and len(lines) > 7):
                    break
        return lines

    def records(self) -> Iterator[Record]:
        """The rows that hold anything."""
        return iter(self._held) if self._held and self.options.transpose else self._trimmed()

    def _trimmed(self) -> Iterator[Record]:
        records = (
            r for r in self._all() if (r[1] and r[1][0].strip()) or any(map(str.strip, r[1]))
        )
        if prefix := self.options.comment:
            records = (record for record in records if not record[1][0].startswith(prefix))
        footer = self.options.skip_footer
        return _without_last(records, footer) if footer else records

    def _all(self) -> Iterator[Record]:
        skip = self.options.skip_lines
        with reading():
            if self._held is not None:
                yield from self._held[skip:]
            elif self.delimiter is None:
                yield from islice(self._array(), skip, None)
            else:
                with self._open_text() as file:
                    yield from split_lines(islice(file, skip, None), self.delimiter, skip + 1)

    def _sheet(self) -> list[Record]:
        calamine = require("python_calamine", "xlsx")
        try:
            with self.path.open("rb") as file:
                book = calamine.CalamineWorkbook.from_filelike(file)
            names, wanted = book.sheet_names, self.options.sheet or book.sheet_names[0]
            by_number = {str(number): name for number, name in enumerate(names, 1)}
            if wanted not in names and wanted not in by_number:
                raise InputError(f"has no sheet {wanted!r}; choose from {listing(names, 20)}")
            name = wanted if wanted in names else by_number[wanted]
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows, top = sheet.to_python(), (sheet.start or (0, 0))[0]
        except calamine.CalamineError as error:
            raise InputError(f"is not a readable spreadsheet ({error}); save it again") from None
        # A sheet stores doubles; the shortest decimal that names each is what was typed.
        return [
            (number, [str(c).removesuffix(".0") if isinstance(c, float) else str(c) for c in row])
            for number, row in enumerate([[]] * top + rows, 1)
        ]

    def _json(self) -> list[Record]:
        with self._open_text() as file:
            try:
                data = json.load(file, parse_float=str, parse_int=str, parse_constant=str)
            except (json.JSONDecodeError, RecursionError) as error:
                raise InputError(f"is not valid JSON ({error}); correct it") from None
        names, rows = _json_table(data)
        cells = [["null" if cell is None else str(cell) for cell in row] for row in rows]
        if names is None:
            return list(enumerate(cells, 1))
        self.header_rows = 1
        return list(enumerate([list(map(str, names)), *cells]))

    def _array(self) -> Iterator[Record]:
        numpy = require("numpy", "fast")
        try:
            if self.compressed:
                with gzip.open(self.path) as file:
                    array = numpy.load(file, allow_pickle=False)
            else:
                array = numpy.load(self.path, allow_pickle=False, mmap_mode="r")
            if array.ndim not in (1, 2) or array.dtype.kind not in "biuf":
                raise ValueError
        except (ValueError, AttributeError):
            raise InputError(
                "is not a table of real numbers; save a 2-dimensional numeric array with numpy.save"
            ) from None
        for number, row in enumerate(array if array.ndim == 2 else array[:, None], 1):
            yield number, list(map(_exact_text, row.tolist()))


def _exact_text(value: Any) -> str:
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, float):
        return value.hex()
    try:
        top, bottom = ratio(value)
    except InputError:
        return str(value)
    return f"{top:#x}p{1 - bottom.bit_length()}"


def _json_table(data: Any) -> tuple[list[Any] | None, list[list[Any]]]:
    """Column names, if there are any, and rows."""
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
    raise InputError(
        "holds no table; give a list of rows, a list of objects or an object of columns"
    )


def _without_last(records: Iterable[Record], count: int) -> Iterator[Record]:
    waiting: deque[Record] = deque()
    for record in records:
        waiting.append(record)
        if len(waiting) > count:
            yield waiting.popleft()


def _transposed(records: list[Record]) -> list[Record]:
    width = usual_width(cells for _, cells in records)
    while records and width > 2 and not any(records[0][1][1:]) and not is_number(records[0][1][0]):
        records = records[1:]  # a title
    rows = [cells for _, cells in records]
    if rows and len(rows[0]) == width - 1 and not all(map(is_number, rows[0])):
        rows[0] = ["", *rows[0]]
    for (number, _), cells in zip(records, rows, strict=True):
        if len(cells) != width:
            raise InputError(
                f"line {number}: {counted(len(cells), 'cell')}, not {width}; mend or remove it"
            )
    return list(enumerate(map(list, zip(*rows, strict=True)), 1))
