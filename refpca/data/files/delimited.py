"""Splits lines of text into cells, and works out what separates them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from refpca.data.cells import MAX_CELL_LENGTH
from refpca.data.files.decimal_marks import bare_numbers, is_measurement, is_number
from refpca.data.files.records import Record, usual_width
from refpca.errors import InputError

SPACES, ALIGNED = " ", "  "
_TOKENS = {
    SPACES: re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)'),
    ALIGNED: re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+(?: [^\s"]\S*)*)'),
}
DELIMITERS = {
    "tab": "\t",
    "semicolon": ";",
    "bar": "|",
    "comma": ",",
    "space": SPACES,
    "aligned": ALIGNED,
}
"""By the word that --delimiter takes. Where several fit, the earlier is the likelier."""
_WORDS = {delimiter: word for word, delimiter in DELIMITERS.items()}
_CELLS_EXAMINED = 40  # of each row


def checked_delimiter(text: str) -> str:
    if text in (*DELIMITERS, "\\t"):
        return DELIMITERS.get(text, "\t")
    if len(text) != 1 or text in '"\r\n':
        raise InputError(f"give as delimiter one character, or one of {', '.join(DELIMITERS)}")
    return text


def delimiter_name(delimiter: str) -> str:
    if delimiter == ALIGNED:
        return "aligned spaces"
    return f"{_WORDS[delimiter]}s" if delimiter in _WORDS else repr(delimiter)


def split_lines(lines: Iterable[str], delimiter: str, first: int = 1) -> Iterator[Record]:
    if tokens := _TOKENS.get(delimiter):
        for number, line in enumerate(lines, first):
            cells = [bare or quoted.replace('""', '"') for quoted, bare in tokens.findall(line)]
            yield number, bare_numbers(cells)
        return
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = first
    try:
        for cells in reader:
            following = first + reader.line_num
            if following > number + 1 and _swallows_a_row(cells, delimiter):
                raise InputError(f"line {number}: a quote is not closed on this line; close it")
            yield number, bare_numbers(cells)
            number = following
    except csv.Error as error:
        if "limit" in str(error):
            problem = f"a cell is longer than the limit of {MAX_CELL_LENGTH:,} characters"
        else:
            problem = "a quote is not closed, or text follows the closing one"
        raise InputError(
            f"line {number}: {problem}; look for a stray quote, and double any inside a cell"
        ) from None


def _swallows_a_row(cells: Sequence[str], delimiter: str) -> bool:
    """Whether the first line of a quoted cell would, without its quote, end a whole row."""
    for before, cell in enumerate(cells):
        line, found, _ = cell.partition("\n")
        pieces = line.split(delimiter)
        if found and before + len(pieces) >= len(cells) and any(map(is_number, pieces[1:])):
            return True
    return False


def is_run_of_numbers(cell: str) -> bool:
    words = cell.split()
    return len(words) > 1 and all(map(is_number, words[:4])) and not is_number(cell)


@dataclass(frozen=True)
class _Split:
    """The top of a file, as one delimiter would cut it."""

    delimiter: str
    lines: Sequence[str]

    @cached_property
    def _all_rows(self) -> list[list[str]]:
        # Quotes are judged later, so that a stray one does not hide the delimiter.
        if self.delimiter in _TOKENS:
            return [cells for _, cells in split_lines(self.lines, self.delimiter)]
        if not any(self.delimiter in line for line in self.lines):
            return []
        whole = (line.rstrip("\n")[:MAX_CELL_LENGTH] for line in self.lines)
        readers = (
            csv.reader([line], delimiter=self.delimiter, skipinitialspace=True) for line in whole
        )
        return [bare_numbers(next(reader, [])) for reader in readers]

    @cached_property
    def rows(self) -> list[list[str]]:
        """Those that it cuts, and that then hold a number."""
        return [
            row
            for row in self._all_rows
            if len(row) > 1 and any(map(is_measurement, [*row[:_CELLS_EXAMINED], row[-1]]))
        ]

    @property
    def width(self) -> int:
        return usual_width(self.rows)

    @property
    def is_even(self) -> bool:
        return len(set(map(len, self.rows))) == 1

    @property
    def fitting(self) -> int:
        """How many lines, a header among them, have the usual number of cells."""
        width = self.width
        return sum(len(row) == width for row in self._all_rows)

    @cached_property
    def texts(self) -> list[list[str]]:
        """Each row's cells that are not numbers."""
        return [[c for c in row[:_CELLS_EXAMINED] if not is_measurement(c)] for row in self.rows]

    def mostly_leaves(self, delimiters: Iterable[str]) -> bool:
        others = set(delimiters) - {self.delimiter}
        left = sum(any(d in cell for cell in row for d in others) for row in self.texts)
        return 2 * left > len(self.rows)

    @property
    def leaves_runs_of_numbers(self) -> bool:
        return any(is_run_of_numbers(cell) for row in self.texts for cell in row)


def _better(one: _Split, other: _Split) -> _Split:
    """Of two readings of the rows, the one that the header fits."""
    if one.fitting == other.fitting:
        first, second = (_WORDS[split.delimiter] for split in (one, other))
        raise InputError(
            f"{delimiter_name(one.delimiter)} and {delimiter_name(other.delimiter)} both cut "
            f"{one.lines[-1].strip()[:40]!r} into numbers; "
            f"give --delimiter {first} or --delimiter {second}"
        )
    return max(one, other, key=lambda split: split.fitting)


def _by_spaces(lines: Sequence[str]) -> _Split:
    """Single spaces separate cells, unless they are seen to lie within labels."""
    single, aligned = _Split(SPACES, lines), _Split(ALIGNED, lines)
    if 2 * len(aligned.rows) <= len(single.rows) or aligned.leaves_runs_of_numbers:
        return single
    if single.rows == aligned.rows or single.fitting != aligned.fitting:
        return max(single, aligned, key=lambda split: split.fitting)
    counts = [sum(map(is_measurement, split.rows[-1])) for split in (single, aligned)]
    return single if counts[0] == counts[1] else _better(single, aligned)


def _could_be_decimal_commas(spaced: _Split) -> bool:
    with_commas = [cell for row in spaced.rows for cell in row if "," in cell]
    inner = (cell.strip(",") == cell and is_measurement(cell) for cell in with_commas)
    return spaced.is_even and bool(with_commas) and all(inner)


def find_delimiter(lines: Sequence[str]) -> str:
    """A tab, semicolon, bar or comma that cuts most rows into numbers; failing that, spaces."""
    lines = [line for line in lines if not line.startswith("#")] or lines
    spaced = _Split(SPACES, lines)
    splits = [_Split(delimiter, lines) for delimiter in "\t;|,"]
    most = max(len(split.rows) for split in (*splits, spaced))
    regular = [split for split in splits if 2 * len(split.rows) > most]
    if not regular:
        return _by_spaces(lines).delimiter if spaced.rows else ","
    # With semicolons and decimal commas both cut, but commas leave semicolons in the cells.
    delimiters = [split.delimiter for split in regular]
    clean = [split for split in regular if not split.mostly_leaves(delimiters)]
    best = clean[0] if clean else _better(*regular[:2])
    if best.delimiter == "," and _could_be_decimal_commas(spaced):
        best = spaced if best.leaves_runs_of_numbers else _better(best, spaced)
    elif best.delimiter == "\t":
        if best.leaves_runs_of_numbers and spaced.is_even:
            best = _better(best, spaced)
        elif not best.is_even and _Split(ALIGNED, lines).is_even:
            return ALIGNED  # several tabs line the columns up
    return best.delimiter
