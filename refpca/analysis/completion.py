"""Fills a table's gaps by regularised iterative PCA. Not certified.

The model of a table is its PCA with component k shrunk by (lambda_k - noise) / lambda_k, where the
noise is the mean of the discarded eigenvalues. We look for gaps that equal their own model. Plain
least squares has no such factor, and often no minimum: it can lower its error for ever by sending
a gap to infinity. A cell of weight w, with 1 for the heaviest, is 1 - w of a gap.

Copying the model into the gaps crawls where a column in large units has some. So each step holds
the axes still, and solves for the scores at which each row agrees with its model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from refpca.analysis.covariance import covariance_of
from refpca.analysis.options import DEFAULT_MAX_BITS
from refpca.data.moments import Moments
from refpca.data.table import Table
from refpca.engine.bounds.rounding import bits_for, settle
from refpca.engine.eigensystem import Eigensystem
from refpca.engine.integers.backends import product
from refpca.engine.integers.product import Matrix, largest
from refpca.formulas import Dense, to_decimal
from refpca.progress import track
from refpca.textbook.alternating import solve
from refpca.textbook.iteration import Iteration, iterating

_GUARD_BITS = 24
_JUST_OVER_ONE = Decimal("1.000000000001")  # keeps a row with no known cell solvable


@dataclass(frozen=True)
class Completion:
    """Columns of integers, in the units of those given."""

    filled: Matrix
    model: Matrix
    change: int
    """The most that a cell moved in the last step."""
    converged: bool
    steps: int


class _Model:
    """`axes` has a row per variable. `columns` is the model's value for each cell."""

    def __init__(self, columns: Matrix, keep: int, center: bool, bits: int) -> None:
        height, width = len(columns[0]), len(columns)
        means = [sum(column) // height * center for column in columns]
        centred = [[x - mean for x in column] for column, mean in zip(columns, means, strict=True)]
        moments = Moments.of_table(Table(centred, [1] * width))
        scatter = covariance_of(moments, False, False, Fraction(1))
        system = Eigensystem(scatter.matrix, bits, DEFAULT_MAX_BITS, None, keep)
        kept = [system.value(k, bits).low for k in range(keep)]
        discarded = min(width, height - center) - keep
        noise = abs(scatter.trace - sum(kept)) / discarded if discarded > 0 else 0
        self.factors = [to_decimal(1 - noise / x) if x > noise else Decimal(0) for x in kept]
        found = settle(lambda b: system.vectors(keep, b), bits, DEFAULT_MAX_BITS, "the components")
        unit = to_decimal(found.unit)
        self.axes = [[x * unit for x in row] for row in found.T.rows]
        multipliers = [factor * unit for factor in self.factors]
        rows = zip(product(found.rows, centred), multipliers, strict=True)
        scores = [[int(x * multiplier) for x in row] for row, multiplier in rows]
        top, bottom = found.unit.as_integer_ratio()
        pairs = zip(product(found.T.rows, scores), means, strict=True)
        self.columns = [[mean + x * top // bottom for x in row] for row, mean in pairs]

    def moves(
        self, freedoms: dict[int, Decimal], plain: dict[int, Decimal], iteration: Iteration
    ) -> dict[int, int]:
        """How far a row's cells move in the end, if copying the model would move them by `plain`.

        With shrinking factors F, axes V and freedoms D, a move d changes the scores by F V'd, and
        so asks for the further move D V F V'd. The total change t has (I - F V'DV) t = F V'plain.
        """
        axes, span = self.axes, range(len(self.factors))
        system = Dense.of(
            [
                (k == m) * _JUST_OVER_ONE
                - factor * sum(axes[j][k] * freedom * axes[j][m] for j, freedom in freedoms.items())
                for m in span
            ]
            for k, factor in enumerate(self.factors)
        )
        pull = (self.factors[k] * sum(axes[j][k] * d for j, d in plain.items()) for k in span)
        change = solve(system, Dense.column(pull), iteration).entries
        return {
            j: int(plain[j] + freedom * sum(axes[j][k] * change[k] for k in span))
            for j, freedom in freedoms.items()
        }


def complete(
    columns: Matrix,
    weights: Sequence[Sequence[Fraction]],
    keep: int,
    center: bool,
    digits: int,
    max_steps: int,
) -> Completion:
    """Iterate until the gaps, which hold a first guess, stand still to so many digits.

    `weights` has a row per observation.
    """
    heaviest, bits = max(map(max, weights)), bits_for(digits)
    tolerance, filled = largest(columns) >> bits, [list(column) for column in columns]
    with iterating(digits // 2 + 1, 0, max_steps) as iteration:
        # For each row that has any, its cells that are partly or wholly gaps.
        rows = {
            i: {j: to_decimal(1 - w / heaviest) for j, w in enumerate(row) if w != heaviest}
            for i, row in enumerate(weights)
            if min(row) != heaviest
        }
        steps = 0
        for _ in track(range(max_steps), "filling"):
            model, change, steps = _Model(filled, keep, center, bits + _GUARD_BITS), 0, steps + 1
            for i, freedoms in rows.items():
                plain = {
                    j: columns[j][i]
                    - filled[j][i]
                    + freedom * (model.columns[j][i] - columns[j][i])
                    for j, freedom in freedoms.items()
                }
                for j, move in model.moves(freedoms, plain, iteration).items():
                    filled[j][i] += move
                    change = max(change, abs(move))
            if change <= tolerance:
                break
    return Completion(filled, model.columns, change, change <= tolerance, steps)
