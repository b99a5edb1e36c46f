"""Grades scores: of the fitted rows, with or without their axes, and of new rows."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from operator import mul

from refpca.checking.answer import Answer, Malformed, Vector
from refpca.checking.grading.measures import (
    PERCENT,
    Measure,
    columns_of,
    dots,
    norm,
    over,
    residual,
    worst,
)
from refpca.checking.grading.truth import Tolerance, Truth
from refpca.data.table import Table
from refpca.formulas import to_decimal

_ROWS_GRADED = 20_000  # of a repeated table


def _check_shape(name: str, scores: list[Vector], height: int, count: int) -> None:
    if len(scores) != height or len(scores[0]) < count:
        raise Malformed(f"{name} must have {height} rows, with an entry per component")


def _graded_rows(truth: Truth) -> range:
    return range(0, truth.n, 1 if truth.problem.repeat == 1 else truth.n // _ROWS_GRADED | 1)


def _doubt(index: int, truth: Truth, tolerance: Tolerance) -> Decimal:
    """The relative error allowed in a whitened variance, even where E swamps the eigenvalue."""
    value, most = truth.eigenvalue(index), max(PERCENT, 16 * truth.problem.arithmetic.u)
    if not value:
        return most
    error = tolerance.value + tolerance.score * (value * truth.mass_ratio).sqrt()
    return min(most, 4 * error / value)


def _masses(truth: Truth, count: int) -> Vector:
    weights = truth.problem.weights
    if weights:
        return [to_decimal(row[0]) for row in weights.fractions()]
    return [Decimal(truth.n) / count] * count


def variance(column: Sequence[Decimal], truth: Truth) -> Decimal:
    masses = _masses(truth, len(column))
    return sum(w * x * x for w, x in zip(masses, column, strict=True)) / truth.divisor


def _whitened_variances(
    name: str, columns: list[Vector], truth: Truth, tolerance: Tolerance
) -> Iterator[Measure]:
    """Each must be 1, or 0 for a null axis."""
    if truth.problem.whiten:
        ratios = (
            over(variance(column, truth) - bool(truth.eigenvalue(j)), _doubt(j, truth, tolerance))
            for j, column in enumerate(columns)
        )
        yield worst(f"variance of whitened {name}", ratios)


def _against_projections(
    name: str,
    columns: list[Vector],
    projections: list[Vector],
    allowed: Decimal,
    truth: Truth,
    tolerance: Tolerance,
) -> Measure:
    ratios = []
    for j, (given, true) in enumerate(zip(columns, projections, strict=False)):
        slack = Decimal(0)
        if truth.problem.whiten:
            deviation = truth.eigenvalue(j).sqrt()
            given = [x * deviation for x in given]
            slack = _doubt(j, truth, tolerance) * max(map(abs, true))
        error = max(abs(x - y) for x, y in zip(given, true, strict=True))
        ratios.append(over(error, allowed + slack))
    return worst(name, ratios)


def _allowed_for(table: Table, truth: Truth, tolerance: Tolerance) -> Decimal:
    return tolerance.score + tolerance.relative * max(map(norm, truth.analysed(table)))


def score_measures(
    name: str, scores: list[Vector], axes: list[Vector], truth: Truth, tolerance: Tolerance
) -> Iterator[Measure]:
    """Scores must be the projections on the answer's own axes."""
    _check_shape(name, scores, truth.n, len(axes))
    rows = _graded_rows(truth)
    columns = columns_of([scores[i] for i in rows])
    columns, padding = columns[: len(axes)], columns[len(axes) :]
    if padding and not truth.problem.whiten:  # for axes that were left out, as having no variance
        allowed = 2 * tolerance.value + 4 * truth.mass_ratio * tolerance.score**2
        yield worst(f"padding of {name}", (over(variance(t, truth), allowed) for t in padding))
    if axes:
        table = truth.fitted_rows(rows)
        # A row of little weight can lie as far out as a new row can.
        allowed = (
            _allowed_for(table, truth, tolerance) if truth.problem.weights else tolerance.score
        )
        true = truth.projections(axes, table)
        yield _against_projections(name, columns, true, allowed, truth, tolerance)
        yield from _whitened_variances(name, columns, truth, tolerance)


