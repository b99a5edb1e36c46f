"""What becomes of missing values and weights, whether the cells come from Python or a file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import Any

from refpca.data.cells import is_missing
from refpca.data.table import Table
from refpca.engine.integers.product import dot
from refpca.errors import CellError, InputError


@dataclass(frozen=True)
class Observations:
    table: Table
    weights: Table | None
    kept: Sequence[int]
    """The rows that were not dropped."""
    gaps: list[tuple[int, int]]
    """The row and column of each missing cell that the table holds as 0."""

    def filled(self, fills: Mapping[int, Fraction]) -> "Observations":
        """With each column's fill in the place of its gaps."""
        bottoms = list(self.table.denominators)
        for j in {j for _, j in self.gaps if j in fills}:
            bottoms[j] = lcm(bottoms[j], fills[j].denominator)
        columns = list(map(list, self.table.over(bottoms)))
        for i, j in self.gaps:
            columns[j][i] = int(fills.get(j, 0) * bottoms[j])
        return Observations(Table(columns, bottoms), self.weights, self.kept, [])


def observed_means(parts: Iterable[Any], names: Sequence[str]) -> tuple[list[Fraction], int]:
    """Each column's weighted mean over the cells that it has; and the number of gaps."""
    totals, masses, gaps = [Fraction(0)] * len(names), [Fraction(0)] * len(names), 0
    for part in parts:
        table, own = part.table, part.weights
        weights, unit = (own.columns[0], own.denominators[0]) if own else ([1] * table.height, 1)
        present = [sum(weights)] * table.width
        for i, j in part.gaps:
            present[j] -= weights[i]
        for j, column in enumerate(table.columns):
            totals[j] += Fraction(dot(weights, column), unit * table.denominators[j])
            masses[j] += Fraction(present[j], unit)
        gaps += len(part.gaps)
    if not all(masses):
        name = names[masses.index(Fraction(0))]
        raise InputError(f"column {name} has no value to take a mean of; leave it out")
    return [total / mass for total, mass in zip(totals, masses, strict=True)], gaps


def observations(
    columns: Sequence[Sequence[Any]], is_weighted: bool, missing: str, dtype: str | None = None
) -> Observations | None:
    """Read columns of cells, of which the last may be weights. None if no row is left.

    With `missing` as "drop" a row with a gap is left out, with "iterate" or "mean" the gap is
    listed, and otherwise it is an error. A `CellError` gives its place among the cells as given.
    """
    width, gaps = len(columns) - is_weighted, []
    kept: Sequence[int] = range(len(columns[0]))
    if missing == "drop":
        incomplete = {i for column in columns for i, cell in enumerate(column) if is_missing(cell)}
        kept = [i for i in kept if i not in incomplete]
        columns = [[column[i] for i in kept] for column in columns] if incomplete else columns
    elif missing in ("iterate", "mean"):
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
