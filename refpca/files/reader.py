"""Streams a file as exact tables, and says how it was read."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import dropwhile, islice

from refpca.errors import CellError, InputError
from refpca.exact.moments import Moments
from refpca.exact.numbers import MISSING_VALUE, is_missing
from refpca.exact.table import Table, rows_per_chunk
from refpca.files.delimited import DELIMITER_NAMES, Record
from refpca.files.document import counted, listing, printable
from refpca.files.layout import Layout, find_layout, is_comment
from refpca.files.options import ReadOptions
from refpca.files.sources import Source
from refpca.files.spelling import is_number
from refpca.progress import track

_SAMPLE_ROWS, _SAMPLE_CELLS = 200, 8_000
_SUMMARY = re.compile(
    r"(?i)^\W*(?:grand |sub-? ?)?(?:totals?|totaux|sums?|somme|summe|gesamt|suma|итого|всего|разом"
    r"|mean|average|moyenne|all|overall)\W*$",
    re.MULTILINE,
)
_TOTALS_REMEDY = "leave it out (--skip-footer 1 if it is last), or give --keep-totals if it is data"


@dataclass(frozen=True)
class Part:
    """Consecutive rows of a file. With gaps allowed, a missing cell is 0 and listed in `gaps`."""

    table: Table
    weights: Table | None
    labels: Sequence[str] | None
    groups: Sequence[str] | None
    gaps: list[tuple[int, int]]
    numbers: Sequence[int]
    """Each row's place among the rows of data, dropped ones included, from 1."""

    @property
    def names(self) -> Sequence[str]:
        return self.labels or list(map(str, self.numbers))


