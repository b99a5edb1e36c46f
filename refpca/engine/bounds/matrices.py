"""Real symmetric matrices, described exactly and enclosed to any precision on request."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import lcm
from operator import mul

from refpca.engine.bounds.enclosure import Enclosure, spread
from refpca.engine.bounds.interval import Interval
from refpca.engine.integers.backends import gram, product
from refpca.engine.integers.product import Matrix, dot, length, transpose


class SymmetricMatrix(ABC):
    """A real symmetric matrix S."""

    size: int
    unit = Fraction(1)
    """Eigenvalues tend to be simplest in this unit. Only a hint, for recognising them."""

    likely_depth = 0
    """A hint: how many bits below the norm a graded spectrum is likely to reach."""

    known_rank: int | None = None
    """If a theorem gives it, for a positive semi-definite matrix with no exact form."""

    most_rank: int | None = None
    """Likewise, a bound on it."""

    copies = 1
    """2 for the real form of a complex matrix, in which each eigenvalue comes in pairs."""

    _finest: tuple[int, Enclosure] | None = None

    def enclose(self, bits: int) -> Enclosure:
        """S, with a radius near 2^-bits of its largest entry."""
        finest = self._finest
        if finest is None or finest[0] < bits:
            finest = self._finest = bits, self._enclose(bits).trimmed(bits)
        return finest[1].trimmed(bits)

    @abstractmethod
    def _enclose(self, bits: int) -> Enclosure: ...

    @abstractmethod
    def similar(self) -> tuple[Sequence[Fraction], Matrix] | None:
        """(w, A) such that diag(w) A is similar to S, or None if S has no such form."""

    def same_rank(self) -> Matrix | None:
        """A square integer matrix with the size and rank of S."""
        similar = self.similar()
        return similar[1] if similar else None


def _roots(weights: Sequence[Fraction], bits: int) -> list[Interval]:
    return [Interval.point(weight).sqrt(bits) for weight in weights]


def _weighted(core: Enclosure, weights: Sequence[Fraction], bits: int) -> Enclosure:
    """diag(sqrt w) core diag(sqrt w)."""
    if len(set(weights)) == 1:
        return Enclosure(core.rows, core.radius, core.unit * weights[0])
    bits += spread(weights) + 4
    roots = _roots(weights, bits)
    return core.scale_columns(roots, bits).trimmed(bits).scale_rows(roots, bits)


class Pencil(SymmetricMatrix):
    """diag(sqrt w) A diag(sqrt w) for a symmetric integer A and positive rational w.

    Equal weights give any rational matrix; w = 1 / diag(A) gives a correlation matrix.
    """

    def __init__(self, core: Matrix, weights: Sequence[Fraction]) -> None:
        if core != transpose(core) or len(weights) != len(core) or min(weights) <= 0:
            raise ValueError("a pencil needs a symmetric matrix and a positive weight per row")
        self.size, self.core, self.weights = len(core), core, weights
        if len(set(weights)) == 1:
            self.unit, self.likely_depth = weights[0], length(core)

    def negated(self) -> "Pencil":
        negative = Pencil([[-x for x in row] for row in self.core], self.weights)
        negative.copies = self.copies
        return negative

    def _enclose(self, bits: int) -> Enclosure:
        return _weighted(Enclosure(self.core), self.weights, bits)

    def similar(self) -> tuple[Sequence[Fraction], Matrix]:
        return self.weights, self.core


class Gram(SymmetricMatrix):
    """Z Z' for Z = diag(sqrt r) X diag(sqrt c), with integer X and positive rational r, c.

    Its nonzero eigenvalues are those of Z'Z, which is far larger when X is wide. Clearing
    the denominators of c can take millions of bits, so only `similar` does it.
    """

    def __init__(
        self, data: Matrix, row_weights: Sequence[Fraction], column_weights: Sequence[Fraction]
    ) -> None:
        if any(weight.numerator <= 0 for weight in (*row_weights, *column_weights)):
            raise ValueError("a Gram matrix needs positive weights")
        self.size, self.data = len(data), data
        self.row_weights, self.column_weights = row_weights, column_weights
        self._uniform = column_weights.count(column_weights[0]) == len(column_weights)
        if self._uniform and len(set(row_weights)) == 1:
            self.unit = row_weights[0] * column_weights[0]

    @cached_property
    def _unweighted(self) -> Matrix:
        return gram(self.data)

    def _enclose(self, bits: int) -> Enclosure:
        if self._uniform:
            core = Enclosure(self._unweighted, 0, self.column_weights[0])
        else:
            fine = bits + spread(self.row_weights) + spread(self.column_weights) // 2
            fine += len(self.column_weights).bit_length() + 4
            data = Enclosure(self.data)
            factors = [Interval.point(weight) for weight in self.column_weights]
            core = data.scale_columns(factors, fine).trimmed(fine) @ data.T
        return _weighted(core, self.row_weights, bits)

    def similar(self) -> tuple[Sequence[Fraction], Matrix]:
        return self._similar

    @cached_property
    def _similar(self) -> tuple[Sequence[Fraction], Matrix]:
        common = lcm(*{weight.denominator for weight in self.column_weights})
        factors = [w.numerator * (common // w.denominator) for w in self.column_weights]
        core = product([list(map(mul, row, factors)) for row in self.data], transpose(self.data))
        return [weight / common for weight in self.row_weights], core

    def same_rank(self) -> Matrix:
        return self._unweighted

    def trace(self) -> Fraction:
        """The sum of the squares of Z's entries."""
        bottom = lcm(*{weight.denominator for weight in self.row_weights})
        factors = [int(weight * bottom) for weight in self.row_weights]
        squares = (dot(factors, list(map(mul, x, x))) for x in zip(*self.data, strict=True))
        return sum(map(mul, self.column_weights, squares), Fraction(0)) / bottom

    def twin(self) -> "Gram":
        """Z'Z."""
        return Gram(transpose(self.data), self.column_weights, self.row_weights)

    def times_factor(self, left: Enclosure, bits: int) -> Enclosure:
        """left @ Z."""
        bits += spread(self.row_weights) + spread(self.column_weights)
        shared = self.column_weights[0] if self._uniform else 1  # cheaper on the small factor
        roots = _roots([shared * weight for weight in self.row_weights], bits)
        image = left.scale_columns(roots, bits).trimmed(bits) @ Enclosure(self.data)
        if self._uniform:
            return image
        return image.scale_columns(_roots(self.column_weights, bits), bits)
