"""The trusted code must be right on its own, and must reject wrong evidence."""

import itertools
import random
from contextlib import suppress
from decimal import Context
from fractions import Fraction as F
from math import ceil, floor
from types import SimpleNamespace

import numpy
import pytest
import sympy
from hypothesis import example, given
from hypothesis import strategies as st
from tables import orthogonal, random_rows, times, with_spectrum

from refpca.analysis.covariance import rational_matrix, symmetric_entries
from refpca.errors import Undecided
from refpca.exact import rounding
from refpca.exact.enclosure import Enclosure
from refpca.exact.forms import gram, product
from refpca.exact.interval import Interval, floor_scaled
from refpca.spectrum import canonical
from refpca.spectrum.certify import (
    Rejected,
    Spectrum,
    brackets_roots,
    certify,
    certify_roots,
    polynomial_of,
)
from refpca.spectrum.matrices import Pencil
from refpca.spectrum.trial import Trial

BITS = 100


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 40, 2), (13, 1, 12), (14, 16, 15), (40, 40, 40)])
@pytest.mark.parametrize("bits", [(0, 5), (1, 1), (60, 59), (200, 20), (20, 200), (400, 400)])
def test_product_equals_the_definition(shape, bits, back_end):
    n, k, m = shape
    pick = random.Random(0)
    for draw in (lambda b: pick.randint(1 - 2**b, 2**b - 1), lambda b: 2**b - 1):
        left = [[draw(bits[0]) * (-1) ** i for _ in range(k)] for i in range(n)]
        right = [[draw(bits[1]) for _ in range(m)] for _ in range(k)]
        assert product(left, right) == times(left, right)
        assert gram(left) == times(left, list(zip(*left, strict=True)))


@pytest.mark.parametrize("bits", range(1, 18))
def test_packing_survives_the_extreme_entries(bits, monkeypatch):
    monkeypatch.setenv("REFPCA_FAST", "0")
    top = 2**bits - 1
    left, right = [[top] * 15, [-top] * 15] * 5, [[255, -255] * 5] * 15
    assert product(left, right) == times(left, right)


def test_a_tall_product_is_made_in_slabs():
    left, right = random_rows(9000, 12), random_rows(12, 12, size=2**70)
    assert product(left, right) == (numpy.array(left, object) @ numpy.array(right, object)).tolist()


def test_product_rejects_mismatched_shapes():
    for left, right in (([[1, 2], [1, 2, 3]], [[1], [2]]), ([[1, 2]], [[1], [2, 3]])):
        with pytest.raises(ValueError, match="shapes"):
            product(left, right)


def symmetric(values):
    return rational_matrix(*symmetric_entries(with_spectrum(values), False))


def fixed(rows):
    return [[round(x * 2**BITS) for x in row] for row in rows]


def trial(matrix, vectors, precision=BITS):
    return Trial(matrix, precision, vectors, BITS).centred(BITS + 8)


def spectrum(values, vectors, accuracy=90):
    return certify(trial(symmetric(values), vectors), accuracy)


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
        with pytest.raises(Rejected, match=reason):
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
            found = certify(trial(symmetric(values), vectors, pick.choice((8, 14, BITS))), 0)
        except Rejected:
            continue
        accepted += 1
        for k, cluster in enumerate(found.clusters):
            assert cluster.interval.low <= values[k] <= cluster.interval.high
            if len(cluster.indices) == 1 and cluster.vector_error is not None:
                pairs = list(zip(found.vectors[k], true[k], strict=True))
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
            found = certify(trial(SimpleNamespace(enclose=lambda _, S=S: S), vectors), 0)
        except Rejected:
            continue
        X = numpy.array(found.vectors, dtype=float) / 2.0**BITS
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
    proposed = Trial(SimpleNamespace(enclose=lambda _: S), BITS, fixed(vectors), BITS)
    return certify(proposed.recentred([value << 20 for value in values], 20), 0).clusters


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
        "refpca.spectrum.certify.chains", lambda *_: [range(k, k + 1) for k in range(4)]
    )
    with pytest.raises(Rejected, match="overlap"):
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
        clusters = certify(trial(matrix, identity), 50).clusters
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
        with pytest.raises(Rejected, match=reason):
            attempt(*arguments)


