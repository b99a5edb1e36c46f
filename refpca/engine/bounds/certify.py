"""The certificate: the only source of a `Spectrum`. Trusted, exact, and free of any solver.

S is the true symmetric matrix, X holds m proposed eigenvectors as rows, mu is any number,
g >= ||XX' - I|| and e >= ||X(S - mu)||, in the spectral norm, with g <= 1/2.

1. Counting. On the row space of X, ||y(S - mu)|| <= e/(1 - g) ||y||. If fewer than m
   eigenvalues lay within e/(1 - g) of mu, that space would hold a vector orthogonal to
   their eigenvectors, which breaks the inequality. So at least m lie there. Disjoint
   intervals whose counts add up to the size of S therefore hold exactly those counts.
2. Vectors. If every other eigenvalue is at least `gap` from mu, the part of X outside the
   cluster's invariant subspace has norm s <= e/gap. The part inside has a Gram matrix
   within g + s^2 of I, so its polar factor, an orthonormal basis of that subspace, is
   within g + s + s^2 of X, provided g + s^2 < 1.
3. Equalities. If f(S) has d independent null vectors, at least d eigenvalues are roots of
   f. If deg f clusters each hold a root, f has no other roots. If those clusters hold d
   eigenvalues in all, each of them equals the root in its cluster.
"""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass
from fractions import Fraction
from itertools import pairwise
from math import gcd, lcm
from operator import mul

from refpca.engine.bounds.interval import Interval, power_of_two
from refpca.engine.bounds.matrices import SymmetricMatrix
from refpca.engine.integers.backends import product
from refpca.engine.integers.bigint import ceil_sqrt
from refpca.engine.integers.lists import Integers
from refpca.engine.integers.product import Matrix, dot, largest, transpose, unit_rows
from refpca.engine.search.residuals import ResidualState

Polynomial = tuple[Fraction, ...]
"""A monic polynomial: its coefficients after the leading 1, highest power first."""

_SEAL = object()


class Rejected(Exception):
    """The evidence does not prove what it claims."""


@dataclass(frozen=True)
class Cluster:
    """Eigenvalues that the certificate could not tell apart. They need not be equal."""

    indices: range
    interval: Interval
    vector_error: Fraction | None
    """Distance from this cluster's rows to an orthonormal basis of its subspace, if known."""


@dataclass(frozen=True)
class Spectrum:
    """clusters[i] holds the i-th largest eigenvalue, counting repeats; vectors[i] belongs to it."""

    seal: InitVar[object]
    clusters: tuple[Cluster, ...]
    vectors: Matrix
    vector_bits: int

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only certify() makes a Spectrum")


