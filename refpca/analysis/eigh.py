"""The eigenvalues and eigenvectors of a symmetric matrix."""

from decimal import Decimal

from refpca.analysis.certified import Certified
from refpca.analysis.covariance import Symmetrize, rational_matrix, symmetric_entries
from refpca.analysis.eigenpairs import Eigenpairs
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.analysis.views import GridField, Number, VectorField, View
from refpca.data.table import Data
from refpca.engine.bounds.rounded import Bounds, Mpf
from refpca.engine.eigensystem import Eigensystem


class AllEigenpairs(Eigenpairs):
    def __init__(self, system: Eigensystem, precision: Precision) -> None:
        super().__init__(system, precision, system.size)
        self.eigenvectors = self.components
        self.title = f"Symmetric {system.size} x {system.size} matrix"


class EighNumbers(View[AllEigenpairs, Number]):
    eigenvalues = VectorField()
    """Descending, correctly rounded."""
    eigenvectors = GridField()
    """Orthonormal rows, to `digits` decimal places."""


class EighResult(
    Certified[EighNumbers[Bounds], EighNumbers[Decimal], EighNumbers[str]], EighNumbers[Mpf]
):
    """A certified eigendecomposition."""

    _numbers = EighNumbers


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
    symmetric = rational_matrix(*symmetric_entries(matrix, symmetrize))
    system = Eigensystem(symmetric, precision.bits, precision.max_bits)
    return EighResult(AllEigenpairs(system, precision))
