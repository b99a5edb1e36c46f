"""A binary64 guess for a definite matrix whose variables differ greatly in scale. Untrusted.

LAPACK's solvers err by 2^-52 of the norm, which hides every smaller eigenvalue. Jacobi's rotations
of the rows of a Cholesky factor err only relative to each entry's own row and column.
"""

import numpy

from refpca.engine.integers.limbs import Limbs
from refpca.engine.integers.product import Matrix, length
from refpca.progress import track

_MOST_SWEEPS = 20
_ORTHOGONAL = 2.0**-48


def graded_eigenvectors(matrix: Matrix, bits: int) -> Matrix | None:
    """Unit rows times 2^bits, or None if the matrix does not look definite."""
    size, top = len(matrix), 1 << length(matrix)
    entries = numpy.array([[entry / top for entry in row] for row in matrix])
    entries *= numpy.sign(entries.trace())
    order = numpy.argsort(-entries.diagonal())
    try:
        factor = numpy.linalg.cholesky(entries[order][:, order])
    except numpy.linalg.LinAlgError:
        return None
    rows = numpy.ascontiguousarray(factor[numpy.argsort(order)].T)
    for _ in range(_MOST_SWEEPS):
        for turn in track(range(size), "guessing"):
            first = turn % 2
            _rotate(rows[first : size - (size - first) % 2].reshape(-1, 2, size))
        units = rows / numpy.linalg.norm(rows, axis=1)[:, None]
        if abs(units @ units.T - numpy.eye(size)).max() < _ORTHOGONAL:
            break
    return Limbs.nearest(numpy.ldexp(units, bits)).rows


def _rotate(pairs: numpy.ndarray) -> None:
    """Make each pair of neighbours orthogonal, and swap them, so that in time all rows meet."""
    squares = numpy.einsum("ijk,ijk->ij", pairs, pairs)
    overlaps = numpy.einsum("ik,ik->i", pairs[:, 0], pairs[:, 1])
    excess = squares[:, 0] - squares[:, 1]
    angles = numpy.arctan2(2 * overlaps, abs(excess)) * numpy.copysign(0.5, excess)
    cos, sin = numpy.cos(angles), numpy.sin(angles)
    pairs[...] = numpy.array([[-sin, cos], [cos, sin]]).transpose(2, 0, 1) @ pairs
