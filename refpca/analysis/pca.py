"""Principal component analysis of a table or of a published covariance matrix."""

from collections.abc import Iterable
from typing import Any

from refpca.analysis.covariance import (
    Covariance,
    Scale,
    Scatter,
    covariance_of,
    divisor_of,
    squared_scales,
    symmetric_entries,
    variable_names,
)
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.analysis.quantities import Quantities
from refpca.analysis.result import PCAResult
from refpca.analysis.retention import Keep, Rule
from refpca.analysis.views import as_mpf
from refpca.errors import InputError
from refpca.exact.moments import Moments
from refpca.exact.table import Data, column_names
from refpca.files.document import counted


def pca(
    rows: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    scale: Scale = False,
    center: bool = True,
    ddof: Any = None,
    keep: Keep = None,
    weights: Iterable[Any] | None = None,
    missing: str = "raise",
    max_bits: int = DEFAULT_MAX_BITS,
) -> PCAResult:
    """The principal components of a table, with every digit proved.

    rows: one observation each, read exactly ("0.1" is a tenth, 0.1 the nearest double),
        or their `Moments`.
    scale: True divides each column by its standard deviation; or one scale per column.
    ddof: the divisor is the total weight minus this; 1 without weights, 0 with them.
    keep: a count, a share such as "90%", "kaiser" or "broken-stick"; min(n, p) by default.
    missing: "drop" leaves out the rows that have a gap.
    max_bits: the precision at which an open question raises `Undecided`.

    >>> pca([[2, 0], [-2, 0], [0, 1], [0, -1]], digits=5).text.eigenvalues
    ('2.6667', '0.66667')
    """
    precision, rule = Precision.checked(digits, max_bits), Rule.parse(keep)
    if not isinstance(rows, Moments):
        rows = Moments.of(rows, weights, missing)
    elif weights is not None:
        raise InputError("moments already hold their weights; give weights to Moments.of")
    covariance = covariance_of(rows, scale, center, divisor_of(rows, ddof))
    notices = (
        [f"dropped {counted(rows.dropped, 'row')} with missing values"] if rows.dropped else []
    )
    return PCAResult(Quantities(covariance, precision, rule, None, notices), as_mpf)


def pca_from_covariance(
    matrix: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    scale: Scale = False,
    keep: Keep = None,
    symmetrize: bool = False,
    variables: Iterable[str] | None = None,
    max_bits: int = DEFAULT_MAX_BITS,
) -> PCAResult:
    """PCA from a covariance or correlation matrix alone.

    The result has no mean and no singular values; `transform` takes rows as already centred.

    >>> pca_from_covariance([[2, 1], [1, 2]], digits=3).text.explained_variance_ratio
    ('0.750', '0.250')
    """
    precision, rule = Precision.checked(digits, max_bits), Rule.parse(keep)
    core, unit = symmetric_entries(matrix, symmetrize)
    names = variable_names(
        column_names(matrix) if variables is None else list(variables), len(core)
    )
    if len(names) != len(core):
        raise InputError(f"{len(names)} names for {len(core)} variables; give one for each")
    scatter = Scatter(core, [1] * len(core), unit)
    squares = squared_scales(scale, scatter.diagonal(), names)
    covariance = Covariance(scatter.scaled(squares), names, scatter.diagonal(), squares)
    return PCAResult(Quantities(covariance, precision, rule), as_mpf)
