"""The sign and the basis that are printed are proved, or refused."""

import itertools
import random
from contextlib import suppress
from fractions import Fraction as F

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import BITS, fixed

from refpca.engine.bounds import canonical, rounding
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.integers.product import unit_rows
from refpca.engine.search.pivots import propose_pivots
from refpca.errors import Undecided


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
def test_a_sloppy_basis_is_enclosed_or_refused(seed, complement):
    pick, accepted = random.Random(seed), 0
    true = numpy.linalg.qr(numpy.random.default_rng(seed).normal(size=(6, 3)))[0].T
    expected = list(by_the_rule(numpy.eye(6) - true.T @ true if complement else true.T @ true, 3))

    def sloppy(*arguments):
        pivots, mixing = propose_pivots(*arguments)
        return pivots, [[x + (x >> slip) * pick.choice((-1, 1)) for x in row] for row in mixing]

    for bits, slip in itertools.product((60, 80, 88), (10, 20, 90)):  # noqa: B007
        rows = [[x + pick.choice((-1, 1)) * 2**bits for x in row] for row in fixed(true)]
        basis = Enclosure(rows, 2**bits + 2**50, F(1, 2**BITS))
        with suppress(rounding.Unsettled):
            found = canonical.canonical_basis(
                canonical.Projector(basis, BITS, complement), 3, sloppy
            )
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

    def propose(*_):
        return [0, 1, 2], longer

    doubts = []
    # The entries of D are at most 2^-9, so its Frobenius norm is at most three times that.
    assert canonical.canonical_basis(projector, 3, propose).radius >= 3 * (one >> 9)
    assert doubts[2] - doubts[1] == doubts[1] - doubts[0] >= 2 * one * 3 * (one >> 9)
    doubts, longer = [], rows
    blurred = canonical.Projector(Enclosure(rows, radius, F(1, one)), BITS)
    assert canonical.canonical_basis(blurred, 3, propose).radius >= (2 + 3 * 4) * radius
    doubts, longer = [], [[2 * x for x in row] for row in rows]
    with pytest.raises(rounding.Unsettled):
        canonical.canonical_basis(projector, 3, propose)


@pytest.mark.parametrize("fault", ["order", "sign", "upper", "length", "short", "outside"])
def test_a_wrong_choice_of_basis_is_rejected(fault):
    one = 1 << BITS
    projector = canonical.Projector(Enclosure([[one, 0, 0], [0, one, 0]], 1, F(1, one)), BITS)
    proposal = {
        "order": ([1, 0], [[one, 0], [0, one]]),
        "sign": ([0, 1], [[one, 0], [0, -one]]),
        "upper": ([0, 1], [[one * 3 // 5, one * 4 // 5], [-one * 4 // 5, one * 3 // 5]]),
        "short": ([0], [[one]]),
        "outside": ([0, 3], [[one, 0], [0, one]]),
        "length": ([0, 1], [[one, 0], [0, 2 * one]]),
    }[fault]
    assert canonical.canonical_basis(projector, 2, propose_pivots).rows == projector.basis.rows
    with pytest.raises(rounding.Unsettled):
        canonical.canonical_basis(projector, 2, lambda *_: proposal)


def test_a_complex_basis_must_take_each_imaginary_part_after_its_real_part():
    def basis(indices):
        rows = [[x << BITS for x in row] for row in unit_rows(4, indices)]
        projector = canonical.Projector(Enclosure(rows, 1, F(1, 1 << BITS)), BITS, copies=2)
        return canonical.canonical_basis(projector, 2, propose_pivots).rows == rows

    assert basis([2, 3])
    with pytest.raises(Undecided, match="fix a basis"):
        basis([0, 2])
