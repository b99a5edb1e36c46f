"""Columns of very different sizes, and near ties, take routes of their own to the same digits."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from mpmath import mp
from tables import orthogonal, with_spectrum

import refpca
from refpca.engine.search.graded import GradedRefiner

SIZE = 16


def graded(seed=0, decades=30):
    random = np.random.default_rng(seed)
    scales = random.permutation(np.logspace(0, -decades, SIZE))
    return random.normal(size=(2 * SIZE, SIZE)) * scales


@pytest.fixture
def graded_runs(monkeypatch):
    """Counts the refinements that the graded route finished."""
    finished, run = [], GradedRefiner.run
    monkeypatch.setattr(
        GradedRefiner, "run", lambda self: finished.append(run(self)) or finished[-1]
    )
    return finished


@pytest.mark.parametrize("sign", [1, -1])
def test_a_graded_matrix_agrees_with_mpmath(sign, graded_runs):
    rows = graded()
    matrix = sign * (rows.T @ rows)
    fit = refpca.eigh(matrix, 20)
    assert graded_runs
    with mp.workdps(110):
        true = sorted(mp.eigsy(mp.matrix(matrix.tolist()), eigvals_only=True), reverse=True)
        assert max(abs(x / y - 1) for x, y in zip(fit.eigenvalues, true, strict=True)) < 1e-19


@pytest.mark.parametrize("kind", ["whole", "keep", "singular", "tied", "indefinite"])
def test_graded_tables_have_the_digits_of_a_plain_install(kind, monkeypatch):
    rows = graded(1, 12)
    if kind == "singular":
        rows[:, 3] = 2 * rows[:, 9]
    if kind == "tied":
        half = rows[:, : SIZE // 2]
        rows = np.block([[half, 0 * half], [0 * half, half]])

    def digits():
        if kind == "indefinite":
            return refpca.eigh(rows.T @ rows - 1e-9 * np.eye(SIZE), 12).to_json()
        fit = refpca.pca(rows, 12, center=False, keep=2 if kind == "keep" else None)
        return fit.to_json(), fit.text.transform(rows[:3])

    fast = digits()
    monkeypatch.setenv("REFPCA_FAST", "0")
    assert digits() == fast


@pytest.mark.parametrize("last", [(7 + Fraction(1, 10**90), 7), (3, Fraction(1, 10**90))])
def test_refining_a_few_rows_gives_the_known_eigenpairs(last, form):
    values = [*range(100, 10, -9), *last]
    fit = refpca.eigh(with_spectrum(values), 25)
    assert set(fit.multiplicities) == {1} and fit._pairs.system._solver._state.focus
    with mp.workdps(40):
        for value, axis, own, vector in zip(
            values, orthogonal(len(values)), fit.eigenvalues, fit.eigenvectors, strict=True
        ):
            true, vector = mp.matrix(axis), mp.matrix(vector)
            assert abs(own / mp.convert(value) - 1) < 1e-24
            assert min(mp.norm(true - vector), mp.norm(true + vector)) < 1e-24


def test_a_wide_table_may_keep_more_components_than_it_has_rows():
    third = Fraction(-1000, 3)
    rows = [[0, 100, 0, 10, 0], [0, 0, third, -10, "0.1"], [0, 0, third, -10, "-0.1"]]
    fit = refpca.pca(rows, 60, center=False, keep=5)
    assert fit.decimals.eigenvalues[2:] == (Decimal("0.01"), 0, 0)