@dataclass(frozen=True)
class Converter:
    """Turns rows of text into exact numbers. It can be sent to another process."""

    name: str
    layout: Layout
    options: ReadOptions
    row_word: str

    def place(self, line: int, column: int | None = None) -> str:
        where = f"{self.name}, {self.row_word} {line}"
        if column is None:
            return where
        word, title = "row" if self.options.transpose else "column", self.layout.names[column]
        return f"{where}, {word} {column + 1} ({printable(title)})"

    def _is_regular(self, line: int, cells: list[str]) -> bool:
        """False for a comment; an error for a row that does not fit."""
        layout, width = self.layout, len(self.layout.names)
        fits = len(cells) >= width and not any(map(str.strip, cells[width:]))
        if self.options.comment is None and is_comment(cells):
            tail = [cells[j] for j in layout.numeric if j] if fits else []
            if not any(map(is_number, tail)):
                return False
            raise InputError(
                f"{self.place(line)}: this starts with # but has the shape of data; give "
                "--comment '#' to skip such lines, or --comment '' to read them"
            )
        if not fits:
            column = len(cells) if len(cells) < width else None
            raise InputError(
                f"{self.place(line, column)}: the row has {counted(len(cells), 'cell')}, not "
                f"{width}; mend it, quote any label that holds the delimiter, or drop closing "
                "notes with --skip-footer"
            )
        return True

    def _regular(self, records: list[Record]) -> list[Record]:
        width = len(self.layout.names)
        return [
            (line, cells if len(cells) == width else cells[:width])
            for line, cells in records
            if (len(cells) == width and cells[0][:1] != "#") or self._is_regular(line, cells)
        ]

    def _check_sides(self, lines: Sequence[int], columns: Sequence[Sequence[str]]) -> None:
        """Look in the columns that are not analysed for signs that the rows are not all data."""
        layout = self.layout
        for j in layout.blank:
            if (row := next((i for i, c in enumerate(columns[j]) if c.strip()), None)) is not None:
                raise InputError(
                    f"{self.place(lines[row], j)}: a value in a column that began empty; "
                    "fill the column, or leave it out with --exclude"
                )
        first = layout.labels if layout.labels is not None else min(layout.text, default=None)
        if (
            first is None
            or self.options.keep_totals
            or not _SUMMARY.search("\n".join(columns[first]))
        ):
            return
        for line, label in zip(lines, columns[first], strict=True):
            if _SUMMARY.fullmatch(label):
                raise InputError(
                    f"{self.place(line)}: {label.strip()!r} looks like a totals row; "
                    + _TOTALS_REMEDY
                )

    def part(self, records: list[Record], before: int = 0) -> tuple[Part | None, int]:
        """The usable rows, if any, and the number dropped for missing values."""
        layout, missing = self.layout, self.options.missing
        records = self._regular(records)
        wanted = layout.used if layout.weights is None else [*layout.used, layout.weights]
        count = len(records)
        numbers: Sequence[int] = range(before + 1, before + count + 1)
        if missing == "drop":
            kept = [
                i for i, r in enumerate(records) if not any(is_missing(r[1][j]) for j in wanted)
            ]
            records, numbers = [records[i] for i in kept], [numbers[i] for i in kept]
        if not records:
            return None, count
        lines, rows = zip(*records, strict=True)
        columns: list[Sequence[str]] = list(zip(*rows, strict=True))
        self._check_sides(lines, columns)
        cells, gaps = [columns[j] for j in wanted], []
        if missing == "iterate":
            for k, j in enumerate(layout.used):
                gaps += [(i, k) for i, cell in enumerate(columns[j]) if is_missing(cell)]
                cells[k] = ["0" if is_missing(cell) else cell for cell in columns[j]]
        table, weights = self._table(cells, wanted, lines), None
        if layout.weights is not None:
            weights = Table(table.columns[-1:], table.denominators[-1:])
            table = Table(table.columns[:-1], table.denominators[:-1])
            if (lightest := min(weights.columns[0])) < 0:
                place = self.place(lines[weights.columns[0].index(lightest)], layout.weights)
                raise InputError(f"{place}: the weight is negative; use weights of 0 or more")
        labels, groups = (
            None if j is None else [cell.strip() for cell in columns[j]]
            for j in (layout.labels, layout.groups)
        )
        return Part(table, weights, labels, groups, gaps, numbers), count - len(records)

    def _table(self, cells: list[Sequence[str]], wanted: list[int], lines: Sequence[int]) -> Table:
        plain = []
        try:
            for column in cells:
                plain.append(self.layout.spelling.plain(column))
            return Table.from_cells(plain, self.options.dtype)
        except CellError as error:
            column_number = wanted[error.column if len(plain) == len(cells) else len(plain)]
            problem = error.problem
            if problem == MISSING_VALUE:
                problem = (
                    "the value is missing; fill it in, or give --missing drop to leave such rows "
                    "out or --missing iterate to fit around the gaps"
                )
                if self.options.missing == "never":
                    problem = "the value is missing; fill it in"
                if lines[error.row] == self.layout.first_line and self.layout.has_header:
                    problem += " (if this is a row of units, give --header-rows 2)"
            raise InputError(f"{self.place(lines[error.row], column_number)}: {problem}") from None

    def summarise(self, records: list[Record]) -> "Summary":
        part, dropped = self.part(records)
        if part is None:
            return Summary(None, dropped, None, False)
        unlabelled = bool(part.labels and not part.labels[-1] and any(part.labels))
        last = part.table.take_rows([-1]).fractions()[0]
        escaped = "\\x" in "".join([*(part.labels or ()), *(part.groups or ())])
        return Summary(
            Moments.of_table(part.table, part.weights), dropped, last, escaped, unlabelled
        )


@dataclass(frozen=True)
class Summary:
    """What one pass keeps of some rows."""

    moments: Moments | None
    dropped: int
    last_row: list[Fraction] | None
    escaped: bool
    ends_unlabelled: bool = False

    def __add__(self, later: "Summary") -> "Summary":
        a, b = self.moments, later.moments
        return Summary(
            a + b if a and b else a or b,
            self.dropped + later.dropped,
            later.last_row or self.last_row,
            self.escaped or later.escaped,
            later.ends_unlabelled,
        )


