"""Fits that reach only a stationary point: gaps, weighted cells and tensors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from decimal import Decimal
from fractions import Fraction
from math import floor, prod
from typing import Any

from refpca import formulas as f
from refpca.analysis.completion import complete
from refpca.analysis.covariance import Scale, checked_center, squared_scales, variable_names
from refpca.analysis.options import DEFAULT_DIGITS, whole_number
from refpca.analysis.pca import pca
from refpca.data.cells import exact, is_missing
from refpca.data.table import Data, cell_chunks, check_aligned, column_names, no_rows
from refpca.engine.bounds.rounded import brief, decimal_context, decimal_text
from refpca.engine.bounds.rounding import bits_for
from refpca.errors import InputError, Undecided
from refpca.formulas import Dense, to_decimal
from refpca.messages import counted, numbered, printable
from refpca.output.document import Block, Grid, Heading, Paragraph
from refpca.output.printable import FORMAT_VERSION, Printable
from refpca.saving import Savable
from refpca.textbook import tensor_terms, weighted_alternating_fit
from refpca.textbook.iteration import MAX_STEPS, norm, working_precision
from refpca.textbook.tensors import kronecker, unfold

Numbers = tuple[Decimal, ...]
_MAX_DIGITS, _MAX_STEPS_ALLOWED, _MAX_TERMS = 2_000, 10**9, 10_000
_RUNAWAY = 2  # times a column's observed variance
_SPARE_BITS, _START_DIGITS, _RESIDUAL_DIGITS = 64, 12, 3


@dataclass(frozen=True, repr=False, eq=False)
class UncertifiedFit(Printable, Savable):
    """The end of an iteration. No digit is proved, and a better fit may exist."""

    digits: int
    objective: Decimal
    """Half the weighted sum of squared residuals."""
    stationarity: Decimal
    """The norm of the objective's gradient in unit factors, relative to that of the data.

    For a regularised fit, the most that the last step moved a cell, relative to the largest.
    """
    converged: bool
    steps: int

    def _text(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return [self._text(item) for item in value]
        return decimal_text(value, self.digits) if isinstance(value, Decimal) else value

    def _residual_text(self) -> str:
        return f"{self.stationarity:.2e}" if self.stationarity else "0"

    def to_dict(self) -> dict[str, Any]:
        values = {field.name: self._text(getattr(self, field.name)) for field in fields(self)}
        values["stationarity"] = self._residual_text()
        return {"format_version": FORMAT_VERSION, "certified": False, **values}

    def blocks(self) -> Iterator[Block]:
        outcome = "converged" if self.converged else "did NOT converge"
        yield Paragraph(
            f"Not certified: an iteration towards a local optimum, which {outcome} in "
            f"{counted(self.steps, 'step')}. No digit is proved."
        )
        residual = "stationarity residual", self._residual_text()
        yield Grid(["", "value"], [("objective", self._text(self.objective)), residual])


@dataclass(frozen=True, repr=False, eq=False)
class GapFit(UncertifiedFit):
    """A low-rank model of a table.

    Eigenvalues, components and scores are those of the table with its gaps filled from the model,
    or without regularisation those of the model itself.
    """

    variables: tuple[str, ...]
    mean: Numbers
    scale: Numbers | None
    eigenvalues: Numbers
    components: tuple[Numbers, ...]
    scores: tuple[Numbers, ...]
    fitted: tuple[Numbers, ...]
    """The model's value for every cell, gaps included, in the units of the data."""

    def as_grid(self) -> Grid:
        names = numbered("PC", len(self.components))
        rows = zip(names, self.eigenvalues, self.components, strict=True)
        body = [[name, *self._text((value, *axis))] for name, value, axis in rows]
        return Grid(["uncertified component", "eigenvalue", *self.variables], body)

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        names = numbered("PC", len(self.components))
        yield Heading("Variance")
        yield Grid(["", "eigenvalue"], zip(names, self._text(self.eigenvalues), strict=True))
        yield Heading("Mean and components")
        columns = self._text((self.mean, *self.components))
        yield Grid(["", "mean", *names], zip(self.variables, *columns, strict=True))