def _ceil_div(top: int, bottom: int) -> int:
    return -(-top // bottom)


def _ceil_shift(value: int, bits: int) -> int:
    return -(-value >> bits)


def gram_defect(vectors: Integers, bits: int) -> Integers:
    """XX' - I, times 2^(2 bits), for X = vectors / 2^bits."""
    return vectors @ vectors.T - vectors.of(unit_rows(len(vectors))).shifted(2 * bits)


def _defect_bound(trial: ResidualState, rows: Sequence[int]) -> int:
    """At least ||XX' - I|| for these rows, times 2^(2 bits)."""
    if len(rows) == 1:
        return abs(int(trial.squares[rows[0]]) - (1 << 2 * trial.bits))
    # No eigenvalue exceeds the largest sum of absolute values in a row.
    return len(rows) * int(max(gram_defect(trial.vectors.take(rows), trial.bits).row_bounds()))


def chains(centres: Sequence[int], reach: int) -> list[range]:
    """Cut a descending sequence wherever it falls by more than `reach`."""
    cuts = [i + 1 for i, (a, b) in enumerate(pairwise(centres)) if a - b > reach]
    return [range(start, stop) for start, stop in pairwise([0, *cuts, len(centres)])]


def certify(trial: ResidualState, accuracy: int) -> Spectrum:
    """Enclose every eigenvalue and invariant subspace.

    Raises Rejected unless the trial is a full basis with residuals below 2^-accuracy ||S||.
    """
    matrix, bits, places = trial.matrix, trial.bits, trial.places
    size, one = len(matrix.rows), 1 << bits
    if len(trial) != size:
        raise Rejected("one vector per eigenvalue is needed")

    # In units of 2^-places: misfit >= ||x(S - mu)||. The entries of S are uncertain by
    # `radius`, which moves xS by at most size * radius * ||x||, and ||x|| <= 2 is checked below.
    root_size, blur = ceil_sqrt(size), 2 * size * matrix.radius << places
    order = sorted(range(size), key=lambda i: -trial.centres[i])
    centres, bounds = [int(trial.centres[i]) for i in order], trial.residuals.row_bounds()
    misfits = [_ceil_shift(root_size * int(bounds[i]), bits) + blur for i in order]
    if max(misfits) << accuracy > trial.norm << places:
        raise Rejected("a residual is larger than claimed")

    groups = chains(centres, 4 * root_size * max(misfits))
    middles, radii, leaks, defects = [], [], [], []
    for group in groups:
        members = slice(group.start, group.stop)
        defect = _ceil_shift(_defect_bound(trial, order[members]), bits)  # g
        if 2 * defect > one:
            raise Rejected("the vectors are not close to orthonormal")
        middle = (centres[group[0]] + centres[group[-1]]) // 2
        offset = centres[group[0]] - middle
        leak = ceil_sqrt(dot(misfits[members], misfits[members]))
        leak += _ceil_shift(offset * (one + defect), bits)  # e
        middles.append(middle)
        radii.append(_ceil_div(leak * one, one - defect))
        leaks.append(leak)
        defects.append(defect)

    clusters: list[Cluster] = []
    unit = matrix.unit * power_of_two(-places)
    for k, group in enumerate(groups):
        neighbours = [j for j in (k - 1, k + 1) if 0 <= j < len(groups)]
        gaps = [abs(middles[j] - middles[k]) - radii[j] for j in neighbours]
        if any(gap <= radii[k] for gap in gaps):
            raise Rejected("two intervals overlap")
        outside = _ceil_div(leaks[k] * one, min(gaps)) if gaps else 0  # s
        error = Fraction(defects[k] + 2 * outside, one) if 2 * outside <= one else None
        interval = Interval(middles[k] - radii[k], middles[k] + radii[k], unit)
        clusters += [Cluster(group, interval, error)] * len(group)
    return Spectrum(_SEAL, tuple(clusters), trial.vectors.take(order).plain(), bits)


def polynomial_of(symmetric: SymmetricMatrix, polynomial: Polynomial) -> Matrix | None:
    """An integer matrix with the rank of f(S), or None if S has no exact form."""
    if polynomial == (Fraction(0),):
        return symmetric.same_rank()
    similar = symmetric.similar()
    if similar is None:
        return None
    weights, core = similar
    # Horner's rule on B = diag(weights) core; the running value is diag(scales) rows.
    scales, rows = list(weights), core
    for step, coefficient in enumerate(polynomial):
        if step:
            common = lcm(*(scale.denominator for scale in scales))
            factors = [int(scale * common) for scale in scales]
            rows = product([list(map(mul, row, factors)) for row in core], rows)
            scales = [weight / common for weight in weights]
        summed = []
        for i, row in enumerate(rows):
            top, bottom = (coefficient / scales[i]).as_integer_ratio()
            entries = [entry * bottom + top * (i == j) for j, entry in enumerate(row)]
            content = gcd(*entries) or 1
            summed.append([entry // content for entry in entries])
            scales[i] *= Fraction(content, bottom)
        rows = summed
    return rows


def _value(polynomial: Polynomial, at: Fraction) -> Fraction:
    total = Fraction(1)
    for coefficient in polynomial:
        total = total * at + coefficient
    return total


def brackets_roots(polynomial: Polynomial, clusters: Sequence[Cluster]) -> bool:
    """Whether these distinct clusters hold one root each, and so all the roots."""
    return len({cluster.indices for cluster in clusters}) == len(clusters) == len(
        polynomial
    ) and all(
        _value(polynomial, cluster.interval.low) * _value(polynomial, cluster.interval.high) <= 0
        for cluster in clusters
    )


def certify_roots(
    symmetric: SymmetricMatrix,
    clusters: Sequence[Cluster],
    polynomial: Polynomial,
    null_vectors: Matrix,
) -> None:
    """Prove that each cluster, of one spectrum of S, is a single root of the polynomial."""
    if not brackets_roots(polynomial, clusters):
        raise Rejected("the clusters do not hold one root each")
    if len(null_vectors) != sum(len(cluster.indices) for cluster in clusters):
        raise Rejected("one null vector per eigenvalue is needed")
    # Vectors are independent if each has a coordinate at which it alone is nonzero.
    columns = transpose(null_vectors)
    users = ([k for k, entry in enumerate(column) if entry] for column in columns)
    if len({only[0] for only in users if len(only) == 1}) != len(null_vectors):
        raise Rejected("the null vectors are not shown to be independent")
    value = polynomial_of(symmetric, polynomial)
    if value is None or largest(product(value, columns)):
        raise Rejected("a vector is not a null vector")
