"""Plans the Newton steps that take a basis to a goal. Untrusted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise, takewhile
from math import isqrt

from refpca.engine import tuning
from refpca.engine.bounds.certify import Pairs, Proposal
from refpca.engine.integers.backends import has_floats
from refpca.engine.integers.lists import FlintLists
from refpca.engine.integers.product import Matrix, shifted
from refpca.engine.search.newton import Diverged, Plan, Step
from refpca.engine.search.residuals import Approximable, Held, ResidualState
from refpca.progress import track


@dataclass(frozen=True)
class Basis:
    """Rows `vectors / 2^bits`, believed to have residuals of 2^-accuracy of the norm."""

    vectors: Matrix
    bits: int
    accuracy: int


@dataclass(frozen=True)
class Goal:
    """An accuracy in [least, most] that is `relative` bits below each gap, for the `focus`.

    That lists rows by their places in descending order. The others may stay as they are.
    """

    relative: int
    least: int
    most: int
    focus: Sequence[int]

    def accuracy(self, finest_gap: int) -> int:
        return min(self.most, max(self.least, self.relative + finest_gap + 2 + tuning.SLACK_BITS))


def _chains(centres: Sequence[int], reach: int) -> list[range]:
    """Cut a descending sequence wherever it falls by more than `reach`."""
    cuts = [i + 1 for i, (a, b) in enumerate(pairwise(centres)) if a - b > reach]
    return [range(start, stop) for start, stop in pairwise([0, *cuts, len(centres)])]


class Refiner:
    """`trial` holds the rows that are being improved, in descending order, and `idle` the rest."""

    def __init__(self, matrix: Approximable, basis: Basis, goal: Goal) -> None:
        self.matrix, self.goal, self.size = matrix, goal, matrix.size
        self.guard = matrix.size.bit_length()
        self.may_idle = tuning.is_few(len(goal.focus), matrix.size)
        self.wanted = max(goal.accuracy(tuning.USUAL_GAP_DEPTH), basis.accuracy)
        self.start(basis, self.wanted)

    def state_of(self, matrix: Held, vectors: Matrix, bits: int) -> ResidualState:
        return ResidualState(matrix, vectors, bits).centred(self.accuracy + self.guard + 8)

    def start(self, basis: Basis, reach: int) -> None:
        """Enclose the matrix finely enough for residuals of 2^-reach."""
        self.accuracy, self.idle_accuracy = basis.accuracy, self.goal.most
        self.last: Pairs | None = None
        self.idle: ResidualState | None = None
        precision = reach + self.guard + 12 + tuning.FOCUS_SPARE_BITS * self.may_idle
        matrix = Held.of(self.matrix, precision)
        # A few rows may have been refined far beyond this, and would make all the rows as long.
        kept = min(basis.bits, precision)
        vectors = shifted(basis.vectors, kept - basis.bits)
        if self.may_idle:  # rows that stay as they are need few bits, of themselves or the matrix
            bits = min(kept, basis.accuracy + self.guard + tuning.SPARE_BITS)
            short = shifted(vectors, bits - kept)
            self.trial = self.state_of(matrix.coarse(basis.accuracy), short, bits)
            order = self.descending()
            self.measure()
            if self.idle:
                vectors = [vectors[order[i]] for i in self.goal.focus]
        self.trial = self.state_of(matrix, vectors, kept)

    def basis(self) -> Basis:
        states = [self.trial, self.idle] if self.idle else [self.trial]
        bits = max(state.bits for state in states)
        rows = [row for own in states for row in shifted(own.vectors.plain(), bits - own.bits)]
        return Basis(rows, bits, min(self.accuracy, self.idle_accuracy))

    def proposal(self) -> Proposal:
        matrix = self.trial.matrix
        idle = [self.idle.pairs(matrix.beyond(self.idle_accuracy))] if self.idle else []
        return Proposal([self.last or self.trial.pairs(), *idle], matrix.precision)

    def run(self) -> tuple[Proposal, int]:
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
                self.start(self.basis(), max(self.wanted, self.trial.matrix.precision * 5 // 4))
            elif self.accuracy + tuning.SLACK_BITS >= self.wanted:
                break
            else:
                self.step(*self.plan())
        return self.proposal(), min(self.wanted, self.idle_accuracy)

    def is_outgrown(self) -> bool:
        """Whether the goal is past the matrix's enclosure, or far past what its form suits."""
        matrix = self.trial.matrix
        return self.wanted + self.guard + 4 > matrix.precision * (2 if matrix.is_exact else 1)

    def descending(self) -> list[int]:
        return sorted(range(len(self.trial)), key=self.trial.centres.__getitem__, reverse=True)

    def residual_depth(self, length: int) -> int:
        """How many bits below the norm a residual lies, if its entries are so long."""
        return self.trial.bits + self.trial.norm_bits - length - self.guard // 2

    def measure(self) -> None:
        self.trial = trial = self.trial.take(self.descending())
        self.accuracy = min(self.accuracy, self.residual_depth(trial.residuals.length))
        # If only a few rows are wanted, well apart from the rest, the rest can stay as they are.
        if self.may_idle and not self.idle:
            focus = self.goal.focus
            rest = sorted(set(range(self.size)).difference(focus))
            apart = self.depth_between(*([trial.centres[i] for i in own] for own in (focus, rest)))
            if apart < self.accuracy - tuning.IDLE_MARGIN_BITS:
                self.trial, self.idle = trial.take(focus), trial.take(rest)
                self.idle_accuracy = self.accuracy

    def idle_centres(self) -> list[int]:
        idle = self.idle
        return shifted([idle.centres], self.trial.places - idle.places)[0] if idle else []

    def depth(self, gap: int) -> int:
        """How many bits below the norm a difference of centres lies."""
        return self.trial.norm_bits - gap.bit_length() + 1

    def depth_between(self, some: Sequence[int], others: Sequence[int]) -> int:
        """Of the least gap between two sets of centres."""
        if not others:
            return 0
        merged = sorted([(own, True) for own in some] + [(own, False) for own in others])
        return self.depth(min(b - a for (a, one), (b, other) in pairwise(merged) if one != other))

    def gap_depths(self) -> list[int]:
        """Of the gaps between the rows that are being improved."""
        return [self.depth(a - b) for a, b in pairwise(self.trial.centres)]

    def idle_depth(self) -> int:
        return self.depth_between(self.trial.centres, self.idle_centres())

    def finest_gap(self) -> tuple[int, bool]:
        """The depth of the least gap or eigenvalue above the noise, and whether a gap is below."""
        gaps, noise = [*self.gap_depths(), self.idle_depth()], self.accuracy - tuning.NOISE_BITS
        clear = [d for d in gaps + list(map(self.depth, self.trial.centres)) if d < noise]
        # What stays in the noise may be a tie, and choosing axes within one costs more bits.
        has_ties = any(depth >= noise for depth in gaps)
        return max(clear, default=0) + tuning.tie_bits(self.size) * has_ties, has_ties

    def suits_floats(self) -> bool:
        reach = tuning.FLOAT_STEP_BITS_PER_ROW * self.size + tuning.FLOAT_STEP_BITS
        return self.wanted <= reach and has_floats(type(self.trial.vectors))

    def most_gain(self, depth: int) -> int:
        """Products cost the square of the gain, so several short steps beat one doubling."""
        least = (
            tuning.FLINT_GAIN if isinstance(self.trial.vectors, FlintLists) else tuning.USUAL_GAIN
        )
        usual = max(least, self.wanted // isqrt(self.size), depth // 2)
        remaining = self.wanted - self.accuracy
        steps = max(1, (remaining + usual // 2) // usual)
        return max(usual, -(-remaining // steps))

    def plan(self) -> tuple[Plan, bool]:
        """The next step, and whether it is sure to reach its target."""
        accuracy = self.accuracy
        if accuracy < tuning.LEAST_ACCURACY:
            raise Diverged
        # Rows whose gaps lie deeper than this are treated as a group.
        deepest = max(accuracy * 3 // 5, min(accuracy - tuning.GROUP_GAIN, tuning.GROUP_DEPTH))
        spans = _chains(self.trial.centres, 1 << self.trial.norm_bits - deepest)
        outer = self.idle_depth()
        depth = max([outer, *(d for d in self.gap_depths() if d <= deepest)])
        in_floats = depth <= tuning.FLOAT_DEPTH and self.suits_floats()
        most = tuning.FLOAT_GAIN if in_floats else self.most_gain(depth)
        gain = min(accuracy - _cost(depth), self.idle_accuracy - _cost(outer), most)
        if gain < tuning.LEAST_GAIN:
            raise Diverged
        gain = min(gain, self.wanted - accuracy)
        sure_gain = min(accuracy - depth, self.idle_accuracy - outer)
        is_sure = len(spans) == len(self.trial) and gain <= sure_gain
        return Plan(spans, gain, accuracy + gain, depth, in_floats), is_sure

    def step(self, plan: Plan, is_sure: bool) -> None:
        step = Step(self.trial, self.idle, plan)
        for _ in range(2):  # a group may need to be made orthonormal before it can be turned
            if not (turned := step.turned()):
                break
            self.trial, step = turned, Step(turned, self.idle, plan)
        changes, bits, steps, places = step.correction(self.trial.centres + self.idle_centres())
        # The certificate forms the last residuals itself, so a step that is sure to end skips them.
        if is_sure and plan.target + tuning.SLACK_BITS >= self.wanted:
            self.last = self.trial.pairs_after(changes, bits, steps, places)
        else:
            self.trial = self.trial.recentred(steps, places).moved(changes, bits)
        self.accuracy = plan.target


def _cost(depth: int) -> int:
    """The closest pair seldom costs all of its depth, and the next measurement will tell."""
    return max(2, depth // 3, depth - tuning.GROUP_GAIN)
