"""The eigenvalues and eigenvectors of a symmetric matrix."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Any

from refpca.analysis.covariance import rational_matrix, symmetric_entries
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision
from refpca.analysis.quantities import Eigenpairs
from refpca.analysis.views import (
    FORMAT_VERSION,
    Number,
    Printable,
    View,
    as_bounds,
    as_decimal,
    as_mpf,
    as_text,
    numbered,
)
from refpca.exact.proved import Bounds, Mpf
from refpca.exact.table import Data
from refpca.files.document import Block, Grid, Heading, Paragraph, counted
from refpca.spectrum.eigensystem import Eigensystem


class EighNumbers(View[Eigenpairs, Number]):
    @cached_property
    def eigenvalues(self) -> tuple[Number, ...]:
        """Descending, correctly rounded."""
        return self._vector(self._source.eigenvalues)

    @cached_property
    def eigenvectors(self) -> tuple[tuple[Number, ...], ...]:
        """Orthonormal rows, to `digits` decimal places."""
        return self._grid(self._source.vectors)


class EighResult(Printable, EighNumbers[Mpf]):
    """A certified eigendecomposition, with the same views as a PCA's result."""

    @cached_property
    def enclosures(self) -> EighNumbers[Bounds]:
        return EighNumbers(self._source, as_bounds)

    @cached_property
    def decimals(self) -> EighNumbers[Decimal]:
        return EighNumbers(self._source, as_decimal)

    @cached_property
    def text(self) -> EighNumbers[str]:
        return EighNumbers(self._source, as_text)

    @property
    def rank(self) -> int:
        return self._source.rank

    @property
    def multiplicities(self) -> tuple[int, ...]:
        return self._source.multiplicities

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "digits": self.digits,
            "rank": self.rank,
            "multiplicities": self.multiplicities,
            "eigenvalues": self.text.eigenvalues,
            "eigenvectors": self.text.eigenvectors,
        }

    def blocks(self) -> Iterator[Block]:
        size = len(self.multiplicities)
        names = numbered("v", size)
        yield Paragraph(
            f"Symmetric {size} x {size} matrix: rank {self.rank}, "
            f"{counted(self.digits, 'proved digit')}."
        )
        yield Heading("Eigenvalues")
        rows = zip(names, self.text.eigenvalues, map(str, self.multiplicities), strict=True)
        yield Grid(["", "eigenvalue", "multiplicity"], rows)
        yield Heading("Eigenvectors")
        yield Grid(["", *names], zip(numbered("", size), *self.text.eigenvectors, strict=True))


def eigh(
    matrix: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    symmetrize: bool = False,
    max_bits: int = DEFAULT_MAX_BITS,
) -> EighResult:
    """All the eigenpairs of a real symmetric matrix, with every digit proved.

    >>> eigh([[0, 1], [1, 1]], digits=8).text.eigenvalues
    ('1.6180340', '-0.61803399')
    """
    precision = Precision.checked(digits, max_bits)
    symmetric = rational_matrix(*symmetric_entries(matrix, symmetrize))
    system = Eigensystem(symmetric, precision.bits, precision.max_bits)
    return EighResult(Eigenpairs(system, precision, system.size), as_mpf)
