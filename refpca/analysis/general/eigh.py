"""Eigenpairs of a matrix that is irrational, complex or uncertain, or of a pair of matrices."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from refpca.analysis.base import matrix
from refpca.analysis.covariance import Symmetrize
from refpca.analysis.eigenpairs import RoundedGrid
from refpca.analysis.eigh import EighResult, checked_count, signed_matrix, title_of
from refpca.analysis.general.matrices import hermitian, solvable
from refpca.analysis.general.pairs import PartialPairs, has_exact_form, open_cap
from refpca.analysis.general.results import GeneralResult
from refpca.analysis.options import Precision
from refpca.analysis.stored import StoredRounding
from refpca.data.entries import Entries
from refpca.data.floats import stored_bits
from refpca.data.table import Data
from refpca.engine.bounds.canonical import longest, square_radius
from refpca.engine.bounds.derived import Reduced, times_i
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.matrices import Pencil, SymmetricMatrix
from refpca.engine.bounds.rounding import Unsettled, decade
from refpca.engine.eigensystem import Eigensystem
from refpca.engine.integers.product import dot, largest
from refpca.engine.search.cholesky import inverse_cholesky
from refpca.errors import InputError, Undecided

_ROUGH_BITS = 32


def _with_positive_pivot(row: list[int], like: Enclosure, step: int, bits: int) -> Enclosure:
    """The multiple of modulus 1 whose largest entry is real and positive."""
    cells = [row[j : j + step] for j in range(0, len(row), step)]
    doubt = step * square_radius(row, like.radius)
    pivot = cells[longest([dot(cell, cell) for cell in cells], doubt)]
    if (square := dot(pivot, pivot)) <= doubt:
        raise Unsettled
    turns = Enclosure([row] if step == 1 else [row, times_i(row)], like.radius, like.unit)
    conjugate = Enclosure([[pivot[0], *(-x for x in pivot[1:])]], like.radius)
    modulus = Interval(square - doubt, square + doubt, Fraction(1)).sqrt(bits)
    return (conjugate @ turns).scale_rows([modulus.reciprocal()], bits).in_units(like.unit)


class GeneralEighResult(GeneralResult, EighResult):
    _pairs: PartialPairs

    def __init__(
        self, symmetric: SymmetricMatrix, precision: Precision, count: int, smallest: bool
    ) -> None:
        """For the `smallest` eigenvalues, `symmetric` is the negative of the matrix."""
        pairs = PartialPairs(symmetric, precision, count)
        pairs.keep(count)
        kind = "Hermitian" if pairs.step > 1 else "Symmetric"
        title = title_of(kind, pairs.size, count, smallest)
        title += ", relative to b" * isinstance(symmetric, Reduced)
        self._start(pairs, title, [*pairs.open_notices(), *pairs.cut_notices()])
        self._smallest = smallest

    def certificate(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        from refpca.analysis.general.certificates import of_eigh

        return of_eigh(self)

    def _vectors(self, bits: int) -> Enclosure:
        """Those of a problem with `b`."""
        pairs, reduced = self._pairs, self._pairs.system.matrix
        assert isinstance(reduced, Reduced)
        found = (pairs.axes(bits) @ reduced.inverse_factor(bits)).as_factor(bits)
        turned = [_with_positive_pivot(row, found, pairs.step, bits) for row in found.rows]
        radius = max(own.radius for own in turned)
        return Enclosure([own.rows[0] for own in turned], radius, found.unit)

    @matrix
    def eigenvectors(self) -> RoundedGrid:
        """Orthonormal rows, or with `b`, rows v with v* B v = 1."""
        pairs, reduced = self._pairs, self._pairs.system.matrix
        if not isinstance(reduced, Reduced):
            rows: RoundedGrid = pairs.components
            return rows

        # A large B makes the vectors short, and so they get more places.
        b, factor = reduced.b.enclose(_ROUGH_BITS), reduced.inverse_factor(_ROUGH_BITS)
        diagonal = (b.entry(j, j).high for j in range(reduced.size))
        if isinstance(exact := reduced.b, Pencil):
            diagonal = (exact.core[j][j] * exact.weights[j] for j in range(reduced.size))
        places = pairs.digits + max(0, decade(max(diagonal)) // 2)
        reach = reduced.size * (largest(factor.rows) + factor.radius)
        bound = Interval(-reach, reach, factor.unit)
        return pairs.rounded_rows(
            "the vectors", self._vectors, pairs.size, None, lambda _: places, bound
        )


def _least_eigenvalue(b: SymmetricMatrix, precision: Precision) -> Fraction:
    """A positive lower bound on it."""
    cap = precision.max_bits if has_exact_form(b) else open_cap(precision)
    try:
        least = Eigensystem(b, _ROUGH_BITS, cap).value(b.size - 1, _ROUGH_BITS // 4).low
    except Undecided:
        raise Undecided(
            f"whether b is positive definite stayed open at {cap} bits; if it is not singular, "
            "raise max_bits"
        ) from None
    if least <= 0:
        raise InputError(
            "b is not positive definite; if its entries are rounded, give them exactly"
        )
    return least


def _matrices(
    given: list[Data], smallest: bool, symmetrize: Symmetrize
) -> Iterator[tuple[SymmetricMatrix, StoredRounding | None]]:
    """Each with what the rounding of its cells can do, if they are rounded."""
    if not any(isinstance(own, Entries) for own in given):
        for data, is_negated in zip(given, (smallest, False), strict=False):
            found = signed_matrix(data, symmetrize, is_negated)
            yield found, StoredRounding.of_matrix(found, stored_bits(data))
        return
    read = [own if isinstance(own, Entries) else Entries(own) for own in given]
    for entries, is_negated in zip(read, (smallest, False), strict=False):
        entries.step = max(own.step for own in read)
        enclose = hermitian(entries, symmetrize, is_negated)
        yield solvable(enclose, entries), StoredRounding.of_entries(entries)


def general_eigh(
    given: list[Data],
    precision: Precision,
    keep: int | None,
    smallest: bool,
    symmetrize: Symmetrize,
) -> GeneralEighResult:
    """Of one matrix, or of two."""
    matrices = _matrices(given, smallest, symmetrize)
    symmetric, stored = next(matrices)
    count = checked_count(keep, symmetric.size // symmetric.copies)
    try:
        others = list(matrices)
    except InputError as error:
        raise InputError(f"b: {error}") from None
    for b, of_b in others:
        if b.size != symmetric.size:
            raise InputError("the matrix and b differ in size; give two of one size")
        least = _least_eigenvalue(b, precision)
        symmetric = Reduced(symmetric, b, inverse_cholesky)
        stored = StoredRounding.of_pair(symmetric, stored, of_b, least)
    result = GeneralEighResult(symmetric, precision, count, smallest)._settled()
    return result._with_rounding(stored, "signs and the rank")