@dataclass(frozen=True, repr=False, eq=False)
class TensorFit(UncertifiedFit):
    """mean + the sum over terms t of weights[t] times the outer product of factors[t]."""

    shape: tuple[int, ...]
    mean: Numbers
    """Over the first index, flattened with the last index running fastest."""
    weights: Numbers
    factors: tuple[tuple[Numbers, ...], ...]
    """Unit vectors, one per index. The first holds the observations' scores."""

    def as_grid(self) -> Grid:
        rows = [
            [str(t), str(index), str(position), *self._text((weight, entry))]
            for t, (weight, term) in enumerate(zip(self.weights, self.factors, strict=True), 1)
            for index, factor in enumerate(term)
            for position, entry in enumerate(factor)
        ]
        return Grid(["uncertified term", "index", "position", "weight", "entry"], rows, 3)

    def blocks(self) -> Iterator[Block]:
        yield from super().blocks()
        names = numbered("term ", len(self.weights))
        yield Heading("Weights")
        yield Grid(["", "weight"], zip(names, self._text(self.weights), strict=True))
        for index, size in enumerate(self.shape):
            yield Heading(f"Factors of index {index}")
            columns = [self._text(term[index]) for term in self.factors]
            yield Grid(["", *names], zip(numbered("", size), *columns, strict=True))


def _rounded(values: Iterable[Decimal], digits: int) -> Numbers:
    context = decimal_context(digits)
    return tuple(context.plus(value) if value else Decimal(0) for value in values)


def _observed(rows: Data, cell_weights: Data | None) -> tuple[Dense, Dense]:
    """The table with 0 in its gaps, and the weight of each cell."""
    cells = [row for chunk in cell_chunks(rows) for row in chunk]
    if not cells:
        raise no_rows()
    X = Dense.exact([[0 if is_missing(cell) else cell for cell in row] for row in cells])
    W = Dense.of([Fraction(not is_missing(cell)) for cell in row] for row in cells)
    if cell_weights is not None:
        given = Dense.exact(cell_weights)
        if given.shape != X.shape or min(given.entries) < 0:
            raise InputError("cell weights must have the table's shape and be 0 or more")
        W = W.multiply_elementwise(given)
    return X, W


def _observed_moments(
    X: Dense, W: Dense, names: Sequence[str], center: bool, ddof: Fraction
) -> tuple[list[Fraction], list[Fraction]]:
    """The mean and the variance of each column, over the cells that have any weight."""
    means, variances, least = [], [], max(2, floor(ddof) + 1)
    for name, column, weights in zip(names, X.T.rows, W.T.rows, strict=True):
        seen = [x for x, weight in zip(column, weights, strict=True) if weight]
        if len(seen) < least:
            raise InputError(f"column {name} has fewer than {least} observed cells; leave it out")
        means.append(Fraction(sum(seen), len(seen)) * center)
        variances.append(sum((x - means[-1]) ** 2 for x in seen) / (len(seen) - ddof))
    return means, variances