def corners(enclosure):
    """Every matrix whose entries lie at an end of their ranges."""
    width = len(enclosure.rows[0])
    for signs in itertools.product((-1, 1), repeat=width * len(enclosure.rows)):
        yield [
            [
                (x + signs[i * width + j] * enclosure.radius) * enclosure.unit
                for j, x in enumerate(row)
            ]
            for i, row in enumerate(enclosure.rows)
        ]


def contains(enclosure, rows):
    return all(
        abs(true / enclosure.unit - x) <= enclosure.radius
        for a, b in zip(enclosure.rows, rows, strict=True)
        for x, true in zip(a, b, strict=True)
    )


units = st.fractions(F(1, 9), 9, max_denominator=9)
pairs = st.lists(st.integers(-50, 50), min_size=2, max_size=2)
enclosures = st.builds(Enclosure, st.lists(pairs, min_size=2, max_size=2), st.integers(0, 9), units)


@given(enclosures, enclosures, units, units)
def test_enclosure_arithmetic_contains_the_truth(a, b, unit, width):
    factors = [Interval.between(unit, unit + width), Interval.between(width, width)]
    for x in corners(a):
        assert contains(a.in_units(unit), x)
        assert contains(a.trimmed(2), x)
        for end in (unit, unit + width):
            assert contains(a.scale_columns(factors, 3), times(x, [[end, 0], [0, width]]))
        for y in list(corners(b))[::3]:
            assert contains(a @ b, times(x, y))
            assert contains(
                a - b, [[u - v for u, v in zip(*r, strict=True)] for r in zip(x, y, strict=True)]
            )


ends = st.fractions(-50, 50, max_denominator=30)
intervals = st.builds(lambda a, b: Interval.between(min(a, b), max(a, b)), ends, ends)


@example(Interval(1, 2**40 - 1, F(1)), Interval.point(0), F(1, 3), 0)
@example(Interval(2**40 - 2, 2**40 - 1, F(1)), Interval.point(0), F(-7, 3), -1)
@given(intervals, intervals, ends, st.integers(-8, 40))
def test_interval_arithmetic_is_exact_or_rounds_outwards(a, b, value, bits):
    assert ((a + b).low, (a + b).high) == (a.low + b.low, a.high + b.high)
    assert [a.times(value).low, a.times(value).high] == sorted([a.low * value, a.high * value])
    assert (Interval.point(value).low, Interval.point(value).high) == (value, value)
    assert a.outer(bits) == (floor(a.low * F(2) ** bits), ceil(a.high * F(2) ** bits))
    assert floor_scaled(value, bits) == floor(value * F(2) ** bits)
    assert a.is_narrow(abs(bits)) == (a.width * 2 ** abs(bits) <= min(abs(a.low), abs(a.high)))
    for t in (value, a.low, a.high):
        sides = {(end > t) - (end < t) for end in (a.low, a.high)}
        assert a.compare(t) == (sides.pop() if len(sides) == 1 else None)
    if a.low <= 0 <= a.high:
        with pytest.raises(ZeroDivisionError):
            a.reciprocal()
    else:
        inverse, width = a.reciprocal(), 1 / a.low - 1 / a.high
        assert inverse.low <= 1 / a.high <= 1 / a.low <= inverse.high
        assert inverse.width <= width * F(5, 4)


@given(st.fractions(0, 10**9), st.integers(1, 80))
def test_square_roots_are_enclosed(value, bits):
    root = Interval.point(value).sqrt(bits)
    assert root.low**2 <= value <= root.high**2
    assert root.is_narrow(bits)