def lone_score_measures(
    name: str, scores: list[Vector], truth: Truth, tolerance: Tolerance
) -> Iterator[Measure]:
    """Without axes, a column t of scores must satisfy ZZ't/d = λt and t't/d = λ.

    If t = Zv + e for an axis v within its tolerance, the first is off by Z(Cv - λv) and by at
    most λ₁‖e‖. Rows are weighted throughout, and t is divided by sqrt(d).
    """
    _check_shape(name, scores, truth.n, 0)
    height = truth.n // truth.problem.repeat
    if not scores[0]:
        return
    columns = columns_of(scores[:height])
    yield from _whitened_variances(name, columns, truth, tolerance)
    if truth.problem.repeat > 1:
        pairs = (zip(scores[i], scores[i % height], strict=True) for i in _graded_rows(truth))
        least = truth.eigenvalue(len(columns) - 1) if truth.problem.whiten else 0
        unit = 1 / (Decimal(least).sqrt() or Decimal(1))
        errors = (max(abs(x - y) for x, y in own) for own in pairs)
        yield worst(f"{name} of equal rows", (over(e, 2 * tolerance.score * unit) for e in errors))
    roots = [(mass / truth.divisor).sqrt() for mass in _masses(truth, height)]
    values = list(map(truth.eigenvalue, range(len(columns))))
    if truth.problem.whiten:
        weighted = [list(map(mul, column, roots)) for column in columns]
        doubts = [_doubt(j, truth, tolerance) for j in range(len(columns))]
        overlaps = (
            max(
                over(x * (i != j), doubts[i] + doubts[j] + tolerance.orthogonality)
                for j, x in enumerate(row)
            )
            for i, row in enumerate(dots(weighted, weighted))
        )
        yield worst(f"correlation of whitened {name}", overlaps)
        # Each variance is graded above, so give each column the right one.
        factors = [
            (x / (variance(t, truth) or 1)).sqrt() for x, t in zip(values, columns, strict=True)
        ]
        columns = [[x * f for x in t] for t, f in zip(columns, factors, strict=True)]
    columns = [list(map(mul, column, roots)) for column in columns]
    rows = truth.analysed(truth.fitted_rows(range(height)))
    rows = [[x * root for x in row] for row, root in zip(rows, roots, strict=True)]
    largest, noise = truth.eigenvalue(0), 2 * tolerance.score * truth.mass_ratio.sqrt()
    images = dots(dots(columns, columns_of(rows)), rows)
    residuals = map(residual, images, values, columns)
    allowed = largest.sqrt() * tolerance.value + largest * noise
    yield worst(f"residuals of {name}", (over(error, allowed) for error in residuals))
    errors = (
        max(abs(x - values[i] * (i == j)) for j, x in enumerate(row))
        for i, row in enumerate(dots(columns, columns))
    )
    allowed = tolerance.value + largest * tolerance.orthogonality
    allowed += noise * (2 * largest.sqrt() + noise)
    yield worst(f"covariance of {name}", (over(error, allowed) for error in errors))


def new_row_measures(
    answer: Answer, axes: list[Vector], truth: Truth, tolerance: Tolerance
) -> Iterator[Measure]:
    """The fitted model must project new rows on its own axes, and map those scores back."""
    table = truth.problem.new_rows
    if table is None or answer.new_scores is None:
        if not (table or answer.new_scores or answer.new_reconstructed):
            return
        raise Malformed("new_rows in the request and new_scores in the answer go together")
    _check_shape("new_scores", answer.new_scores, table.height, len(axes))
    if not axes:
        return
    allowed = _allowed_for(table, truth, tolerance)
    true, columns = truth.projections(axes, table), columns_of(answer.new_scores)
    yield _against_projections("new_scores", columns, true, allowed, truth, tolerance)
    if (back := answer.new_reconstructed) is None:
        return
    if len(back) != table.height or len(back[0]) != truth.p:
        raise Malformed(f"new_reconstructed must have {table.height} rows of {truth.p} entries")
    errors = (
        max(abs((x - mean) / scale - y) for x, y in zip(given, right, strict=True))
        for given, right, mean, scale in zip(
            columns_of(back),
            dots(columns_of(axes), columns_of(true)),
            truth.mean,
            truth.scales,
            strict=True,
        )
    )
    allowed *= 1 + Decimal(len(axes)).sqrt()
    yield worst("new_reconstructed", (over(error, allowed) for error in errors), "column")