def pca_with_gaps(
    rows: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    keep: int | None = None,
    cell_weights: Data | None = None,
    scale: Scale = False,
    center: bool = True,
    ddof: Any = None,
    regularize: bool = True,
    max_steps: int = MAX_STEPS,
) -> GapFit:
    """Fit a mean and `keep` components (2 by default) to the observed cells.

    A gap is None, NaN or a word such as "NA". Scales come from each column's observed cells.
    Each component is shrunk by the mean discarded variance. With `regularize=False` the fit is
    plain least squares, which raises `Undecided` if it runs away.

    >>> fit = pca_with_gaps([[1, 2], [2, 4], [3, None], [4, 8]], digits=8, keep=1)
    >>> fit.converged, str(fit.fitted[2][1])
    (True, '6.0000000')
    """
    digits = whole_number(digits, "digits", 1, _MAX_DIGITS)
    max_steps = whole_number(max_steps, "max_steps", 1, _MAX_STEPS_ALLOWED)
    center = checked_center(center)
    check_aligned(scale, rows, "columns", "scale")
    check_aligned(cell_weights, rows, "index", "cell_weights")
    check_aligned(cell_weights, rows, "columns", "cell_weights", along="columns")
    X, W = _observed(rows, cell_weights)
    n, p = X.shape
    names = variable_names(column_names(rows), p)
    default = 2 if min(n, p) > 2 else 1
    keep = whole_number(default if keep is None else keep, "keep", 1, min(n, p))
    lost = Fraction(1) if ddof is None else exact(ddof, "ddof")
    means, variances = _observed_moments(X, W, names, center, lost)
    squares = squared_scales(scale, variances, names)
    with working_precision(digits):
        scales = Dense.column(to_decimal(s).sqrt() for s in squares or [Fraction(1)] * p)
        observed = W.applyfunc(lambda weight: Fraction(bool(weight)))
        Z = f.relative_to(X, Dense.column(means)).multiply_elementwise(observed)
        Z = Z.applyfunc(to_decimal) @ f.inverse_diag(scales)
        find = _regularised if regularize else _least_squares
        found = find(Z, W, keep, center, digits, max_steps)
        final = pca(found.analysed.rows, digits, center=center, ddof=ddof, keep=keep).decimals
        origin = -Dense.column(map(to_decimal, means))
        analysed, fitted = (
            f.relative_to(table @ f.diag(scales), origin) for table in (found.analysed, found.model)
        )
        misfit = Z - found.model
        objective = f.dot(W.applyfunc(to_decimal), misfit.multiply_elementwise(misfit)) / 2
        if not regularize and objective > f.squared_norm(Z).scaleb(-digits):
            _check_bounded(fitted, variances, names, center, lost)
        return GapFit(
            digits,
            _rounded([objective], digits)[0],
            _rounded([found.stationarity], _RESIDUAL_DIGITS)[0],
            found.converged,
            found.steps,
            names,
            _rounded((f.mean(analysed) * int(center)).entries, digits),
            _rounded(scales.entries, digits) if squares else None,
            final.eigenvalues,
            final.components,
            final.transform(found.analysed.rows),
            tuple(_rounded(row, digits) for row in fitted.rows),
        )


@dataclass(frozen=True)
class _Found:
    model: Dense
    analysed: Dense
    stationarity: Decimal
    converged: bool
    steps: int


def _regularised(Z: Dense, W: Dense, keep: int, center: bool, digits: int, steps: int) -> _Found:
    sizes = [size for column in Z.T.rows if (size := max(map(abs, column)))] or [Decimal(1)]
    # Every column gets its digits, even one in far smaller units.
    digits += max(sizes).adjusted() - min(sizes).adjusted()
    unit = max(sizes) / (1 << bits_for(digits) + _SPARE_BITS)
    columns = [[int(x / unit) for x in column] for column in Z.T.rows]
    done = complete(columns, W.rows, keep, center, digits, steps)
    model, filled = (Dense.of(table).T * unit for table in (done.model, done.filled))
    return _Found(model, filled, done.change * unit / max(sizes), done.converged, done.steps)


def _least_squares(Z: Dense, W: Dense, keep: int, center: bool, digits: int, steps: int) -> _Found:
    # The iteration starts from the axes of the table with each gap set to its column's mean.
    start = pca(Z.rows, _START_DIGITS, center=False, keep=keep).decimals.loadings
    history, converged = weighted_alternating_fit(Z, W, start, center, digits, steps)
    axes, design = history[-1].vectors
    model, weights = design @ axes.T, W.applyfunc(to_decimal)
    misfit = (Z - model).multiply_elementwise(weights)
    slope = norm(misfit @ _unit_columns(axes, skip=1)) + norm(misfit.T @ _unit_columns(design))
    size = norm(Z.multiply_elementwise(weights)) or Decimal(1)
    return _Found(model, model, slope / size, converged, len(history))


