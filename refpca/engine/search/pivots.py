"""Follows the rule of the longest column in fixed point. Untrusted."""

from collections.abc import Callable, Sequence
from math import isqrt

from refpca.engine.bounds.canonical import longest
from refpca.engine.integers.product import Matrix, dot


def propose_pivots(
    columns: Callable[[Sequence[int]], Matrix], squares: list[int], bits: int, count: int
) -> tuple[list[int], Matrix]:
    """From a projector's columns and their squared lengths: the columns chosen, and Z."""
    coordinates: Matrix = [[] for _ in squares]
    mixing_columns: Matrix = []
    pivots: list[int] = []
    # One large product is cheaper than many small ones.
    whole = columns(range(len(squares))) if 4 * count > len(squares) else None
    for _ in range(count):
        pivot = longest(squares, 0) if max(squares) > 0 else 0
        length = isqrt(max(squares[pivot], 1))
        earlier = list(coordinates[pivot])
        for j, entry in enumerate(whole[pivot] if whole else columns([pivot])[0]):
            value = ((entry << bits) - dot(earlier, coordinates[j])) // length
            coordinates[j].append(value)
            squares[j] -= value * value
        for column in mixing_columns:
            column.append(-dot(earlier, column) // length)
        mixing_columns.append([0] * len(pivots) + [(1 << 2 * bits) // length])
        pivots.append(pivot)
    return pivots, [list(row) for row in zip(*mixing_columns, strict=True)]
