"""Picks the one basis of an eigenspace that refpca prints. The checks here are trusted.

The rule: take the projector P onto the space. The next vector is P's longest column,
normalised; subtract its outer product and repeat. Squared lengths within a relative 2^-64
of the longest count as tied, and the first wins.

That is the Gram-Schmidt process on the chosen columns P_J, so it is unchanged if P_J is first
multiplied by any lower triangular Z with a positive diagonal. An untrusted pass finds a Z
that makes U = Z P_J nearly orthonormal. Write UU' = LL' = I + D with L = I + N lower
triangular; the wanted basis is L^-1 U, at distance ||N|| from U. From N + N' = D - NN' follows
sqrt(2) ||N|| <= ||D|| + ||N||^2 in the Frobenius norm, and as N moves continuously with D,
||N|| <= ||D|| whenever ||D|| <= 1/4. The choice of columns is then rechecked on enclosures.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil
from operator import index

from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import power_of_two
from refpca.engine.bounds.rounding import Unsettled
from refpca.engine.integers.product import Matrix, dot, largest, unit_rows
from refpca.errors import Undecided

_TIE_BITS = 64

Proposer = Callable[
    [Callable[[Sequence[int]], Matrix], list[int], int, int], tuple[list[int], Matrix]
]
"""Given columns, squared lengths, bits and a count, it proposes the columns to choose, and Z."""


def longest(squares: Sequence[int], radius: int) -> int:
    """The first index whose square is within 2^-64 of the largest; each is known to ±radius."""
    top, keep = max(squares), (1 << _TIE_BITS) - 1
    may_tie = -(-(top - radius) * keep >> _TIE_BITS) - radius
    must_tie = -(-(top + radius) * keep >> _TIE_BITS) + radius
    candidates = [j for j, square in enumerate(squares) if square >= may_tie]
    if len(candidates) > 1 and squares[candidates[0]] < must_tie:
        raise Unsettled
    return candidates[0]


def square_radius(vector: Sequence[int], radius: int) -> int:
    """How far the square of any entry may be off, if the entries are known to ±radius."""
    return radius * (2 * largest([vector]) + radius)


def oriented(vector: list[int], radius: int) -> list[int]:
    """The rule for a simple eigenvalue: the largest entry is positive."""
    high, low = max(vector), min(vector)
    top = max(high, -low)
    # An entry that is surely a relative 2^-32 below the largest cannot be chosen.
    least = top - (top >> 32) - 2 * radius - 1
    if least > radius and min(high, -low) < least:  # all that can be chosen have one sign
        entry = high if high == top else low
    else:
        rivals = [x for x in vector if abs(x) >= least]
        entry = rivals[longest([x * x for x in rivals], square_radius(rivals, radius))]
    if abs(entry) <= radius:
        raise Unsettled
    return vector if entry > 0 else [-x for x in vector]


@dataclass(frozen=True)
class Projector:
    """V'V for orthonormal rows V in units of 2^-bits, or with `complement`, I - V'V."""

    basis: Enclosure
    bits: int
    complement: bool = False
    copies: int = 1
    """2 for the real form of a complex space, whose coordinates are re, im, re, im, ..."""

    @cached_property
    def _coordinates(self) -> Enclosure:
        return self.basis.T

    def columns(self, indices: Sequence[int]) -> Enclosure:
        """The chosen columns, as rows."""
        inside = (self._coordinates.take(indices) @ self.basis).in_units(self.basis.unit)
        if not self.complement:
            return inside
        return Enclosure(unit_rows(len(self.basis.rows[0]), indices)) - inside

    @cached_property
    def squared_lengths(self) -> tuple[list[int], int]:
        """The diagonal, in units of 2^(-2 bits), and its radius."""
        squares = [dot(row, row) for row in self._coordinates.rows]
        radius = sum(square_radius(row, self.basis.radius) for row in self.basis.rows)
        one = 1 << 2 * self.bits
        return [one - square for square in squares] if self.complement else squares, radius


def canonical_basis(projector: Projector, count: int, propose: Proposer) -> Enclosure:
    """The first `count` vectors that the rule picks, in the projector's units."""
    squares, doubt = projector.squared_lengths
    chosen, rows = propose(
        lambda indices: projector.columns(indices).rows, list(squares), projector.bits, count
    )
    pivots, mixing = list(map(index, chosen)), [list(map(index, row)) for row in rows]
    is_shaped = {len(pivots), len(mixing), *map(len, mixing)} == {count}
    if not is_shaped or not all(0 <= pivot < len(squares) for pivot in pivots):
        raise Unsettled
    unit = power_of_two(-projector.bits)
    if any(row[k] <= 0 or any(row[k + 1 :]) for k, row in enumerate(mixing)):
        raise Unsettled
    nearly = (Enclosure(mixing, 0, unit) @ projector.columns(pivots)).in_units(unit)
    defect = nearly @ nearly.T - Enclosure(unit_rows(count))
    distance = count * (largest(defect.rows) + defect.radius) * defect.unit
    if distance > Fraction(1, 4):
        raise Unsettled
    radius = nearly.radius + ceil(distance / unit)
    for pivot, vector in zip(pivots, nearly.rows, strict=True):
        if longest(squares, doubt) != pivot:
            raise Unsettled
        squares = [square - x * x for square, x in zip(squares, vector, strict=True)]
        doubt += square_radius(vector, radius)
    # The rule gives v and then exactly iv, as the complex rule does, if it picks each re, then im.
    if projector.copies > 1 and pivots[1::2] != [pivot + 1 for pivot in pivots[:-1:2]]:
        raise Undecided("some entries are too nearly equal to fix a basis; reorder the columns")
    return Enclosure(nearly.rows, radius, unit)
