"""The certificate accepts only true bounds, and rejects wrong evidence."""

import random
from fractions import Fraction as F
from types import SimpleNamespace

import numpy
import pytest
import sympy
from tables import BITS, fixed, orthogonal, with_spectrum

from refpca.analysis.covariance import rational_matrix, symmetric_entries
from refpca.engine.bounds.certify import (
    Pairs,
    Proposal,
    Spectrum,
    Unproved,
    brackets_roots,
    certify,
    certify_roots,
    polynomial_of,
)
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.matrices import Pencil
from refpca.engine.integers.lists import Lists
from refpca.engine.search.residuals import Held, ResidualState


def symmetric(values):
    return rational_matrix(*symmetric_entries(with_spectrum(values), False))


def trial(matrix, vectors, precision=BITS):
    state = ResidualState(Held.of(matrix, precision), vectors, BITS).centred(BITS + 8)
    return matrix, Proposal([state.pairs()], precision)


def spectrum(values, vectors, accuracy=90):
    return certify(*trial(symmetric(values), vectors), accuracy)


def test_true_vectors_are_accepted():
    clusters = spectrum([5, 2, 2, -1], fixed(orthogonal(4))).clusters
    assert [cluster.indices for cluster in clusters] == [
        range(1),
        range(1, 3),
        range(1, 3),
        range(3, 4),
    ]
    for cluster, value in zip(clusters, [5, 2, 2, -1], strict=True):
        assert (
            cluster.interval.low
            <= value
            <= cluster.interval.high
            < cluster.interval.low + F(1, 2**85)
        )


def test_wrong_vectors_are_rejected():
    good = fixed(orthogonal(4))
    perturbed = [[good[0][0] + 2**30, *good[0][1:]], *good[1:]]
    for values, vectors, reason in [
        ([5, 3, 2, 1], perturbed, "residual"),
        ([5, 3, 2, 1], [good[0], good[0], *good[2:]], "orthonormal"),
        ([5, 5, 2, 1], [good[0], good[0], *good[2:]], "orthonormal"),
        ([5, 3, 2, 1], good[:3], "one vector per"),
        ([5, 3, 2, 1], [[0] * 4, *good[1:]], "orthonormal"),
        ([5, 3, 2, 1], [[2 * x for x in good[0]], *good[1:]], "orthonormal"),
    ]:
        with pytest.raises(Unproved, match=reason):
            spectrum(values, vectors)


@pytest.mark.parametrize("seed", range(8))
def test_whatever_is_accepted_is_true(seed):
    """Sloppy vectors and a blurred matrix may widen the bounds, but never break them."""
    pick, accepted = random.Random(seed), 0
    for _ in range(150):
        size = pick.randint(1, 4)
        values = sorted(
            (
                pick.randint(-3, 3) + F(pick.randint(0, 1), 2 ** pick.randint(1, 30))
                for _ in range(size)
            ),
            reverse=True,
        )
        true, noise = orthogonal(size), 2 ** pick.randint(60, 98)
        stretch = [1 + F(pick.randint(-noise, noise), 2**BITS) * pick.randint(0, 1) for _ in true]
        noise >>= pick.choice((0, 0, 20))
        vectors = [
            [round(x * s * 2**BITS) + pick.randint(-noise, noise) for x in row]
            for row, s in zip(true, stretch, strict=True)
        ]
        try:
            found = certify(*trial(symmetric(values), vectors, pick.choice((8, 14, BITS))), 0)
        except Unproved:
            continue
        accepted += 1
        for k, cluster in enumerate(found.clusters):
            assert cluster.interval.low <= values[k] <= cluster.interval.high
            if len(cluster.indices) == 1 and cluster.vector_error is not None:
                pairs = list(zip(found.vectors.plain()[k], true[k], strict=True))
                distance = min(sum((F(x, 2**BITS) - s * y) ** 2 for x, y in pairs) for s in (1, -1))
                assert distance <= cluster.vector_error**2
    assert accepted > 50


@pytest.mark.parametrize("seed", range(4))
def test_no_bound_is_below_what_the_argument_needs(seed):
    """Recomputes g, e and the gap in floating point, for the worst matrix in the enclosure."""
    pick, checked = numpy.random.default_rng(seed), 0
    for _ in range(120):
        size, blur = int(pick.choice([1, 2, 4, 16])), int(pick.choice([0, 0, 300]))
        values = numpy.cumsum(pick.choice([0, 3000, 10**5, 10**6], size))[::-1] + 1
        noise = pick.choice([0, 1e-5, 1e-3]) * pick.choice([-1, 1], (size, size))
        X = (numpy.eye(size) + noise) * pick.choice([0.75, 1, 1.2])
        vectors = [[int(x * 2.0**BITS) for x in row] for row in X]
        S = Enclosure(numpy.diag(values).tolist(), blur)
        try:
            found = certify(
                *trial(SimpleNamespace(size=size, enclose=lambda _, S=S: S), vectors), 0
            )
        except Unproved:
            continue
        X = numpy.array(found.vectors.plain(), dtype=float) / 2.0**BITS
        for cluster in found.clusters:
            rows, (low, high) = X[cluster.indices], (cluster.interval.low, cluster.interval.high)
            mu, stretch = float(low + high) / 2, numpy.linalg.norm(rows, 2)
            own = (rows * values * rows).sum(axis=1) / (rows * rows).sum(axis=1)
            misfits = (
                numpy.linalg.norm(rows * (values - own[:, None]), axis=1) + size * blur * stretch
            )
            g = numpy.linalg.norm(rows @ rows.T - numpy.eye(len(rows)), 2)
            e = (numpy.linalg.norm(misfits) + abs(own - mu).max() * stretch) * 0.999999 - 1e-6
            assert (high - low) / 2 >= e / (1 - g)
            others = [c.interval for c in found.clusters if c is not cluster]
            gap = min((min(abs(c.low - mu), abs(c.high - mu)) for c in others), default=numpy.inf)
            if cluster.vector_error is not None:
                assert cluster.vector_error >= g + 2 * e / gap - 1e-12
                assert e / gap <= 0.5
            checked += 1
    assert checked > 100


