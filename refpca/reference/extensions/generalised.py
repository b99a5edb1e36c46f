"""A v = lambda B v. With W B W' = D diagonal and W triangular, this is D^-1/2 W A W' D^-1/2."""

from fractions import Fraction

from refpca.formulas import Dense, whole_numbers
from refpca.reference.eigenpairs import Eigenpairs, Guesser
from refpca.reference.extensions.complex import (
    MAX_GENERAL_COLUMNS,
    ComplexPairs,
    joined,
    real_form,
    times_i,
)
from refpca.reference.intervals import ZONE, Interval, decade, require, root, to_digits, to_places
from refpca.reference.pca import Numbers, facts_of, pencil_of, scores_of


def is_within_limits(size: int, bits: int) -> bool:
    """W A W' takes size^3 products, of numbers size^2 times as long as the entries of B."""
    return size <= MAX_GENERAL_COLUMNS and size**3 * (size**2 * bits) ** 2 <= 10**14


def _eliminated(B: Dense) -> tuple[Dense, Dense]:
    """W and the diagonal of D, by Gauss. B is positive definite if each pivot is positive."""
    size = B.shape[0]
    require(B.rows == B.T.rows, "b is not symmetric")
    rows = [[*row, *(Fraction(i == j) for j in range(size))] for i, row in enumerate(B.rows)]
    for k, pivot in enumerate(rows):
        require(pivot[k] > 0, "b is not positive definite")
        for row in rows[k + 1 :]:
            factor = row[k] / pivot[k]
            row[:] = [x - factor * y for x, y in zip(row, pivot, strict=True)]
    return Dense.of(row[size:] for row in rows), Dense.column([rows[k][k] for k in range(size)])


def _with_positive_pivot(v: list[Interval], step: int, one: int) -> list[Interval]:
    """The multiple of modulus 1 whose first largest entry is real and positive."""
    squares = [Interval.of(sum(x * x for x in v[j : j + step])) for j in range(0, len(v), step)]
    bar = Interval(max(x.low for x in squares), max(x.high for x in squares)) * (1 - ZONE)
    pivot = next(j for j, square in enumerate(squares) if not bar.exceeds(square))
    turned = [x * v[step * pivot] for x in v]
    if step == 2:
        turned = [x - y * v[2 * pivot + 1] for x, y in zip(turned, times_i(v), strict=True)]
    return [x / root(squares[pivot], one) for x in turned]


def _solved(A: Dense, B: Dense, guesser: Guesser, digits: int, step: int) -> Numbers:
    size = A.shape[0]
    require(A.shape == B.shape == (size, size), "the matrices are not square and of one size")
    longest = max(map(abs, whole_numbers(B.entries)[0])).bit_length()
    require(is_within_limits(size, longest), "b is too large, or its numbers too long, to recheck")
    W, pivots = _eliminated(B)
    real = Eigenpairs(pencil_of(W @ A @ W.T, pivots), guesser)
    pairs = real if step == 1 else ComplexPairs(real)
    pairs.confirm(digits, shown=pairs.size, count=pairs.size)
    places = digits + max(0, decade(max(B[j, j] for j in range(size))) // 2)
    mapped = scores_of(W.T, pivots, pairs.vectors(pairs.size), pairs.one)
    vectors = [
        _with_positive_pivot([x.on_grid(pairs.one) for x in v], step, pairs.one) for v in mapped
    ]
    texts = [[to_places(x, places, digits) for x in v] for v in vectors]
    return facts_of(pairs, pairs.size, digits) | {
        "eigenvalues": [to_digits(x, digits) for x in pairs.values],
        "eigenvectors": texts if step == 1 else list(map(joined, texts)),
    }


def _halves(X: Dense) -> tuple[Dense, Dense]:
    require(len(X.rows) % 2 == 0, "the matrices are not of one size")
    return Dense.of(X.rows[: len(X.rows) // 2]), Dense.of(X.rows[len(X.rows) // 2 :])


def eigh_with_b(X: Dense, guesser: Guesser, digits: int) -> Numbers:
    return _solved(*_halves(X), guesser, digits, 1)


def complex_eigh_with_b(X: Dense, guesser: Guesser, digits: int) -> Numbers:
    A, B = map(real_form, _halves(X))
    return _solved(A, B, guesser, digits, 2)
