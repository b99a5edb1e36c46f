"""The routes that awkward input takes give the same digits as the definitions."""

from fractions import Fraction

import numpy as np
import pytest
from mpmath import mp

import refpca
from refpca.analysis.relatives import kernels
from refpca.engine import solver
from refpca.engine.bounds.distinct import annihilates
from refpca.engine.search.minimal import minimal_polynomial

SIZE = 19
FIRST = [97, 13, -5, 8, 21, 3, 2, 55, -34, 1]
CIRCULANT = [[FIRST[min((i - j) % SIZE, (j - i) % SIZE)] for j in range(SIZE)] for i in range(SIZE)]


def test_many_ties_have_their_closed_forms_and_a_certificate():
    fit = refpca.eigh(CIRCULANT, 40)
    assert fit._pairs.system._solver._minimal and sorted(fit.multiplicities) == [1] + [2] * 18
    with mp.workdps(60):
        true = [
            sum(x * mp.cospi(mp.mpf(2 * j * k) / SIZE) for j, x in enumerate(CIRCULANT[0]))
            for k in range(SIZE)
        ]
        assert mp.norm(mp.matrix(sorted(true)[::-1]) - mp.matrix(fit.eigenvalues)) < 1e-36
    assert refpca.recheck(fit.certificate())


@pytest.mark.parametrize("lies", [False, True])
def test_many_near_ties_are_not_taken_for_ties(lies, monkeypatch):
    if lies:
        monkeypatch.setattr(solver, "minimal_polynomial", lambda _, __, degree: [1] + [0] * degree)
    near = [
        [x * 10**80 + (i == j == 0) for j, x in enumerate(row)] for i, row in enumerate(CIRCULANT)
    ]
    assert set(refpca.eigh(near, 10).multiplicities) == {1}


def test_a_polynomial_must_kill_vectors_that_span():
    matrix, starts = [[1, 0, 0], [0, 1, 0], [0, 0, 2]], [[1, 0, 1], [0, 1, 1]]
    assert minimal_polynomial(matrix, [1, 1, 1], 2) == [1, -3, 2]
    assert annihilates(matrix, [-3, 2], starts, [2, 2])
    assert not annihilates(matrix, [-3, 3], starts, [2, 2])
    assert annihilates(matrix, [-3, 2], starts, [2, 1])
    assert not annihilates(matrix, [-3, 2], starts, [2, 0])
    assert not annihilates(matrix, [-3, 2], starts[:1], [2])
    assert not annihilates(matrix, [-1], [[1, 0, 0], [0, 1, 0], [1, 1, 0]], [1, 1, 1])
    assert not annihilates([[2, 0], [0, 2]], [-2], [[3, 5], [6, 10], [-9, -15]], [1, 1, 1])


@pytest.mark.parametrize("coef0", [0, 2])
def test_features_give_what_the_kernel_matrix_gives(coef0):
    rows = np.random.default_rng(0).integers(-9, 9, (14, 2))
    fit = refpca.kernel_pca(rows, kernel="polynomial", gamma=3, coef0=coef0)
    matrix = (3 * rows @ rows.T + coef0) ** 3
    given = refpca.kernel_pca(matrix, kernel="precomputed")
    assert fit._pairs.system.gram and fit.rank == given.rank
    assert fit.text.eigenvalues == given.text.eigenvalues
    assert fit.text.coordinates == given.text.coordinates
    assert fit.text.transform(rows[:2]) == given.text.transform(matrix[:2])


def test_a_series_in_blocks_is_the_series_whole(monkeypatch):
    values = np.random.default_rng(0).integers(-99, 99, 40)
    whole = refpca.ssa(values, 4).text.reconstruct()
    monkeypatch.setattr("refpca.analysis.relatives.series._CELLS_AT_ONCE", 20)
    assert refpca.ssa(values, 4).text.reconstruct() == whole
    assert np.allclose(np.array(whole, dtype=float).sum(axis=0), values)


def test_a_wide_table_lies_in_its_closest_plane():
    rows = np.random.default_rng(0).integers(-9, 9, (4, 30))
    fit = refpca.closest_fit(rows).to_numpy()
    assert np.allclose(rows[:, :-1] @ fit["slopes"] + fit["intercept"], rows[:, -1])


def test_exponentials_from_tables_keep_their_bound(monkeypatch):
    monkeypatch.setattr(kernels, "_TABLE_BITS", 3)
    with mp.workprec(200):
        for square, value in kernels._exponentials(
            set(range(0, 90000, 71)), Fraction(1, 999), 90
        ).items():
            assert abs(value - mp.exp(mp.mpf(-square) / 999) * 2**90) <= 2


def test_scaling_of_many_points_gives_the_kept_eigenvalues(monkeypatch):
    points = np.random.default_rng(0).integers(-9, 9, (12, 3))
    distances = abs(points[:, None] - points).sum(axis=2)
    whole = refpca.classical_mds(distances, keep=2).text
    monkeypatch.setattr("refpca.analysis.relatives.embeddings._MOST_UNASKED_EIGENVALUES", 5)
    cut = refpca.classical_mds(distances, keep=2).text
    assert (cut.eigenvalues, cut.coordinates) == (whole.eigenvalues[:2], whole.coordinates)
    assert (cut.rank, cut.is_euclidean) == (whole.rank, False) and "only the kept" in cut.notices[0]
