"""Approximate eigenvectors, to any accuracy and whatever the spectrum. Untrusted.

The Lanczos process, in fixed point and with full reorthogonalisation, makes the matrix
tridiagonal. It needs only products of a vector with a matrix, which packed rows do quickly.
"""

from decimal import localcontext
from operator import mul

from refpca.engine import tuning
from refpca.engine.bounds.rounded import decimal_context
from refpca.engine.integers.backends import product
from refpca.engine.integers.bigint import floor_sqrt, hastened
from refpca.engine.integers.product import (
    Matrix,
    Packing,
    dot,
    largest_row_sum,
    length,
    shifted,
)
from refpca.engine.search.tridiagonal import in_binary64, in_decimal
from refpca.extras import accelerator, at_hand
from refpca.progress import track

FLOAT_ACCURACY = 52


def approximate_eigenvectors(matrix: Matrix, accuracy: int) -> tuple[Matrix, int]:
    """Rows with residuals near 2^-accuracy of the norm, as integers, and their scale in bits."""
    in_floats = accuracy <= FLOAT_ACCURACY
    bits = 59 if in_floats else accuracy + 2 * len(matrix).bit_length() + 16
    matrix = shifted(matrix, min(0, bits - length(matrix)))
    find = accelerator if len(matrix) >= tuning.NUMPY_GUESS_FROM_SIZE else at_hand
    if in_floats and (numpy := find("numpy")):
        vectors = numpy.linalg.eigh(numpy.array(matrix, dtype=float))[1].T
        return numpy.ldexp(vectors, bits).astype(numpy.int64).tolist(), bits
    lanczos = _Lanczos(matrix, bits)
    tridiagonal = lanczos.diagonal, lanczos.beside, bits
    if in_floats:
        weights = in_binary64().eigenvectors(*tridiagonal)
    else:
        with localcontext(decimal_context(bits * 302 // 1000 + 2)):
            weights = in_decimal(bits).eigenvectors(*tridiagonal)
    return shifted(product(weights, lanczos.basis), -bits), bits


class _Lanczos:
    """An orthonormal basis in which the matrix, over its norm, is tridiagonal; all times 2^bits."""

    def __init__(self, matrix: Matrix, bits: int) -> None:
        size = len(matrix)
        self.bits, self.size = bits, size
        self.basis: Matrix = []
        self.diagonal: list[int] = []
        self.beside: list[int] = []
        self._packing = Packing((2 * bits + 4) // 8 + 1, size)
        self._number: type[int] = type(hastened(1 << 8 * bits))  # FLINT's pay sooner when packed
        self._packed_basis: list[int] = []
        self._packed_coordinates = [0] * size
        self._packs = self._number is not int or bits <= tuning.PACK_UP_TO_BITS
        norm_bits = largest_row_sum(matrix).bit_length()
        packing = Packing((bits + length(matrix) + size.bit_length()) // 8 + 1, size)
        packed_matrix = [self._number(packing.pack(row)) for row in matrix if self._packs]
        vector, previous, beside = self._fresh(), [0] * size, 0
        for step in track(range(size), "reducing"):
            self._add(vector)
            image = self._dots(vector, matrix, packing, packed_matrix)
            (image,) = shifted([image], bits - norm_bits)
            middle = dot(image, vector) >> 2 * bits
            self.diagonal.append(middle)
            if step == size - 1:
                break
            terms = zip(image, vector, previous, strict=True)
            rest, beside = self._normalised([y - middle * x - beside * w for y, x, w in terms])
            previous = vector
            vector, left = self._orthogonalised(rest)
            beside = beside * left >> 2 * bits
            if beside < 16:  # an invariant subspace is complete
                vector, beside = self._fresh(), 0
            self.beside.append(beside)

    def _dots(
        self, vector: list[int], rows: Matrix, packing: Packing, columns: list[int]
    ) -> list[int]:
        """The inner product with each of the rows, whose columns are also given packed."""
        if self._packs:
            return packing.unpack(sum(map(mul, vector, columns)), len(rows))
        return [dot(vector, row) for row in rows]

    def _add(self, vector: list[int]) -> None:
        if self._packs:
            place = 8 * self._packing.slot_bytes * len(self.basis)
            pairs = zip(self._packed_coordinates, map(self._number, vector), strict=True)
            self._packed_coordinates = [packed + (entry << place) for packed, entry in pairs]
        self._packed_basis.append(self._number(self._packing.pack(vector)))
        self.basis.append(vector)

    def _normalised(self, vector: list[int]) -> tuple[list[int], int]:
        size = floor_sqrt(dot(vector, vector))
        places = size.bit_length() + 2
        factor = hastened(1 << self.bits + places) // (size or 1)
        return [int(entry * factor >> places) for entry in vector], size

    def _orthogonalised(self, vector: list[int]) -> tuple[list[int], int]:
        """The unit vector along the part outside the basis, and that part's length."""
        bits, left = self.bits, 1 << self.bits
        while left:
            overlaps = self._dots(vector, self.basis, self._packing, self._packed_coordinates)
            overlaps = shifted([overlaps], -bits)[0]
            inside = self._packing.unpack(sum(map(mul, overlaps, self._packed_basis)))
            vector = [x - (y >> bits) for x, y in zip(vector, inside, strict=True)]
            if 2 * length([overlaps]) + self.size.bit_length() < bits:
                break  # too little was taken away to change the length
            vector, size = self._normalised(vector)
            left = left * size >> bits
            if 4 * size > 3 << bits:
                break
        return vector, left

    def _fresh(self) -> list[int]:
        """A unit vector orthogonal to the basis, from the coordinate that it covers least."""
        covered = [dot(column, column) for column in zip(*self.basis, strict=True)] or [0]
        vector = [0] * self.size
        vector[covered.index(min(covered))] = 1 << self.bits
        return self._orthogonalised(vector)[0] if self.basis else vector
