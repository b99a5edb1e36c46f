"""Opens a file of any supported kind as numbered rows of text cells."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from refpca.data.files import row_names
from refpca.data.files.decimal_marks import is_number
from refpca.data.files.delimited import SPACES, find_delimiter, split_lines
from refpca.data.files.formats import arrays, foreign, json_tables, matrix_market, workbooks
from refpca.data.files.options import ReadOptions
from refpca.data.files.records import NO_SHEETS, Contents, Record, usual_width
from refpca.data.files.storage import StoredFile, reading
from refpca.data.files.triangles import completed
from refpca.errors import InputError
from refpca.messages import counted

_SAMPLE_LINES, _LEAST_SAMPLE_LINES, _SAMPLE_CHARACTERS = 80, 8, 30_000
_WITH_PARTS = {
    ".xlsx": workbooks.read_xlsx,
    ".xlsm": workbooks.read_xlsx,
    ".xls": workbooks.read_other_workbook,
    ".xlsb": workbooks.read_other_workbook,
    ".ods": workbooks.read_other_workbook,
    ".npz": arrays.read_npz,
    ".mat": arrays.read_matlab,
}


class Source:
    """A file's rows, less those that the options leave out. They can be read more than once."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self.options = options
        self.delimiter: str | None = None
        self._printed: row_names.PrintedTable | None = None
        self._held: list[Record] | None = None
        with reading():
            self.file = StoredFile(name, options.sheet)
            self.contents = self._open(None if self.file.took_choice else options.sheet)
        if options.transpose:
            self._held = _transposed(list(self._trimmed()))
            self.contents = replace(
                self.contents,
                header_rows=0 if self.contents.is_array else None,
                index=(),
                has_row_names=False,
                categories=(),
            )
        elif options.diagonal is not None and self.contents.header_rows != 0:
            self._held = completed(list(self._trimmed()), options.diagonal)

    def _open(self, part: str | None) -> Contents:
        file, suffix, encoding = self.file, self.file.suffix, self.options.encoding
        foreign.check_suffix(suffix)
        if read := _WITH_PARTS.get(suffix):
            return read(file.open, part)
        if suffix == ".json":
            with file.open_text(encoding) as text:
                return json_tables.read_json(text.read(), part)
        if part:
            raise InputError(NO_SHEETS)
        if suffix == ".npy":
            return arrays.read_npy(file.open, None if file.is_packed else str(file.path))
        if suffix in (".parquet", ".pq"):
            return arrays.read_parquet(file.open)
        if suffix in (".jsonl", ".ndjson"):
            return json_tables.read_json_lines(lambda: file.open_text(encoding))
        with file.open_text(encoding) as text:
            banner = text.readline(len(matrix_market.BANNER)).lower()
        with file.open_text(encoding) as text:
            if suffix in (".mtx", ".mm") or banner == matrix_market.BANNER:
                return matrix_market.read_matrix_market(text)
            lines, is_whole = self._top_lines(text)
        self.delimiter = self.options.delimiter or self._find_delimiter(lines, is_whole)
        return Contents(self._lines, has_row_names=row_names.are_quoted(lines))

    def _top_lines(self, text: Iterable[str]) -> tuple[list[str], bool]:
        """Some lines that hold anything, and whether there are no more."""
        lines: list[str] = []
        size = 0
        for line in islice(text, self.options.skip_lines, None):
            if line.strip() and not (line[0] in "#%" and len(lines) > _SAMPLE_LINES // 2):
                lines.append(line)
                size += len(line)
            is_long = size > _SAMPLE_CHARACTERS and len(lines) >= _LEAST_SAMPLE_LINES
            if is_long or len(lines) >= _SAMPLE_LINES:
                return lines, False
        return lines, True

    def _find_delimiter(self, lines: list[str], is_whole: bool) -> str:
        if any("\0" in line for line in lines):
            raise InputError(
                "is not text; give a binary table its usual suffix, or name the encoding "
                "of text with --encoding"
            )
        foreign.check_opening(lines)
        if self.options.header_rows is None:
            matrix_market.check_not_triples(lines, is_whole)
        self._printed = row_names.PrintedTable.of(lines)
        if self._printed:
            return SPACES
        if self.options.decimal != ",":
            return find_delimiter(lines)
        # Commas do both jobs only where the numbers are quoted.
        lines = [line if '"' in line else line.replace(",", ".") for line in lines]
        found = find_delimiter(lines)
        return ";" if found == "," and not any("," in line for line in lines) else found

    def _lines(self) -> Iterator[Record]:
        skip = self.options.skip_lines
        with self.file.open_text(self.options.encoding) as text:
            lines: Iterable[str] = islice(text, skip, None)
            lines = map(self._printed.quoted, lines) if self._printed else lines
            yield from split_lines(lines, self.delimiter or ",", skip + 1)

    def records(self) -> Iterator[Record]:
        """The rows that hold anything."""
        return self._trimmed() if self._held is None else iter(self._held)

    def _trimmed(self) -> Iterator[Record]:
        with reading():
            records = iter(self.contents.records())
            if skip := self.options.skip_lines:
                records = (record for record in records if record[0] > skip or not record[0])
            records = (record for record in records if any(map(str.strip, record[1])))
            if prefix := self.options.comment:
                records = (record for record in records if not record[1][0].startswith(prefix))
            footer = self.options.skip_footer
            yield from _without_last(records, footer) if footer else records


def _without_last(records: Iterable[Record], count: int) -> Iterator[Record]:
    waiting: deque[Record] = deque()
    for record in records:
        waiting.append(record)
        if len(waiting) > count:
            yield waiting.popleft()


def _transposed(records: list[Record]) -> list[Record]:
    width = usual_width(cells for _, cells in records if len(cells) > 1 or is_number(cells[0]))
    while records and width > 2 and not any(records[0][1][1:]) and not is_number(records[0][1][0]):
        records = records[1:]  # a title
    while records and records[0][1][0].startswith("#") and len(records[0][1]) != width:
        records = records[1:]
    rows = [cells for _, cells in records]
    if rows and len(rows[0]) == width - 1 and not all(map(is_number, rows[0])):
        rows[0] = ["", *rows[0]]
    for (number, _), cells in zip(records, rows, strict=True):
        if len(cells) != width:
            raise InputError(
                f"line {number}: {counted(len(cells), 'cell')}, not {width}; mend or remove it"
            )
    return list(enumerate(map(list, zip(*rows, strict=True)), 1))
