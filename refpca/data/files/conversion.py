"""Turns rows of text into exact numbers, and into the sums that one pass keeps of them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from refpca.data.cells import MISSING_VALUE, is_missing
from refpca.data.files.columns import Layout, as_option
from refpca.data.files.decimal_marks import code_pattern, is_measurement, is_number
from refpca.data.files.headers import is_comment
from refpca.data.files.options import ReadOptions
from refpca.data.files.records import Record
from refpca.data.files.totals import TAIL_ROWS
from refpca.data.moments import Moments
from refpca.data.observations import observations
from refpca.data.table import Table
from refpca.errors import CellError, InputError
from refpca.messages import counted, printable

_NUMBER_LINE = re.compile(r"^ *-?[0-9][0-9.,]*(?:e[+-]?[0-9]+)? *$", re.MULTILINE)
_CODE = re.compile(r"[^\W\d][\w.]{0,19}")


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
    texts: Sequence[Sequence[str]] = ()
    """The columns that were converted, with any rows that were then dropped."""
    carried: Sequence[Sequence[str]] = ()
    """The columns that describe the rows."""
    supplementary: Table | None = None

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
            record if len(cells) == width else (record[0], cells[:width])
            for record in records
            if (len(cells := record[1]) == width and cells[0][:1] != "#")
            or self._is_regular(*record)
        ]

    def _check_empty_columns(self, lines: Sequence[int], columns: Sequence[Sequence[str]]) -> None:
        layout = self.layout
        for j in layout.set_aside["empty"]:
            filled = (i for i, cell in enumerate(columns[j]) if not self.is_gap(cell))
            if any(columns[j]) and (row := next(filled, None)) is not None:
                raise InputError(
                    f"{self.place(lines[row], j)}: a value in a column that has no name; name "
                    f"it, or leave it out with --exclude {as_option([j], layout.names)}"
                )

    def is_gap(self, cell: str) -> bool:
        codes = self.options.na
        return is_missing(cell) or bool(codes and code_pattern(codes).fullmatch(cell))

    def columns(self, records: list[Record], numeric: Sequence[int]) -> list[Sequence[str]]:
        """In the `numeric` ones, each code for a missing value becomes an empty cell."""
        columns: list[Sequence[str]] = list(zip(*(cells for _, cells in records), strict=False))
        if self.options.na:
            is_code = code_pattern(self.options.na).fullmatch
            for j in numeric:
                columns[j] = ["" if is_code(cell) else cell for cell in columns[j]]
        return columns

    def part(self, records: list[Record], before: int = 0) -> tuple[Part | None, int]:
        """The usable rows, if any, and the number dropped for missing values."""
        layout, records = self.layout, self._regular(records)
        wanted = layout.used if layout.weights is None else [*layout.used, layout.weights]
        if not records:
            return None, 0
        lines, columns = [line for line, _ in records], self.columns(records, wanted)
        self._check_empty_columns(lines, columns)
        plain: list[Sequence[str]] = []
        try:
            for j in wanted:
                plain.append(layout.spelling.plain(columns[j], layout.units.get(j, "")))
            is_weighted = layout.weights is not None
            found = observations(plain, is_weighted, self.options.missing, self.options.dtype)
        except CellError as error:
            j = wanted[error.column if len(plain) == len(wanted) else len(plain)]
            line, cell = lines[error.row], columns[j][error.row].strip()
            problem = self._with_remedy(error.problem, cell, line, j)
            raise InputError(f"{self.place(line, j)}: {problem}") from None
        if found is None:
            return None, len(lines)
        labels, groups = (
            None if j is None else [columns[j][i].strip() for i in found.kept]
            for j in (layout.labels, layout.groups)
        )
        numbers = [before + 1 + i for i in found.kept]
        if self.options.missing == "mean" and self.options.fills:
            found = found.filled(dict(enumerate(self.options.fills)))
        carried = [[columns[j][i].strip() for i in found.kept] for j in layout.carried]
        more = None
        if layout.supplementary and layout.supplementary != layout.used:
            more = self._supplementary([records[i] for i in found.kept])
        part = Part(
            found.table, found.weights, labels, groups, found.gaps, numbers, plain, carried, more
        )
        return part, len(lines) - len(found.kept)

    def _supplementary(self, records: list[Record]) -> Table | None:
        """Read like the others, except that a gap cannot be mended without changing the fit."""
        layout = replace(self.layout, used=self.layout.supplementary, weights=None)
        reader = replace(self, layout=layout, options=replace(self.options, missing="never"))
        part, _ = reader.part(records)
        return part.table if part else None

    def _with_remedy(self, problem: str, cell: str, line: int, column: int) -> str:
        allows_gaps = self.options.missing != "never"
        if problem != MISSING_VALUE:
            if allows_gaps and _CODE.fullmatch(cell) and not is_measurement(cell):
                problem += f", or if it marks a gap give --na {cell} --missing drop"
            return problem
        problem = "the value is missing; fill it in"
        if column in self.layout.supplementary:
            problem += ", or remove the row; --missing does not cover supplementary columns"
        elif column == self.layout.weights:
            problem += ", or give --missing drop to leave out the rows without a weight"
        elif self.options.fills is not None:
            problem += ", or give --missing drop"
            problem += ", or --missing mean to use the model's mean" * bool(self.options.fills)
        elif allows_gaps:
            problem += (
                ", or give --missing drop to leave such rows out, --missing mean to use its "
                "column's mean or --missing iterate to fit around the gaps"
            )
        if line == self.layout.first_line and self.layout.has_header:
            problem += " (if this is a row of units, give --header-rows 2)"
        return problem

    def summarise(self, records: list[Record]) -> "Summary":
        records = self._regular(records)
        part, dropped = self.part(records)
        among_text = Counter[int]()
        for j in self.layout.set_aside["text"]:
            column = "\n".join(cells[j] for _, cells in records if j < len(cells))
            among_text[j] = len(_NUMBER_LINE.findall(column))
        if part is None:
            return Summary(None, dropped, numbers_among_text=among_text)
        lines = [records[number - 1][0] for number in part.numbers[-TAIL_ROWS:]]
        escaped = "\\x" in "".join([*(part.labels or ()), *(part.groups or ())])
        moments = Moments.of_table(part.table, part.weights)
        return Summary(moments, dropped, _tail(part.table), lines, escaped, among_text)


def _tail(table: Table) -> Table:
    return table.take_rows(range(table.height)[-TAIL_ROWS:])


@dataclass(frozen=True)
class Summary:
    """What one pass keeps of some rows."""

    moments: Moments | None
    dropped: int
    tail: Table | None = None
    """The last rows, which stand on `tail_lines`."""
    tail_lines: list[int] = field(default_factory=list)
    escaped: bool = False
    numbers_among_text: Counter[int] = field(default_factory=Counter)
    """By column. Its top may have made a column of numbers look like text."""

    def __add__(self, later: "Summary") -> "Summary":
        a, b = self.moments, later.moments
        tails = [tail for tail in (self.tail, later.tail) if tail]
        return Summary(
            a + b if a and b else a or b,
            self.dropped + later.dropped,
            _tail(Table.stack(tails)) if tails else None,
            [*self.tail_lines, *later.tail_lines][-TAIL_ROWS:],
            self.escaped or later.escaped,
            self.numbers_among_text + later.numbers_among_text,
        )
