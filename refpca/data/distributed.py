"""The moments of a Dask array or frame, by tree reduction. Any partitioning gives the same sums."""

from dataclasses import replace
from typing import Any

from refpca.data.floats import reading_floats, reading_numbers
from refpca.data.moments import Moments, moments_and_dropped
from refpca.data.table import no_rows, partitions
from refpca.errors import CellError, InputError
from refpca.extras import require

Partial = tuple[Moments | None, int]
_FAN_IN = 8
_WEIGHTS = "refpca weights"


def _of_partition(rows: Any, is_weighted: bool, missing: str, floats: str, number: int) -> Partial:
    """Weights come as the last column, or for an array as a pair's second half."""
    weights = None
    if is_weighted:
        rows, weights = rows if isinstance(rows, tuple) else (rows.iloc[:, :-1], rows.iloc[:, -1])
    try:
        weights = reading_numbers(weights, floats)
        return moments_and_dropped(reading_floats(rows, floats), weights, missing)
    except CellError as error:
        raise InputError(f"partition {number}, {error}") from None


def _merged(*partials: Partial) -> Partial:
    found = [moments for moments, _ in partials if moments]
    return sum(found[1:], found[0]) if found else None, sum(dropped for _, dropped in partials)


def _frame_with_weights(frame: Any, weights: Any) -> list[Any]:
    """One collection, since two that are computed apart may order shuffled rows differently."""
    if not hasattr(weights, "divisions") or weights.ndim != 1:
        raise InputError('give the weights as a Dask series of the same frame, as in frame["w"]')
    return partitions(frame.assign(**{_WEIGHTS: weights}))


def _pair(rows: Any, weights: Any) -> tuple[Any, Any]:
    return rows, weights.ravel()


def _paired(rows: list[Any], weights: list[Any]) -> list[Any]:
    if len(rows) != len(weights):
        raise InputError("give the weights as a Dask array or series partitioned like the rows")
    return list(map(require("dask", "dask").delayed(_pair), rows, weights))


def distributed_moments(rows: Any, weights: Any, missing: str, floats: str) -> Moments:
    """Runs on Dask's current scheduler. Weights are a Dask collection partitioned like the rows."""
    dask = require("dask", "dask")
    if weights is None:
        parts = partitions(rows)
    elif hasattr(rows, "divisions"):
        parts = _frame_with_weights(rows, weights)
    else:
        is_array = hasattr(weights, "rechunk") and weights.ndim == 1
        parts = _paired(partitions(rows), partitions(weights[:, None]) if is_array else [])
    level = [
        dask.delayed(_of_partition)(part, weights is not None, missing, floats, number)
        for number, part in enumerate(parts)
    ]
    while len(level) > 1:
        level = [
            dask.delayed(_merged)(*level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)
        ]
    try:
        whole: Partial = level[0].compute()
    except ValueError as error:
        # Dask pairs the series of two frames by their labels, and pandas objects if those repeat.
        if weights is None or "duplicate labels" not in str(error):
            raise
        raise InputError(
            "the weights come from a frame in another order, and its index repeats, so they "
            'cannot be paired with the rows; take both from one frame, as in frame["w"]'
        ) from None
    total, dropped = whole
    if total is None:
        raise no_rows()
    return replace(total, dropped=dropped)
