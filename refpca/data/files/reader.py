"""Streams a file as exact tables, and says how it was read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from itertools import dropwhile, islice

from refpca.data.files import totals
from refpca.data.files.columns import as_option, find_layout
from refpca.data.files.conversion import Converter, Summary
from refpca.data.files.decimal_marks import is_number
from refpca.data.files.delimited import delimiter_name
from refpca.data.files.headers import is_comment
from refpca.data.files.options import ReadOptions
from refpca.data.files.records import Record
from refpca.data.files.sources import Source
from refpca.data.files.triangles import is_triangle
from refpca.data.moments import Moments
from refpca.data.table import FRACTION_ROWS, has_fractions, rows_per_chunk
from refpca.errors import InputError
from refpca.messages import counted, listing, printable
from refpca.progress import track

_SAMPLE_ROWS, _LEAST_SAMPLE_ROWS, _SAMPLE_CELLS, _MOST_COMMENTS = 200, 12, 8_000, 10_000
_LATE_ROWS = 20  # kept for each column that is empty in the sample


class TableFile:
    def __init__(self, path: str, options: ReadOptions) -> None:
        self.name = "standard input" if path == "-" else printable(path)
        self.options = options
        with self._naming_errors():
            self._source = source = Source(path, options)
            rest = source.records()
            sample = _sample(rest)
            # By choosing columns or a remedy for gaps, the user says that these are observations.
            is_open = options.missing == "raise" and not (options.columns or options.exclude)
            if options.is_observations and is_open and is_triangle(sample):
                raise InputError(
                    "looks like one triangle of a symmetric matrix; give --covariance for "
                    "covariances or correlations, or --missing iterate if the rows are "
                    "observations with gaps"
                )
            self.layout = find_layout(sample, [], options, source.contents, source.delimiter)
            if late := self._late_rows(rest):
                self.layout = find_layout(sample, late, options, source.contents, source.delimiter)
        last = sample[-1][1]
        self._has_fractions = has_fractions([last[j] for j in self.layout.used if j < len(last)])
        naming = self.layout.naming
        self._classes = totals.recurring(
            [cells[naming] for _, cells in sample if naming is not None and naming < len(cells)]
        )
        self.stored_dtype, self.holds_floats = source.contents.dtype, source.contents.holds_floats

    @property
    def converter(self) -> Converter:
        word = "column" if self.options.transpose else "line" if self._source.delimiter else "row"
        return Converter(self.name, self.layout, self.options, word)

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self.layout.names[j] for j in self.layout.used)

    @property
    def total_columns(self) -> list[str]:
        names = self.variables
        return [name for name in names if totals.SUMMARY.fullmatch(name) and len(names) > 2]

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            joint = ", " if str(error).startswith(("line ", "row ")) else ": "
            raise InputError(f"{self.name}{joint}{error}") from None

    def _late_rows(self, rest: Iterator[Record]) -> list[Record]:
        """The first rows that fill each column that is empty so far."""
        layout, late = self.layout, []
        # A last column with no name comes from lines that end with a delimiter.
        unnamed = layout.has_header and layout.names[-1] == f"x{len(layout.names)}"
        searched = [j for j in layout.set_aside["empty"] if j < len(layout.names) - unnamed]
        wanting = Counter(dict.fromkeys(searched, _LATE_ROWS))
        is_gap = self.converter.is_gap
        while wanting and (record := next(rest, None)):
            cells = record[1]
            if filled := [j for j in wanting if j < len(cells) and not is_gap(cells[j])]:
                late.append(record)
                wanting -= Counter(filled)
        return late

    def batches(self) -> Iterator[list[Record]]:
        size, first = rows_per_chunk(len(self.layout.names)), self.layout.first_line
        size = min(size, FRACTION_ROWS) if self._has_fractions else size
        with self._naming_errors():
            # A commented row just above the data may be its first row, so it is looked at too.
            records: Iterator[Record] = dropwhile(
                lambda record: record[0] < first and not self._may_be_data(record[1]),
                self._source.records(),
            )
            if self.options.is_series or len(self.layout.names) == 1:
                records = self._with_gaps(records)
            for batch in track(iter(lambda: list(islice(records, size)), []), "reading"):
                self._source.file.check_unchanged()
                self._check_labels(batch)
                yield batch
            self._source.file.check_unchanged()

    def _check_labels(self, batch: list[Record]) -> None:
        """Stop at a row whose label, in any column of text, shows that it sums up others."""
        layout = self.layout
        if layout.naming is None or self.options.keep_totals:
            return
        sides = {layout.naming, *layout.set_aside["text"]}
        labels = [cells[j] for j in sides for _, cells in batch if j < len(cells)]
        if not totals.may_hold_summary(labels):
            return
        rows = [record for record in batch if self._holds_a_row(record[1])]
        if not rows:
            return
        columns = self.converter.columns(rows, layout.used)
        numbers = [columns[j] for j in layout.used]
        found = [(totals.labelled_row(columns[layout.naming], self._classes), layout.naming)]
        for j in sides:
            found.append((totals.borne_out_row(columns[j], numbers, j == layout.naming), j))
        if places := [(row, j) for row, j in found if row is not None]:
            row, j = min(places)
            line, label = rows[row][0], columns[j][row].strip()
            after = (cells for number, cells in self._source.records() if number > line)
            is_footer = all(totals.may_sum_up(c[j]) for c in after if self._holds_a_row(c))
            raise InputError(
                f"{self.converter.row_word} {line}: {repr(label) if label else 'this'} looks like "
                f"a totals row or another summary; {self._remedy_for_totals(line, is_footer)}"
            )

    def _holds_a_row(self, cells: list[str]) -> bool:
        """False for a note or a comment."""
        if len(cells) < len(self.layout.names):
            return False
        if self.options.comment is None and is_comment(cells):
            return False
        return any(cells[j] for j in self.layout.used)

    def _remedy_for_totals(self, line: int, is_footer: bool) -> str:
        remedy = "delete every such summary from the file"
        if is_footer and not self.options.transpose:
            count = sum(number >= line for number, _ in self._source.records())
            remedy = f"leave it out with --skip-footer {count + self.options.skip_footer}"
        return f"{remedy}, or give --keep-totals if it is data"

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
        if moments is None or summary.tail is None:
            raise InputError(f"{self.name}: every row has a missing value; try --missing iterate")
        count = moments.n_observations
        for j, numbers in summary.numbers_among_text.items():
            if 2 * numbers >= count + summary.dropped:
                raise InputError(
                    f"{self.name}: column {printable(self.layout.names[j])} begins as text but is "
                    "mostly numbers; name its code for a gap with --na, or give "
                    f"--exclude {as_option([j], self.layout.names)}"
                )
        is_checked = not (self.options.keep_totals or moments.weighted)
        if is_checked and (closing := totals.closing_row(summary.tail, moments)):
            back, statistic = closing
            line = summary.tail_lines[-back]
            raise InputError(
                f"{self.converter.place(line)}: this is the {statistic} of the rows above it, "
                f"like a totals row; {self._remedy_for_totals(line, is_footer=True)}"
            )
        return replace(moments, variables=self.variables, dropped=summary.dropped)

    def notices(self, summary: Summary) -> Iterator[str]:
        """How the file was read."""
        layout, delimiter = self.layout, self._source.delimiter

        def named(columns: Sequence[int]) -> str:
            return listing([layout.names[j] for j in columns])

        parts = self._source.file.member, self._source.contents.part
        manner = [printable(part) for part in parts if part]
        manner += [delimiter_name(delimiter)] if delimiter else []
        manner += ["decimal commas"] * (layout.spelling.mark == ",")
        manner += ["no header"] * (not layout.has_header)
        rows = counted(summary.moments.n_observations if summary.moments else 0, "row")
        how = f" ({', '.join(manner)})" if manner else ""
        columns = counted(len(layout.used), "column")
        yield f"{self.name}{how}: {rows}, {columns}: {named(layout.used)}"
        if layout.labels is not None and layout.labels not in layout.used:
            yield f"set aside as row labels: {named([layout.labels])}"
        for reason, columns_aside in layout.set_aside.items():
            if columns_aside:
                yield f"set aside as {reason}: {named(columns_aside)}"
        if shares := [j for j, unit in layout.units.items() if unit == "%"]:
            yield f"read as fractions of 1, so that 50% is 0.5: {named(shares)}"
        if layout.skipped:
            numbers = listing(list(map(str, layout.skipped)))
            yield f"skipped above the data: {self.converter.row_word} {numbers}"
        if self.total_columns:
            yield f"{listing(self.total_columns)} looks like a total; --exclude leaves it out"
        if summary.escaped or "\\x" in "".join(layout.names):
            yield (
                f"bytes that are not {self.options.encoding or 'utf-8'} appear as \\xNN in labels; "
                "name the encoding to see them, as in --encoding latin-1"
            )


def _sample(records: Iterator[Record]) -> list[Record]:
    sample, rows, cells = [], 0, 0
    for record in records:
        sample.append(record)
        if not is_comment(record[1]) or len(sample) > _MOST_COMMENTS:
            rows, cells = rows + 1, cells + len(record[1])
        if rows >= _SAMPLE_ROWS or (cells > _SAMPLE_CELLS and rows >= _LEAST_SAMPLE_ROWS):
            break
    return sample


def drop_constant_columns(files: Sequence[TableFile]) -> None:
    """Set aside each variable that has one value in all the rows that count."""
    seen: list[set[Fraction]] = [set() for _ in files[0].variables]
    for file in files:
        for part, _ in map(file.converter.part, file.batches()):
            if part is None:
                continue
            gaps, table = set(part.gaps), part.table
            masses = part.weights.columns[0] if part.weights else [1] * table.height
            for j, values in enumerate(seen):
                if len(values) < 2:
                    cells = enumerate(table.columns[j])
                    found = {x for i, x in cells if masses[i] and (i, j) not in gaps}
                    values.update(Fraction(x, table.denominators[j]) for x in islice(found, 2))
    for file in files:
        pairs = zip(file.layout.used, seen, strict=True)
        file.layout = file.layout.without_constant([j for j, values in pairs if len(values) < 2])
