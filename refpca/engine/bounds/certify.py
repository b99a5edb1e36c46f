"""The certificate: the only source of a `Spectrum`. Trusted, exact, and free of any solver.

It takes the matrix from its caller. From the search it takes only integers, which it copies, and it
forms every residual itself.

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
from operator import index, mul

from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval, power_of_two, sign
from refpca.engine.bounds.matrices import SymmetricMatrix
from refpca.engine.integers.backends import fastest_form, product
from refpca.engine.integers.bigint import ceil_sqrt, fraction, hastened
from refpca.engine.integers.lists import Integers, check_shapes
from refpca.engine.integers.product import (
    Matrix,
    dot,
    largest,
    transpose,
    unit_rows,
)

Polynomial = tuple[Fraction, ...]
"""A monic polynomial: its coefficients after the leading 1, highest power first."""

_SEAL = object()


class Unproved(Exception):
    """The evidence does not prove what it claims."""


@dataclass(frozen=True)
class Pairs:
    """Proposed eigenvectors vectors[i] / 2^bits, with eigenvalues centres[i] / 2^places.

    Rough ones are measured faster if the `ignored` low bits of the matrix count as unknown.
    """

    vectors: Integers
    bits: int
    centres: list[int]
    places: int
    ignored: int = 0


@dataclass(frozen=True)
class Proposal:
    """The centres are in the unit of the matrix's enclosure at `precision`.

    Rows that were refined less come in a part of their own, since short ones multiply faster.
    """

    parts: Sequence[Pairs]
    precision: int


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
    vectors: Integers
    vector_bits: int

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only certify() makes a Spectrum")


def _ceil_div(top: int, bottom: int) -> int:
    return -int(-hastened(top) // bottom)


def _ceil_shift(value: int, bits: int) -> int:
    return -(-value >> bits)


def gram_defect(vectors: Integers, bits: int) -> Integers:
    """XX' - I, times 2^(2 bits), for X = vectors / 2^bits."""
    return vectors @ vectors.T - vectors.of(unit_rows(len(vectors))).shifted(2 * bits)


def _copied(part: Pairs, form: type[Integers], size: int) -> Pairs:
    centres = list(map(index, part.centres))
    bits, places, ignored = map(index, (part.bits, part.places, part.ignored))
    try:
        vectors = form.copy_of(part.vectors)
        check_shapes(vectors.shape, (len(centres), size))
    except ValueError:
        raise Unproved("each vector needs an entry per variable, and a centre") from None
    if min(bits, places, ignored) < 0:
        raise Unproved("a scale is negative")
    return Pairs(vectors, bits, centres, places, ignored)


def _measured(parts: Sequence[Pairs], matrix: Enclosure) -> tuple[Pairs, list[int], list[int]]:
    """All the pairs on one scale; and for each, x . x and a misfit >= ||x(S - mu)|| 2^places.

    The entries of S are uncertain by `radius`, which moves xS by at most size * radius * ||x||.
    The caller checks that ||x|| <= 2.
    """
    bits, places = max(part.bits for part in parts), max(part.places for part in parts)
    size, entries = len(matrix.rows), parts[0].vectors.of(matrix.rows)
    root_size, squares, misfits = ceil_sqrt(size), [], []
    for part in parts:
        vectors, radius = part.vectors, matrix.radius + (1 << part.ignored) - 1
        images = (vectors @ entries.shifted(-part.ignored)).shifted(part.ignored + part.places)
        bounds = (images - vectors.scaled(part.centres)).row_bounds()
        misfits += [
            _ceil_shift(root_size * int(bound) << places - part.places, part.bits)
            + (2 * size * radius << places)
            for bound in bounds
        ]
        squares += [int(square) << 2 * (bits - part.bits) for square in vectors.dots(vectors)]
    if len(parts) == 1:
        return parts[0], squares, misfits
    vectors = entries.stack([part.vectors.shifted(bits - part.bits) for part in parts])
    centres = [centre << places - part.places for part in parts for centre in part.centres]
    return Pairs(vectors, bits, centres, places), squares, misfits


def _defect_bound(pairs: Pairs, squares: Sequence[int], rows: Sequence[int]) -> int:
    """At least ||XX' - I|| for these rows, times 2^(2 bits)."""
    if len(rows) == 1:
        return abs(squares[rows[0]] - (1 << 2 * pairs.bits))
    # No eigenvalue exceeds the largest sum of absolute values in a row.
    return len(rows) * int(max(gram_defect(pairs.vectors.take(rows), pairs.bits).row_bounds()))


