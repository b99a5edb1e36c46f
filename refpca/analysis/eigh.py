"""The eigenvalues and eigenvectors of a symmetric matrix."""

from typing import Any

from refpca.analysis.base import Result, matrix, vector
from refpca.analysis.covariance import Symmetrize, rational_matrix, symmetric_entries
from refpca.analysis.eigenpairs import Eigenpairs, RoundedGrid, RoundedVector
from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS, Precision, whole_number
from refpca.analysis.stored import StoredRounding
from refpca.data.entries import Entries, as_given
from refpca.data.floats import stored_bits
from refpca.data.table import Data, check_aligned
from refpca.data.uncertainty import middles_and_radii
from refpca.engine.bounds.matrices import Pencil, SymmetricMatrix
from refpca.engine.eigensystem import Eigensystem
from refpca.errors import InputError


def checked_count(keep: int | None, size: int) -> int:
    return size if keep is None else whole_number(keep, "keep", 1, size)


def signed_matrix(data: Data, symmetrize: Symmetrize, is_negated: bool) -> Pencil:
    """The smallest eigenvalues are found as the largest of the negative."""
    given = rational_matrix(*symmetric_entries(data, symmetrize))
    return given.negated() if is_negated else given


def title_of(kind: str, size: int, count: int, smallest: bool) -> str:
    end = f", the {count} {'smallest' if smallest else 'largest'}"
    return f"{kind} {size} x {size} matrix{end if smallest or count < size else ''}"


class EighResult(Result):
    """A certified eigendecomposition."""

    def __init__(
        self,
        symmetric: SymmetricMatrix,
        precision: Precision,
        keep: int | None = None,
        smallest: bool = False,
    ) -> None:
        """For the `smallest` eigenvalues, `symmetric` is the negative of the matrix."""
        count, self._smallest = checked_count(keep, symmetric.size), bool(smallest)
        system = Eigensystem(symmetric, precision.bits, precision.max_bits, None, count)
        pairs = Eigenpairs(system, precision, count)
        super().__init__(
            pairs, title_of("Symmetric", system.size, count, smallest), pairs.cut_notices()
        )

    @vector
    def eigenvalues(self) -> RoundedVector:
        """Correctly rounded. They descend, or with `smallest` they ascend."""
        values = self._pairs.eigenvalues
        if not self._smallest:
            return values
        return tuple(
            x._replace(mantissa=-x.mantissa, lower=-x.upper, upper=-x.lower) for x in values
        )

    @matrix
    def eigenvectors(self) -> RoundedGrid:
        """Orthonormal rows, to `digits` decimal places."""
        return self._pairs.components

    def certificate(self) -> dict[str, Any]:
        """The matrix, the result and the evidence for it, which `refpca.recheck` takes.

        It covers all the eigenpairs, kept or not, in descending order.
        """
        from refpca.analysis.certificates import of_eigh

        own, whole = self._pairs.system.matrix, self
        if self._smallest or self._pairs.count < own.size:
            assert isinstance(own, Pencil)
            whole = EighResult(own.negated() if self._smallest else own, self._pairs.precision)
        return of_eigh(whole)


def eigh(
    matrix: Data,
    digits: int = DEFAULT_DIGITS,
    *,
    b: Data = None,
    keep: int | None = None,
    smallest: bool = False,
    symmetrize: Symmetrize = False,
    uncertainty: Any = None,
    floats: str = "exact",
    max_bits: int = DEFAULT_MAX_BITS,
) -> EighResult:
    """The eigenpairs of a symmetric or Hermitian matrix, with every digit proved.

    matrix: its cells may be SymPy's constants. Or a function that, given a number of bits, returns
        the rows as intervals that narrow as the bits rise.
    b: a positive definite matrix, for A v = lambda B v with v* B v = 1.
    keep: how many of the largest to find, or with `smallest`, of the smallest.
    uncertainty, floats: as for `pca`.

    >>> eigh([[0, 1], [1, 1]], digits=8).text.eigenvalues
    ('1.6180340', '-0.61803399')
    """
    precision, smallest = Precision.checked(digits, max_bits), bool(smallest)
    check_aligned(b, matrix, "index", "b")
    check_aligned(b, matrix, "columns", "b", along="columns")
    given = [as_given(own, floats) for own in ([matrix] if b is None else [matrix, b])]
    if uncertainty is not None or any(getattr(own, "is_uncertain", False) is True for own in given):
        from refpca.analysis.general.ranges import uncertain_eigh

        if b is not None:
            raise InputError("b does not go with uncertain entries; leave one of them out")
        table, radii, _ = middles_and_radii(given[0], uncertainty, floats)
        return uncertain_eigh(table, radii, symmetrize, precision, keep, smallest)
    if b is not None or isinstance(given[0], Entries):
        from refpca.analysis.general.eigh import general_eigh

        return general_eigh(given, precision, keep, smallest, symmetrize)
    symmetric = signed_matrix(given[0], symmetrize, smallest)
    stored = StoredRounding.of_matrix(symmetric, stored_bits(given[0]))
    return EighResult(symmetric, precision, keep, smallest)._with_rounding(
        stored, "signs and the rank"
    )
