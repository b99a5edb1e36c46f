"""One step of Newton's method on all the eigenvectors at once, in fixed point. Untrusted.

With residuals r_i = x_i (S - mu_i), a step adds to x_i the multiple (r_i . x_j) / (mu_i - mu_j)
of each x_j, and adds r_i . x_i to mu_i. This is Ogita and Aishima's iteration. Residuals of 2^-a
and gaps of 2^-k, relative to the norm, give new residuals of 2^-(2a - k), and the products need
only the bits gained.

Eigenvalues too close for that form a group. Within it the multiples are those of (I - XX') / 2,
which keep its rows orthonormal, and if S still couples the rows they are first turned.
"""

from collections.abc import Sequence
from functools import reduce

from refpca.exact.integers import Integers
from refpca.exact.product import Matrix, length, shifted
from refpca.spectrum.certify import gram_defect
from refpca.spectrum.guess import FLOAT_ACCURACY, approximate_eigenvectors
from refpca.spectrum.rough import over_gaps, rough_product
from refpca.spectrum.trial import Trial

_SPARE = 5


class Diverged(Exception):
    """Solving from scratch is the better way on."""


class Step:
    """Takes the trial's rows to residuals of 2^-target. `idle` holds the other rows, if any."""

    def __init__(self, trial: Trial, idle: Trial | None, gain: int, target: int) -> None:
        self.trial, self.idle, self.gain, self.target = trial, idle, gain, target
        self.guard = len(trial.matrix.rows).bit_length()
        # An overlap r_i . x_j is in units of 2^`unit` of the centres' own.
        self.noise = trial.norm_bits - target
        dropped = max(0, -trial.aligned(_SPARE + self.guard // 2 - self.noise - trial.bits))
        self.unit = dropped - trial.bits
        self.residuals = trial.residuals.shifted(-dropped)
        self.kept = trial.aligned(gain + _SPARE)
        self.basis = self._basis(self.kept)
        self.overlaps = rough_product(self.residuals, self.basis.T, self.kept)

    def _basis(self, bits: int) -> Integers:
        parts = [part.vectors.shifted(bits - part.bits) for part in (self.trial, self.idle) if part]
        return parts[0].stack(parts) if self.idle else parts[0]

    def turned(self, spans: Sequence[range]) -> Trial | None:
        """The trial with S made diagonal on each group, or None if it already is."""
        parts: list[Trial] = []
        moved: list[int] = []
        for span in spans:
            if len(span) > 1 and (rotation := self._rotation(span)):
                parts.append(self._rotated(self.trial.take(span), *rotation))
                moved += span
        if not parts:
            return None
        if rest := sorted(set(range(len(self.trial))) - set(moved)):
            parts.append(self.trial.take(rest))
        order = moved + rest
        return reduce(Trial.joined, parts).take(sorted(range(len(order)), key=order.__getitem__))

    def _rotation(self, span: range) -> tuple[Matrix, int] | None:
        block = self.overlaps.take(span).T.take(span).T.plain()
        coupling = length([row[:k] + row[k + 1 :] for k, row in enumerate(block)])
        if coupling + self.unit <= self.noise + 1:
            return None
        centres = [int(self.trial.centres[i] - self.trial.centres[span.start]) for i in span]
        for k, centre in enumerate(shifted([centres], -self.unit)[0]):
            block[k][k] += centre
        needed = length(block) + self.unit - self.noise
        if needed > FLOAT_ACCURACY and 2 * len(span) > len(self.trial.matrix.rows):
            raise Diverged
        return approximate_eigenvectors(block, needed)

    def _rotated(self, part: Trial, rotation: Matrix, scale: int) -> Trial:
        bits = max(part.bits, part.aligned(self.target + self.guard + 2))
        old = part.vectors.shifted(bits - part.bits)
        vectors, size = (old.of(rotation) @ old).shifted(-scale), bits
        while 2 * (bits - size) < self.target:  # X -= (XX' - I) X / 2
            defect = gram_defect(vectors, bits).shifted(-bits)
            size = defect.length + len(defect).bit_length()
            if size >= bits:
                raise Diverged
            vectors -= (defect @ vectors.shifted(size - bits)).shifted(-size - 1)
        return part.moved(vectors - old, bits).centred(self.target + self.guard + 8)

    def _straightening(self, span: range, bits: int) -> Matrix:
        """(I - XX') / 2 for a group's rows, in units of 2^-bits."""
        trial = self.trial
        if len(span) == 1:
            block = [
                [((1 << 2 * trial.bits) - trial.squares[span.start] << bits) >> 2 * trial.bits + 1]
            ]
        else:
            defect = gram_defect(trial.vectors.take(span), trial.bits)
            block = [[-x for x in row] for row in defect.shifted(bits - 2 * trial.bits - 1).rows]
        if max(max(map(abs, row)) for row in block) >> bits - 8:
            raise Diverged
        return block

    def corrected(self, spans: Sequence[range], centres: Sequence[int], depth: int) -> Trial:
        """`centres` are those of all the rows, and no gap between spans is below 2^-depth."""
        trial = self.trial
        bits = trial.aligned(self.target + self.guard // 2 + 2)
        unneeded = max(0, trial.norm_bits - depth - self.gain - 2 * _SPARE)
        mixing = over_gaps(
            self.overlaps,
            shifted([list(centres)], -unneeded)[0],
            bits + self.unit - unneeded,
            [(span, self._straightening(span, bits)) for span in spans],
        )
        own = self.basis.take(range(len(trial))) if self.idle else self.basis
        places = trial.places_for(self.target + self.guard + 8)
        (steps,) = shifted(
            [self.residuals.dots(own)], places - trial.places + self.unit - self.kept
        )
        # The worst pair of rows decides how many bits of the vectors the change needs.
        kept = max(self.kept, trial.aligned(mixing.length - _SPARE))
        changes = rough_product(
            mixing, self.basis if kept == self.kept else self._basis(kept), kept
        )
        return trial.recentred(steps, places).moved(changes, bits)
