"""Guesses the minimal polynomial of an integer matrix, as a linear recurrence. Untrusted."""

from collections.abc import Sequence
from math import lcm
from operator import mul
from random import Random

from refpca.engine.integers.backends import times
from refpca.engine.integers.product import Matrix, dot, transpose
from refpca.engine.search.nullspace import primes
from refpca.progress import track


def start_vectors(count: int, size: int) -> Matrix:
    random = Random(size)
    return [[random.randrange(-1 << 12, 1 << 12) for _ in range(size)] for _ in range(count)]


def _moments(matrix: Matrix, scales: Sequence[int], degree: int, prime: int = 0) -> list[int]:
    """v'G B^k v up to k = 2 degree + 1. With G = 1 / scales, GB is symmetric."""
    common, (vector,) = lcm(*scales), start_vectors(1, len(matrix))
    metric, found = [common // scale for scale in scales], []
    images = times(transpose(matrix))
    for _ in track(range(degree + 1), "the minimal polynomial"):
        left, (after,) = list(map(mul, metric, vector)), images([vector])
        found += [dot(left, vector), dot(left, after)]
        vector = [x % prime for x in after] if prime else after
    return found


def _recurrence(sequence: Sequence[int], prime: int) -> list[int]:
    """The shortest linear recurrence modulo the prime, by Berlekamp and Massey."""
    sequence = [x % prime for x in sequence]
    best, earlier, order, lag, miss = [1], [1], 0, 1, 1
    for n in range(len(sequence)):
        if error := sum(map(mul, best, sequence[n::-1])) % prime:
            before, factor = best, error * pow(miss, -1, prime)
            best = best + [0] * (len(earlier) + lag - len(best))
            for i, x in enumerate(earlier, lag):
                best[i] = (best[i] - factor * x) % prime
            if 2 * order <= n:
                earlier, order, lag, miss = before, n + 1 - order, 0, error
        lag += 1
    return (best + [0] * order)[: order + 1]


def minimal_polynomial(matrix: Matrix, scales: Sequence[int], degree: int) -> list[int] | None:
    """Its coefficients from the leading 1, if it has this degree."""
    moduli = primes()
    modulus = next(moduli)
    found = _recurrence(_moments(matrix, scales, degree, modulus), modulus)
    if len(found) != degree + 1:
        return None
    sequence = _moments(matrix, scales, degree)
    found = [x - modulus * (2 * x > modulus) for x in found]
    while len(residues := _recurrence(sequence, prime := next(moduli))) == degree + 1:
        inverse, half = pow(modulus, -1, prime), prime // 2
        steps = [
            ((r - x) * inverse + half) % prime - half for r, x in zip(residues, found, strict=True)
        ]
        if not any(steps):
            return found
        found = [x + step * modulus for x, step in zip(found, steps, strict=True)]
        modulus *= prime
    return None
