"""Approximate eigenvalues and eigenvectors of a tridiagonal matrix. Untrusted.

The root-free QL iteration finds the values and inverse iteration the vectors. One text
serves binary64 and decimal floating point of any precision.
"""

from collections.abc import Callable
from decimal import Decimal, getcontext
from itertools import pairwise
from math import sqrt
from operator import mul
from random import Random
from typing import Generic, TypeVar

from refpca.engine.integers.bigint import floor_sqrt, from_decimal, to_decimal
from refpca.progress import track

Real = TypeVar("Real", float, Decimal)


class TridiagonalSolver(Generic[Real]):
    """For matrices of norm near 1, with rounding errors of size `roundoff`.

    One of the `solves` per vector is enough if the precision has bits to spare.
    """

    def __init__(
        self,
        number: Callable[[int], Real],
        whole: Callable[[Real], int],
        root: Callable[[Real], Real],
        roundoff: Real,
        solves: int,
    ) -> None:
        self.number: Callable[[int], Real] = number
        self.whole: Callable[[Real], int] = whole
        self.root: Callable[[Real], Real] = root
        self.roundoff: Real = roundoff
        self.solves = solves
        self.zero: Real = number(0)

    def dot(self, left: list[Real], right: list[Real]) -> Real:
        total: Real = sum(map(mul, left, right), self.zero)
        return total

    def eigenvectors(self, diagonal: list[int], beside: list[int], bits: int) -> list[list[int]]:
        """Input and output are in units of 2^-bits."""
        size, one = len(diagonal), self.number(1 << bits)
        unit: Real = 1 / one
        middle: list[Real] = [self.number(entry) * unit for entry in diagonal]
        side: list[Real] = [self.number(entry) * unit for entry in beside]
        cuts: list[int] = [i + 1 for i, entry in enumerate(side) if abs(entry) <= self.roundoff]
        return [
            [0] * start + [self.whole(entry * one) for entry in vector] + [0] * (size - stop)
            for start, stop in pairwise([0, *cuts, size])
            for vector in self.unreduced_vectors(middle[start:stop], side[start : stop - 1])
        ]

    def eigenvalues(self, diagonal: list[Real], beside: list[Real]) -> list[Real]:
        values, squares = list(diagonal), [entry * entry for entry in beside] + [self.zero]
        negligible = self.roundoff * self.roundoff
        for first in range(len(values)):
            for _ in range(60):
                last = next(i for i in range(first, len(values)) if squares[i] <= negligible)
                if last == first:
                    break
                # Wilkinson's shift: the eigenvalue of the leading 2 x 2 block nearer its corner.
                half = (values[first + 1] - values[first]) / 2
                reach = self.root(half * half + squares[first])
                shift = values[first] - squares[first] / (half + (reach if half > 0 else -reach))
                cos2, sin2 = self.number(1), self.zero
                gamma = values[last] - shift
                pivot2 = gamma * gamma
                for i in range(last - 1, first - 1, -1):
                    total = pivot2 + squares[i]
                    squares[i + 1] = sin2 * total
                    old_cos2, old_gamma = cos2, gamma
                    cos2, sin2 = pivot2 / total, squares[i] / total
                    gamma = cos2 * (values[i] - shift) - sin2 * old_gamma
                    values[i + 1] = old_gamma + (values[i] - gamma)
                    pivot2 = gamma * gamma / cos2 if cos2 else old_cos2 * squares[i]
                squares[first], values[first] = sin2 * pivot2, shift + gamma
        return sorted(values)

    def unreduced_vectors(self, diagonal: list[Real], beside: list[Real]) -> list[list[Real]]:
        if not beside:
            return [[self.number(1)]]
        random = Random(len(diagonal))
        vectors: list[list[Real]] = []
        values = self.eigenvalues(diagonal, beside)
        close = self.roundoff * (1 << 28)
        noise = [self.number(random.getrandbits(20) - (1 << 19)) for _ in range(2 * len(values))]
        for k, value in track(list(enumerate(values)), "guessing"):
            near = [v for v, other in zip(vectors, values, strict=False) if value - other < close]
            # A shift just beside a tight cluster amplifies all of its members alike.
            tight = k > 0 and value - values[k - 1] < 4 * self.roundoff
            shift = value + 8 * self.roundoff if tight else value
            vector: list[Real] = noise[k : k + len(values)]
            shifted: list[Real] = [entry - shift for entry in diagonal]
            for _ in range(3 if near else 1):
                for _ in range(1 if near else self.solves):
                    vector = self.solve(shifted, beside, vector)
                for other in near:
                    along = self.dot(vector, other)
                    vector = [x - along * y for x, y in zip(vector, other, strict=True)]
                scale = 1 / (self.root(self.dot(vector, vector)) or self.number(1))
                vector = [entry * scale for entry in vector]
            vectors.append(vector)
        return vectors

    def solve(self, diagonal: list[Real], beside: list[Real], target: list[Real]) -> list[Real]:
        """Solve a tridiagonal system by elimination with row exchanges."""
        zero = self.zero
        upper = []
        pivot, after, right = diagonal[0], beside[0], target[0]
        above: list[Real] = beside[1:]
        above.append(zero)
        rest = zip(beside, diagonal[1:], above, target[1:], strict=True)
        for low, middle, high, value in rest:
            if abs(pivot) >= abs(low):
                factor = low / pivot
                upper.append((pivot, after, zero, right))
                pivot, after, right = middle - factor * after, high, value - factor * right
            else:
                factor = pivot / low
                upper.append((low, middle, high, value))
                pivot = after - factor * middle
                after = -factor * high
                right = right - factor * value
        nearer, further = right / (pivot if abs(pivot) > self.roundoff else self.roundoff), zero
        solution = [nearer]
        for pivot, after, beyond, right in reversed(upper):
            nearer, further = (right - after * nearer - beyond * further) / pivot, nearer
            solution.append(nearer)
        return solution[::-1]


def in_binary64() -> TridiagonalSolver[float]:
    return TridiagonalSolver(float, int, sqrt, 2.0**-55, 2)


def in_decimal(bits: int) -> TridiagonalSolver[Decimal]:
    """For the current context, which must hold so many bits."""
    return TridiagonalSolver(to_decimal, from_decimal, _root, 1 / to_decimal(1 << bits), 1)


def _root(value: Decimal) -> Decimal:
    """Several times faster than Decimal's own, which rounds correctly."""
    places = getcontext().prec - value.adjusted() // 2
    return to_decimal(floor_sqrt(from_decimal(value.scaleb(2 * places)))).scaleb(-places)
