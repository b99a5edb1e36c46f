"""Close cases for the certificate, the solver and their integers. Found by `mutate.py`."""

import random
from dataclasses import replace
from fractions import Fraction as F
from itertools import pairwise
from types import SimpleNamespace

import numpy
import pytest
from tables import orthogonal, times, with_spectrum

from refpca.analysis.covariance import rational_matrix, symmetric_entries
from refpca.engine import eigensystem
from refpca.engine.bounds.certify import (
    Cluster,
    Pairs,
    Proposal,
    Unproved,
    _groups,
    brackets_roots,
    certify,
    certify_roots,
)
from refpca.engine.bounds.derived import Enclosed
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval, magnitude
from refpca.engine.bounds.matrices import Gram, Pencil
from refpca.engine.eigensystem import Eigensystem
from refpca.engine.integers.limbs import Limbs
from refpca.engine.integers.lists import Lists
from refpca.engine.solver import Solver
from refpca.errors import Undecided

TINY = F(1, 2**300)


def symmetric(values):
    return rational_matrix(*symmetric_entries(with_spectrum(values), False))


def certified(rows, *parts, blur=0):
    matrix = SimpleNamespace(size=len(rows), enclose=lambda _: Enclosure(rows, blur))
    return certify(matrix, Proposal(parts, 64), 0)


def holds(interval, value):
    return interval.low <= value <= interval.high


def is_within(enclosure, row, true):
    """Up to its sign."""
    return any(
        all(holds(enclosure.entry(row, j), side * x) for j, x in enumerate(true))
        for side in (1, -1)
    )


def test_the_ignored_bits_count_against_a_residual(form):
    """Without its 8 low bits, the matrix has exactly these eigenpairs."""
    rows = [[2**20 + 255, 255], [255, 2**20 + 255]]
    spectrum = certified(rows, Pairs(Lists([[1, 0], [0, 1]]), 0, [2**20, 2**20], 0, 8))
    assert holds(spectrum.clusters[0].interval, 2**20 + 510)


def test_parts_on_different_scales_give_true_bounds(form):
    pick = random.Random(0)
    for _ in range(40):
        values = sorted((pick.randint(-2, 2) * 2**40 + 77 for _ in range(4)), reverse=True)
        true, parts = orthogonal(4), []
        matrix = symmetric(values).enclose(4000)
        for chosen in ([2], [3, 0], [1]):
            bits, places = pick.choice([30, 48, 70]), pick.choice([0, 5, 40])
            vectors = [[round(x * 2**bits) for x in true[k]] for k in chosen]
            off = pick.choice([0, 2**20])
            centres = [round((values[k] + off) / matrix.unit * 2**places) for k in chosen]
            parts.append(Pairs(Lists(vectors), bits, centres, places, pick.choice([0, 3, 20])))
        spectrum = certified(matrix.rows, *parts)
        assert len({own.indices for own in spectrum.clusters}) == len(set(values))
        for k, (cluster, row) in enumerate(
            zip(spectrum.clusters, spectrum.vectors.plain(), strict=True)
        ):
            assert holds(cluster.interval, values[k] / matrix.unit)
            inside = sum(sum(map(F.__mul__, true[i], row)) ** 2 for i in cluster.indices)
            assert abs(inside / 4**spectrum.vector_bits - 1) <= 3 * cluster.vector_error < 0.01


@pytest.mark.parametrize("field", ["bits", "places", "ignored"])
def test_a_negative_scale_is_refused(field):
    with pytest.raises(Unproved, match="negative"):
        certified([[4]], replace(Pairs(Lists([[2]]), 1, [8], 1, 1), **{field: -1}))


def test_long_vectors_widen_a_cluster_or_are_refused():
    def pairs(length):
        return Pairs(Lists([[length, 0], [0, length]]), 10, [4000, 0], 0)

    cluster, stretch = (
        certified([[4000, 0], [0, 0]], pairs(1126), blur=125).clusters[0],
        1126 / 1024,
    )
    g = 2 * (stretch**2 - 1)  # the bound by row sums
    assert cluster.indices == range(2)
    assert cluster.interval.width / 2 >= 2000 * stretch / (1 - g)
    with pytest.raises(Unproved, match="orthonormal"):
        certified([[4000, 0], [0, 0]], pairs(1300))


def test_groups_hold_each_index_once_and_do_not_reach_each_other():
    pick = random.Random(1)
    for _ in range(300):
        centres = sorted((pick.randint(0, 60) for _ in range(pick.randint(1, 8))), reverse=True)
        reaches = [pick.choice([0, 1, 2, 15]) for _ in centres]
        groups = _groups(centres, reaches)
        assert all(groups) and [i for own in groups for i in own] == list(range(len(centres)))
        for a, b in pairwise(groups):
            reach = sum(max(reaches[i] for i in own) for own in (a, b))
            assert centres[a[-1]] - centres[b[0]] > reach


def test_a_root_must_lie_in_its_cluster_and_a_null_vector_must_fit():
    cluster = Cluster(range(2), Interval(-1, 1, F(1)), None)
    assert [brackets_roots((F(c),), [cluster]) for c in (-2, 0, 2)] == [False, True, False]
    with pytest.raises(Unproved, match="length"):
        certify_roots(symmetric([0, 0]), [cluster], (F(0),), [[1, 0], [0, 1, 0]])


