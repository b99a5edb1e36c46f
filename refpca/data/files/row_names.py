"""Row names that only the look of a line shows, as R and pandas write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from refpca.data.files.decimal_marks import is_measurement
from refpca.data.files.delimited import ALIGNED, is_run_of_numbers, split_lines

_WORD = re.compile(r"\S+")
_DELIMITED = re.compile(r'[\t,;|"]')
_QUOTED_THEN_BARE = re.compile(r'"[0-9]+"(?:[\s,;]+"[^"]*")*[\s,;]+[-.0-9]')


def are_quoted(lines: Sequence[str]) -> bool:
    """Whether each line begins with a whole number in quotes, while other numbers have none."""
    return bool(lines) and all(map(_QUOTED_THEN_BARE.match, lines))


@dataclass(frozen=True)
class PrintedTable:
    """Each value ends where its column's name does. What stands before them is one row name."""

    ends: list[int]

    @classmethod
    def of(cls, lines: Sequence[str]) -> "PrintedTable | None":
        """None unless the lines are such a table, and a row name has a space in it."""
        if len(lines) < 2 or not lines[0].startswith(" ") or _DELIMITED.search(lines[0]):
            return None
        above, *below = (cells for _, cells in split_lines(lines, ALIGNED))
        fits = {len(cells) - len(above) for cells in below} in ({0}, {1})
        if fits and not any(is_run_of_numbers(cell) for cells in below for cell in cells):
            return None  # wide gaps part every column, as pandas prints them
        header, *rows = lines
        table = cls([word.end() for word in _WORD.finditer(header)])
        starts = list(map(table._start_of_values, rows))
        if not all(starts) or any(map(is_measurement, header.split())):
            return None
        names = [row[:start].split() for row, start in zip(rows, starts, strict=True)]
        is_spaced = any(len(words) > 1 and not all(map(is_measurement, words)) for words in names)
        return table if is_spaced else None

    def _start_of_values(self, line: str) -> int | None:
        """None if the line has no name, or is not aligned."""
        words = list(_WORD.finditer(line))
        values = words[1:][-len(self.ends) :]
        return values[0].start() if [word.end() for word in values] == self.ends else None

    def quoted(self, line: str) -> str:
        """The line with its row name in quotes, so that spaces do not cut it."""
        if not (start := self._start_of_values(line)):
            return line
        name = line[:start].strip().replace('"', '""')
        return f'"{name}" {line[start:]}'
