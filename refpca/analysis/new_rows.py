"""Rows that come after a fit: finding its columns in them, filling their gaps, labelling scores."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from refpca.analysis.covariance import Covariance
from refpca.data.floats import reading_floats
from refpca.data.frames import matched, text_columns
from refpca.data.moments import observed
from refpca.data.table import Data, Table, TableSource, column_names, table_chunks
from refpca.extras import require

Fills = Sequence[Fraction] | None
"""What a fit put in the gaps of each column, if it filled them."""


def known_means(covariance: Covariance, fills: Fills) -> Sequence[Fraction]:
    """Empty for a fit that neither filled gaps nor centred its rows."""
    return fills or (covariance.is_centred and covariance.mean) or ()


def fitted_columns(
    rows: Data, covariance: Covariance, fills: Fills, floats: str
) -> Iterator[Table]:
    """The rows, in parts. Where they name their columns, the fitted ones are found by name."""
    known = known_means(covariance, fills)
    rows, order, width = matched(rows, covariance.variables, bool(known))
    rows = reading_floats(rows, floats)
    means = dict(zip(order, known, strict=False))
    if isinstance(rows, TableSource) and rows.fills:
        rows = rows.refilled(means)
    if fills and not isinstance(rows, Table | TableSource):
        parts = observed(rows, None, "mean", [0], width)
        tables: Iterator[Table] = (part.filled(means).table for part in parts)
    else:
        tables = table_chunks(rows, width)
    return (table.take_columns(order) for table in tables)


def score_frame(rows: Data, scores: Sequence[Any], names: Sequence[str], as_floats: bool) -> Any:
    """A pandas frame of the scores, after the rows' own labels and text columns."""
    index = getattr(rows, "row_labels", rows.index if hasattr(rows, "iloc") else None)
    frame = require("pandas", "pandas").DataFrame(list(scores), index, names)
    frame = frame.astype(float) if as_floats else frame
    if isinstance(rows, TableSource):
        texts = rows.text_columns()
    else:
        titles = column_names(rows) or ()
        texts = [(titles[j], cells) for j, cells in text_columns(rows).items()]
    for place, (title, cells) in enumerate(texts):
        frame.insert(place, title, cells, allow_duplicates=True)
    return frame