def by_hand(values, vectors, blur=0):
    """The certificate of a diagonal matrix, with each centre on the eigenvalue of its own row."""
    S = Enclosure(numpy.diag(values).tolist(), blur)
    pairs = Pairs(Lists(fixed(vectors)), BITS, [value << 20 for value in values], 20)
    matrix = SimpleNamespace(size=len(values), enclose=lambda _: S)
    return certify(matrix, Proposal([pairs], BITS), 0).clusters


def test_each_term_of_the_bound_is_there():
    # One bad pair in a cluster of three.
    skew = [[1, 0, 0], [F(1, 10), 1, 0], [0, 0, 1]]
    assert by_hand([7, 7, 7], skew)[0].vector_error >= F(1, 10)
    # The blur moves xS by up to size * blur * ||x||, and g is 0.44.
    long = numpy.eye(40, dtype=int) * F(6, 5)
    for cluster in by_hand([10**6 * k for k in range(40)], long, blur=10):
        assert cluster.interval.width / 2 >= 40 * 10 * F(6, 5) / F(56, 100)


def test_overlapping_intervals_are_rejected(monkeypatch):
    monkeypatch.setattr(
        "refpca.engine.bounds.certify._groups", lambda *_: [range(k, k + 1) for k in range(4)]
    )
    with pytest.raises(Unproved, match="overlap"):
        spectrum([5, 2, 2, -1], fixed(orthogonal(4)))


def test_a_polynomial_of_a_pencil_matches_sympy():
    core, weights = [[2, 1, 0], [1, 3, 1], [0, 1, 5]], [F(1, 2), F(2, 3), F(1, 5)]
    B = sympy.diag(*weights) * sympy.Matrix(core)
    true = B**3 + B**2 / 7 - 2 * B + sympy.eye(3) * F(3, 4)
    found = polynomial_of(Pencil(core, weights), (F(1, 7), F(-2), F(3, 4)))
    assert all(
        sympy.Matrix([row, list(true.row(i))]).rank() == 1 and any(row)
        for i, row in enumerate(found)
    )


def test_every_cluster_must_hold_a_root():
    clusters = spectrum([5, 2, -1], fixed(orthogonal(3))).clusters
    assert brackets_roots((F(-7), F(10)), clusters[:2])
    assert not brackets_roots((F(-8), F(15)), clusters[:2])  # its roots are 5 and 3


def test_only_the_certificate_makes_a_spectrum():
    with pytest.raises(TypeError, match="only certify"):
        Spectrum(object(), (), [], 0)
    with pytest.raises(ValueError, match="symmetric"):
        Pencil([[1, 2], [3, 4]], [F(1), F(1)])


def test_false_ties_are_rejected():
    tiny = F(1, 2**200)
    axes = [[1, 0, 0], [0, 1, 0]]
    identity = fixed([[1, 0, 0], [0, 1, 0], [0, 0, 1]])

    def attempt(values, polynomial, vectors, chosen=(0,)):
        rows = [[value * (i == j) for j in range(3)] for i, value in enumerate(values)]
        matrix = rational_matrix(*symmetric_entries(rows, False))
        clusters = certify(*trial(matrix, identity), 50).clusters
        certify_roots(matrix, [clusters[k] for k in chosen], tuple(map(F, polynomial)), vectors)

    attempt([2, 2, 1], [-2], axes)
    for arguments, reason in [
        (([2, 2 - tiny, 1], [-2], axes), "not a null vector"),
        (([2, 2 - tiny, 1], [-2], axes[:1]), "one null vector per"),
        (([2, 2 - tiny, 1], [-2], axes[:1] * 2), "independent"),
        (([2, 2 - tiny, 1], [-2], [axes[0], [0, 0, 0]]), "independent"),
        (([2, 2 - tiny, 1], [-1], axes), "one root each"),
        (([2, 2 - tiny, 1], [-3, 2], [axes[0], [0, 0, 1]]), "one root each"),
        (([2, 1, 0], [-3, 2], axes, (0, 0)), "one root each"),
    ]:
        with pytest.raises(Unproved, match=reason):
            attempt(*arguments)
