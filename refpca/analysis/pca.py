"""Principal component analysis of a table or of a published covariance matrix."""

from collections.abc import Iterable
from typing import Any

from refpca.analysis.covariance import (
    Covariance,
    Scale,
    Scatter,
    Symmetrize,
    checked_center,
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
from refpca.analysis.stored import StoredRounding
from refpca.data.entries import Entries, as_given
from refpca.data.floats import reading_numbers, stored_bits
from refpca.data.frames import without_text
from refpca.data.moments import Moments, RowKeeper, mean_filled
from refpca.data.table import (
    Data,
    Table,
    TableSource,
    check_aligned,
    column_names,
    is_dask,
    is_listing,
    whole_table,
)
from refpca.data.uncertainty import middles_and_radii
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
    uncertainty: Any = None,
    floats: str = "exact",
    max_bits: int = DEFAULT_MAX_BITS,
) -> PCAResult:
    """The principal components of a table, with every digit proved.

    rows: one observation each, read exactly ("0.1" is a tenth, 0.1 the nearest double),
        or their `Moments`, or a Dask array or frame. Cells may also be complex, SymPy's constants
        or intervals, and the table may be a function as for `eigh`. A frame's columns of text
        are set aside.
    scale: True divides each column by its standard deviation; or one scale per column.
    ddof: the divisor is the total weight minus this; 1 without weights, 0 with them.
    keep: a count, a share such as "90%", "kaiser" or "broken-stick"; min(n, p) by default.
    pair_weights: a symmetric n x n matrix, `ClassWeights` or `RobustWeights`.
    method: "lagrange", "deflation" or "als" makes that algorithm the guess; no digit changes.
    missing: "drop" leaves out the rows that have a gap; "mean" puts its column's mean there.
    uncertainty: how far each cell may be off: one number, one per column or cell, or "last-digit"
        for half of that digit. The result then holds for every table in that range.
    floats: "decimal" reads a float as the shortest decimal that names it.
    max_bits: the precision at which an open question raises `Undecided`.

    >>> pca([[2, 0], [-2, 0], [0, 1], [0, -1]], digits=5).text.eigenvalues
    ('2.6667', '0.66667')
    """
    precision, rule = Precision.checked(digits, max_bits), Rule.parse(keep)
    guesser = guesser_for(method)
    rows, notices = without_text(rows)
    fills = rows.fills if isinstance(rows, TableSource) else None
    check_aligned(scale, rows, "columns", "scale")
    if not hasattr(rows, "npartitions"):  # Dask joins its weights by their labels
        check_aligned(weights, rows, "index", "weights")
    if floats == "decimal" and isinstance(rows, Moments):
        raise InputError('moments are summed already; give floats="decimal" with the rows')
    weights, scale, ddof = (reading_numbers(own, floats) for own in (weights, scale, ddof))
    rows = as_given(rows, floats)
    if uncertainty is not None or isinstance(rows, Entries):
        if pair_weights is not None or missing != "raise" or guesser or isinstance(rows, Moments):
            raise InputError(
                "irrational, complex and uncertain cells go with no pair_weights, missing, method "
                "or Moments; give complete rows alone"
            )
        options = scale, checked_center(center), ddof
        result = _general(rows, uncertainty, floats, weights, options, precision, rule)
        result._notices = (*notices, *_dropped(rows), *result._notices)
        return result._reading(floats)
    if pair_weights is not None:
        if weights is not None or missing != "raise" or isinstance(rows, Moments):
            raise InputError(
                "pair weights need complete rows and no point weights; drop one or the other"
            )
        labelled = pair_weights.labels if isinstance(pair_weights, ClassWeights) else pair_weights
        for side in ("index", "columns"):
            check_aligned(labelled, rows, "index", "pair_weights", along=side)
        table = whole_table(rows)
        moments = Moments.of_table(table)
        plain = covariance_of(moments, scale, center, divisor_of(moments, ddof))
        weighted = pair_weighted(table, plain, pair_weights, floats)
        result = PCAResult(weighted, precision, rule, guesser, [*notices, *_dropped(rows)])
        result._fills = fills
        return result._reading(floats)
    keeper = RowKeeper()
    if missing == "mean":
        moments, fills, gaps = mean_filled(rows, weights, keeper)
        notices += [f"filled {counted(gaps, 'gap')} with column means"] * bool(gaps)
    else:
        moments = moments_of(rows, weights, missing, keeper)
    covariance = covariance_of(moments, scale, center, divisor_of(moments, ddof))
    notices += _dropped(moments)
    stored = StoredRounding.of_table(covariance, moments.total_weight, stored_bits(rows))
    result = PCAResult(covariance, precision, rule, guesser, notices, keeper)
    result._fills = fills
    return result._reading(floats)._with_rounding(stored, "the rank and any whitening")


