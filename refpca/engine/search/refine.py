"""Decides which Newton steps to take, and when to solve afresh instead. Untrusted."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import isqrt

from refpca.engine.bounds.certify import chains
from refpca.engine.bounds.matrices import SymmetricMatrix
from refpca.engine.integers.lists import FlintLists
from refpca.engine.integers.product import Matrix, shifted
from refpca.engine.search.float_corrections import has_floats
from refpca.engine.search.guess import FLOAT_ACCURACY, approximate_eigenvectors
from refpca.engine.search.newton import Diverged, Step
from refpca.engine.search.residuals import ResidualState

_FLOAT_GAIN = 45  # what binary64 products leave, after the cancellation of close gaps
_FLOAT_DEPTH = 60
_USUAL_GAIN = 55  # with its guard bits, two of CPython's 30-bit digits
_FLINT_GAIN = 400  # below this, FLINT's time goes on its calls and not on the digits
_SLACK = 3  # a shortfall that is not worth another step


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
        return min(self.most, max(self.least, self.relative + finest_gap + 2 + _SLACK))


def guess(matrix: SymmetricMatrix, accuracy: int = FLOAT_ACCURACY) -> Basis:
    """Solve from scratch. Beyond binary64 this is slow, but indifferent to the spectrum."""
    rows = matrix.enclose(accuracy + 2 * matrix.size.bit_length() + 16).rows
    return Basis(*approximate_eigenvectors(rows, accuracy), accuracy)


def refine(matrix: SymmetricMatrix, basis: Basis, goal: Goal) -> tuple[ResidualState, int]:
    """Vectors that meet the goal, and the accuracy of the worst of them."""
    while True:
        refiner = _Refiner(matrix, basis, goal)
        try:
            refiner.run()
        except Diverged:
            if basis.accuracy >= goal.most:  # nothing is left to try, so the certificate decides
                return refiner.whole(), goal.most
            likely = goal.relative + min(matrix.likely_depth, 4 * refiner.wanted)
            accuracy = max(refiner.wanted, 2 * refiner.accuracy, basis.accuracy * 5 // 4, likely)
            basis = guess(matrix, min(goal.most, accuracy))
        else:
            return refiner.whole(), min(refiner.wanted, refiner.idle_accuracy)


class _Refiner:
    """`trial` holds the rows that are being improved, in descending order, and `idle` the rest."""

    def __init__(self, matrix: SymmetricMatrix, basis: Basis, goal: Goal) -> None:
        self.matrix, self.goal, self.size = matrix, goal, matrix.size
        self.guard = matrix.size.bit_length()
        self.wanted = max(goal.accuracy(24), basis.accuracy)
        self.start(basis, self.wanted)

    def start(self, basis: Basis, reach: int) -> None:
        """Enclose the matrix finely enough for residuals of 2^-reach."""
        self.accuracy, self.idle_accuracy = basis.accuracy, self.goal.most
        trial = ResidualState(self.matrix, reach + self.guard + 12, basis.vectors, basis.bits)
        self.trial = trial.centred(self.accuracy + self.guard + 8)
        self.idle: ResidualState | None = None

    def whole(self) -> ResidualState:
        return self.trial.joined(self.idle) if self.idle else self.trial

    def run(self) -> None:
        best, stalls, surprises = 0, 0, 0
        while True:
            promised = self.accuracy
            self.measure()
            best, stalls = max(best, self.accuracy), 0 if self.accuracy > best else stalls + 1
            if stalls > 3:
                raise Diverged
            finest, has_ties = self.finest_gap()
            # If each goal that is reached only uncovers a finer gap, take longer strides.
            if has_ties and self.goal.accuracy(finest) > promised >= self.wanted:
                if (surprises := surprises + 1) > 1:
                    self.goal = replace(self.goal, least=promised * 3 // 2)
            self.wanted = self.goal.accuracy(finest)
            if self.is_outgrown():
                whole, accuracy = self.whole(), min(self.accuracy, self.idle_accuracy)
                reach = max(self.wanted, whole.precision * 5 // 4)
                self.start(Basis(whole.vectors.plain(), whole.bits, accuracy), reach)
            elif self.accuracy + _SLACK >= self.wanted:
                return
            else:
                self.step()

    def is_outgrown(self) -> bool:
        """Whether the goal is past the matrix's enclosure, or far past what its form suits."""
        room = self.trial.precision * (1 if self.trial.matrix.radius else 2)
        return self.wanted + self.guard + 4 > room

    def measure(self) -> None:
        trial = self.trial
        self.trial = trial.take(sorted(range(len(trial)), key=lambda i: -trial.centres[i]))
        found = trial.bits + trial.norm_bits - trial.residuals.length - self.guard // 2
        self.accuracy = min(self.accuracy, found)
        # If only a few well separated rows are wanted, the rest can stay as they are.
        leading = self.goal.leading
        if not self.idle and 3 * leading <= self.size:
            if max(self.gap_depths()[:leading]) < self.accuracy - 20:
                self.idle = self.trial.take(range(leading, self.size))
                self.trial, self.idle_accuracy = self.trial.take(range(leading)), self.accuracy

    def centres(self) -> list[int]:
        trial, idle = self.trial, self.idle
        if not idle:
            return trial.centres
        return trial.centres + shifted([idle.centres], trial.places - idle.places)[0]

    def depth(self, gap: int) -> int:
        """How many bits below the norm a difference of centres lies."""
        return self.trial.norm_bits - gap.bit_length() + 1

    def gap_depths(self) -> list[int]:
        """Of the gaps next to the rows that are being improved."""
        return [self.depth(a - b) for a, b in pairwise(self.centres()[: len(self.trial) + 1])]

    def finest_gap(self) -> tuple[int, bool]:
        """The depth of the least gap or eigenvalue above the noise, and whether a gap is below."""
        gaps, noise = self.gap_depths(), self.accuracy - 8
        clear = [d for d in gaps + list(map(self.depth, self.trial.centres)) if d < noise]
        # What stays in the noise may be a tie, and choosing axes within one costs more bits.
        has_ties = any(depth >= noise for depth in gaps)
        return max(clear, default=0) + (3 * self.guard + 8) * has_ties, has_ties

    def most_gain(self, depth: int) -> int:
        """Products cost the square of the gain, so several short steps beat one doubling."""
        # Steps in binary64 are cheap, but each also passes over all the digits so far.
        suits_floats = depth <= _FLOAT_DEPTH and self.wanted <= 16 * self.size + 256
        if suits_floats and has_floats(self.trial.vectors):
            return _FLOAT_GAIN
        least = _FLINT_GAIN if isinstance(self.trial.vectors, FlintLists) else _USUAL_GAIN
        usual = max(least, self.wanted // isqrt(self.size), depth // 2)
        remaining = self.wanted - self.accuracy
        steps = max(1, (remaining + usual // 2) // usual)
        return max(usual, -(-remaining // steps))

    def step(self) -> None:
        accuracy = self.accuracy
        if accuracy < 24:
            raise Diverged
        # Gaining 20 bits a step keeps a group's own problem within binary64. That pays for
        # spectra spanning some 30 decades; past that, groups are kept larger.
        deepest = max(accuracy * 3 // 5, min(accuracy - 20, 90))
        spans = chains(self.trial.centres, 1 << self.trial.norm_bits - deepest)
        depth = max((d for d in self.gap_depths() if d <= deepest), default=0)
        # The closest pair seldom costs all of its depth, and the next measurement will tell.
        cost = max(2, depth // 3, depth - 20)
        gain = min(min(accuracy, self.idle_accuracy) - cost, self.most_gain(depth))
        if gain < 8:
            raise Diverged
        target = min(self.wanted, accuracy + gain)
        step = Step(self.trial, self.idle, spans, target - accuracy, target)
        for _ in range(2):  # a group may need to be made orthonormal before it can be turned
            if not (turned := step.turned()):
                break
            self.trial, step = turned, Step(turned, self.idle, spans, target - accuracy, target)
        self.trial, self.accuracy = step.corrected(self.centres(), depth), target
