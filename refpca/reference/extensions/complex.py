"""A complex vector is held as re, im, re, im, ... A Hermitian matrix acts on those as a real
symmetric one, in which each eigenvector v has the twin iv."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from refpca import formulas as f
from refpca.formulas import Dense
from refpca.reference.eigenpairs import Axes, Eigenpairs, Guesser, completed
from refpca.reference.intervals import Interval, require, root, to_digits
from refpca.reference.pca import (
    Keep,
    Numbers,
    Scale,
    entries_of,
    facts_of,
    pencil_of,
    roots_of,
    scores_of,
    squared_scales_of,
    summary_of,
)

MAX_GENERAL_COLUMNS = 40
"""Exact elimination, and the proof of so many ties, cost about the fifth power of this."""


def times_i(row: Sequence[Any]) -> list[Any]:
    return [x for re, im in zip(row[::2], row[1::2], strict=True) for x in (im * -1, re)]


def conjugate(row: Sequence[Any]) -> list[Any]:
    return [x * (-1) ** j for j, x in enumerate(row)]


def with_twins(X: Dense) -> Dense:
    require(X.shape[1] % 2 == 0, "a complex cell needs two parts")
    return Dense.of(own for row in X.rows for own in (row, times_i(row)))


def real_form(H: Dense) -> Dense:
    """It is symmetric only if H is Hermitian, which the checker sees to."""
    require(2 * H.shape[0] == H.shape[1], "the matrix is not square")
    return with_twins(Dense.of(map(conjugate, H.rows)))


def joined(parts: Sequence[str]) -> list[str]:
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [f"{re}{'' if im.startswith('-') else '+'}{im}j" for re, im in pairs]


def without_twins(axes: Axes) -> Axes:
    """The real rule is the complex one, if it picks each vector's twin next.

    It does unless a length lies at the very edge of the zone of ties. Overlap is a guard against
    that, and no proof. Only the later vectors of a repeated eigenvalue depend on it.
    """
    for vector, twin in zip(axes[::2], axes[1::2], strict=True):
        gaps = (a - b for a, b in zip(times_i(vector), twin, strict=True))
        require(all(gap.low <= 0 <= gap.high for gap in gaps), "the basis is not a complex one")
    return axes[::2]


class ComplexPairs(Eigenpairs):
    """Every second eigenpair of the real form."""

    def __init__(self, real: Eigenpairs) -> None:
        self.real, self.one = real, real.one
        self.values, self.size, self.rank = real.values[::2], real.size // 2, real.rank // 2

    def vectors(self, count: int) -> Axes:
        return without_twins(self.real.vectors(2 * count))

    def sum_of(self, indices: range) -> Interval:
        return self.real.sum_of(range(2 * indices.start, 2 * indices.stop)) / 2

    def confirm(self, digits: int, *, shown: int, count: int, kept: Sequence[int] = ()) -> None:
        self.real.confirm(digits, shown=2 * shown, count=2 * count)


def complex_eigh(H: Dense, guesser: Guesser, digits: int) -> Numbers:
    S = real_form(H)
    pairs = ComplexPairs(Eigenpairs(pencil_of(S, S.ones(S.shape[0], 1)), guesser))
    pairs.confirm(digits, shown=pairs.size, count=pairs.size)
    return facts_of(pairs, pairs.size, digits) | {
        "eigenvalues": [to_digits(x, digits) for x in pairs.values],
        "eigenvectors": list(map(joined, entries_of(pairs.vectors(pairs.size), digits))),
    }


def _analysed(
    C: Dense, guesser: Guesser, digits: int, scale: Scale, keep: Keep
) -> tuple[Numbers, ComplexPairs]:
    """Of a real form. Given scales have an entry for each part, of which the first counts."""
    real_part = Dense.of(row[::2] for row in C.rows[::2])
    squares = squared_scales_of(real_part, scale if isinstance(scale, bool) else scale[::2])
    both = Dense.column([square for square in squares.entries for _ in range(2)])
    pairs = ComplexPairs(Eigenpairs(pencil_of(C, both), guesser))
    numbers = summary_of(real_part, squares, pairs, keep, digits)
    numbers["components"] = list(map(joined, numbers["components"]))
    numbers["scale"] = roots_of(squares.entries, pairs.one, digits) if scale else None
    return numbers, pairs


def complex_covariance(
    C: Dense, guesser: Guesser, digits: int, scale: Scale = False, keep: Keep = None
) -> Numbers:
    numbers, _ = _analysed(
        real_form(C), guesser, digits, scale, C.shape[0] if keep is None else keep
    )
    return numbers | dict.fromkeys(["n_observations", "mean", "singular_values"])


def complex_pca(
    X: Dense,
    guesser: Guesser,
    digits: int,
    weights: Sequence[Fraction],
    ddof: Fraction,
    center: bool = True,
    scale: Scale = False,
    keep: Keep = None,
) -> Numbers:
    require(weights, "the weights must be listed")
    (n, parts), w = X.shape, Dense.column(weights)
    divisor = f.total(w) - ddof
    require(min(weights) >= 0 and f.total(w) > 0 and divisor > 0, "the weights leave no divisor")
    mean = f.weighted_mean(X, w) * int(center)
    twice = Dense.column([weight for weight in weights for _ in range(2)])
    C = f.second_moments(with_twins(f.relative_to(X, mean)), twice) / divisor
    numbers, pairs = _analysed(
        C, guesser, digits, scale, min(n, parts // 2) if keep is None else keep
    )
    squares = [x * divisor for x in pairs.values[: len(numbers["eigenvalues"])]]
    return numbers | {
        "n_observations": n,
        "mean": joined([to_digits(m, digits) for m in mean.entries]),
        "singular_values": roots_of(squares, pairs.one, digits),
    }


def complex_svd(A: Dense, guesser: Guesser, digits: int) -> Numbers:
    """The real form's left vectors are the conjugates of u."""
    Y = with_twins(A)
    (height, width), count = Y.shape, min(Y.shape) // 2
    real = Eigenpairs(pencil_of(Y.T @ Y, Y.ones(width, 1)), guesser)
    pairs, one = ComplexPairs(real), real.one
    pairs.confirm(digits, shown=0, count=count)
    images = enumerate(scores_of(Y, Y.ones(width, 1), real.vectors(real.rank), one))
    left = [[(x / root(real.values[k], one)).on_grid(one) for x in Yv] for k, Yv in images]
    columns = entries_of(
        list(map(conjugate, without_twins(completed(left, height, 2 * count, one)))), digits
    )
    return facts_of(pairs, count, digits) | {
        "singular_values": roots_of(pairs.values[:count], one, digits),
        "u": list(map(list, zip(*map(joined, columns), strict=True))),
        "vt": list(map(joined, entries_of(pairs.vectors(count), digits))),
    }
