"""Bounds the number of distinct eigenvalues, which settles all the ties at once. Trusted.

If f(B) v = 0, then f(B) also kills Bv, B^2 v and so on. If such vectors span the whole space, f(B)
= 0, so B has at most deg f distinct eigenvalues. If a certificate has as many clusters, each is one
eigenvalue.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm
from operator import index

from refpca.engine.bounds.matrices import SymmetricMatrix
from refpca.engine.integers.backends import times
from refpca.engine.integers.product import Matrix, largest, transpose

_PRIME = (1 << 30) - 35


def integer_form(symmetric: SymmetricMatrix) -> tuple[Matrix, list[int], Fraction] | None:
    """B, the factors of its rows, and the unit by which B is similar to S."""
    if (similar := symmetric.similar()) is None:
        return None
    common = lcm(*(weight.denominator for weight in similar[0]))
    scales = [int(weight * common) for weight in similar[0]]
    content = gcd(*scales)
    scales = [scale // content for scale in scales]
    rows = [[scale * x for x in row] for scale, row in zip(scales, similar[1], strict=True)]
    return rows, scales, Fraction(content, common)


def _spans(rows: Matrix, size: int) -> bool:
    """Rows that span the space modulo a prime do so over the rationals."""
    for _ in range(size):
        if (pivot := next((row for row in rows if row[0]), None)) is None:
            return False
        inverse, rest = pow(pivot[0], -1, _PRIME), pivot[1:]
        rows = [
            [(a - factor * b) % _PRIME for a, b in zip(row[1:], rest, strict=True)]
            for row in rows
            if row is not pivot
            for factor in [row[0] * inverse % _PRIME]
        ]
    return True


def annihilates(
    matrix: Matrix, coefficients: Sequence[int], starts: Matrix, depths: Sequence[int]
) -> bool:
    """True only if f(matrix) = 0, for the monic f with these coefficients after its leading 1.

    To save time, only depths[k] of the vectors that come from start k need help to span.
    """
    size, killed, images = len(matrix), [], times(transpose(matrix))
    values = starts = [[index(start[j]) for j in range(size)] for start in starts]
    for step, coefficient in enumerate(map(index, coefficients)):
        # Each value is a polynomial in B, times its start.
        useful = (value for value, depth in zip(values, depths, strict=True) if step < depth)
        killed += [[x % _PRIME for x in value] for value in useful]
        values = [
            [y + coefficient * x for y, x in zip(image, start, strict=True)]
            for image, start in zip(images(values), starts, strict=True)
        ]
    return not largest(values) and _spans(killed, size)