class TableFile:
    def __init__(self, path: str, options: ReadOptions) -> None:
        self.name = "standard input" if path == "-" else printable(path)
        self.options = options
        with self._naming_errors():
            self._source = source = Source(path, options)
            if options.decimal == "," and source.delimiter == "," and not options.delimiter:
                source.delimiter = self._delimiter_beside_decimal_commas()
            self.layout = find_layout(self._sample(), options, source.header_rows, source.delimiter)
        word = "column" if options.transpose else "line" if source.delimiter else "row"
        self.converter = Converter(self.name, self.layout, options, word)
        self.variables = tuple(self.layout.names[j] for j in self.layout.used)

    @property
    def total_columns(self) -> list[str]:
        return [
            name for name in self.variables if _SUMMARY.fullmatch(name) and len(self.variables) > 2
        ]

    def _delimiter_beside_decimal_commas(self) -> str:
        """Commas do both jobs only where the numbers are quoted; otherwise there is one column."""
        return "," if any("," in cell for _, cells in self._sample() for cell in cells) else ";"

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            joint = ", " if str(error).startswith("line ") else ": "
            raise InputError(f"{self.name}{joint}{error}") from None

    def _sample(self) -> list[Record]:
        sample, rows, cells = [], 0, 0
        for record in self._source.records():
            sample.append(record)
            if not is_comment(record[1]) or len(sample) > 10_000:
                rows, cells = rows + 1, cells + len(record[1])
            if rows >= _SAMPLE_ROWS or (cells > _SAMPLE_CELLS and rows >= 8):
                break
        return sample

    def batches(self) -> Iterator[list[Record]]:
        size, first = rows_per_chunk(len(self.layout.names)), self.layout.first_line
        with self._naming_errors():
            # A commented row just above the data may be its first row, so it is looked at too.
            records: Iterator[Record] = dropwhile(
                lambda record: record[0] < first and not self._may_be_data(record[1]),
                self._source.records(),
            )
            if self.options.is_series or len(self.layout.names) == 1:
                records = self._with_gaps(records)
            yield from track(iter(lambda: list(islice(records, size)), []), "reading")

    def _with_gaps(self, records: Iterator[Record]) -> Iterator[Record]:
        """In one column, or in a series, a blank row between others is a missing value."""
        previous, blank = None, [""] * len(self.layout.names)
        for line, cells in records:
            if previous is not None and not self.options.comment:
                yield from ((skipped, blank) for skipped in range(previous + 1, line))
            yield line, cells
            previous = line + "".join(cells).count("\n")

    def _may_be_data(self, cells: list[str]) -> bool:
        tail = [cells[j] for j in self.layout.numeric if 0 < j < len(cells)]
        commented = self.options.comment is None and is_comment(cells)
        return (
            commented and len(cells) == len(self.layout.names) and all(map(is_number, tail or [""]))
        )

    def checked_moments(self, summary: Summary) -> Moments:
        moments = summary.moments
        if moments is None or summary.last_row is None:
            raise InputError(f"{self.name}: every row has a missing value; try --missing iterate")
        count, last = moments.n_observations, summary.last_row
        if (
            count > (2 if summary.ends_unlabelled else 5)
            and len(last) > 1
            and all(last)
            and not (self.options.keep_totals or moments.weighted)
        ):
            totals = (mean * count - value for mean, value in zip(moments.mean, last, strict=True))
            if all(abs(t - v) * 10**9 <= abs(v) for t, v in zip(totals, last, strict=True)):
                raise InputError(
                    f"{self.name}: the last row is the sum of the others, like a totals row; "
                    f"{_TOTALS_REMEDY}"
                )
        return replace(moments, variables=self.variables, dropped=summary.dropped)

    def notices(self, summary: Summary) -> Iterator[str]:
        """How the file was read."""
        layout, delimiter = self.layout, self._source.delimiter

        def named(columns: Sequence[int]) -> str:
            return listing([layout.names[j] for j in columns])

        manner = [DELIMITER_NAMES.get(delimiter, repr(delimiter))] if delimiter else []
        manner += ["decimal commas"] * (layout.spelling.mark == ",")
        manner += ["no header"] * (not layout.has_header)
        rows = counted(summary.moments.n_observations if summary.moments else 0, "row")
        how = f" ({', '.join(manner)})" if manner else ""
        columns = counted(len(layout.used), "column")
        yield f"{self.name}{how}: {rows}, {columns}: {named(layout.used)}"
        if layout.labels is not None and layout.labels not in layout.used:
            yield f"set aside as row labels: {named([layout.labels])}"
        if layout.text:
            yield f"set aside as text: {named(layout.text)}"
        if layout.blank:
            yield f"set aside as empty: {named(layout.blank)}"
        if layout.skipped:
            numbers = listing(list(map(str, layout.skipped)))
            yield f"skipped above the data: {self.converter.row_word} {numbers}"
        if self.total_columns:
            yield f"{listing(self.total_columns)} looks like a total; --exclude leaves it out"
        if layout.indices:
            yield f"{named(layout.indices)} looks like a running index; --exclude leaves it out"
        if summary.escaped or "\\x" in "".join(layout.names):
            yield (
                f"bytes that are not {self.options.encoding} appear as \\xNN in labels; "
                "name the encoding to see them, as in --encoding latin-1"
            )
