"""Each formula of principal component analysis, written once."""

from collections.abc import Iterator
from fractions import Fraction


def kaiser_threshold(total_variance: Fraction, p: int) -> Fraction:
    """The mean eigenvalue, tr C / p. Kaiser's rule keeps the eigenvalues above it."""
    return total_variance / p


def broken_stick_lengths(p: int) -> Iterator[Fraction]:
    """Mean lengths, longest first, of a unit stick's p pieces: (1/j + ... + 1/p) / p."""
    tail = sum((Fraction(1, i) for i in range(1, p + 1)), Fraction(0))
    for j in range(1, p + 1):
        yield tail / p
        tail -= Fraction(1, j)