@pytest.mark.parametrize(
    ("offset", "expected"),
    [(0, 2), (F(1, 2**65), 2), (F(1, 2**63), 3), (1 - F(1, 2**65), 4), (1 - F(1, 2**63), 3)],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_the_midpoint_zone(offset, expected, sign):
    value = sign * (F(5, 2) + offset) / 100
    assert rounding.round_places(Interval.point(value), 2).mantissa == sign * expected
    (row,) = rounding.round_rows(Enclosure([[value.numerator]], 0, F(1, value.denominator)), [2])
    assert row.mantissas == [sign * expected]


@pytest.mark.parametrize("centre", [2496, 2504, -2496, -2504])
def test_a_straddled_boundary_gives_no_digit(centre):
    with pytest.raises(rounding.Unsettled):
        rounding.round_rows(Enclosure([[centre]], 5, F(1, 1000)), [0])
    assert rounding.round_rows(Enclosure([[centre]], 3, F(1, 1000)), [0])[0].mantissas == [
        round(centre / 1000)
    ]


@pytest.mark.parametrize("boundary", ["1.25e-7", "-1.35e9", "9.95", "-0.995", "1.05"])
@pytest.mark.parametrize("nudge", [-1, 0, 1])
def test_correct_rounding_agrees_with_the_decimal_module(boundary, nudge):
    value = F(boundary) * (1 + F(nudge, 10**20))
    interval = Interval.between(value - abs(value) / 10**9, value + abs(value) / 10**8)
    proved = rounding.round_correctly(interval, 2, lambda t: (value > t) - (value < t))
    expected = Context(2).divide(value.numerator, value.denominator)
    assert (proved.decimal(), len(str(abs(proved.mantissa)))) == (expected, 2)
    assert proved.bounds() == ((interval.low, interval.high) if nudge else (value, value))


def test_a_radius_just_past_the_midpoint_zone_gives_no_digit():
    for radius in (1000, 2**20 + 1):
        with pytest.raises(rounding.Unsettled):
            rounding.round_rows(Enclosure([[0]], radius, (F(1, 2) + F(1, 2**63)) / radius), [0])


def test_an_interval_over_two_boundaries_is_refused():
    with pytest.raises(ValueError, match="several"):
        rounding.round_correctly(Interval.between(F("9.84"), F("9.96")), 2, lambda _: 1)


def test_precision_rises_to_the_cap_and_no_further():
    tried = []

    def attempt(bits):
        tried.append(bits)
        assert len(tried) < 50
        raise rounding.Unsettled

    with pytest.raises(Undecided, match="the question"):
        rounding.settle(attempt, 50, 1000, "the question")
    assert (tried[0], tried[-1]) == (50, 1000)


def test_wide_intervals_are_not_rounded():
    with pytest.raises(rounding.Unsettled):
        rounding.round_significant(Interval.between(F("1.24"), F("1.26")), 2)
    with pytest.raises(ValueError, match="several"):
        rounding.round_correctly(Interval.between(F(1), F(2)), 2, lambda _: 1)


@given(st.integers(-400, 400), st.sampled_from([-1, 0, 1]))
def test_decades_are_exact(exponent, nudge):
    assert rounding.decade(F(10) ** exponent * (1 + F(nudge, 10**30))) == exponent - (nudge < 0)


def test_the_longest_column_needs_proof():
    top = 1 << 100
    assert canonical.longest([top - (1 << 36), top], 0) == 0
    assert canonical.longest([top - (1 << 36) - 1, top], 0) == 1
    assert canonical.longest([5, top], 1 << 50) == 1
    for offset in (-3, 3):
        with pytest.raises(rounding.Unsettled):
            canonical.longest([top - (1 << 36) + offset, top], 2)
    with pytest.raises(rounding.Unsettled):
        canonical.oriented([1], 1)
    with pytest.raises(rounding.Unsettled):
        canonical.oriented([-10, 12], 1)  # both entries may be 11 in size


@given(st.lists(st.integers(-99, 99), min_size=1), st.integers(0, 99))
def test_the_radius_of_a_square(vector, radius):
    worst = max((abs(x) + radius) ** 2 - x * x for x in vector)
    assert canonical.square_radius(vector, radius) == worst


@pytest.mark.parametrize("radius", [0, 1, 2**20, 2**80])
@pytest.mark.parametrize(
    "lead", [0, 2**34, 2**35 - 9, 2**35 + 9, 3 * 2**34, 2**60, 2**81 - 9, 2**90]
)
def test_a_sign_is_given_only_if_every_vector_in_the_enclosure_has_it(lead, radius):
    top = 2**100
    vector = [-top, top + lead, 5]
    first_wins = {
        (top + a) ** 2 >= (top + lead - a) ** 2 * (1 - F(1, 2**64)) for a in (-radius, radius)
    }
    if len(first_wins) == 2:
        with pytest.raises(rounding.Unsettled):
            canonical.oriented(vector, radius)
    else:
        assert canonical.oriented(vector, radius)[0] == (top if first_wins.pop() else -top)


def by_the_rule(projector, count):
    for _ in range(count):
        pivot = projector.diagonal().argmax()
        yield (vector := projector[pivot] / projector[pivot, pivot] ** 0.5)
        projector = projector - numpy.outer(vector, vector)


@pytest.mark.parametrize("complement", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_a_sloppy_basis_is_enclosed_or_refused(seed, complement, monkeypatch):
    pick, propose, accepted = random.Random(seed), canonical._propose, 0
    true = numpy.linalg.qr(numpy.random.default_rng(seed).normal(size=(6, 3)))[0].T
    expected = list(by_the_rule(numpy.eye(6) - true.T @ true if complement else true.T @ true, 3))

    def sloppy(projector, count):
        pivots, mixing = propose(projector, count)
        return pivots, [[x + (x >> slip) * pick.choice((-1, 1)) for x in row] for row in mixing]

    monkeypatch.setattr(canonical, "_propose", sloppy)
    for bits, slip in itertools.product((60, 80, 88), (10, 20, 90)):  # noqa: B007
        rows = [[x + pick.choice((-1, 1)) * 2**bits for x in row] for row in fixed(true)]
        basis = Enclosure(rows, 2**bits + 2**50, F(1, 2**BITS))
        with suppress(rounding.Unsettled):
            found = canonical.canonical_basis(canonical.Projector(basis, BITS, complement), 3)
            error = abs(numpy.array(found.rows, float) / 2.0**BITS - expected).max()
            assert error <= found.radius / 2**BITS
            accepted += 1
    assert accepted >= 3


def test_the_bound_on_a_basis_has_each_of_its_terms(monkeypatch):
    one, radius = 1 << BITS, 1 << 60
    rows = [[one * (i == j) for j in range(3)] for i in range(3)]
    projector = canonical.Projector(Enclosure(rows, 0, F(1, one)), BITS)
    longer = [[x + (x >> 10) for x in row] for row in rows]
    monkeypatch.setattr(
        canonical, "longest", lambda squares, doubt: doubts.append(doubt) or len(doubts) - 1
    )
    monkeypatch.setattr(canonical, "_propose", lambda *_: ([0, 1, 2], longer))
    doubts = []
    # The entries of D are at most 2^-9, so its Frobenius norm is at most three times that.
    assert canonical.canonical_basis(projector, 3).radius >= 3 * (one >> 9)
    assert doubts[2] - doubts[1] == doubts[1] - doubts[0] >= 2 * one * 3 * (one >> 9)
    doubts, longer = [], rows
    blurred = canonical.Projector(Enclosure(rows, radius, F(1, one)), BITS)
    assert canonical.canonical_basis(blurred, 3).radius >= (2 + 3 * 4) * radius
    doubts, longer = [], [[2 * x for x in row] for row in rows]
    with pytest.raises(rounding.Unsettled):
        canonical.canonical_basis(projector, 3)


@pytest.mark.parametrize("fault", ["order", "sign", "upper", "length"])
def test_a_wrong_choice_of_basis_is_rejected(fault, monkeypatch):
    one = 1 << BITS
    projector = canonical.Projector(Enclosure([[one, 0, 0], [0, one, 0]], 1, F(1, one)), BITS)
    proposal = {
        "order": ([1, 0], [[one, 0], [0, one]]),
        "sign": ([0, 1], [[one, 0], [0, -one]]),
        "upper": ([0, 1], [[one * 3 // 5, one * 4 // 5], [-one * 4 // 5, one * 3 // 5]]),
        "length": ([0, 1], [[one, 0], [0, 2 * one]]),
    }[fault]
    assert canonical.canonical_basis(projector, 2).rows == projector.basis.rows
    monkeypatch.setattr(canonical, "_propose", lambda *_: proposal)
    with pytest.raises(rounding.Unsettled):
        canonical.canonical_basis(projector, 2)
