"""Decides which Newton steps to take, and when to solve afresh instead. Untrusted."""

from dataclasses import dataclass, replace
from itertools import count, pairwise, takewhile
from math import isqrt

from refpca.engine import tuning
from refpca.engine.bounds.certify import Pairs, Proposal, chains
from refpca.engine.integers.lists import FlintLists
from refpca.engine.integers.product import Matrix, shifted
from refpca.engine.search.float_corrections import has_floats
from refpca.engine.search.guess import FLOAT_ACCURACY, approximate_eigenvectors
from refpca.engine.search.newton import Diverged, Step
from refpca.engine.search.residuals import Approximable, ResidualState
from refpca.progress import track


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
        return min(self.most, max(self.least, self.relative + finest_gap + 2 + tuning.SLACK_BITS))


def guess(matrix: Approximable, accuracy: int = FLOAT_ACCURACY) -> Basis:
    """Solve from scratch. Beyond binary64 this is slow, but indifferent to the spectrum."""
    rows = matrix.enclose(accuracy + 2 * matrix.size.bit_length() + 16).rows
    return Basis(*approximate_eigenvectors(rows, accuracy), accuracy)


def refine(matrix: Approximable, basis: Basis, goal: Goal) -> tuple[Proposal, int]:
    """Vectors that meet the goal, and the accuracy of the worst of them."""
    while True:
        refiner = _Refiner(matrix, basis, goal)
        try:
            refiner.run()
        except Diverged:
            if basis.accuracy >= goal.most:  # nothing is left to try, so the certificate decides
                return refiner.proposal(), goal.most
            likely = goal.relative + min(matrix.likely_depth, 4 * refiner.wanted)
            accuracy = max(refiner.wanted, 2 * refiner.accuracy, basis.accuracy * 5 // 4, likely)
            basis = guess(matrix, min(goal.most, accuracy))
        else:
            return refiner.proposal(), min(refiner.wanted, refiner.idle_accuracy)


def afresh(matrix: Approximable, accuracy: int) -> Proposal:
    """A solution from scratch, with no refinement."""
    basis = guess(matrix, accuracy)
    state = ResidualState(matrix, basis.bits, basis.vectors, basis.bits).centred(basis.bits)
    return Proposal([state.pairs()], basis.bits)


class _Refiner:
    """`trial` holds the rows that are being improved, in descending order, and `idle` the rest."""

    def __init__(self, matrix: Approximable, basis: Basis, goal: Goal) -> None:
        self.matrix, self.goal, self.size = matrix, goal, matrix.size
        self.guard = matrix.size.bit_length()
        self.wanted = max(goal.accuracy(tuning.USUAL_GAP_DEPTH), basis.accuracy)
        self.start(basis, self.wanted)

    def start(self, basis: Basis, reach: int) -> None:
        """Enclose the matrix finely enough for residuals of 2^-reach."""
        self.accuracy, self.idle_accuracy = basis.accuracy, self.goal.most
        trial = ResidualState(self.matrix, reach + self.guard + 12, basis.vectors, basis.bits)
        self.trial = trial.centred(self.accuracy + self.guard + 8)
        self.last: Pairs | None = None
        self.idle: ResidualState | None = None

    def whole(self) -> ResidualState:
        return self.trial.joined(self.idle) if self.idle else self.trial

    def proposal(self) -> Proposal:
        idle = [self.idle.pairs()] if self.idle else []
        return Proposal([self.last or self.trial.pairs(), *idle], self.trial.precision)

    def run(self) -> None:
        best, stalls, surprises = 0, 0, 0
        for _ in track(takewhile(lambda _: not self.last, count()), "refining"):
            promised = self.accuracy
            self.measure()
            best, stalls = max(best, self.accuracy), 0 if self.accuracy > best else stalls + 1
            if stalls > tuning.MOST_STALLS:
                raise Diverged
            finest, has_ties = self.finest_gap()
            # A graded spectrum shows a finer gap at each goal. Longer strides mean fewer restarts.
            if has_ties and self.goal.accuracy(finest) > promised >= self.wanted:
                if (surprises := surprises + 1) > 1:
                    self.goal = replace(self.goal, least=promised * 3 // 2)
            self.wanted = self.goal.accuracy(finest)
            if self.is_outgrown():
                whole, accuracy = self.whole(), min(self.accuracy, self.idle_accuracy)
                reach = max(self.wanted, whole.precision * 5 // 4)
                self.start(Basis(whole.vectors.plain(), whole.bits, accuracy), reach)
            elif self.accuracy + tuning.SLACK_BITS >= self.wanted:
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
        if not self.idle and tuning.IDLE_SHARE * leading <= self.size:
            if max(self.gap_depths()[:leading]) < self.accuracy - tuning.IDLE_MARGIN_BITS:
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
        gaps, noise = self.gap_depths(), self.accuracy - tuning.NOISE_BITS
        clear = [d for d in gaps + list(map(self.depth, self.trial.centres)) if d < noise]
        # What stays in the noise may be a tie, and choosing axes within one costs more bits.
        has_ties = any(depth >= noise for depth in gaps)
        return max(clear, default=0) + tuning.tie_bits(self.size) * has_ties, has_ties

    def most_gain(self, depth: int) -> int:
        """Products cost the square of the gain, so several short steps beat one doubling."""
        float_reach = tuning.FLOAT_STEP_BITS_PER_ROW * self.size + tuning.FLOAT_STEP_BITS
        suits_floats = depth <= tuning.FLOAT_DEPTH and self.wanted <= float_reach
        if suits_floats and has_floats(self.trial.vectors):
            return tuning.FLOAT_GAIN
        least = (
            tuning.FLINT_GAIN if isinstance(self.trial.vectors, FlintLists) else tuning.USUAL_GAIN
        )
        usual = max(least, self.wanted // isqrt(self.size), depth // 2)
        remaining = self.wanted - self.accuracy
        steps = max(1, (remaining + usual // 2) // usual)
        return max(usual, -(-remaining // steps))

    def step(self) -> None:
        accuracy = self.accuracy
        if accuracy < tuning.LEAST_ACCURACY:
            raise Diverged
        # Rows whose gaps lie deeper than this are treated as a group.
        deepest = max(accuracy * 3 // 5, min(accuracy - tuning.GROUP_GAIN, tuning.GROUP_DEPTH))
        spans = chains(self.trial.centres, 1 << self.trial.norm_bits - deepest)
        depth = max((d for d in self.gap_depths() if d <= deepest), default=0)
        # The closest pair seldom costs all of its depth, and the next measurement will tell.
        cost = max(2, depth // 3, depth - tuning.GROUP_GAIN)
        gain = min(min(accuracy, self.idle_accuracy) - cost, self.most_gain(depth))
        if gain < tuning.LEAST_GAIN:
            raise Diverged
        target = min(self.wanted, accuracy + gain)
        step = Step(self.trial, self.idle, spans, target - accuracy, target)
        for _ in range(2):  # a group may need to be made orthonormal before it can be turned
            if not (turned := step.turned()):
                break
            self.trial, step = turned, Step(turned, self.idle, spans, target - accuracy, target)
        changes, bits, steps, places = step.correction(self.centres(), depth)
        # The certificate forms the last residuals itself, so a step that is sure to end skips them.
        is_sure = not step.groups and target <= accuracy + min(accuracy, self.idle_accuracy) - depth
        if is_sure and target + tuning.SLACK_BITS >= self.wanted:
            self.last = self.trial.pairs_after(changes, bits, steps, places)
        else:
            self.trial = self.trial.recentred(steps, places).moved(changes, bits)
        self.accuracy = target
