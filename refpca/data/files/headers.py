"""Finds a table's header among the top rows of a file, or stops if it could be in two places."""

import re
from collections.abc import Sequence

from refpca.data.cells import is_missing
from refpca.data.files.decimal_marks import is_measurement, is_number, is_usual_number, roughly
from refpca.data.files.options import ReadOptions
from refpca.data.files.records import Record, usual_width
from refpca.data.files.resemblance import TopRow
from refpca.errors import InputError
from refpca.messages import listing

_INTEGER = re.compile(r"[0-9]{1,9}")
_SHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])", re.IGNORECASE)
_MOST_HEADER_ROWS = 12
_ROWS_DOUBTED = 4  # below a top row: they may be headers too, so they are no standard for it


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("#") and not _SHEET_ERROR.fullmatch(cells[0].strip())


def holds_numbers(cells: Sequence[str]) -> bool:
    """Whether half of a column is numbers, or all of it but a code or two such as ND."""
    if all(map(is_usual_number, cells)):
        return bool(cells)
    present = [cell.strip() for cell in cells if not is_missing(cell)]
    words = [cell for cell in present if not is_measurement(cell)]
    if 2 * len(words) <= len(present):
        return bool(present)
    measured = {cell for cell in set(present) - set(words) if not cell.isdigit()}
    return len(set(words)) <= 2 <= len(measured)


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether a column goes 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(cell.strip() == str(i) for i, cell in enumerate(cells, k)) for k in (0, 1))


