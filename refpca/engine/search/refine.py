"""Chooses how to guess and to refine, and when to solve afresh instead. Untrusted."""

from contextlib import suppress

from refpca.engine import tuning
from refpca.engine.bounds.certify import Proposal
from refpca.engine.integers.backends import fastest_form, has_floats
from refpca.engine.search.graded import GradedRefiner
from refpca.engine.search.guess import FLOAT_ACCURACY, approximate_eigenvectors
from refpca.engine.search.newton import Diverged
from refpca.engine.search.planning import Basis, Goal, Refiner
from refpca.engine.search.residuals import Approximable, Held, ResidualState


def guess(matrix: Approximable, accuracy: int = FLOAT_ACCURACY) -> Basis:
    """Solve from scratch. Beyond binary64 this is slow, but indifferent to the spectrum."""
    bits = accuracy + 2 * matrix.size.bit_length() + 16
    if accuracy <= FLOAT_ACCURACY and _is_graded(matrix, bits):
        from refpca.engine.search.jacobi import graded_eigenvectors

        rows = matrix.enclose(bits + 2 * matrix.grading).rows
        if vectors := graded_eigenvectors(rows, bits + matrix.grading):
            return Basis(vectors, bits + matrix.grading, accuracy)
    return Basis(*approximate_eigenvectors(matrix.enclose(bits).rows, accuracy), accuracy)


def _is_graded(matrix: Approximable, bits: int) -> bool:
    if not tuning.GRADED_FROM_BITS <= matrix.grading <= tuning.GRADED_UP_TO_BITS:
        return False
    return has_floats(fastest_form(matrix.size, bits + 2 * matrix.grading))


def refine(matrix: Approximable, basis: Basis, goal: Goal) -> tuple[Proposal, int]:
    """Vectors that meet the goal, and the accuracy of the worst of them."""
    if _is_graded(matrix, goal.accuracy(0)) and basis.bits > FLOAT_ACCURACY + matrix.grading:
        with suppress(Diverged):
            return GradedRefiner(matrix, basis, goal).run()
    while True:
        refiner = Refiner(matrix, basis, goal)
        try:
            return refiner.run()
        except Diverged:
            if basis.accuracy >= goal.most:  # nothing is left to try, so the certificate decides
                return refiner.proposal(), goal.most
            likely = goal.relative + min(matrix.likely_depth, 4 * refiner.wanted)
            accuracy = max(refiner.wanted, 2 * refiner.accuracy, basis.accuracy * 5 // 4, likely)
            basis = guess(matrix, min(goal.most, accuracy))


def afresh(matrix: Approximable, accuracy: int) -> Proposal:
    """A solution from scratch, with no refinement."""
    basis = guess(matrix, accuracy)
    state = ResidualState(Held.of(matrix, basis.bits), basis.vectors, basis.bits)
    return Proposal([state.centred(basis.bits).pairs()], basis.bits)
