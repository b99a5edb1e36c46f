"""Reads the top of a file to find its header and what each column holds.

Where the sample allows two readings that give different numbers, it stops and says so.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from refpca.errors import InputError
from refpca.exact.numbers import is_missing
from refpca.files.delimited import Record, usual_width
from refpca.files.document import listing
from refpca.files.options import ReadOptions
from refpca.files.spelling import Spelling, is_measurement, is_number

_SIMPLE = re.compile(r"-?[0-9]{1,30}(?:[.,][0-9]*)?(?:[eE][+-]?[0-9]{1,2})?")
_INTEGER = re.compile(r"[0-9]{1,9}")


@dataclass(frozen=True)
class Layout:
    """Columns are given by their positions in the file, from 0."""

    first_line: int
    """Of the data."""
    names: list[str]
    has_header: bool
    skipped: list[int]
    """Lines above the data that are neither header nor comment."""
    numeric: list[int]
    """Every column of numbers, whether used or not."""
    used: list[int]
    labels: int | None
    weights: int | None
    groups: int | None
    text: list[int]
    """Set aside because they hold no numbers."""
    blank: list[int]
    indices: list[int]
    """Used columns that only count the rows."""
    spelling: Spelling


def is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("#") and cells[0].upper() != "#N/A" and not cells[0].endswith("!")


def _numeric_columns(rows: Sequence[Sequence[str]], width: int) -> list[int]:
    """Columns that are numbers for half or more, so that a bad cell cannot hide one."""
    numeric = []
    for j in range(width):
        filled = [row[j] for row in rows if row[j].strip()]
        present = [cell for cell in filled if not is_missing(cell)]
        if filled and 2 * sum(map(is_measurement, present)) >= len(present):
            numeric.append(j)
    return numeric


def _counts_rows(cells: Sequence[str]) -> bool:
    texts = [cell.strip() for cell in cells]
    return any(texts == list(map(str, range(start, start + len(texts)))) for start in (0, 1))


def _names_by_number(cells: Sequence[str]) -> bool:
    """Whether a row reads like years, wavelengths or pandas' 0, 1, 2."""
    if len(cells) < 2 or not all(_INTEGER.fullmatch(cell.strip()) for cell in cells):
        return False
    numbers = list(map(int, cells))
    steps = {b - a for a, b in pairwise(numbers)}
    years = all(1800 <= number <= 2200 for number in numbers) and min(steps) > 0
    from_zero = numbers[0] == 0 and steps == {1} and len(numbers) > 2
    return years or from_zero or (len(numbers) > 4 and len(steps) == 1 and 0 not in steps)