def _dropped(rows: Data) -> list[str]:
    """A notice, if a file or some moments have left rows out."""
    moments = rows.moments if isinstance(rows, TableSource) else rows
    count = moments.dropped if isinstance(moments, Moments) else 0
    return [f"dropped {counted(count, 'row')} with missing values"] if count else []


def _general(
    rows: Data,
    uncertainty: Any,
    floats: str,
    weights: Iterable[Any] | None,
    options: tuple[Scale, bool, Any],
    precision: Precision,
    rule: Rule,
) -> PCAResult:
    from refpca.analysis.general.pca import general_pca
    from refpca.analysis.general.ranges import uncertain_pca

    scale, center, ddof = options
    if uncertainty is not None or rows.is_uncertain:
        table, radii, own = middles_and_radii(rows, uncertainty, floats)
        if own and weights is not None:
            raise InputError("for a file, give weights to refpca.read")
        masses = own or _weights_of(table.height, weights)[1]
        return uncertain_pca(table, radii, masses, options, precision, rule)
    tally, masses = _weights_of(rows.height, weights)
    masses, divisor = masses or Table.ones(rows.height), divisor_of(tally, ddof)
    return general_pca(rows, masses, divisor, center, scale, precision, rule)


def _weights_of(height: int, weights: Iterable[Any] | None) -> tuple[Moments, Table | None]:
    """The checks of the usual path, on a table of zeros; and the weights, if any."""
    listed: Any = weights
    if is_listing(weights) and not is_dask(weights):  # Dask's would lose the labels that join them
        listed = list(listed)
    tally = Moments.of([[0]] * height, listed)
    return tally, None if listed is None else Table.from_cells([list(listed)])


def pca_from_covariance(
    matrix: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    scale: Scale = False,
    keep: Keep = None,
    symmetrize: Symmetrize = False,
    method: str = "auto",
    uncertainty: Any = None,
    floats: str = "exact",
    max_bits: int = DEFAULT_MAX_BITS,
) -> PCAResult:
    """PCA from a covariance or correlation matrix alone.

    The result has no mean and no singular values; `transform` takes rows as already centred.

    >>> pca_from_covariance([[2, 1], [1, 2]], digits=3).text.explained_variance_ratio
    ('0.750', '0.250')
    """
    precision, rule = Precision.checked(digits, max_bits), Rule.parse(keep)
    check_aligned(scale, matrix, "columns", "scale")
    guesser = guesser_for(method, may_be_indefinite=True)
    matrix, scale, radii = as_given(matrix, floats), reading_numbers(scale, floats), None
    if guesser and (uncertainty is not None or isinstance(matrix, Entries)):
        raise InputError("irrational, complex and uncertain cells go with no method; leave it out")
    if uncertainty is not None or (isinstance(matrix, Entries) and matrix.is_uncertain):
        matrix, radii, _ = middles_and_radii(matrix, uncertainty, floats)
    if isinstance(matrix, Entries):
        from refpca.analysis.general.pca import general_pca_from_covariance

        general = general_pca_from_covariance(matrix, scale, symmetrize, precision, rule)
        return general._reading(floats)
    core, unit = symmetric_entries(matrix, symmetrize)
    names = variable_names(column_names(matrix), len(core))
    scatter = Scatter(core, [1] * len(core), unit)
    squares = squared_scales(scale, scatter.diagonal(), names)
    covariance = Covariance(scatter.scaled(squares), names, scatter.diagonal(), squares)
    if radii:
        from refpca.analysis.general.ranges import uncertain_pca_from_covariance

        return uncertain_pca_from_covariance(covariance, scatter, radii, scale, precision, rule)
    # A correlation is made of three entries' roundings, two of them under a root.
    stored = StoredRounding.of_matrix(covariance.matrix, stored_bits(matrix), 3 if squares else 1)
    result = PCAResult(covariance, precision, rule, guesser)
    return result._reading(floats)._with_rounding(stored, "signs, the rank and any whitening")
