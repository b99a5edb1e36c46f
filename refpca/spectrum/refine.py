"""Newton's method on all eigenvectors at once, in fixed point. Untrusted.

With residuals r_i = x_i (S - mu_i), a step adds to x_i the multiple (r_i . x_j) / (mu_i - mu_j)
of each x_j (Ogita and Aishima's iteration). Residuals of 2^-a and gaps of 2^-k, relative to
the norm, give new residuals of 2^-(2a - k), and the products need only the bits gained.
Eigenvalues too close for that form a group, which is diagonalised on its own first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isqrt
from operator import sub

from refpca.exact.product import Matrix, largest_row_sum, length, product, shifted, transpose
from refpca.spectrum.certify import chains, gram_defect
from refpca.spectrum.guess import FLOAT_ACCURACY, approximate_eigenvectors
from refpca.spectrum.matrices import SymmetricMatrix
from refpca.spectrum.rough import has_floats, rough_product
from refpca.spectrum.trial import Trial

_FLOAT_GAIN = 42  # what binary64 products leave, after the cancellation of close gaps
_USUAL_GAIN = 55  # with its guard bits, two of CPython's 30-bit digits


@dataclass(frozen=True)
class Basis:
    """Rows `vectors / 2^bits`, believed to have residuals of 2^-accuracy of the norm."""

    vectors: Matrix
    bits: int
    accuracy: int


@dataclass(frozen=True)
class Goal:
    """An accuracy in [least, most] that is `relative` bits below each gap, for `leading` rows."""

    relative: int
    least: int
    most: int
    leading: int

    def accuracy(self, finest_gap: int) -> int:
        return min(self.most, max(self.least, self.relative + finest_gap + 2))


def guess(matrix: SymmetricMatrix, accuracy: int = FLOAT_ACCURACY) -> Basis:
    """Solve from scratch. Beyond binary64 this is slow, but indifferent to the spectrum."""
    rows = matrix.enclose(accuracy + 2 * matrix.size.bit_length() + 16).rows
    return Basis(*approximate_eigenvectors(rows, accuracy), accuracy)


def refine(matrix: SymmetricMatrix, basis: Basis, goal: Goal) -> tuple[Trial, int]:
    """Vectors that meet the goal, and the accuracy of the worst of them."""
    while True:
        refiner = _Refiner(matrix, basis, goal)
        if refiner.run():
            return refiner.trial, min(refiner.wanted, refiner.accuracy, refiner.idle_accuracy)
        basis = guess(
            matrix,
            min(
                goal.most,
                max(
                    refiner.wanted,
                    2 * refiner.accuracy,
                    64,
                    goal.relative + min(matrix.likely_depth, 4 * refiner.wanted),
                ),
            ),
        )


class _Refiner:
    def __init__(self, matrix: SymmetricMatrix, basis: Basis, goal: Goal) -> None:
        self.matrix, self.goal, self.size = matrix, goal, matrix.size
        self.guard = matrix.size.bit_length()
        self.accuracy, self.idle_accuracy = basis.accuracy, goal.most
        self.wanted = max(goal.accuracy(24), basis.accuracy)
        self.centres = [0] * self.size
        self.residuals: Matrix = [[]] * self.size
        self.squares = [0] * self.size
        self.order = self.active = list(range(self.size))
        self.restart(basis.vectors, basis.bits)

    def restart(self, vectors: Matrix, bits: int) -> None:
        self.trial = Trial(self.matrix, self.wanted + self.guard + 12, vectors, bits)
        self.places, self.active = 0, self.order  # every centre must be measured in the new unit

    def run(self) -> bool:
        """False if solving from scratch is the better way on."""
        best, stalls = 0, 0
        while True:
            self.measure_all()
            best, stalls = max(best, self.accuracy), 0 if self.accuracy > best else stalls + 1
            if stalls > 3:
                return False
            if len(self.active) == self.size:
                self.set_rows_idle()
            self.wanted = self.goal.accuracy(self.finest_gap())
            if self.trial.matrix.radius and self.wanted + self.guard + 4 > self.trial.precision:
                self.restart(self.trial.vectors, self.trial.bits)
                continue
            if self.accuracy < self.wanted and not self.step():
                return False
            if self.accuracy >= self.wanted:
                return True

    def measure_all(self) -> None:
        reach = self.accuracy + self.most_gain() + self.guard
        places = max(self.places, reach - self.trial.norm.bit_length())
        self.centres = shifted([self.centres], places - self.places)[0]
        self.places = places
        self.norm_bits = self.trial.norm.bit_length() + places  # in the units of the centres
        self.measure(self.active)
        self.order = sorted(self.order, key=lambda i: -self.centres[i])
        worst = length([self.residuals[i] for i in self.active])
        self.accuracy = min(
            self.accuracy, self.trial.bits + self.norm_bits - worst - self.guard // 2
        )

    def measure(self, indices: Sequence[int]) -> None:
        centres, residuals, squares = self.trial.residuals(indices, self.places)
        for i, centre, residual, square in zip(indices, centres, residuals, squares, strict=True):
            self.centres[i], self.residuals[i], self.squares[i] = centre, residual, square

    def most_gain(self) -> int:
        """Products cost the square of the gain, so several short steps beat one doubling."""
        usual, remaining = (
            max(_USUAL_GAIN, self.wanted // isqrt(self.size)),
            self.wanted - self.accuracy,
        )
        if usual <= 2 * _USUAL_GAIN and has_floats(self.size):
            return min(self.accuracy, _FLOAT_GAIN)
        steps = max(1, (remaining + usual // 2) // usual)
        return min(self.accuracy, max(usual, -(-remaining // steps)))

    def depth(self, gap: int) -> int:
        """How many bits below the norm a difference of centres lies."""
        return self.norm_bits - abs(gap).bit_length() + 1

    def gaps(self, count: int) -> list[int]:
        """Those next to the first `count` centres."""
        return [self.centres[i] - self.centres[j] for i, j in pairwise(self.order[: count + 1])]

    def set_rows_idle(self) -> None:
        """If only a few well separated rows are wanted, the rest can stay as they are."""
        leading = self.goal.leading
        if (
            3 * leading <= self.size
            and max(map(self.depth, self.gaps(leading))) < self.accuracy - 20
        ):
            self.active, self.idle_accuracy = self.order[:leading], self.accuracy

    def finest_gap(self) -> int:
        """The depth of the smallest gap or eigenvalue that stands clear of the noise."""
        gaps = self.gaps(len(self.active)) + [self.centres[i] for i in self.active]
        depths = list(map(self.depth, gaps))
        clear = [depth for depth in depths if depth < self.accuracy - 8]
        # What stays in the noise may be a tie, and choosing axes within one costs more bits.
        return max(clear, default=0) + (3 * self.guard + 8) * (len(clear) < len(depths) - 1)

    def step(self) -> bool:
        accuracy = self.accuracy
        if accuracy < 24:
            return False
        # Gaining 20 bits a step keeps a group's own problem within binary64. That pays for
        # spectra spanning some 30 decades; past that, groups are kept larger.
        deepest = max(accuracy * 3 // 5, min(accuracy - 20, 90))
        spans = chains([self.centres[i] for i in self.order], 1 << self.norm_bits - deepest)
        groups = [self.order[s.start : s.stop] for s in spans if s.start < len(self.active)]
        depths = map(self.depth, self.gaps(len(self.active)))
        depth = max((d for d in depths if d <= deepest), default=0)
        gain = min(min(accuracy, self.idle_accuracy) - max(depth, 2), self.most_gain())
        if self.wanted - accuracy > 2 * gain:
            # The worst pair seldom does its worst, and the next measurement will tell.
            gain = min(gain + 2 * depth // 3, self.most_gain())
        target = min(self.wanted, accuracy + gain, self.norm_bits - self.guard)
        if gain < 8 or not all(self.diagonalise(g, target) for g in groups if len(g) > 1):
            return False
        self.correct(groups, target)
        self.accuracy = target
        return True

    def diagonalise(self, group: list[int], target: int) -> bool:
        """Make a group's rows orthonormal, and eigenvectors of S projected onto them."""
        if not self.orthonormalise(group, [self.trial.vectors[i] for i in group], target):
            return False
        bits, vectors = self.trial.bits, [self.trial.vectors[i] for i in group]
        noise = self.norm_bits - target - self.guard
        rows = shifted([self.residuals[i] for i in group], -bits - noise)
        kept = min(bits, length(rows) + self.guard)
        projected = shifted(product(rows, transpose(shifted(vectors, kept - bits))), -kept)
        if length(projected) <= self.guard + 2:
            return True
        for k, i in enumerate(group):
            projected[k][k] += self.centres[i] - self.centres[group[0]] >> noise
        needed = length(projected) - self.guard
        if needed > FLOAT_ACCURACY and 2 * len(group) > self.size:
            return False
        rotation, scale = approximate_eigenvectors(projected, needed)
        return self.orthonormalise(group, shifted(product(rotation, vectors), -scale), target)

    def orthonormalise(self, group: list[int], vectors: Matrix, target: int) -> bool:
        """Put `vectors` in the group's place, after the iteration X -= (XX' - I) X / 2."""
        old_bits = self.trial.bits
        bits = max(old_bits, target + self.guard + 2)
        vectors = shifted(vectors, bits - old_bits)
        size = bits
        while 2 * (bits - size) < target:
            defect = shifted(gram_defect(vectors, bits), -bits)
            size = largest_row_sum(defect).bit_length()
            if size >= bits - 1:
                return False
            changes = shifted(product(defect, shifted(vectors, size - bits)), -size - 1)
            vectors = _difference(vectors, changes)
        old = shifted([self.trial.vectors[i] for i in group], bits - old_bits)
        self.trial = self.trial.moved(group, _difference(vectors, old), bits)
        if bits > old_bits:
            self.residuals = shifted(self.residuals, bits - old_bits)
            self.squares = shifted([self.squares], 2 * (bits - old_bits))[0]
        self.measure(group)
        return True

    def correct(self, groups: list[list[int]], target: int) -> None:
        vectors, bits, new_bits = self.trial.vectors, self.trial.bits, target + self.guard // 2 + 2
        indices = [i for group in groups for i in group]
        residuals = [self.residuals[i] for i in indices]
        gain = target - self.accuracy + 5
        dropped = length(residuals) - gain
        overlaps = rough_product(residuals, transpose(vectors), bits, gain, bits + dropped)
        # Line up the scales so that overlap / gap comes out in units of 2^-new_bits.
        lift = new_bits - bits + dropped
        unneeded = max(0, self.norm_bits - gain - self.accuracy)
        centres = shifted([self.centres], max(-unneeded, -lift))[0]
        lift = max(0, lift - unneeded)
        corrections: Matrix = []
        for group in groups:
            for i in group:
                own = centres[i]
                pairs = zip(overlaps[len(corrections)], centres, strict=True)
                row = [(overlap << lift) // (own - other or 1) for overlap, other in pairs]
                for j in group:
                    row[j] = 0
                row[i] = ((1 << 2 * bits) - self.squares[i] << new_bits) >> 2 * bits + 1
                corrections.append(row)
        changes = rough_product(corrections, vectors, bits, length(corrections), bits)
        self.trial = self.trial.moved(indices, changes, new_bits)


def _difference(left: Matrix, right: Matrix) -> Matrix:
    return [list(map(sub, a, b)) for a, b in zip(left, right, strict=True)]