def _stands_apart(cells: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """Whether a row runs one way, like doses or times, and is unlike the rows below it."""

    def rough(row: Sequence[str]) -> list[float]:
        return [float(cell.replace(",", ".")) for cell in row if _SIMPLE.fullmatch(cell.strip())]

    first = rough(cells)
    rows = [values for row in others if len(values := rough(row)) == len(cells)]
    steps = {(b > a) - (b < a) for a, b in pairwise(first)}
    if len(first) < len(cells) or len(rows) < 3 or steps not in ({1}, {-1}):
        return False
    ranges = [(min(column), max(column)) for column in zip(*rows, strict=True)]
    far = sum(
        max(low - x, x - high) > 5 * (high - low) > 0
        for x, (low, high) in zip(first, ranges, strict=True)
    )
    whole = sum(x.is_integer() for row in rows for x in row) / len(rows) / len(first)
    return 2 * far > len(first) or (
        len(first) > 3 and all(map(float.is_integer, first)) and whole < 0.1
    )


class _Survey:
    def __init__(self, sample: list[Record], options: ReadOptions, header_rows: int | None) -> None:
        plain = [r for r in sample if options.comment is not None or not is_comment(r[1])]
        if not any(any(map(is_measurement, cells)) for _, cells in plain):
            plain = sample  # every label starts with #, as colours do
        self.comments = (
            [record for record in sample if record not in plain] if plain != sample else []
        )
        self.records = plain
        body = [cells for _, cells in plain[header_rows or 0 :]]
        with_numbers = [cells for cells in body if any(map(is_measurement, cells))]
        if not with_numbers:
            raise InputError(
                "no rows of numbers found; give a table with a row per observation "
                "(--delimiter names an unusual separator)"
            )
        self.width = usual_width(with_numbers)
        regular = [cells for cells in with_numbers if len(cells) == self.width]
        self.numeric = _numeric_columns(regular[1:] if len(regular) > 2 else regular, self.width)
        self.header: Record | None = None
        self.skipped: list[int] = []
        self.start = self._find_header() if header_rows is None else self._take_header(header_rows)

    def _numeric_cells(self, cells: Sequence[str]) -> list[str]:
        return [cells[j] for j in self.numeric if j < len(cells)]

    def _is_data(self, cells: Sequence[str]) -> bool:
        if len(cells) != self.width and len(cells) > 1:
            return 2 * sum(map(is_measurement, cells)) > len(cells)
        present = [cell for cell in self._numeric_cells(cells) if not is_missing(cell)]
        numbers = sum(map(is_measurement, present))
        return (numbers > 0 and 2 * numbers >= len(present)) or (
            not present and self._is_gaps(cells)
        )

    def _is_gaps(self, cells: Sequence[str]) -> bool:
        return (
            sum(bool(cell.strip()) for cell in self._numeric_cells(cells)) == len(self.numeric) > 1
        )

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
            first, second = records[above[-2]][0], records[above[-1]][0]
            raise InputError(
                f"line {second}: this and line {first} both look like headers "
                f"({listing(records[above[-1]][1], 5)}); for a row of units or a second header "
                f"give --header-rows {above[-1] - above[-2] + 1}, for a title --skip-lines "
                f"{first}, and if it is data, correct it"
            )
        if above:
            start = above[0] + 1
        elif start and sum(bool(cell.strip()) for cell in records[start - 1][1]) > 1:
            number, cells = records[start - 1]
            raise InputError(
                f"line {number}: {len(cells)} cells above rows of {self.width}; give the header "
                f"a name per column, or skip it with --skip-lines {number}"
            )
        elif self._is_numeric_header(start):
            start += 1
            above = [start - 1]
        self.header = records[above[0]] if above else self._commented_header(records[start][0])
        self.skipped = [number for number, _ in records[: start - bool(above)]]
        return start

    def _is_numeric_header(self, start: int) -> bool:
        (number, first) = self.records[start]
        rest = [cells for _, cells in self.records[start + 1 :]]
        if not rest:
            return False
        unnamed = not first[0].strip() or len(first) == self.width - 1
        firsts = [row[0] for row in rest]
        labelled = all(map(str.strip, firsts)) and (0 not in self.numeric or _counts_rows(firsts))
        if self.width > 1 and unnamed and labelled and not (0 in self.numeric and len(rest) < 2):
            return True
        cells, others = self._numeric_cells(first), [self._numeric_cells(row) for row in rest]
        regular = _names_by_number(cells) and not any(map(_names_by_number, others[:5]))
        is_matrix = cells[1:] == [row[0] for row in others if row]
        if len(rest) > 1 and not is_matrix and (regular or _stands_apart(cells, others)):
            raise InputError(
                f"line {number}: {listing(first, 5)} could be column names or data; "
                "give --header-rows 1 or --header-rows 0"
            )
        return False

    def _commented_header(self, first_line: int) -> Record | None:
        """A header behind a #, as numpy.savetxt writes it."""
        for number, cells in self.comments:
            names = [cells[0].lstrip("# "), *cells[1:]]
            names = names[1:] if len(names) > self.width and not names[0] else names
            if number == first_line - 1 and len(names) == self.width and not self._is_data(names):
                return number, names
        return None

    def names(self, rows: Sequence[Sequence[str]]) -> list[str]:
        if self.header is None:
            return [""] * self.width
        number, cells = self.header
        names = [cell.strip() for cell in cells]
        while len(names) > self.width and not names[-1]:
            names.pop()
        if len(names) < self.width and not any(row[-1].strip() for row in rows):
            names.append("")  # the rows end with a delimiter
        firsts = [row[0] for row in rows]
        if len(names) == self.width - 1:
            if self.width == 2 and all(_INTEGER.fullmatch(row[1]) for row in rows):
                if all(map(is_number, firsts)) and not _counts_rows(firsts):
                    raise InputError(
                        f"line {number}: one name above two cells; if the numbers have decimal "
                        "commas give --decimal , and otherwise name both columns"
                    )
            # R leaves its row names, which are distinct, without a header.
            fractional = any(is_number(cell) and not cell.strip().isdigit() for cell in firsts)
            doubtful = self.width == 2 and is_number(firsts[0]) and not _counts_rows(firsts)
            split = all(re.fullmatch(r"[0-9]{3}(\.[0-9]*)?", row[1]) for row in rows)  # as in 1,500
            doubtful |= split and all(map(_INTEGER.fullmatch, firsts)) and not _counts_rows(firsts)
            if len(set(firsts)) == len(firsts) and not (fractional or doubtful):
                names.insert(0, "")
        if len(names) != self.width:
            raise InputError(
                f"line {self.records[self.start][0]}: {self.width} cells, but the header on line "
                f"{number} has {len(names)}; give every column a name, or skip a title "
                f"with --skip-lines {number}"
            )
        return names


def find_column(wanted: str, names: Sequence[str], option: str) -> int:
    """A column by its name, or else by its number from 1."""
    if names.count(wanted) > 1:
        raise InputError(f"{option}: several columns are named {wanted!r}; give a number instead")
    if wanted in names:
        return names.index(wanted)
    if _INTEGER.fullmatch(wanted) and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise InputError(f"{option}: there is no column {wanted!r}; choose from {listing(names, 20)}")


def find_columns(wanted: Sequence[str], names: Sequence[str], option: str) -> list[int]:
    """Columns by name or number, or runs of them written FIRST:LAST or 2-5."""
    found: list[int] = []
    for item in wanted:
        run = re.fullmatch(r"([0-9]+)-([0-9]+)", item) or re.fullmatch(r"(.+?):(.+)", item)
        ends = run.groups() if run and item not in names else (item, item)
        first, last = (find_column(end, names, option) for end in ends)
        if first > last:
            raise InputError(f"{option}: {item} runs backwards; put the earlier column first")
        found += range(first, last + 1)
    return found


def find_layout(
    sample: list[Record], options: ReadOptions, header_rows: int | None, delimiter: str | None
) -> Layout:
    survey = _Survey(sample, options, header_rows)
    data = survey.records[survey.start :]
    if not data:
        raise InputError("there is a header but no data; add rows")
    rows = [cells for _, cells in data if len(cells) == survey.width]
    given = survey.names(rows)
    names = [name or f"x{j + 1}" for j, name in enumerate(given)]
    numeric = _numeric_columns(rows, survey.width)
    blank = [j for j in range(survey.width) if not any(row[j].strip() for row in rows)]

    def one(wanted: str | None, option: str) -> int | None:
        return None if wanted is None else find_column(wanted, names, option)

    labels, weights = one(options.labels, "--labels"), one(options.weights, "--weights")
    groups = one(options.groups, "the class column")
    filled = sorted(set(range(survey.width)) - set(blank))
    unnamed = [j for j in filled[:1] if survey.header and given[j] in ("", "Unnamed: 0")]
    if len(filled) > 1 and labels is None and unnamed:
        labels = unnamed[0]
    text = sorted(set(filled) - set(numeric) - {labels, weights})
    if labels is None and text and text[0] == filled[0]:
        labels = text.pop(0)
    named_groups = groups
    if groups is None and options.guess_groups:
        groups = text[0] if text else labels
    excluded = set(find_columns(options.exclude, names, "--exclude"))
    if options.columns:
        used, text, blank = find_columns(options.columns, names, "--columns"), [], []
    else:
        used = [j for j in numeric if j not in (labels, weights, groups)]
    used = [j for j in used if j not in excluded]
    if len(set(used)) < len(used):
        raise InputError("--columns names a column twice; name each once")
    if not used:
        raise InputError("no column of numbers is left to use; name some with --columns")
    if options.decimal:
        spelling = Spelling(options.decimal, certain=True)
    else:
        spelling = Spelling.infer((row[j] for row in rows for j in used[:200]), delimiter)
    return Layout(
        first_line=data[0][0],
        names=names,
        has_header=survey.header is not None,
        skipped=survey.skipped,
        numeric=numeric,
        used=used,
        labels=labels,
        weights=weights,
        groups=groups,
        text=[j for j in text if j not in excluded and j != named_groups],
        blank=[j for j in blank if j not in excluded],
        indices=[j for j in used if len(rows) > 4 and _counts_rows([row[j] for row in rows])],
        spelling=spelling,
    )
