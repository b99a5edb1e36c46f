"""One step of Newton's method on all the eigenvectors at once, in fixed point. Untrusted.

With residuals r_i = x_i (S - mu_i), a step adds to x_i the multiple (r_i . x_j) / (mu_i - mu_j)
of each x_j, and adds r_i . x_i to mu_i. This is Ogita and Aishima's iteration. Residuals of 2^-a
and gaps of 2^-k, relative to the norm, give new residuals of 2^-(2a - k), and the products need
only the bits gained.

Eigenvalues too close for that form a group. Within it the multiples are those of (I - XX') / 2,
which keep its rows orthonormal, and if S still couples the rows they are first turned.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple

from refpca.engine import tuning
from refpca.engine.bounds.certify import gram_defect
from refpca.engine.integers.backends import fastest_form
from refpca.engine.integers.lists import Integers
from refpca.engine.integers.product import Matrix, largest, length, shifted, unit_rows
from refpca.engine.search.guess import FLOAT_ACCURACY, approximate_eigenvectors
from refpca.engine.search.residuals import ResidualState


class Diverged(Exception):
    """Solving from scratch is the better way on."""


class Correction(NamedTuple):
    """Add changes / 2^bits to the vectors, and steps / 2^places to the centres."""

    changes: Integers
    bits: int
    steps: list[int]
    places: int


class Plan(NamedTuple):
    """Gain so many bits, to reach residuals of 2^-target.

    The rows are cut into `spans`, and a span of several rows is a group. No gap between spans is
    below 2^-depth. A graded matrix keeps `grading` more bits of whatever multiplies a small entry.
    """

    spans: Sequence[range]
    gain: int
    target: int
    depth: int
    in_floats: bool
    grading: int = 0


Rough = Any
"""The leading bits of some integers: `Integers`, or in a plan that says so, `Floats`."""


def _rough(matrix: Any, shift: int, in_floats: bool) -> Rough:
    if not in_floats:
        return matrix.shifted(shift)
    from refpca.engine.search.floats import Floats

    return Floats(matrix.floats(shift))


def _rows_of(matrix: Rough, groups: Sequence[range]) -> dict[range, Matrix]:
    """Deal out the rows, in order, to the groups."""
    rows = iter(matrix.plain())
    return {span: list(islice(rows, len(span))) for span in groups}


def over_gaps(
    overlaps: Integers, centres: list[int], lift: int, blocks: Sequence[tuple[range, Matrix]]
) -> Integers:
    """About 2^lift overlaps[i][j] / (centres[i] - centres[j]), with `blocks` down the diagonal."""
    tops = overlaps.shifted(max(lift, 0)).rows
    (centres,) = overlaps.of([centres]).shifted(max(-lift, 0)).rows
    rows = []
    for span, block in blocks:
        for i, inside in zip(span, block, strict=True):
            own = centres[i]
            row = [top // (own - other or 1) for top, other in zip(tops[i], centres, strict=True)]
            row[span.start : span.stop] = inside
            rows.append(row)
    return overlaps.of(rows)


class Step:
    """Carries out a plan on the trial's rows. `idle` holds the other rows, if any."""

    def __init__(self, trial: ResidualState, idle: ResidualState | None, plan: Plan) -> None:
        self.trial, self.idle, self.plan = trial, idle, plan
        self.gain, self.target = plan.gain, plan.target
        self.groups = [span for span in plan.spans if len(span) > 1]
        self.grouped = [i for span in self.groups for i in span]
        self.guard = trial.size.bit_length()
        self.centre_accuracy = plan.target + plan.grading + self.guard + 8
        # An overlap r_i . x_j is in units of 2^`unit` of the centres' own.
        self.noise = trial.norm_bits - plan.target - plan.grading
        dropped = max(
            0, -trial.aligned(tuning.SPARE_BITS + self.guard // 2 - self.noise - trial.bits)
        )
        self.unit = dropped - trial.bits
        self.residuals = _rough(trial.residuals, -dropped, plan.in_floats)
        self.kept = trial.aligned(plan.gain + plan.grading + tuning.SPARE_BITS)
        self.basis = self._basis(self.kept, plan.in_floats)
        self.overlaps = (self.residuals @ self.basis.T).shifted(-self.kept)

    def _basis(self, bits: int, in_floats: bool) -> Rough:
        states = [self.trial, self.idle] if self.idle else [self.trial]
        parts = [_rough(state.vectors, bits - state.bits, in_floats) for state in states]
        return parts[0].stack(parts) if self.idle else parts[0]

    def turned(self) -> ResidualState | None:
        """The trial with S made diagonal on each group, or None if it already is.

        A group that is too far from orthonormal to project onto is only made orthonormal.
        """
        trial = self.trial
        if not self.groups:
            return None
        rotations = {}
        for span, rows in _rows_of(self.overlaps.take(self.grouped), self.groups).items():
            if self._defects[span].length > 2 * trial.bits - self.gain:
                rotations[span] = unit_rows(len(span)), 0
            elif rotation := self._rotation(span, [row[span.start : span.stop] for row in rows]):
                rotations[span] = rotation
        if not rotations:
            return None
        bits = max(trial.bits, trial.aligned(self.target + self.guard + 2))
        changes = [
            row
            for span, rotation in rotations.items()
            for row in self._turning(span, *rotation, bits)
        ]
        turned = [i for span in rotations for i in span]
        part = trial.take(turned).moved(trial.vectors.of(changes), bits)
        part = part.centred(self.centre_accuracy)
        if rest := sorted(set(range(len(trial))) - set(turned)):
            part = part.joined(trial.take(rest))
        order = turned + rest
        return part.take(sorted(range(len(order)), key=order.__getitem__))

    @cached_property
    def _members(self) -> dict[range, Integers]:
        """Each group's vectors, in the form that suits its own size."""
        rows = _rows_of(self.trial.vectors.take(self.grouped), self.groups)
        return {span: fastest_form(len(span), self.trial.bits).of(rows[span]) for span in rows}

    @cached_property
    def _defects(self) -> dict[range, Integers]:
        return {span: gram_defect(rows, self.trial.bits) for span, rows in self._members.items()}

    def _rotation(self, span: range, block: Matrix) -> tuple[Matrix, int] | None:
        """The eigenvectors of S projected onto a group, given the overlaps within it."""
        coupling = length([row[:k] + row[k + 1 :] for k, row in enumerate(block)])
        if coupling + self.unit <= self.noise + 1:
            return None
        centres = [int(self.trial.centres[i] - self.trial.centres[span.start]) for i in span]
        for k, centre in enumerate(shifted([centres], -self.unit)[0]):
            block[k][k] += centre
        needed = length(block) + self.unit - self.noise
        if needed > FLOAT_ACCURACY and 2 * len(span) > self.trial.size:
            raise Diverged
        return approximate_eigenvectors(block, needed)

    def _turning(self, span: range, rotation: Matrix, scale: int, bits: int) -> Matrix:
        """The change, in units of 2^-bits, that rotates a group and leaves it orthonormal."""
        old = self._members[span].shifted(bits - self.trial.bits)
        vectors, size = (old.of(rotation) @ old).shifted(-scale), bits
        while 2 * (bits - size) < self.target:  # X -= (XX' - I) X / 2
            defect = gram_defect(vectors, bits).shifted(-bits)
            size = defect.length + len(defect).bit_length()
            if size >= bits:
                raise Diverged
            vectors -= (defect @ vectors.shifted(size - bits)).shifted(-size - 1)
        return (vectors - old).plain()

    def _straightening(self, bits: int) -> list[tuple[range, Matrix]]:
        """(I - XX') / 2 for each span's rows, in units of 2^-bits."""
        trial, shift = self.trial, bits - 2 * self.trial.bits - 1
        one = 1 << 2 * trial.bits
        (alone,) = shifted([[one - square for square in trial.squares]], shift)
        blocks = {span: [[alone[span.start]]] for span in self.plan.spans}
        for span in self.groups:
            blocks[span] = [[-x for x in row] for row in self._defects[span].shifted(shift).plain()]
        worst = largest([alone, *(row for span in self.groups for row in blocks[span])])
        if worst >> bits - 8 or (self.plan.in_floats and worst >> tuning.FLOAT_RANGE):
            raise Diverged
        return list(blocks.items())

    def correction(self, centres: Sequence[int]) -> Correction:
        """`centres` are those of the trial's rows, and then of the idle ones."""
        trial, plan = self.trial, self.plan
        bits = trial.aligned(self.target + self.guard // 2 + 2)
        unneeded = max(0, trial.norm_bits - plan.depth - self.gain - 2 * tuning.SPARE_BITS)
        divided = self.overlaps.over_gaps if plan.in_floats else partial(over_gaps, self.overlaps)
        mixing = divided(
            shifted([list(centres)], -unneeded)[0],
            bits + self.unit - unneeded,
            self._straightening(bits),
        )
        own = self.basis.take(range(len(trial))) if self.idle else self.basis
        places = trial.places_for(self.centre_accuracy)
        lift = places - trial.places + self.unit - self.kept
        (steps,) = shifted([self.residuals.dots(own)], lift)
        return Correction(self._mixed(mixing), bits, steps, places)

    def _mixed(self, mixing: Rough) -> Rough:
        """The worst pair of rows decides how many bits of the vectors the change needs."""
        in_floats, longest = self.plan.in_floats, mixing.length
        if in_floats and longest <= tuning.FLOAT_LENGTH + self.plan.grading:
            return (mixing @ self.basis).shifted(-self.kept).whole()
        kept = max(self.kept, self.trial.aligned(longest - tuning.SPARE_BITS))
        basis = self.basis if kept == self.kept and not in_floats else self._basis(kept, False)
        return ((mixing.whole() if in_floats else mixing) @ basis).shifted(-kept)
