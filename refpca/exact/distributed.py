"""The moments of a Dask array or frame, by tree reduction. Any partitioning gives the same sums."""

from dataclasses import replace
from typing import Any

from refpca.errors import CellError, InputError
from refpca.exact.moments import Moments, moments_and_dropped
from refpca.exact.table import no_rows
from refpca.extras import require

Partial = tuple[Moments | None, int]
_FAN_IN = 8


def _of_partition(rows: Any, weights: Any, missing: str, number: int) -> Partial:
    try:
        return moments_and_dropped(rows, weights, missing)
    except CellError as error:
        raise InputError(f"partition {number}, {error}") from None


def _merged(*partials: Partial) -> Partial:
    found = [moments for moments, _ in partials if moments]
    return sum(found[1:], found[0]) if found else None, sum(dropped for _, dropped in partials)


def _partitions(collection: Any) -> list[Any]:
    if not hasattr(collection, "rechunk"):
        return list(collection.to_delayed())
    whole_rows = collection.rechunk({1: -1}) if collection.ndim == 2 else collection
    return list(whole_rows.to_delayed().ravel())


def distributed_moments(rows: Any, weights: Any, missing: str) -> Moments:
    """Runs on Dask's current scheduler. Weights are a Dask collection partitioned like the rows."""
    dask = require("dask", "dask")
    parts = _partitions(rows)
    masses = _partitions(weights) if hasattr(weights, "__dask_graph__") else [None] * len(parts)
    if len(masses) != len(parts) or (weights is not None and masses[0] is None):
        raise InputError("give the weights as a Dask array or series partitioned like the rows")
    level = [
        dask.delayed(_of_partition)(part, mass, missing, number)
        for number, (part, mass) in enumerate(zip(parts, masses, strict=True))
    ]
    while len(level) > 1:
        level = [
            dask.delayed(_merged)(*level[at : at + _FAN_IN]) for at in range(0, len(level), _FAN_IN)
        ]
    whole: Partial = level[0].compute()
    total, dropped = whole
    if total is None:
        raise no_rows()
    return replace(total, dropped=dropped)
