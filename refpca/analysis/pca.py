"""Principal component analysis of a table or of a published covariance matrix."""

from collections.abc import Iterable
from typing import Any

from refpca.analysis.covariance import (
    Covariance,
    Scale,
    Scatter,
    Symmetrize,
    covariance_of,
    divisor_of,
    moments_of,
    squared_scales,
    symmetric_entries,
    variable_names,
)
from refpca.analysis.methods import guesser_for
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.analysis.pairs import ClassWeights, PairWeights, pair_weighted
from refpca.analysis.result import PCAResult
from refpca.analysis.retention import Keep, Rule
from refpca.data.moments import Moments, RowKeeper
from refpca.data.table import Data, check_aligned, column_names, whole_table
from refpca.errors import InputError
from refpca.messages import counted


def pca(
    rows: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    scale: Scale = False,
    center: bool = True,
    ddof: Any = None,
    keep: Keep = None,
    weights: Iterable[Any] | None = None,
    pair_weights: "PairWeights | Data | None" = None,
    missing: str = "raise",
    method: str = "auto",
    max_bits: int = DEFAULT_MAX_BITS,
) -> PCAResult:
    """The principal components of a table, with every digit proved.

    rows: one observation each, read exactly ("0.1" is a tenth, 0.1 the nearest double),
        or their `Moments`, or a Dask array or frame.
    scale: True divides each column by its standard deviation; or one scale per column.
    ddof: the divisor is the total weight minus this; 1 without weights, 0 with them.
    keep: a count, a share such as "90%", "kaiser" or "broken-stick"; min(n, p) by default.
    pair_weights: a symmetric n x n matrix, `ClassWeights` or `RobustWeights`.
    method: "lagrange", "deflation" or "als" makes that algorithm the guess; no digit changes.
    missing: "drop" leaves out the rows that have a gap.
    max_bits: the precision at which an open question raises `Undecided`.

    >>> pca([[2, 0], [-2, 0], [0, 1], [0, -1]], digits=5).text.eigenvalues
    ('2.6667', '0.66667')
    """
    precision, rule = Precision.checked(digits, max_bits), Rule.parse(keep)
    guesser = guesser_for(method)
    check_aligned(scale, rows, "columns", "scale")
    if pair_weights is not None:
        if weights is not None or missing != "raise" or isinstance(rows, Moments):
            raise InputError(
                "pair weights need complete rows and no point weights; drop one or the other"
            )
        sides = [pair_weights, getattr(pair_weights, "T", None)]
        for side in [pair_weights.labels] if isinstance(pair_weights, ClassWeights) else sides:
            check_aligned(side, rows, "index", "pair_weights")
        table = whole_table(rows)
        moments = Moments.of_table(table)
        plain = covariance_of(moments, scale, center, divisor_of(moments, ddof))
        weighted = pair_weighted(table, plain, pair_weights)
        return PCAResult(weighted, precision, rule, guesser)
    keeper = RowKeeper()
    moments = moments_of(rows, weights, missing, keeper)
    covariance = covariance_of(moments, scale, center, divisor_of(moments, ddof))
    dropped = moments.dropped
    notices = [f"dropped {counted(dropped, 'row')} with missing values"] if dropped else []
    return PCAResult(covariance, precision, rule, guesser, notices, keeper)


def pca_from_covariance(
    matrix: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    scale: Scale = False,
    keep: Keep = None,
    symmetrize: Symmetrize = False,
    method: str = "auto",
    max_bits: int = DEFAULT_MAX_BITS,
) -> PCAResult:
    """PCA from a covariance or correlation matrix alone.

    The result has no mean and no singular values; `transform` takes rows as already centred.

    >>> pca_from_covariance([[2, 1], [1, 2]], digits=3).text.explained_variance_ratio
    ('0.750', '0.250')
    """
    precision, rule = Precision.checked(digits, max_bits), Rule.parse(keep)
    check_aligned(scale, matrix, "columns", "scale")
    core, unit = symmetric_entries(matrix, symmetrize)
    names = variable_names(column_names(matrix), len(core))
    scatter = Scatter(core, [1] * len(core), unit)
    squares = squared_scales(scale, scatter.diagonal(), names)
    covariance = Covariance(scatter.scaled(squares), names, scatter.diagonal(), squares)
    guesser = guesser_for(method, may_be_indefinite=True)
    return PCAResult(covariance, precision, rule, guesser)
