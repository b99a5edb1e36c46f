"""The sums that determine a PCA. They are exact, so any split of the rows merges to the same."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from math import lcm
from operator import add, mul
from typing import Any

from refpca.data.observations import Observations, observations, observed_means
from refpca.data.table import (
    Data,
    Table,
    TableSource,
    cell_chunks,
    check_aligned,
    column_names,
    is_dask,
    is_listing,
    no_rows,
    unwrapped,
)
from refpca.engine.integers.backends import gram, product
from refpca.engine.integers.product import Matrix, dot, transpose
from refpca.errors import CellError, InputError
from refpca.saving import Savable

MAX_SIDE = 2_000
MOST_CELLS_KEPT = 100_000


def check_side(side: int) -> None:
    if side > MAX_SIDE:
        raise InputError(
            f"the smaller dimension is beyond the limit of {MAX_SIDE:,}; use fewer rows or columns"
        )


@dataclass(frozen=True)
class Sums:
    """For rows x with weights w: sum w, sum w x and sum w x x', as integers.

    Each is over `weight_denominator` times the denominators of the columns involved.
    """

    weight: int
    first: list[int]
    second: Matrix
    denominators: list[int]
    weight_denominator: int

    @classmethod
    def of(cls, table: Table, weights: Table) -> "Sums":
        check_side(table.width)
        (masses,), (bottom,) = weights.columns, weights.denominators
        if set(masses) == {1}:
            weighted, second = table.columns, gram(table.columns)
        else:
            weighted = [list(map(mul, column, masses)) for column in table.columns]
            second = product(weighted, transpose(table.columns))
        return cls(sum(masses), list(map(sum, weighted)), second, table.denominators, bottom)

    def _over(self, denominators: list[int], weight_denominator: int) -> "Sums":
        if (denominators, weight_denominator) == (self.denominators, self.weight_denominator):
            return self
        mass = weight_denominator // self.weight_denominator
        factors = [new // old for new, old in zip(denominators, self.denominators, strict=True)]
        first = [mass * f * x for f, x in zip(factors, self.first, strict=True)]
        second = [
            [mass * f * x for x in map(mul, row, factors)]
            for f, row in zip(factors, self.second, strict=True)
        ]
        return Sums(self.weight * mass, first, second, denominators, weight_denominator)

    def __add__(self, other: "Sums") -> "Sums":
        denominators = list(map(lcm, self.denominators, other.denominators))
        bottom = lcm(self.weight_denominator, other.weight_denominator)
        a, b = self._over(denominators, bottom), other._over(denominators, bottom)
        second = [list(map(add, x, y)) for x, y in zip(a.second, b.second, strict=True)]
        first = list(map(add, a.first, b.first))
        return Sums(a.weight + b.weight, first, second, denominators, bottom)


@dataclass(frozen=True)
class Rows:
    """The rows themselves: less to hold than their sums while there are fewer than columns."""

    table: Table
    weights: Table


@dataclass
class RowKeeper:
    """Keeps the rows that a certificate would need, unless they are too many."""

    parts: list[tuple[Table, Table | None]] = field(default_factory=list)
    cells: int = 0
    source: TableSource | None = None

    def add(self, table: Table, weights: Table | None) -> None:
        self.cells += table.height * table.width
        self.parts = [*self.parts, (table, weights)] if self.cells <= MOST_CELLS_KEPT else []


@dataclass(frozen=True, repr=False)
class Moments(Savable):
    """All that `pca` needs to know of some rows. Merge with `+`, then pass to `pca`.

    >>> both = Moments.of([[0, 0], [2, 4]]) + Moments.of([[4, 5]])
    >>> both.n_observations, both.mean
    (3, (Fraction(2, 1), Fraction(3, 1)))
    """

    held: Sums | Rows
    n_observations: int
    weighted: bool = False
    variables: tuple[str, ...] | None = None
    dropped: int = 0

    @classmethod
    def of(
        cls, rows: Data, weights: Iterable[Any] | None = None, missing: str = "raise"
    ) -> "Moments":
        """Read rows once, in bounded memory. `missing="drop"` leaves out incomplete rows."""
        return read_moments(rows, weights, missing)

    @classmethod
    def of_table(cls, table: Table, weights: Table | None = None) -> "Moments":
        masses = weights or Table.ones(table.height)
        return cls(_compact(Rows(table, masses)), table.height, weights is not None, table.names)

    @property
    def width(self) -> int:
        held = self.held
        return len(held.first) if isinstance(held, Sums) else held.table.width

    def __add__(self, other: "Moments") -> "Moments":
        if self.width != other.width or self.variables != other.variables:
            raise InputError("the parts have different columns; give each the same, in one order")
        a, b = self.held, other.held
        if isinstance(a, Rows) and isinstance(b, Rows):
            held = _compact(
                Rows(Table.stack([a.table, b.table]), Table.stack([a.weights, b.weights]))
            )
        else:
            held = _sums(a) + _sums(b)
        count = self.n_observations + other.n_observations
        weighted = self.weighted or other.weighted
        return Moments(held, count, weighted, self.variables, self.dropped + other.dropped)

    def __repr__(self) -> str:
        return f"<Moments of {self.n_observations} rows and {self.width} columns>"

    @cached_property
    def total_weight(self) -> Fraction:
        held = self.held
        if isinstance(held, Sums):
            return Fraction(held.weight, held.weight_denominator)
        return Fraction(sum(held.weights.columns[0]), held.weights.denominators[0])

    @cached_property
    def mean(self) -> tuple[Fraction, ...]:
        if not self.total_weight:
            raise InputError("every weight is 0; give at least one row a positive weight")
        held = self.held
        if isinstance(held, Sums):
            mass, totals, bottoms = held.weight, held.first, held.denominators
        else:
            masses, bottoms = held.weights.columns[0], held.table.denominators
            mass, totals = sum(masses), [dot(masses, column) for column in held.table.columns]
        return tuple(Fraction(x, mass * q) for x, q in zip(totals, bottoms, strict=True))


def _sums(held: Sums | Rows) -> Sums:
    return held if isinstance(held, Sums) else Sums.of(held.table, held.weights)


def _compact(rows: Rows) -> Sums | Rows:
    check_side(min(rows.table.height, rows.table.width))
    return rows if rows.table.height < rows.table.width else _sums(rows)


def read_moments(
    rows: Data, weights: Iterable[Any] | None, missing: str, keeper: RowKeeper | None = None
) -> Moments:
    if isinstance(rows, TableSource):
        if weights is not None or missing != "raise":
            raise InputError("for a file, give weights and missing to refpca.read")
        if keeper:
            keeper.source = rows
        moments: Moments = rows.moments
        return moments
    total, dropped = moments_and_dropped(rows, weights, missing, keeper)
    if total is None:
        raise no_rows()
    return replace(total, dropped=dropped)


def moments_and_dropped(
    rows: Data, weights: Iterable[Any] | None, missing: str, keeper: RowKeeper | None = None
) -> tuple[Moments | None, int]:
    """The moments, unless no row is left, and the number of rows dropped."""
    if missing not in ("raise", "drop"):
        raise InputError(
            'missing must be "raise" or "drop", or for pca "mean"; to fit around the gaps, use '
            "pca_with_gaps"
        )
    tally = [0]
    parts = observed(rows, weights, missing, tally)
    total = _merged(parts, column_names(rows), keeper)
    return total, tally[0] - (total.n_observations if total else 0)


def mean_filled(
    rows: Data, weights: Iterable[Any] | None, keeper: RowKeeper
) -> tuple[Moments, list[Fraction], int]:
    """The moments once each gap holds its column's mean; those means; and the number of gaps."""
    if isinstance(rows, TableSource | Moments):
        raise InputError('missing="mean" needs the rows; for a file, give it to refpca.read')
    names, parts = column_names(rows), list(observed(rows, weights, "mean", [0]))
    if not parts:
        raise no_rows()
    places = [f"{j} (counting from 0)" for j in range(parts[0].table.width)]
    means, gaps = observed_means(parts, names or places)
    total = _merged((part.filled(dict(enumerate(means))) for part in parts), names, keeper)
    assert total
    return total, means, gaps


