"""What becomes of missing values and weights, whether the cells come from Python or a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from refpca.data.cells import is_missing
from refpca.data.table import Table
from refpca.errors import CellError


@dataclass(frozen=True)
class Observations:
    table: Table
    weights: Table | None
    kept: Sequence[int]
    """The rows that were not dropped."""
    gaps: list[tuple[int, int]]
    """The row and column of each missing cell that the table holds as 0."""


def observations(
    columns: Sequence[Sequence[Any]], is_weighted: bool, missing: str, dtype: str | None = None
) -> Observations | None:
    """Read columns of cells, of which the last may be weights. None if no row is left.

    With `missing` as "drop" a row with a gap is left out, with "iterate" the gap is listed, and
    otherwise it is an error. A `CellError` gives its place among the cells as they were given.
    """
    width, gaps = len(columns) - is_weighted, []
    kept: Sequence[int] = range(len(columns[0]))
    if missing == "drop":
        incomplete = {i for column in columns for i, cell in enumerate(column) if is_missing(cell)}
        kept = [i for i in kept if i not in incomplete]
        columns = [[column[i] for i in kept] for column in columns] if incomplete else columns
    elif missing == "iterate":
        columns = list(map(list, columns))
        gaps = [(i, j) for j in range(width) for i in kept if is_missing(columns[j][i])]
        for i, j in gaps:
            columns[j][i] = "0"  # type: ignore[index]
    if not kept:
        return None
    try:
        both = Table.from_cells(columns, dtype)
    except CellError as error:
        raise CellError(error.problem, kept[error.row], error.column) from None
    if not is_weighted:
        return Observations(both, None, kept, gaps)
    if (lightest := min(both.columns[-1])) < 0:
        row = kept[both.columns[-1].index(lightest)]
        raise CellError("the weight is negative; use weights of 0 or more", row, width)
    weights = Table(both.columns[-1:], both.denominators[-1:])
    return Observations(Table(both.columns[:-1], both.denominators[:-1]), weights, kept, gaps)