def _groups(centres: Sequence[int], reaches: Sequence[int]) -> list[range]:
    """Cut a descending sequence wherever the runs on either side do not reach each other.

    Any cuts would be sound, since the intervals are then checked to be disjoint.
    """
    runs: list[tuple[int, int]] = []
    for start, reach in enumerate(reaches):
        while runs and centres[start - 1] - centres[start] <= runs[-1][1] + reach:
            start, before = runs.pop()
            reach = max(reach, before)
        runs.append((start, reach))
    return [range(*ends) for ends in pairwise([*(start for start, _ in runs), len(centres)])]


def certify(symmetric: SymmetricMatrix, proposal: Proposal, accuracy: int) -> Spectrum:
    """Enclose every eigenvalue and invariant subspace.

    Raises Unproved unless the proposal is a full basis with residuals below 2^-accuracy ||S||.
    """
    size, precision = symmetric.size, max(1, index(proposal.precision))
    matrix, form = symmetric.enclose(precision), fastest_form(size, precision)
    parts = [_copied(part, form, size) for part in proposal.parts]
    if sum(len(part.vectors) for part in parts) != size:
        raise Unproved("one vector per eigenvalue is needed")
    pairs, squares, misfits = _measured(parts, matrix)
    bits, places, one = pairs.bits, pairs.places, 1 << pairs.bits
    order = sorted(range(size), key=lambda i: -pairs.centres[i])
    centres, misfits = [pairs.centres[i] for i in order], [misfits[i] for i in order]
    if max(misfits) << accuracy > matrix.largest_row_sum << places:
        raise Unproved("a residual is larger than claimed")

    margin = 2 * ceil_sqrt(size)
    groups = _groups(centres, [margin * misfit for misfit in misfits])
    middles, radii, es, gs = [], [], [], []
    for group in groups:
        members = slice(group.start, group.stop)
        g = _ceil_shift(_defect_bound(pairs, squares, order[members]), bits)
        if 2 * g > one:
            raise Unproved("the vectors are not close to orthonormal")
        mu = (centres[group[0]] + centres[group[-1]]) // 2
        e = ceil_sqrt(dot(misfits[members], misfits[members]))
        e += _ceil_shift((centres[group[0]] - mu) * (one + g), bits)
        middles.append(mu)
        radii.append(_ceil_div(e * one, one - g))
        es.append(e)
        gs.append(g)

    clusters: list[Cluster] = []
    unit = matrix.unit * power_of_two(-places)
    for k, group in enumerate(groups):
        neighbours = [j for j in (k - 1, k + 1) if 0 <= j < len(groups)]
        gaps = [abs(middles[j] - middles[k]) - radii[j] for j in neighbours]
        if any(gap <= radii[k] for gap in gaps):
            raise Unproved("two intervals overlap")
        s = _ceil_div(es[k] * one, min(gaps)) if gaps else 0
        error = fraction(gs[k] + 2 * s, one) if 2 * s <= one else None
        interval = Interval(middles[k] - radii[k], middles[k] + radii[k], unit)
        clusters += [Cluster(group, interval, error)] * len(group)
    return Spectrum(_SEAL, tuple(clusters), pairs.vectors.take(order), bits)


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


def value_at(polynomial: Polynomial, at: Fraction) -> Fraction:
    total = Fraction(1)
    for coefficient in polynomial:
        total = total * at + coefficient
    return total


def brackets_roots(polynomial: Polynomial, clusters: Sequence[Cluster]) -> bool:
    """Whether these distinct clusters hold one root each, and so all the roots."""
    if not len({cluster.indices for cluster in clusters}) == len(clusters) == len(polynomial):
        return False
    ends = ((cluster.interval.low, cluster.interval.high) for cluster in clusters)
    return all(sign(value_at(polynomial, a)) * sign(value_at(polynomial, b)) <= 0 for a, b in ends)


def certify_roots(
    symmetric: SymmetricMatrix,
    clusters: Sequence[Cluster],
    polynomial: Polynomial,
    null_vectors: Matrix,
) -> None:
    """Prove that each cluster, of one spectrum of S, is a single root of the polynomial."""
    null_vectors = [list(map(index, vector)) for vector in null_vectors]
    if any(len(vector) != symmetric.size for vector in null_vectors):
        raise Unproved("a null vector has the wrong length")
    if not brackets_roots(polynomial, clusters):
        raise Unproved("the clusters do not hold one root each")
    if len(null_vectors) != sum(len(cluster.indices) for cluster in clusters):
        raise Unproved("one null vector per eigenvalue is needed")
    # Vectors are independent if each has a coordinate at which it alone is nonzero.
    columns = transpose(null_vectors)
    users = ([k for k, entry in enumerate(column) if entry] for column in columns)
    if len({only[0] for only in users if len(only) == 1}) != len(null_vectors):
        raise Unproved("the null vectors are not shown to be independent")
    value = polynomial_of(symmetric, polynomial)
    if value is None or largest(product(value, columns)):
        raise Unproved("a vector is not a null vector")