def _merged(
    parts: Iterable[Observations], names: tuple[str, ...] | None, keeper: RowKeeper | None
) -> Moments | None:
    total = None
    for part in parts:
        own = Moments.of_table(part.table, part.weights)
        total = total + own if total else own
        if keeper:
            keeper.add(part.table, part.weights)
    return total and replace(total, variables=names)


def observed(
    data: Data,
    weights: Iterable[Any] | None,
    missing: str,
    tally: list[int],
    width: int | None = None,
) -> Iterator[Observations]:
    """Successive chunks, read exactly. tally[0] counts the rows read."""
    check_aligned(weights, data, "index", "weights")
    weights = unwrapped(weights)
    if is_dask(weights):
        raise InputError(
            'Dask weights go only with Dask rows, without uncertainty or missing="mean"; '
            "otherwise compute the weights"
        )
    if weights is not None and not is_listing(weights):
        raise InputError("weights must be a sequence with one number per row")
    weights = None if weights is None else iter(weights)
    mismatch = InputError("the numbers of weights and of rows differ; give one weight per row")
    for rows in cell_chunks(data, width):
        start = tally[0]
        tally[0] += len(rows)
        masses = None if weights is None else list(islice(weights, len(rows)))
        if masses is not None and len(masses) != len(rows):
            raise mismatch
        columns = [*zip(*rows, strict=True), *([] if masses is None else [masses])]
        try:
            found = observations(columns, masses is not None, missing)
        except CellError as error:
            if error.column == len(rows[0]):
                raise InputError(f"weights[{start + error.row}]: {error.problem}") from None
            raise CellError(error.problem, start + error.row, error.column) from None
        if found:
            yield found
    if weights is not None and list(islice(weights, 1)):
        raise mismatch
