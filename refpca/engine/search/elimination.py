"""Gaussian elimination of a sparse semi-definite system, in floats or in fractions."""

from typing import Any

from refpca.progress import track

Sparse = list[dict[int, Any]]
"""The nonzero entries of each row of a symmetric matrix."""
Rows = list[list[Any]]


def _less(row: list[Any], factor: Any, other: list[Any]) -> list[Any]:
    return [a - factor * b for a, b in zip(row, other, strict=True)]


def solve(matrix: Sparse, right: Rows, fallback: Rows, tolerance: float = 0) -> Rows:
    """Y with matrix Y = right. A row of Y that the system leaves free is taken from `fallback`.

    A zero pivot of a semi-definite matrix has a zero row, so no rows need to be exchanged.
    """
    upper = [{j: x for j, x in row.items() if j >= i} for i, row in enumerate(matrix)]
    right, found, pivots = list(right), list(fallback), []
    for i, row in enumerate(upper if tolerance else track(upper, "eliminating")):
        pivot = row.pop(i, 0)
        if pivot > (tolerance and tolerance * matrix[i].get(i, 0)):
            pivots.append((i, pivot))
            for j, entry in row.items():
                factor, below = entry / pivot, upper[j]
                right[j] = _less(right[j], factor, right[i])
                below.update((k, below.get(k, 0) - factor * x) for k, x in row.items() if k >= j)
    for i, pivot in reversed(pivots):
        for j, entry in upper[i].items():
            right[i] = _less(right[i], entry, found[j])
        found[i] = [x / pivot for x in right[i]]
    return found
