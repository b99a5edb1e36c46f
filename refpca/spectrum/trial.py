"""Trial vectors X together with the exact product X S. Trusted.

The refinement may move the vectors as it likes, but only through this class, which multiplies
each move by S itself. So the certificate can rely on the product without forming it again.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from operator import add

from refpca.exact.product import Matrix, dot, largest_row_sum, product, shifted
from refpca.spectrum.matrices import SymmetricMatrix


class Trial:
    """`vectors / 2^bits` are the rows of X, and `matrix` encloses S. Never changed once made."""

    def __init__(
        self, symmetric: SymmetricMatrix, precision: int, vectors: Matrix, bits: int
    ) -> None:
        self.matrix, self.precision = symmetric.enclose(precision), precision
        self.norm = largest_row_sum(self.matrix.rows)
        self.vectors, self.bits = vectors, bits
        self._images = product(vectors, self.matrix.rows)

    def moved(self, indices: Sequence[int], changes: Matrix, bits: int) -> "Trial":
        """Add `changes / 2^bits` to the chosen rows."""
        moved = copy(self)
        moved.bits = max(self.bits, bits)
        moved.vectors = list(shifted(self.vectors, moved.bits - self.bits))
        moved._images = list(shifted(self._images, moved.bits - self.bits))
        images = product(changes, self.matrix.rows)
        for rows, steps in ((moved.vectors, changes), (moved._images, images)):
            for i, step in zip(indices, shifted(steps, moved.bits - bits), strict=True):
                rows[i] = list(map(add, rows[i], step))
        return moved

    def residuals(self, indices: Iterable[int], places: int) -> tuple[list[int], Matrix, list[int]]:
        """For each chosen row x: a centre mu and exactly x(S - mu), both times 2^places, and x.x.

        Here x and S stand for the integers held. The centre is close to the Rayleigh quotient.
        """
        centres, rows, squares = [], [], []
        for i in indices:
            vector, image = self.vectors[i], self._images[i]
            square = dot(vector, vector)
            centre = (dot(vector, image) << places) // (square or 1)
            rows.append([(y << places) - centre * x for x, y in zip(vector, image, strict=True)])
            centres.append(centre)
            squares.append(square)
        return centres, rows, squares