class Survey:
    """The header is `header`, and the data begin at `records[start]`."""

    def __init__(self, sample: list[Record], options: ReadOptions, header_rows: int | None) -> None:
        plain = [r for r in sample if options.comment is not None or not is_comment(r[1])]
        if not any(any(map(is_measurement, cells)) for _, cells in plain):
            plain = sample  # every label starts with #, as colours do
        kept = {number for number, _ in plain}
        self.comments = [record for record in sample if record[0] not in kept]
        self.records, self.options = plain, options
        body = [cells for _, cells in plain[header_rows or 0 :]]
        with_numbers = [cells for cells in body if any(map(is_measurement, cells))]
        if not with_numbers:
            raise InputError(
                "no rows of numbers found; give a table with a row per observation "
                "(--delimiter names an unusual separator)"
            )
        self.width = usual_width(with_numbers)
        regular = [cells for cells in with_numbers if len(cells) == self.width]
        columns = list(zip(*(regular[1:] if len(regular) > 2 else regular), strict=True))
        self.numeric = [j for j, column in enumerate(columns) if holds_numbers(column)]
        numeric = set(self.numeric)
        self.text = [
            j for j, c in enumerate(columns) if j not in numeric and not all(map(is_missing, c))
        ]
        self.header: Record | None = None
        self.skipped: list[int] = []
        self.start = self._find_header() if header_rows is None else self._take_header(header_rows)

    def _numeric_cells(self, cells: Sequence[str]) -> list[str]:
        return [cells[j] for j in self.numeric if j < len(cells)]

    def _is_data(self, cells: Sequence[str]) -> bool:
        if len(cells) != self.width and len(cells) > 1:
            return 2 * sum(map(is_measurement, cells)) > len(cells)
        own = self._numeric_cells(cells)
        if present := [cell for cell in own if not is_missing(cell)]:
            return 2 * sum(map(is_measurement, present)) >= len(present)
        return sum(bool(cell.strip()) for cell in own) == len(self.numeric) > 1  # all NA

    def _may_be_header(self, cells: Sequence[str]) -> bool:
        filled = sum(bool(cell.strip()) for cell in cells)
        if len(cells) == 1 and self.width == 2:
            return True
        if filled == 1 and self.width > 1:  # a title, unless it names the one column of numbers
            return len(self.numeric) == 1 and self.numeric[0] in (len(cells) - 1, len(cells))
        return len(cells) >= self.width - 1 and 2 * filled >= len(self.numeric)

    def _take_header(self, count: int) -> int:
        if count:
            self.header, self.skipped = self.records[0], [n for n, _ in self.records[1:count]]
        return count

    def _find_header(self) -> int:
        records = self.records
        start = next((i for i, (_, cells) in enumerate(records) if self._is_data(cells)), 0)
        above = [i for i in range(start) if self._may_be_header(records[i][1])]
        above = [i for i in above if len(records[i][1]) >= self.width] or above[-1:]
        if len(above) > 1:
            raise InputError(
                f"line {records[above[1]][0]}: this and line {records[above[0]][0]} both look "
                f"like headers ({listing(records[above[1]][1], 5)}); for a row of units or more "
                f"headers give {self._advice(above[0], self._end_of_headers(above[-1]))}, for a "
                f"title --skip-lines {records[above[-2]][0]}, and if it is data, correct it"
            )
        if not above and start and sum(bool(cell.strip()) for cell in records[start - 1][1]) > 1:
            self._check_top_row(start)  # below titles, it may be a header of years
            number, cells = records[start - 1]
            raise InputError(
                f"line {number}: {len(cells)} cells above rows of {self.width}; give the header "
                f"a name per column, or skip it with --skip-lines {number}"
            )
        if not above and self._has_empty_corner(start):
            above = [start]
        if above:
            self.header, start = records[above[0]], above[0] + 1
            self._check_below_header(above[0])
        elif (commented := self._commented_header(records[start][0])) is not None:
            self.header = commented
        else:
            self._check_top_row(start)
        self.skipped = [number for number, _ in records[: start - bool(above)]]
        return start

    def _advice(self, first: int, end: int) -> str:
        """The options that make records[first:end] the header."""
        if self.options.transpose:
            return f"--header-rows {end}"
        titles = f"--skip-lines {self.records[first - 1][0]} " if first else ""
        return f"{titles}--header-rows {end - first}"

    def _top_row(self, index: int) -> TopRow | None:
        cells, rest = self.records[index][1], [cells for _, cells in self.records[index + 1 :]]
        below = [
            row for row in rest[min(_ROWS_DOUBTED, len(rest) // 3) :] if len(row) == self.width
        ]
        if len(cells) != self.width or not below:
            return None
        return TopRow(cells, below, self.numeric, self.text)

    def _describes_columns(self, index: int) -> bool:
        top = self._top_row(index) if index < len(self.records) else None
        return top is not None and self.options.is_observations and top.may_describe_columns()

    def _end_of_headers(self, last_known: int) -> int:
        """Past the last of the top rows that is words, or is unlike the data."""
        top = range(last_known + 1, min(len(self.records) - 1, last_known + _MOST_HEADER_ROWS))
        end = 1 + max((i for i in top if not self._is_data(self.records[i][1])), default=last_known)
        while self._describes_columns(end):
            end += 1
        return end

    def _check_below_header(self, header: int) -> None:
        if self._describes_columns(header + 1):
            number, cells = self.records[header + 1]
            raise InputError(
                f"line {number}: {listing(cells, 5)} is unlike the rows below it; if it describes "
                f"the columns give {self._advice(header, self._end_of_headers(header + 1))}, and "
                f"if it is data {self._advice(header, header + 1)}"
            )

    def _check_top_row(self, start: int) -> None:
        top, (number, cells) = self._top_row(start), self.records[start]
        if top is None or self.options.is_weights:
            return
        if self._starts_symmetric_matrix(start) or not top.may_be_names():
            return
        raise InputError(
            f"line {number}: {listing(cells, 5)} could be column names or data; give "
            f"{self._advice(start, self._end_of_headers(start))} or {self._advice(start, start)}"
        )

    def _starts_symmetric_matrix(self, start: int) -> bool:
        rows = [self._numeric_cells(cells) for _, cells in self.records[start:]]
        if self.options.diagonal is not None and len(rows) == len(self.numeric):
            return True
        first_column = [roughly(row[0]) for row in rows if row]
        return len(rows) > 1 and first_column == list(map(roughly, rows[0][: len(rows)]))

    def _has_empty_corner(self, start: int) -> bool:
        """Numbers are names if they have nothing above the row labels, as pandas and R write."""
        first, firsts = self.records[start][1], [cells[0] for _, cells in self.records[start + 1 :]]
        unnamed = not first[0].strip() or len(first) == self.width - 1
        if self.width == 1 or not unnamed or not firsts or not all(map(str.strip, firsts)):
            return False
        return 0 not in self.numeric or (len(firsts) > 1 and counts_rows(firsts))

    def _commented_header(self, first_line: int) -> Record | None:
        """A header behind a #, as numpy.savetxt writes it."""
        for number, cells in self.comments:
            names = [cells[0].lstrip("# "), *cells[1:]]
            names = names[1:] if len(names) > self.width and not names[0] else names
            if number == first_line - 1 and len(names) == self.width and not self._is_data(names):
                return number, names
        return None

    def names(self, header: Record | None, rows: Sequence[Sequence[str]]) -> list[str]:
        """One per column; empty where the file gives none."""
        if header is None:
            return [""] * self.width
        number, cells = header
        names = [cell.strip() for cell in cells]
        while len(names) > self.width and not names[-1]:
            names.pop()
        if len(names) < self.width and not any(row[-1].strip() for row in rows):
            names.append("")  # the rows end with a delimiter
        if len(names) == self.width - 1 and self._begin_with_row_names(number, rows):
            names.insert(0, "")
        if len(names) != self.width:
            raise InputError(
                f"line {self.records[self.start][0]}: {self.width} cells, but the header on line "
                f"{number} has {len(names)}; give every column a name, or skip a title "
                f"with --skip-lines {number}"
            )
        return names

    def _begin_with_row_names(self, header_line: int, rows: Sequence[Sequence[str]]) -> bool:
        """R leaves its row names, which are distinct, without a header."""
        firsts = [row[0] for row in rows]
        if counts_rows(firsts):
            return True
        if self.width == 2 and all(map(is_number, firsts)):
            if all(_INTEGER.fullmatch(row[1]) for row in rows):
                raise InputError(
                    f"line {header_line}: one name above two cells; if the numbers have decimal "
                    "commas give --decimal , and otherwise name both columns"
                )
            return False
        fractional = any(is_number(cell) and not cell.strip().isdigit() for cell in firsts)
        cut_at_thousands = all(  # as in 1,500
            _INTEGER.fullmatch(row[0]) and re.fullmatch(r"[0-9]{3}(\.[0-9]*)?", row[1])
            for row in rows
        )
        return len(set(firsts)) == len(firsts) and not (fractional or cut_at_thousands)
