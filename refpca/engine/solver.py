"""Answers questions about a spectrum, raising the precision until each is settled.

Every answer is read off a certificate. Intervals are tried first; an equality, which no
interval can show, is proved exactly. Eigenvalues are numbered from 0, largest first.

This file is trusted. The search gets only copies from it, and has no say in what is concluded.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from fractions import Fraction
from operator import eq
from typing import NamedTuple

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
from refpca.engine.integers.product import Matrix
from refpca.engine.search.minimal import minimal_polynomial, start_vectors
from refpca.engine.search.nullspace import null_vectors
from refpca.engine.search.planning import Basis, Goal
from refpca.engine.search.recognise import recognise
from refpca.engine.search.refine import afresh, guess, refine
from refpca.engine.search.residuals import Approximable

Guesser = Callable[[Approximable], Basis]


def _copy(rows: Matrix) -> Matrix:
    return list(map(list, rows))


def _grading(matrix: SymmetricMatrix, finest: Enclosure) -> int:
    """A hint: how many bits lie between the largest and the least scale of a variable."""
    if finest.radius and not all(row[i] for i, row in enumerate(finest.rows)):
        finest = matrix.enclose(max(finest.length, min(matrix.likely_depth, tuning.FLOAT_RANGE)))
    lengths = [row[i].bit_length() for i, row in enumerate(finest.rows)]
    return (max(lengths) - min(lengths)) // 2


def _for_the_search(matrix: SymmetricMatrix, finest: Enclosure) -> Approximable:
    def enclose(bits: int) -> Enclosure:
        own = matrix.enclose(bits)
        return Enclosure(_copy(own.rows), own.radius, own.unit)

    return Approximable(matrix.size, matrix.likely_depth, _grading(matrix, finest), enclose)


class _State(NamedTuple):
    """All the rows have been refined to `accuracy`, and those of the `focus` further."""

    spectrum: Spectrum
    accuracy: int
    focus: frozenset[int]
    focus_accuracy: int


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
        self._bits, self._leading = bits, min(leading or matrix.size, matrix.size)
        self._equal: set[range] = set()
        self._rational: dict[range, Fraction] = {}
        self._attempts: dict[tuple[Polynomial, tuple[range, ...]], bool] = {}
        self._degrees_tried: set[int] = set()
        self._minimal: list[Polynomial] = []
        self._points: set[Fraction] = set()  # eigenvalues that an earlier spectrum gave exactly
        # One fine enclosure serves the later, coarser ones.
        spare = tuning.FOCUS_GUARD_BITS * tuning.is_few(self._leading, matrix.size)
        finest = matrix.enclose(min(bits, max_bits) + tuning.ENCLOSURE_GUARD_BITS + spare)
        self._searched = _for_the_search(matrix, finest)
        start = (guesser or guess)(self._searched)
        self._state = self._solve(start, Goal(bits, 0, max_bits, range(self._leading)))

    def _solve(self, basis: Basis, goal: Goal, before: int = 0) -> _State:
        proposal, accuracy = refine(self._searched, basis, goal)
        # Each round counts as finer than the last, whatever is claimed, so that the cap is reached.
        focus = frozenset(goal.focus if tuning.is_few(len(goal.focus), self.matrix.size) else ())
        least = before if focus else goal.least
        accuracy = min(self.max_bits, max(accuracy, least, tuning.LEAST_ACCURACY))
        while True:
            try:
                claimed = max(0, accuracy - tuning.CLAIM_MARGIN_BITS)
                spectrum = certify(self.matrix, proposal, claimed)
                reached = spectrum.vector_bits - tuning.VECTOR_GUARD_BITS
                return _State(spectrum, accuracy, focus, max(accuracy, goal.least, reached))
            except Unproved:
                if accuracy >= self.max_bits:
                    raise undecided("the spectrum", self.max_bits) from None
                accuracy = min(self.max_bits, accuracy * 5 // 4 + tuning.RETRY_MARGIN_BITS)
                proposal = afresh(self._searched, accuracy)

    def _sharpen(self, subject: str, rows: Iterable[int], relative: int | None = None) -> None:
        """Refine these rows to `relative` bits below their gaps, or else to twice their bits."""
        spectrum, accuracy, focus, focus_accuracy = self._state
        self._points.update(_points_of(spectrum))
        basis = Basis(_copy(spectrum.vectors.plain()), spectrum.vector_bits, accuracy)
        wider = focus.union(*{spectrum.clusters[i].indices for i in rows})
        reached = focus_accuracy if wider == focus else accuracy
        if reached >= self.max_bits:
            raise undecided(subject, self.max_bits)
        least = 2 * reached if relative is None else reached + reached // 8 + 16
        if tuning.is_few(
            len(wider), self.matrix.size
        ):  # so cheap that they may as well get all their digits
            least = max(least, focus_accuracy)
            goal = Goal(max(relative or 0, self._bits), least, self.max_bits, sorted(wider))
        else:
            goal = Goal(relative or 0, least, self.max_bits, range(self.matrix.size))
        self._state = self._solve(basis, goal, accuracy)

    def _cluster(self, index: int) -> Cluster:
        return self._state.spectrum.clusters[index]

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
        # Each start reaches one more eigenvector of every eigenvalue that has any left.
        depths = [sum(len(span) > k for span in spans) for k in range(len(starts))]
        if len(coefficients) != len(spans) or not annihilates(matrix, coefficients, starts, depths):
            return False
        self._equal.update(spans)
        self._minimal = [tuple(c * unit**power for power, c in enumerate(coefficients, 1))]
        return True

    def polynomials(self) -> list[Polynomial]:
        """Those whose roots have been proved to be eigenvalues, so far."""
        exact = sorted(self._points | _points_of(self._state.spectrum))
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
            self._sharpen(f"whether eigenvalue {index + 1} equals {brief(value)}", [index])

    def value(self, index: int, bits: int) -> Interval:
        """The eigenvalue to a relative width of 2^-bits; a zero is exact."""
        while not (interval := self._interval(self._cluster(index))).is_narrow(bits):
            if interval.compare(Fraction(0)) is None:
                self.compare(index, Fraction(0))
            else:
                # The others will be asked for next, and one round serves them all.
                likely = range(self._leading if index < self._leading else self.matrix.size)
                wide = [i for i in likely if not self.bounds(i).is_narrow(bits)]
                self._sharpen(f"the digits of eigenvalue {index + 1}", [index, *wide], bits)
        return interval

    def equal_range(self, index: int) -> range:
        """The indices of all the eigenvalues that equal this one exactly."""
        while True:
            clusters = self._state.spectrum.clusters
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
            self._sharpen(
                f"whether eigenvalues {indices.start + 1} to {indices.stop} are equal",
                [i for i, c in enumerate(clusters) if not self._is_single(c)],
            )

    def compare_sum(self, indices: range, value: Fraction) -> int:
        """The exact sign of (the sum of the largest, or the smallest, eigenvalues) - value.

        If such a sum is rational, conjugation must map its terms onto themselves, since any
        other choice of terms has another sum. So the terms that occur equally often are the
        roots of a rational polynomial, and enough precision reveals it.
        """
        while True:
            clusters = self._state.spectrum.clusters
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
                f"whether eigenvalues {indices.start + 1} to {indices.stop} sum to {brief(value)}",
                indices,
            )

    def bounds(self, index: int) -> Interval:
        """What is known of the eigenvalue so far."""
        return self._interval(self._cluster(index))

    def eigenspaces(self, wanted: Sequence[int], bits: int) -> Enclosure:
        """Rows from the first on. Those wanted, and their equals, are orthonormal eigenvectors."""
        spans, most = set(map(self.equal_range, wanted)), power_of_two(-bits)
        while True:
            spectrum = self._state.spectrum
            clusters = {span: spectrum.clusters[span.start] for span in spans}
            errors = {
                span: own.vector_error
                for span, own in clusters.items()
                if own.indices == span and own.vector_error is not None and own.vector_error <= most
            }
            if len(errors) == len(spans):
                places = bits + tuning.VECTOR_GUARD_BITS
                rows = spectrum.vectors.take(range(max(span.stop for span in spans)))
                radius = floor_scaled(max(errors.values()), places) + 2
                rows = rows.shifted(places - spectrum.vector_bits)
                return Enclosure(rows.plain(), radius, power_of_two(-places))
            rough = [span.start for span in spans if span not in errors]
            self._sharpen("the digits of the eigenvectors", rough, bits)
