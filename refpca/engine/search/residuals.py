"""Trial eigenpairs together with their residuals, which each move updates. Untrusted."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from operator import add
from typing import Self

from refpca.engine import tuning
from refpca.engine.bounds.certify import Pairs
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.integers.backends import fastest_form
from refpca.engine.integers.lists import Integers
from refpca.engine.integers.product import Matrix


@dataclass(frozen=True)
class Approximable:
    """All that the search sees of a matrix. `enclose` gives a new copy each time."""

    size: int
    likely_depth: int
    grading: int
    enclose: Callable[[int], Enclosure]


@dataclass(frozen=True)
class Held:
    """The integers of one enclosure of the matrix, in the form that multiplies fastest."""

    entries: Integers
    precision: int
    is_exact: bool
    norm_bits: int

    @classmethod
    def of(cls, symmetric: Approximable, precision: int) -> Self:
        enclosure = symmetric.enclose(precision)
        entries = fastest_form(symmetric.size, precision).of(enclosure.rows)
        return cls(entries, precision, not enclosure.radius, enclosure.largest_row_sum.bit_length())

    def beyond(self, accuracy: int) -> int:
        """How many low bits of the entries do not matter to residuals of 2^-accuracy."""
        bits = (
            self.norm_bits - accuracy - len(self.entries).bit_length() - tuning.IGNORED_GUARD_BITS
        )
        return max(0, bits - bits % self.entries.grain)

    def coarse(self, accuracy: int) -> Self:
        ignored = self.beyond(accuracy)
        return replace(self, entries=self.entries.shifted(-ignored).shifted(ignored))


class ResidualState:
    """Rows x = vectors[i] / 2^bits with centres mu = centres[i] / 2^places. Never changed.

    With A for the integers in `matrix`, these always hold exactly:

        residuals[i] = vectors[i] (2^places A - centres[i])
        squares[i] = vectors[i] . vectors[i]
    """

    def __init__(self, matrix: Held, vectors: Matrix, bits: int) -> None:
        self.matrix, self.vectors, self.bits = matrix, matrix.entries.of(vectors), bits
        self.centres, self.places = [0] * len(vectors), 0
        self.residuals = self.vectors @ matrix.entries
        self.squares = self.vectors.dots(self.vectors)

    def __len__(self) -> int:
        return len(self.centres)

    @property
    def size(self) -> int:
        return len(self.matrix.entries)

    def pairs(self, ignored: int = 0) -> Pairs:
        return Pairs(self.vectors, self.bits, list(map(int, self.centres)), self.places, ignored)

    @property
    def norm_bits(self) -> int:
        """The length of the matrix's norm, in the units of the centres."""
        return self.matrix.norm_bits + self.places

    def _finer(self, bits: int, places: int) -> Self:
        """A copy with at least so many bits and places."""
        finer = copy(self)
        finer.bits, finer.places = max(self.bits, bits), max(self.places, places)
        more_bits, more_places = finer.bits - self.bits, finer.places - self.places
        finer.vectors = self.vectors.shifted(more_bits)
        finer.residuals = self.residuals.shifted(more_bits + more_places)
        finer.centres = [centre << more_places for centre in self.centres]
        finer.squares = [square << 2 * more_bits for square in self.squares]
        return finer

    def moved(self, changes: Integers, bits: int) -> Self:
        """Add `changes / 2^bits` to the vectors."""
        moved = self._finer(bits, 0)
        changes, old = changes.shifted(moved.bits - bits), moved.vectors
        images = (changes @ self.matrix.entries).shifted(self.places)
        moved.residuals += images - changes.scaled(self.centres)
        moved.vectors += changes
        moved.squares = list(map(add, moved.squares, changes.dots(old + moved.vectors)))
        return moved

    def recentred(self, steps: Sequence[int], places: int) -> Self:
        """Add `steps / 2^places` to the centres."""
        moved = self._finer(0, places)
        lift = moved.places - places
        moved.residuals -= self.vectors.scaled(steps).shifted(lift)
        moved.centres = [c + (step << lift) for c, step in zip(moved.centres, steps, strict=True)]
        return moved

    def pairs_after(self, changes: Integers, bits: int, steps: Sequence[int], places: int) -> Pairs:
        """The pairs that both moves would give, without the cost of their residuals."""
        finer = self._finer(bits, places)
        vectors, lift = finer.vectors + changes.shifted(finer.bits - bits), finer.places - places
        centres = [int(c + (step << lift)) for c, step in zip(finer.centres, steps, strict=True)]
        return Pairs(vectors, finer.bits, centres, finer.places)

    def aligned(self, bits: int) -> int:
        """The least shift, no smaller than this, that is cheap."""
        return bits + -bits % self.vectors.grain

    def places_for(self, accuracy: int) -> int:
        """Enough places to hold a centre to 2^-accuracy of the norm."""
        return max(self.places, self.aligned(accuracy - self.matrix.norm_bits))

    def centred(self, accuracy: int) -> Self:
        """Move each centre to its vector's Rayleigh quotient, within 2^-accuracy of the norm."""
        more = self.places_for(accuracy) - self.places
        pairs = zip(self.residuals.dots(self.vectors), self.squares, strict=True)
        steps = [(top << more) // (square or 1) for top, square in pairs]
        return self.recentred(steps, self.places + more)

    def take(self, indices: Sequence[int]) -> Self:
        """The chosen rows."""
        if list(indices) == list(range(len(self))):
            return self
        taken = copy(self)
        taken.vectors, taken.residuals = self.vectors.take(indices), self.residuals.take(indices)
        taken.centres = [self.centres[i] for i in indices]
        taken.squares = [self.squares[i] for i in indices]
        return taken

    def joined(self, other: Self) -> Self:
        """These rows and then the other's."""
        if other.matrix is not self.matrix:
            raise ValueError("the trials belong to different matrices")
        both, other = self._finer(other.bits, other.places), other._finer(self.bits, self.places)
        both.vectors = both.vectors.stack([both.vectors, other.vectors])
        both.residuals = both.residuals.stack([both.residuals, other.residuals])
        both.centres += other.centres
        both.squares += other.squares
        return both
