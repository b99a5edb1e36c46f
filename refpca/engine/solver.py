"""Answers questions about a spectrum, raising the precision until each is settled.

Every answer is read off a certificate. Intervals are tried first; an equality, which no
interval can show, is proved exactly. Eigenvalues are numbered from 0, largest first.

This file is trusted. The search gets only copies from it, and has no say in what is concluded.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import copy
from fractions import Fraction
from operator import eq

from refpca.engine import tuning
from refpca.engine.bounds.certify import (
    Cluster,
    Polynomial,
    Spectrum,
    Unproved,
    brackets_roots,
    certify,
    certify_roots,
    polynomial_of,
)
from refpca.engine.bounds.distinct import annihilates, integer_form
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval, floor_scaled, power_of_two, sign
from refpca.engine.bounds.matrices import SymmetricMatrix
from refpca.engine.bounds.rounded import brief
from refpca.engine.bounds.rounding import undecided
from refpca.engine.integers.product import Matrix, shifted
from refpca.engine.search.minimal import minimal_polynomial, start_vectors
from refpca.engine.search.nullspace import null_vectors
from refpca.engine.search.recognise import recognise
from refpca.engine.search.refine import Basis, Goal, afresh, guess, refine
from refpca.engine.search.residuals import Approximable

Guesser = Callable[[Approximable], Basis]


def _copy(rows: Matrix) -> Matrix:
    return list(map(list, rows))


def _for_the_search(matrix: SymmetricMatrix) -> Approximable:
    def enclose(bits: int) -> Enclosure:
        own = matrix.enclose(bits)
        return Enclosure(_copy(own.rows), own.radius, own.unit)

    return Approximable(matrix.size, matrix.likely_depth, enclose)


def _points_of(spectrum: Spectrum) -> set[Fraction]:
    return {own.interval.low for own in spectrum.clusters if eq(*own.interval.ends)}


def null_vectors_of(matrix: SymmetricMatrix, polynomial: Polynomial, count: int) -> Matrix | None:
    """What the search takes for a basis of the null space of f(S), if it has `count` vectors."""
    value = polynomial_of(matrix, polynomial)
    return value and null_vectors(_copy(value), count)


class Solver:
    """Threads may share one: its state is replaced whole, and only ever by proved facts."""

    def __init__(
        self,
        matrix: SymmetricMatrix,
        bits: int,
        max_bits: int,
        guesser: Guesser | None = None,
        leading: int | None = None,
    ) -> None:
        """`leading` is a hint that only so many eigenpairs will be wanted to `bits`."""
        self.matrix, self.max_bits = matrix, max_bits
        self._leading = leading or matrix.size
        self._searched = _for_the_search(matrix)
        self._equal: set[range] = set()
        self._rational: dict[range, Fraction] = {}
        self._attempts: dict[tuple[Polynomial, tuple[range, ...]], bool] = {}
        self._degrees_tried: set[int] = set()
        self._minimal: list[Polynomial] = []
        self._points: set[Fraction] = set()  # eigenvalues that an earlier spectrum gave exactly
        # One fine enclosure serves the later, coarser ones.
        matrix.enclose(min(bits, max_bits) + tuning.ENCLOSURE_GUARD_BITS)
        start = (guesser or guess)(self._searched)
        self._state = self._solve(start, Goal(bits, 0, max_bits, self._leading))

    def _solve(self, basis: Basis, goal: Goal) -> tuple[Spectrum, int]:
        proposal, accuracy = refine(self._searched, basis, goal)
        # Each round counts as finer than the last, whatever is claimed, so that the cap is reached.
        least = goal.least if goal.leading == self.matrix.size else 0
        accuracy = min(self.max_bits, max(accuracy, least, tuning.LEAST_ACCURACY))
        while True:
            try:
                claimed = max(0, accuracy - tuning.CLAIM_MARGIN_BITS)
                return certify(self.matrix, proposal, claimed), accuracy
            except Unproved:
                if accuracy >= self.max_bits:
                    raise undecided("the spectrum", self.max_bits) from None
                accuracy = min(self.max_bits, accuracy * 5 // 4 + tuning.RETRY_MARGIN_BITS)
                proposal = afresh(self._searched, accuracy)

    def _sharpen(
        self, subject: str, relative: int | None = None, leading: int | None = None
    ) -> None:
        """Refine to `relative` bits below every gap, or, not knowing the need, to double."""
        spectrum, accuracy = self._state
        self._points.update(_points_of(spectrum))
        basis = Basis(_copy(spectrum.vectors), spectrum.vector_bits, accuracy)
        reached = spectrum.vector_bits
        if (
            relative
            and leading
            and leading <= self._leading < self.matrix.size
            and reached < relative + tuning.ENCLOSURE_GUARD_BITS
        ):
            goal = Goal(relative, reached + tuning.VECTOR_GUARD_BITS, self.max_bits, self._leading)
            if goal.least < self.max_bits:
                self._state = self._solve(basis, goal)
                if self._state[0].vector_bits > reached:
                    return
        if accuracy >= self.max_bits:
            raise undecided(subject, self.max_bits)
        least = 2 * accuracy if relative is None else accuracy + accuracy // 8 + 16
        self._state = self._solve(
            basis, Goal(relative or 0, least, self.max_bits, self.matrix.size)
        )

    def _cluster(self, index: int) -> Cluster:
        return self._state[0].clusters[index]

    def _interval(self, cluster: Cluster) -> Interval:
        value = self._rational.get(cluster.indices)
        return cluster.interval if value is None else Interval.point(value)

    def _is_single(self, cluster: Cluster) -> bool:
        indices = cluster.indices
        is_least = len(indices) == self.matrix.copies
        return is_least or indices in self._equal or eq(*cluster.interval.ends)

    def _prove_roots(self, clusters: Sequence[Cluster], polynomial: Polynomial | None) -> bool:
        """Try to prove that each cluster is one root of the polynomial."""
        if polynomial is None or not brackets_roots(polynomial, clusters):
            return False
        key = polynomial, tuple(cluster.indices for cluster in clusters)
        if key not in self._attempts:
            vectors = null_vectors_of(self.matrix, polynomial, sum(map(len, key[1])))
            try:
                certify_roots(self.matrix, clusters, polynomial, vectors or [])
            except Unproved:
                self._attempts[key] = False
            else:
                self._equal.update(key[1])
                if len(clusters) == 1:
                    self._rational[key[1][0]] = -polynomial[0]
                self._attempts[key] = True
        return self._attempts[key]

    def _root_sum(self, clusters: Sequence[Cluster]) -> Fraction | None:
        """If these clusters prove to be the roots of a rational polynomial, the roots' sum."""
        guessed = recognise([copy(self._interval(c)) for c in clusters], self.matrix.unit)
        polynomial = tuple(map(Fraction, guessed or ()))
        return -polynomial[0] if polynomial and self._prove_roots(clusters, polynomial) else None

    def _prove_all_ties(self, clusters: Sequence[Cluster]) -> bool:
        """Try to prove that there are only as many distinct eigenvalues as clusters."""
        spans = {cluster.indices for cluster in clusters}
        ties = len({cluster.indices for cluster in clusters if not self._is_single(cluster)})
        if len(spans) in self._degrees_tried or ties < max(
            tuning.MANY_TIES, len(clusters) // tuning.MANY_TIES
        ):
            return False
        self._degrees_tried.add(len(spans))
        if (form := integer_form(self.matrix)) is None:
            return False
        matrix, scales, unit = form
        guessed = minimal_polynomial(_copy(matrix), list(scales), len(spans)) or ()
        coefficients = list(guessed[1:])
        starts = start_vectors(max(map(len, spans)), len(matrix))
        if len(coefficients) != len(spans) or not annihilates(matrix, coefficients, starts):
            return False
        self._equal.update(spans)
        self._minimal = [tuple(c * unit**power for power, c in enumerate(coefficients, 1))]
        return True

    def polynomials(self) -> list[Polynomial]:
        """Those whose roots have been proved to be eigenvalues, so far."""
        exact = sorted(self._points | _points_of(self._state[0]))
        points: list[Polynomial] = [(-value,) for value in exact]
        proved = [key[0] for key, holds in list(self._attempts.items()) if holds]
        return self._minimal + proved + points

    def compare(self, index: int, value: Fraction) -> int:
        """The exact sign of eigenvalue - value."""
        while True:
            cluster = self._cluster(index)
            side = self._interval(cluster).compare(value)
            if side is not None:
                return side
            if self._prove_roots([cluster], (-value,)):
                return 0
            self._sharpen(f"whether eigenvalue {index + 1} equals {brief(value)}")

    def value(self, index: int, bits: int) -> Interval:
        """The eigenvalue to a relative width of 2^-bits; a zero is exact."""
        while not (interval := self._interval(self._cluster(index))).is_narrow(bits):
            if interval.compare(Fraction(0)) is None:
                self.compare(index, Fraction(0))
            else:
                self._sharpen(f"the digits of eigenvalue {index + 1}", bits, index + 1)
        return interval

    def equal_range(self, index: int) -> range:
        """The indices of all the eigenvalues that equal this one exactly."""
        while True:
            clusters = self._state[0].clusters
            cluster = clusters[index]
            indices = cluster.indices
            if self._is_single(cluster) or self._prove_roots([cluster], (Fraction(0),)):
                return indices
            if self._prove_all_ties(clusters):
                return indices
            # An irrational eigenvalue shares its multiplicity with all of its conjugates.
            alike = {c.indices: c for c in clusters if len(c.indices) == len(indices)}
            unproved = [c for c in alike.values() if not self._is_single(c)]
            if self._root_sum([cluster]) is not None or self._root_sum(unproved) is not None:
                continue
            self._sharpen(f"whether eigenvalues {indices.start + 1} to {indices.stop} are equal")

    def compare_sum(self, indices: range, value: Fraction) -> int:
        """The exact sign of (the sum of the largest, or the smallest, eigenvalues) - value.

        If such a sum is rational, conjugation must map its terms onto themselves, since any
        other choice of terms has another sum. So the terms that occur equally often are the
        roots of a rational polynomial, and enough precision reveals it.
        """
        while True:
            clusters = self._state[0].clusters
            total = sum((self._interval(clusters[i]) for i in indices), Interval.point(0))
            side = total.compare(value)
            if side is not None:
                return side
            by_count: dict[int, list[Cluster]] = defaultdict(list)
            for cluster in {clusters[i].indices: clusters[i] for i in indices}.values():
                by_count[sum(i in indices for i in cluster.indices)].append(cluster)
            exact = Fraction(0)
            for count, group in by_count.items():
                part = self._root_sum(group)
                if part is None:
                    break
                exact += count * part
            else:
                return sign(exact - value)
            self._sharpen(
                f"whether eigenvalues {indices.start + 1} to {indices.stop} sum to {brief(value)}"
            )

    def bounds(self, index: int) -> Interval:
        """What is known of the eigenvalue so far."""
        return self._interval(self._cluster(index))

    def eigenspaces(self, wanted: Sequence[int], bits: int) -> Enclosure:
        """Rows from the first on. Those wanted, and their equals, are orthonormal eigenvectors."""
        spans, count = set(map(self.equal_range, wanted)), max(wanted) + 1
        while True:
            spectrum = self._state[0]
            clusters = [spectrum.clusters[span.start] for span in spans]
            errors = [c.vector_error for c in clusters if c.indices in spans]
            known = [error for error in errors if error is not None]
            if len(known) == len(spans) and (worst := max(known)) <= power_of_two(-bits):
                places = bits + tuning.VECTOR_GUARD_BITS
                rows = spectrum.vectors[: max(span.stop for span in spans)]
                rows = shifted(rows, places - spectrum.vector_bits)
                return Enclosure(rows, floor_scaled(worst, places) + 2, power_of_two(-places))
            self._sharpen("the digits of the eigenvectors", bits, count)
