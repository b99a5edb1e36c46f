"""Splits lines of text into cells, and works out what separates them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from refpca.errors import InputError
from refpca.exact.numbers import MAX_CELL_LENGTH
from refpca.files.spelling import is_number

Record = tuple[int, list[str]]
"""A line number and the cells on that line."""

SPACES, GAPS = " ", "  "
_TOKENS = {
    SPACES: re.compile(r'"((?:[^"]|"")*)"|(\S+)'),
    GAPS: re.compile(r'"((?:[^"]|"")*)"|(\S+(?: [^\s"]\S*)*)'),
}
DELIMITER_NAMES = {
    "\t": "tabs",
    ";": "semicolons",
    ",": "commas",
    "|": "bars",
    SPACES: "spaces",
    GAPS: "aligned spaces",
}


def split_lines(lines: Iterable[str], delimiter: str, first: int = 1) -> Iterator[Record]:
    if tokens := _TOKENS.get(delimiter):
        for number, line in enumerate(lines, first):
            yield (
                number,
                [bare or quoted.replace('""', '"') for quoted, bare in tokens.findall(line)],
            )
        return
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = first
    try:
        for cells in reader:
            following = first + reader.line_num
            if following > number + 1 and _swallowed_rows(cells, delimiter):
                raise InputError(f"line {number}: a quote is not closed on this line; close it")
            yield number, cells
            number = following
    except csv.Error:
        raise InputError(
            f"line {number}: a cell is longer than the limit of {MAX_CELL_LENGTH:,} characters; "
            "look for a quote that is not closed"
        ) from None


def _swallowed_rows(cells: Sequence[str], delimiter: str) -> bool:
    """Whether a quoted cell of several lines looks like rows run together by a stray quote."""
    return any(
        delimiter in line and any(map(is_number, line.split(delimiter)[1:]))
        for cell in cells
        if len(lines := cell.splitlines(keepends=True)) > 1 or cell.endswith("\n")
        for line in lines[:-1] or lines
    )


def usual_width(rows: Iterable[Sequence[str]]) -> int:
    """The commonest number of cells, leaving out lines that are only a title."""
    counts = Counter(len(row) for row in rows if len(row) > 1 or any(map(is_number, row)))
    return counts.most_common(1)[0][0] if counts else 1


def find_delimiter(lines: Sequence[str]) -> str:
    """The delimiter that turns most of the sample into numbers in rows of equal length."""
    lines = [line for line in lines if not line.startswith("#")] or lines
    commas_between_words = any(re.search(r"[^\d\s],|,[^\d\s]", line) for line in lines[:1])
    best, best_score = ",", (0, 0)
    for delimiter in DELIMITER_NAMES:
        if delimiter not in _TOKENS and not any(delimiter in line for line in lines):
            continue
        rows = [_split_alone(line, delimiter) for line in lines]
        width = usual_width(rows)
        regular = [row for row in rows if len(row) == width]
        cells = [cell for row in regular for cell in row[:40]]
        if delimiter in _TOKENS and commas_between_words:
            cells = [cell for cell in cells if "," not in cell]
        score = sum(len(cell.strip()) for cell in cells if is_number(cell)), len(regular)
        if width > 1 and score[0] and score > best_score:
            best, best_score = delimiter, score
    return best


def _split_alone(line: str, delimiter: str) -> list[str]:
    try:
        return next(split_lines([line], delimiter))[1]
    except InputError:
        return []