def _check_bounded(
    fitted: Dense, variances: Sequence[Fraction], names: Sequence[str], center: bool, ddof: Fraction
) -> None:
    """A projection has less variance than its data, so far more can only come from the gaps."""
    deviations = f.center(fitted) if center else fitted
    for name, column, observed in zip(names, deviations.T.rows, variances, strict=True):
        variance = Fraction(sum(x * x for x in column)) / (len(column) - ddof)
        if variance > _RUNAWAY * observed > 0:
            raise Undecided(
                f"plain least squares ran away: it gives {printable(name)} a variance of "
                f"{brief(variance)}, where {brief(observed)} is observed; use the regularised fit, "
                "by leaving out regularize=False (--no-regularize)"
            )


def _unit_columns(matrix: Dense, skip: int = 0) -> Dense:
    columns = map(Dense.column, matrix.T.rows[skip:])
    return Dense.of((column / (norm(column) or 1)).entries for column in columns).T


def _flattened(tensor: Data) -> tuple[tuple[int, ...], list[Any]]:
    level = [tensor.tolist() if hasattr(tensor, "tolist") else tensor]
    shape: list[int] = []
    while level and all(
        isinstance(item, list | tuple) or getattr(item, "ndim", 0) for item in level
    ):
        if len(set(map(len, level))) > 1:
            raise InputError(
                f"the tensor is ragged at index {len(shape)}; make its parts equally long"
            )
        shape.append(len(level[0]))
        level = [entry for item in level for entry in item]
    if len(shape) < 2 or not level:
        raise InputError("a tensor needs at least two indices and one entry; pass nested lists")
    return tuple(shape), level


def tensor_pca(
    tensor: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    keep: int = 1,
    center: bool = True,
    seed: int = 0,
    max_steps: int = MAX_STEPS,
) -> TensorFit:
    """Up to `keep` greedy rank-one terms of a tensor whose first index is the observation.

    >>> cube = [[[1, 2], [2, 4]], [[2, 4], [4, 8]]]
    >>> print(tensor_pca(cube, digits=8, center=False).weights[0])
    11.180340
    """
    digits = whole_number(digits, "digits", 1, _MAX_DIGITS)
    keep, center = whole_number(keep, "keep", 1, _MAX_TERMS), checked_center(center)
    max_steps = whole_number(max_steps, "max_steps", 1, _MAX_STEPS_ALLOWED)
    shape, entries = _flattened(tensor)
    width = prod(shape[1:])
    X = Dense.exact([entries[at : at + width] for at in range(0, len(entries), width)])
    mean = f.mean(X) * int(center)
    X = f.relative_to(X, mean)
    terms = tensor_terms(X, shape, keep, digits, seed, max_steps)
    with working_precision(digits):
        rest = Dense.column(map(to_decimal, X.entries))
        size, worst, weights, factors = norm(rest), Decimal(0), [], []
        for history, _ in terms:
            vectors = history[-1].vectors
            rest = rest - kronecker(vectors)
            units = [vector / norm(vector) for vector in vectors]
            for k in range(len(shape)):
                gradient = unfold(rest, shape, k) @ kronecker(units[:k] + units[k + 1 :])
                worst = max(worst, norm(gradient) / size)
                if k and max(units[k].entries, key=abs) < 0:
                    units[0], units[k] = -units[0], -units[k]
            weights.append(norm(kronecker(vectors)))
            factors.append(tuple(_rounded(unit.entries, digits) for unit in units))
        return TensorFit(
            digits,
            _rounded([f.squared_norm(rest) / 2], digits)[0],
            _rounded([worst], _RESIDUAL_DIGITS)[0],
            all(converged for _, converged in terms),
            sum(len(history) for history, _ in terms),
            shape,
            _rounded(map(to_decimal, mean.entries), digits),
            _rounded(weights, digits),
            tuple(factors),
        )
