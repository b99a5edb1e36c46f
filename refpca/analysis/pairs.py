"""Pair-weighted PCA: the axes that maximise a weighted sum of squared distances.

The matrix is Ce = sum over pairs of e_lq (x_l - x_q)(x_l - x_q)'. It has no divisor.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import isqrt, lcm
from operator import add, mul
from typing import Any

from refpca.analysis.covariance import Covariance, Scatter, symmetric_entries
from refpca.analysis.options import whole_number
from refpca.data.cells import exact, is_missing
from refpca.data.floats import reading_floats, reading_numbers
from refpca.data.moments import Sums, check_side
from refpca.data.table import Data, Table
from refpca.engine.integers.backends import product
from refpca.engine.integers.product import Matrix, dot, transpose
from refpca.errors import InputError
from refpca.progress import track

MAX_ROBUST_ROWS = 20_000
_ROWS_AT_ONCE = 24


@dataclass(frozen=True)
class ClassWeights:
    """One weight for pairs within a class and another for pairs between classes."""

    labels: Iterable[Hashable]
    within: Any = 1
    between: Any = 2


@dataclass(frozen=True)
class RobustWeights:
    """1 / distance after any scaling, rounded half to even to `digits` significant digits.

    The result is proved for those rounded weights. Coincident points get weight 0.
    """

    digits: int = 30


PairWeights = ClassWeights | RobustWeights


def pair_weighted(
    table: Table, plain: Covariance, weights: PairWeights | Data, floats: str
) -> Covariance:
    check_side(table.width)
    if isinstance(weights, ClassWeights):
        within, between = reading_numbers([weights.within, weights.between], floats)
        core, unit = _by_class(table, ClassWeights(weights.labels, within, between))
    elif isinstance(weights, RobustWeights):
        rounded = _RoundedReciprocals(table, plain.squared_scales, weights.digits)
        core, unit = _by_pair(table, rounded.rows()), rounded.unit
    else:
        core, unit = _by_matrix(table, reading_floats(weights, floats))
    scatter = Scatter(core, table.denominators, unit)
    matrix = scatter.scaled(plain.squared_scales)
    return replace(plain, matrix=matrix, variances=scatter.diagonal(), divisor=None, whitens=False)


def _all_pairs(table: Table) -> Matrix:
    """Ce for unit weights, which is n times the centred sums of squares and products."""
    sums = Sums.of(table, Table.ones(table.height))
    return Scatter.of(sums, True, Fraction(1)).core


def _by_class(table: Table, weights: ClassWeights) -> tuple[Matrix, Fraction]:
    within, between = exact(weights.within, "within"), exact(weights.between, "between")
    labels = list(weights.labels)
    if min(within, between) < 0:
        raise InputError("a class weight is negative; use weights of 0 or more")
    if len(labels) != table.height:
        raise InputError(f"{len(labels)} class labels for {table.height} rows; give one per row")
    members = defaultdict(list)
    for i, label in enumerate(labels):
        if label is None or label == "" or (not isinstance(label, str) and is_missing(label)):
            raise InputError(f"row {i} (counting from 0) has no class; give it one or leave it out")
        members[label].append(i)
    bottom = lcm(within.denominator, between.denominator)
    core = [[int(between * bottom) * x for x in row] for row in _all_pairs(table)]
    excess = int((within - between) * bottom)
    for rows in members.values():
        if len(rows) > 1:
            own = _all_pairs(table.take_rows(rows))
            core = [
                [x + excess * y for x, y in zip(a, b, strict=True)]
                for a, b in zip(core, own, strict=True)
            ]
    return core, Fraction(1, bottom)


def _by_matrix(table: Table, weights: Data) -> tuple[Matrix, Fraction]:
    try:
        rows, unit = symmetric_entries(weights, None)
    except InputError as error:
        raise InputError(f"pair weights: {error}") from None
    if len(rows) != table.height:
        raise InputError(f"pair weights: give a {table.height} x {table.height} matrix")
    for i, row in enumerate(rows):
        if min(row) < 0:
            raise InputError(
                f"pair weights: entry ({i}, {row.index(min(row))}), counting from 0, is negative; "
                "use weights of 0 or more"
            )
    starts = range(0, len(rows), _ROWS_AT_ONCE)
    blocks = ([row[start:] for row in rows[start : start + _ROWS_AT_ONCE]] for start in starts)
    return _by_pair(table, blocks), unit


def _by_pair(table: Table, blocks: Iterable[Matrix]) -> Matrix:
    """X'(diag(E1) - E) X. Each block holds some rows of E, from their own first column on."""
    rows = transpose(table.columns)
    degrees, pulls, start = [0] * len(rows), [], 0
    for block in blocks:
        upper = [[0] * (k + 1) + row[k + 1 :] for k, row in enumerate(block)]
        degrees[start:] = map(add, degrees[start:], map(sum, zip(*upper, strict=True)))
        for k, row in enumerate(upper):
            degrees[start + k] += sum(row)
        pulls += product(upper, rows[start:])
        start += len(block)
    cross = product(table.columns, pulls)
    own = product([list(map(mul, column, degrees)) for column in table.columns], rows)
    return [[x - cross[i][j] - cross[j][i] for j, x in enumerate(row)] for i, row in enumerate(own)]


