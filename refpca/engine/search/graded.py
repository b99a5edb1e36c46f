"""Plans the Newton steps for a matrix whose variables differ greatly in scale. Untrusted."""

from itertools import count, pairwise, takewhile

from refpca.engine import tuning
from refpca.engine.bounds.certify import Proposal
from refpca.engine.integers.product import Matrix
from refpca.engine.search.newton import Diverged, Plan
from refpca.engine.search.planning import Basis, Goal, Refiner
from refpca.engine.search.residuals import Approximable, Held, ResidualState
from refpca.progress import track


class GradedRefiner(Refiner):
    """For eigenvalues of very different sizes, whose vectors are known as well as `jacobi` finds.

    If the least eigenvalue is 2^-2g of the norm, its row has a residual 2^-g of the first row's,
    and binary64 keeps that ratio at each step. `accuracy` and `wanted` speak of that last row.
    """

    def __init__(self, matrix: Approximable, basis: Basis, goal: Goal) -> None:
        self.matrix, self.goal, self.size = matrix, goal, matrix.size
        self.guard, self.may_idle = matrix.size.bit_length(), False
        self.grading, self.most_accuracy = matrix.grading, basis.accuracy
        self.wanted = self.needed(2 * matrix.grading + 2 * tuning.USUAL_GAP_DEPTH)
        self.start(basis, self.wanted)

    def needed(self, finest_gap: int) -> int:
        wanted = max(self.goal.accuracy(finest_gap), self.goal.least + self.grading)
        if wanted >= self.goal.most:
            raise Diverged
        return wanted

    def state_of(self, matrix: Held, vectors: Matrix, bits: int) -> ResidualState:
        accuracy = self.accuracy + 2 * (self.grading + tuning.USUAL_GAP_DEPTH)
        return ResidualState(matrix, vectors, bits).centred(accuracy)

    def run(self) -> tuple[Proposal, int]:
        reached, stalls = 0, 0
        for _ in track(takewhile(lambda _: not self.last, count()), "refining"):
            self.trial = trial = self.trial.take(self.descending())
            depths, gaps = list(map(self.depth, trial.centres)), self.gap_depths()
            self.grading = max(depths) // 2
            bounds = trial.residuals.row_bounds()
            found = (self.residual_depth(bound.bit_length()) for bound in bounds)
            even = min(
                self.most_accuracy, *(a - d // 2 for a, d in zip(found, depths, strict=True))
            )
            closest = max(gap - min(own) for gap, own in zip(gaps, pairwise(depths), strict=True))
            reached, stalls = even, stalls + (even < reached + tuning.LEAST_GAIN)
            finest = max(gaps + depths)
            self.accuracy, self.wanted = even + self.grading, self.needed(finest)
            is_in_reach = self.suits_floats() and self.grading <= tuning.GRADED_UP_TO_BITS
            is_clear = closest + tuning.LEAST_GAIN < min(even, tuning.FLOAT_GAIN)
            if self.is_outgrown() or stalls > tuning.MOST_STALLS or not (is_in_reach and is_clear):
                raise Diverged
            if self.accuracy + tuning.SLACK_BITS >= self.wanted:
                break
            gain = min(tuning.FLOAT_GAIN, self.wanted - self.accuracy)
            spans = [range(i, i + 1) for i in range(self.size)]
            plan = Plan(spans, gain, self.accuracy + gain, finest, True, self.grading)
            self.step(plan, is_sure=gain + closest + tuning.LEAST_GAIN < tuning.FLOAT_GAIN)
            self.most_accuracy = even + gain
        return self.proposal(), self.wanted - self.grading
