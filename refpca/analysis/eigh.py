"""The eigenvalues and eigenvectors of a symmetric matrix."""

from typing import Any

from refpca.analysis.base import Result, matrix, vector
from refpca.analysis.covariance import Symmetrize, rational_matrix, symmetric_entries
from refpca.analysis.eigenpairs import Eigenpairs, RoundedGrid, RoundedVector
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.data.table import Data
from refpca.engine.bounds.matrices import SymmetricMatrix
from refpca.engine.eigensystem import Eigensystem


class EighResult(Result):
    """A certified eigendecomposition."""

    def __init__(self, symmetric: SymmetricMatrix, precision: Precision) -> None:
        system, size = Eigensystem(symmetric, precision.bits, precision.max_bits), symmetric.size
        super().__init__(Eigenpairs(system, precision, size), f"Symmetric {size} x {size} matrix")

    @vector
    def eigenvalues(self) -> RoundedVector:
        """Descending, correctly rounded."""
        return self._pairs.eigenvalues

    @matrix
    def eigenvectors(self) -> RoundedGrid:
        """Orthonormal rows, to `digits` decimal places."""
        return self._pairs.components

    def certificate(self) -> dict[str, Any]:
        """The matrix, the result and the evidence for it, which `refpca.recheck` takes."""
        from refpca.analysis.certificates import of_eigh

        return of_eigh(self)


def eigh(
    matrix: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    symmetrize: Symmetrize = False,
    max_bits: int = DEFAULT_MAX_BITS,
) -> EighResult:
    """All the eigenpairs of a real symmetric matrix, with every digit proved.

    >>> eigh([[0, 1], [1, 1]], digits=8).text.eigenvalues
    ('1.6180340', '-0.61803399')
    """
    precision = Precision.checked(digits, max_bits)
    return EighResult(rational_matrix(*symmetric_entries(matrix, symmetrize)), precision)