def test_sums_of_tied_eigenvalues_are_compared_exactly():
    for step, side in ((0, 0), (TINY, -1), (-TINY, 1)):
        solver = Solver(symmetric([7, 7, 7, 2, -1]), 40, 200)
        assert solver.compare_sum(range(4), 23 + F(step)) == side


def test_a_focus_refines_a_few_rows_and_leaves_all_true(form):
    values = [50, 40, 30, 20 + F(1, 2**150), 20, 9, 8, 7, 6, 5, 3, 3]
    solver, true = Solver(symmetric(values), 60, 2000, leading=2), orthogonal(12)
    assert solver.value(0, 300).is_narrow(300)
    assert 0 in solver._state.focus and not solver.bounds(6).is_narrow(300)
    assert [solver.equal_range(k) for k in (3, 11)] == [range(3, 4), range(10, 12)]
    vectors = solver.eigenspaces([0, 4], 200)
    assert vectors.radius * vectors.unit < F(1, 2**199)
    assert all(is_within(vectors, k, true[k]) for k in (0, 4))
    assert all(holds(solver.bounds(k), value) for k, value in enumerate(values))


def test_a_focus_stops_at_the_cap():
    rows = symmetric([9, 9, 7, 6, 5, 4, 3, 2, 1]).enclose(4000)
    solver = Solver(Enclosed(9, lambda _: rows), 60, 400, leading=2)
    with pytest.raises(Undecided, match="1 to 2"):
        solver.equal_range(0)


def test_the_radius_of_vectors_is_that_of_the_worst():
    solver = Solver(symmetric([900, 2, 1]), 60, 2000)
    errors = [cluster.vector_error for cluster in solver._state.spectrum.clusters]
    vectors = solver.eigenspaces(range(3), -magnitude(max(errors)) - 1)
    assert vectors.radius * vectors.unit >= max(errors) > 2 * min(errors)


def test_the_radius_of_a_tie_is_kept(monkeypatch):
    def loosened(*arguments):
        own = canonical_basis(*arguments)
        return Enclosure([[x + 2**40 for x in row] for row in own.rows], own.radius + 2**40)

    system, canonical_basis = (
        Eigensystem(symmetric([5, 2, 2]), 60, 2000),
        eigensystem.canonical_basis,
    )
    tight = system.vectors(3, 60)
    monkeypatch.setattr(eigensystem, "canonical_basis", loosened)
    loose = system.vectors(3, 60)
    assert all(holds(loose.entry(2, j), x * tight.unit) for j, x in enumerate(tight.rows[2]))


@pytest.mark.parametrize("step", [-TINY, 0, TINY])
def test_roots_beside_a_decade_or_a_midpoint(step):
    system = Eigensystem(symmetric([100 + step, F(25, 4) + step, -10_000 - step]), 30, 2000)
    assert [system.root_decade(k) for k in (0, 2)] == [1 - (step < 0), 2 - (step < 0)]
    assert system.rounded_root(1, 1).mantissa == 2 + (step > 0)


def test_a_known_rank_settles_the_zeros_of_an_enclosed_matrix():
    rows = symmetric([3, 0, 0]).enclose(4000)
    matrix = Enclosed(3, lambda _: rows)
    matrix.known_rank = 1
    system = Eigensystem(matrix, 40, 200)
    assert system.value(1, 40).ends == (0, 0) and system.equal_range(2) == range(1, 3)


def test_weights_are_positive_and_count_in_a_trace():
    assert Gram([[1, 2], [3, 4]], [F(1, 2), F(2, 3)], [F(5), F(1, 7)]).trace() == (
        (5 + F(4, 7)) / 2 + (45 + F(16, 7)) * 2 / 3
    )
    with pytest.raises(ValueError, match="positive"):
        Pencil([[1, 0], [0, 1]], [F(1), F(0)])


@pytest.mark.parametrize(
    ("copies", "terms"), [(2, 5), (8, 2**13), (8, 2**15), (9, 5), (300, 2**13)]
)
def test_operands_that_are_not_carried_multiply_exactly(copies, terms):
    """Digits of all ones, added up, on each side of both limits on what is left uncarried."""
    entry = 2**47 - 1

    def operand():
        one = Limbs.of([[entry] * (terms - 1) + [-entry]])
        return sum([one] * (copies - 1), one)

    square = terms * (copies * entry) ** 2
    assert operand().dots(operand()) == [square]
    assert (operand() @ operand().T).rows == [[square]]
    assert operand().scaled([-entry]).rows[0][-2:] == [-copies * entry**2, copies * entry**2]


def test_a_long_product_is_carried_before_the_next():
    rows = [[2**95 - 1, 1 - 2**95], [2**95 - 1, 2**95 - 1]]
    held = Limbs.of(rows)
    assert ((held @ held) @ (held @ held)).rows == times(times(rows, rows), times(rows, rows))


def test_a_copy_of_any_planes_is_a_matrix_of_integers():
    planes = numpy.array([[[70_000.5, -3.0]], [[1.0, 2.0**40]]])
    digits = [70_000 + 2**16, 2**56 - 3]
    for offset, lift in ((-2, 0), (0, 0), (1, 16)):
        copy = Limbs.copy_of(Limbs(planes, offset))
        assert copy.rows == [[x << lift for x in digits]]
        assert copy.dots(copy) == [sum(x * x for x in digits) << 2 * lift]
