"""Whether a row of numbers is an observation, or names or describes the columns.

A top row counts as data only if it resembles the rows below it. Nothing is decided against it here:
a row that fails makes the reader stop and ask.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from refpca.data.files.decimal_marks import roughly

_ROWS_COMPARED, _COLUMNS_COMPARED = 60, 60
_FEW_ROWS, _MANY_ROWS = 3, 10
_MARGIN, _MARGIN_OF_FEW_ROWS = 2, 5  # how many of its ranges a value may lie outside a column
_YEARS = range(1800, 2201)


def _shape(label: str) -> str:
    """Plot 26 and Site 862 have one shape, and so do all dates."""
    return re.sub(r"[0-9]+", "9", re.sub(r"[^\W\d]+", "a", label.strip()))


def _direction(values: Sequence[float]) -> int:
    """1 if they never fall, -1 if they never rise, and 0 if they do both or neither."""
    steps = {(b > a) - (b < a) for a, b in pairwise(values)} - {0}
    return steps.pop() if len(steps) == 1 else 0


def _reads_like_names(values: Sequence[float]) -> bool:
    """Years, pandas' 0, 1, or an even run such as items or wavelengths."""
    steps = {b - a for a, b in pairwise(values)}
    if not steps or 0 in steps or not all(value.is_integer() for value in values):
        return False
    if all(int(value) in _YEARS for value in values) and len(set(values)) == len(values):
        return True
    return len(steps) == 1 and (len(values) > 2 or list(values) == [0, 1])


class TopRow:
    """A row beside some of those below it. `numeric` and `text` are columns, from 0."""

    def __init__(
        self,
        cells: Sequence[str],
        below: Sequence[Sequence[str]],
        numeric: Sequence[int],
        text: Sequence[int],
    ) -> None:
        below, numeric = below[:_ROWS_COMPARED], numeric[:_COLUMNS_COMPARED]
        own = {j: value for j in numeric if (value := roughly(cells[j])) is not None}
        self.values, self.has_gaps = list(own.values()), len(own) < len(numeric)
        sizes = [[roughly(row[j]) for j in own] for row in below]
        self.rows = [[x for x in row if x is not None] for row in sizes]
        self.columns = [[x for x in column if x is not None] for column in zip(*sizes, strict=True)]
        self.labels = [(cells[j].strip(), [row[j].strip() for row in below]) for j in text]

    def label_fits(self) -> bool | None:
        """Whether its text is one of the classes below, or has their pattern; None for names."""
        verdicts = []
        for own, others in self.labels:
            shapes, counts = set(map(_shape, others)), Counter(others)
            if own.endswith(":") and not any(other.endswith(":") for other in others):
                return False
            if own and own in counts:
                verdicts.append(True)
            elif len(others) > 1 and all("9" in shape for shape in shapes):
                verdicts.append(_shape(own) in shapes or ("9" in _shape(own) and len(shapes) > 1))
            elif 0 < 2 * len(counts) <= len(others):
                verdicts.append(False)
        return any(verdicts) if verdicts else None

    @property
    def is_whole(self) -> bool:
        return all(value.is_integer() for value in self.values)

    def is_whole_above_fractions(self, least_columns: int) -> bool:
        def fractional(values: Sequence[float]) -> bool:
            return 3 * sum(not x.is_integer() for x in values) > 2 * len(values)

        if not self.is_whole or not all(any(not x.is_integer() for x in r) for r in self.rows):
            return False
        return sum(map(fractional, self.columns)) >= min(least_columns, len(self.values))

    @property
    def is_out_of_range(self) -> bool:
        """In most columns. The fewer the rows, the less their range says."""
        margin = _MARGIN if len(self.rows) >= _MANY_ROWS else _MARGIN_OF_FEW_ROWS
        far = sum(
            max(min(column) - x, x - max(column)) > margin * (max(column) - min(column)) > 0
            for x, column in zip(self.values, self.columns, strict=True)
            if len(column) >= _FEW_ROWS
        )
        return 2 * far > len(self.values)

    @property
    def runs_alone(self) -> bool:
        """Whether it rises or falls throughout, as most rows below do not."""
        direction = _direction(self.values)
        alike = sum(_direction(row) == direction for row in self.rows)
        return bool(direction) and len(set(self.values)) > 2 and 2 * alike < len(self.rows)

    @property
    def is_round(self) -> bool:
        """Whether it is written shorter than the rows below, as doses and times are."""

        def length(row: Sequence[float]) -> int:
            return sum(len(f"{abs(x):.12g}") for x in row)

        return self.is_whole or all(length(self.values) < length(row) for row in self.rows)

    def may_be_names(self) -> bool:
        """For a file that has no other header."""
        fits = self.label_fits()
        if fits is not None or self.has_gaps:
            return fits is False
        if _reads_like_names(self.values) and not any(map(_reads_like_names, self.rows[:5])):
            return True
        are_distinct = len(set(self.values)) == len(self.values)
        if self.labels and are_distinct and (self.is_whole or self.runs_alone):
            return True
        return (
            self.is_out_of_range
            or (are_distinct and self.is_whole_above_fractions(2))
            or (self.runs_alone and self.is_round and len(self.values) > 3)
        )

    def may_describe_columns(self) -> bool:
        """For a row below a header, where the presumption is that it is data."""
        fits = self.label_fits()
        if fits or not self.values:
            return False
        if any(own.endswith(":") for own, _ in self.labels) and fits is False:
            return True
        if len(self.rows) < _FEW_ROWS:
            return False
        if fits is False and any("9" in _shape(others[0]) for _, others in self.labels):
            return self.is_whole or self.is_out_of_range or self.runs_alone
        if len(set(self.values)) == 1:
            return False  # a baseline, such as time 0
        return (self.is_out_of_range and (self.runs_alone or bool(self.labels))) or (
            len(self.values) > 2 and self.is_whole_above_fractions(3)
        )
