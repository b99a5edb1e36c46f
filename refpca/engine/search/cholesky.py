"""The inverse of a Cholesky factor, in fixed point. Untrusted."""

from math import isqrt

from refpca.engine.integers.product import Matrix, dot
from refpca.progress import track


def inverse_cholesky(matrix: Matrix, bits: int) -> Matrix:
    """2^bits W, lower triangular, with W matrix W' near I; by Gram and Schmidt in that metric."""
    size = len(matrix)
    rows: Matrix = []
    columns: Matrix = [[] for _ in matrix]  # each from its diagonal entry down
    for k, own in enumerate(track(matrix, "factoring")):
        overlaps = [dot(row[: j + 1], own[: j + 1]) for j, row in enumerate(rows)]
        length = isqrt(max(1, (own[k] << 2 * bits) - dot(overlaps, overlaps)))
        direction = [-dot(overlaps[j:], columns[j]) for j in range(k)] + [1 << 2 * bits]
        row = [x // length for x in direction]
        for column, entry in zip(columns, row, strict=False):
            column.append(entry)
        rows.append(row + [0] * (size - k - 1))
    return rows