class _RoundedReciprocals:
    """The robust weights as integer multiples of `unit`, a few rows at a time."""

    def __init__(self, table: Table, squares: Sequence[Fraction] | None, digits: int) -> None:
        digits = whole_number(digits, "the digits of the robust weights", 1, 10_000)
        if table.height > MAX_ROBUST_ROWS:
            raise InputError(
                f"robust weights are limited to {MAX_ROBUST_ROWS:,} rows; take a sample"
            )
        scales = squares or [Fraction(1)] * table.width
        metric = [1 / (q * q * s) for q, s in zip(table.denominators, scales, strict=True)]
        # A squared distance is d / bottom for an integer d, so its weight is sqrt(bottom / d).
        bottom = lcm(*(factor.denominator for factor in metric))
        self.table = table
        self.factors = [int(factor * bottom) for factor in metric]
        ranges = [(max(column) - min(column)) ** 2 for column in table.columns]
        # Multiplied by 10^places, even the least weight has `digits` digits before the point.
        most, least = dot(ranges, self.factors) or 1, 100 ** (digits - 1)
        places = ((most * least).bit_length() - bottom.bit_length()) * 151 // 1000 + 2
        self.unit = Fraction(10) ** -places
        # Level k serves the d up to limit k, whose weights have at least k digits to spare.
        self.limits: list[int] = []
        self.levels: list[tuple[int, int, int]] = []
        spare, square = 0, bottom / self.unit**2
        while square >= least:
            self.limits.insert(0, square // least)
            self.levels.insert(0, (4 * square.numerator, square.denominator, 10**spare))
            spare, square = spare + 1, square / 100

    def weight(self, square: int) -> int:
        if not square:
            return 0
        top, bottom, factor = self.levels[bisect_left(self.limits, square)]
        quotient, remainder = divmod(top, bottom * square)
        doubled = isqrt(quotient)
        if doubled & 3 == 1 and not remainder and doubled * doubled == quotient:
            return (doubled >> 1) * factor  # exactly half way, above an even number
        return (doubled + 1 >> 1) * factor

    def rows(self) -> Iterator[Matrix]:
        rows = transpose(self.table.columns)
        scaled = [list(map(mul, row, self.factors)) for row in rows]
        norms, weight = list(map(dot, rows, scaled)), self.weight
        for start in track(range(0, len(rows), _ROWS_AT_ONCE), "weighing pairs"):
            later = [column[start:] for column in self.table.columns]
            dots = product(scaled[start : start + _ROWS_AT_ONCE], later)
            yield [
                [weight(own + other - 2 * x) for x, other in zip(row, norms[start:], strict=True)]
                for row, own in zip(dots, norms[start:], strict=False)
            ]
