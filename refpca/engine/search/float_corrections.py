"""Arithmetic on corrections, in binary64 where NumPy holds them and that is enough. Untrusted."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from refpca.engine import tuning
from refpca.engine.integers.lists import Integers
from refpca.engine.integers.product import Matrix, length


def has_floats(matrix: Integers) -> bool:
    return hasattr(matrix, "floats")


def _floats(matrix: Any, most_bits: int) -> Any:
    return matrix.floats() if has_floats(matrix) and matrix.length <= most_bits else None


def _nearest(like: Any, floats: Any) -> Integers:
    nearest: Integers = like.nearest(floats)
    return nearest


def rough_product(left: Integers, right: Integers, shift: int) -> Integers:
    """About left @ right / 2^shift."""
    a, b = _floats(left, tuning.FLOAT_LENGTH), _floats(right, tuning.FLOAT_LENGTH + 1)
    if a is None or b is None:
        return (left @ right).shifted(-shift)
    return _nearest(left, a @ b / 2.0**shift)


def over_gaps(
    overlaps: Integers, centres: list[int], lift: int, blocks: Sequence[tuple[range, Matrix]]
) -> Integers:
    """About 2^lift overlaps[i][j] / (centres[i] - centres[j]), with `blocks` down the diagonal."""
    floats = _floats(overlaps, tuning.FLOAT_LENGTH)
    if (
        floats is not None
        and max(length([centres]), lift, *(length(b) for _, b in blocks)) <= tuning.FLOAT_RANGE
    ):
        import numpy

        # Adjacent gaps, summed, give each difference without the cancellation of subtracting.
        steps = [0.0, *(float(a - b) for a, b in pairwise(centres))]
        gaps = numpy.triu(numpy.tile(steps, (len(floats), 1)), 1).cumsum(axis=1)
        gaps[:, : len(gaps)] -= gaps[:, : len(gaps)].T
        gaps[gaps == 0] = 1
        floats *= 2.0**lift / gaps
        for span, block in blocks:
            floats[span.start : span.stop, span.start : span.stop] = block
        return _nearest(overlaps, floats)
    tops = overlaps.shifted(max(lift, 0)).rows
    (centres,) = overlaps.of([centres]).shifted(max(-lift, 0)).rows
    rows = []
    for span, block in blocks:
        for i, inside in zip(span, block, strict=True):
            own = centres[i]
            row = [top // (own - other or 1) for top, other in zip(tops[i], centres, strict=True)]
            row[span.start : span.stop] = inside
            rows.append(row)
    return overlaps.of(rows)
