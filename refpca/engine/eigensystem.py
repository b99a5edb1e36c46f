"""Eigenvalues and canonical eigenvectors, found directly or through a Gram matrix."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from refpca.engine import tuning
from refpca.engine.bounds.canonical import Projector, canonical_basis, oriented
from refpca.engine.bounds.certify import Polynomial
from refpca.engine.bounds.enclosure import Enclosure, spread
from refpca.engine.bounds.interval import Interval, power_of_two, sign
from refpca.engine.bounds.matrices import Gram, SymmetricMatrix
from refpca.engine.bounds.rounded import RoundedNumber
from refpca.engine.bounds.rounding import bits_for, decade, round_correctly
from refpca.engine.search.pivots import propose_pivots
from refpca.engine.solver import Guesser, Solver


class Eigensystem:
    """The spectrum of a symmetric matrix. For a `Gram` matrix ZZ', that of Z'Z unless `direct`."""

    def __init__(
        self,
        matrix: SymmetricMatrix,
        bits: int,
        max_bits: int,
        guesser: Guesser | None = None,
        leading: int | None = None,
        direct: bool = False,
    ) -> None:
        self.gram = matrix if isinstance(matrix, Gram) and not direct else None
        self.size = len(self.gram.column_weights) if self.gram else matrix.size
        self.matrix, self.max_bits = matrix, max_bits
        # The more entries there are to round, the nearer one of them comes to a midpoint.
        bits += max(
            0,
            (self.size * (leading or matrix.size)).bit_length() - tuning.ENTRIES_WITHIN_MARGIN_BITS,
        )
        if self.gram:
            bits += self.size.bit_length() + tuning.GRAM_GUARD_BITS
        self._solver = Solver(matrix, bits, max_bits, guesser, leading)
        self._known_rank = matrix.known_rank
        # The eigenvalues after these are zero.
        ranks = matrix.size, matrix.known_rank, matrix.most_rank
        self._solved = min(rank for rank in ranks if rank is not None)

    def polynomials(self) -> list[Polynomial]:
        """Those behind the equalities that have been proved so far."""
        return self._solver.polynomials()

    def compare(self, index: int, value: Fraction) -> int:
        """The exact sign of eigenvalue - value."""
        return self._solver.compare(index, value) if index < self._solved else -sign(value)

    def compare_leading_sum(self, count: int, value: Fraction, trace: Fraction) -> int:
        """The exact sign of (the sum of the `count` largest eigenvalues) - value."""
        if 2 * count <= self._solved:
            return self._solver.compare_sum(range(count), value)
        return -self._solver.compare_sum(range(count, self._solved), trace - value)

    def value(self, index: int, bits: int) -> Interval:
        return self._solver.value(index, bits) if index < self._solved else Interval.point(0)

    @cached_property
    def rank(self) -> int:
        if self._known_rank is not None:
            return self._known_rank
        return sum(self.compare(i, Fraction(0)) != 0 for i in range(self._solved))

    def bounds(self, index: int) -> Interval:
        """What is known of the eigenvalue so far."""
        return self._solver.bounds(index) if index < self._solved else Interval.point(0)

    def _is_null(self, index: int) -> bool:
        """Whether its eigenspace is found as the complement of all the others."""
        return index >= (self.rank if self.gram else self._solved)

    def equal_range(self, index: int) -> range:
        """The indices of all the eigenvalues that equal this one exactly."""
        if self._is_null(index):
            return range(self.rank, self.size)
        return self._solver.equal_range(index)

    def rounded(self, index: int, digits: int, factor: Fraction = Fraction(1)) -> RoundedNumber:
        """factor * eigenvalue, correctly rounded, for factor > 0."""
        interval = self.value(index, bits_for(digits)).times(factor)
        return round_correctly(interval, digits, lambda t: self.compare(index, t / factor))

    def rounded_root(
        self, index: int, digits: int, factor: Fraction = Fraction(1)
    ) -> RoundedNumber:
        """sqrt(factor * eigenvalue), correctly rounded."""
        bits = bits_for(digits)
        interval = self.value(index, bits).times(factor).sqrt(bits)
        return round_correctly(interval, digits, lambda t: self.compare(index, t * t / factor))

    def root_decade(self, index: int) -> int:
        """floor(log10 sqrt|eigenvalue|), exactly, for a nonzero eigenvalue."""
        interval, side = self.value(index, 8), self.compare(index, Fraction(0))
        exponent = decade(max(abs(interval.low), abs(interval.high))) // 2
        return exponent - (side * self.compare(index, side * Fraction(100) ** exponent) < 0)

    def roots(self, count: int, bits: int) -> list[Interval]:
        """Square roots of the first `count` eigenvalues."""
        return [self.value(index, bits).sqrt(bits) for index in range(count)]

    def _eigenspaces(self, wanted: Sequence[int], bits: int) -> Enclosure:
        count = max(wanted) + 1
        if not self.gram:
            needs_all = self._is_null(self.equal_range(count - 1).stop - 1)
            return self._solver.eigenspaces(range(self.rank) if needs_all else wanted, bits)
        # If u is a unit eigenvector of Z Z', then u Z / sqrt(eigenvalue) is one of Z'Z.
        count = self.equal_range(min(count, self.rank) - 1).stop
        fine = bits + spread([root.high for root in self.roots(count, 8)]) + 8
        left = self._solver.eigenspaces(range(count), fine)
        left = left.scale_rows([root.reciprocal() for root in self.roots(count, fine)], fine)
        return self.gram.times_factor(left, fine + self.size.bit_length())

    def vectors(self, count: int, bits: int) -> Enclosure:
        """The first `count` canonical eigenvectors, as rows. May raise Unsettled."""
        return self.vectors_at(range(count), bits)

    def vectors_at(self, wanted: Sequence[int], bits: int) -> Enclosure:
        """At ascending indices, which take in each of their ties from its start."""
        count = max(wanted) + 1
        spans = sorted(set(map(self.equal_range, wanted)), key=lambda span: span.start)
        if any(len(span) > 1 for span in spans):
            bits += tuning.tie_bits(min(count, self.size))
        places = bits + tuning.VECTOR_GUARD_BITS
        unit = power_of_two(-places)
        if self._is_null(spans[-1].stop - 1) and not self.rank:
            basis = Enclosure([[0] * self.size], 0, unit)
        else:
            basis = self._eigenspaces(wanted, bits).in_units(unit)
        rows, radius = [], basis.radius
        for span in spans:
            is_complement = self._is_null(span.stop - 1)
            if len(span) == 1 and not is_complement:
                rows.append(oriented(basis.rows[span.start], basis.radius))
                continue
            space = basis if is_complement else basis.take(span)
            projector = Projector(space, places, is_complement, self.matrix.copies)
            chosen = canonical_basis(projector, min(span.stop, count) - span.start, propose_pivots)
            rows += chosen.rows
            radius = max(radius, chosen.radius)
        return Enclosure(rows, radius, unit)
