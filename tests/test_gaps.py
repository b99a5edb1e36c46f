"""The regularised fit around gaps, against plain NumPy and against cells that were hidden."""

import numpy as np
import pandas as pd
import pytest

import refpca


def by_copying(X, keep):
    """The iteration in its textbook form."""
    gaps = np.isnan(X)
    filled = np.where(gaps, np.nanmean(X, axis=0), X)
    for _ in range(10_000):
        mean = filled.mean(axis=0)
        u, s, vt = np.linalg.svd(filled - mean, full_matrices=False)
        shrunk = s[:keep] - np.mean(s[keep:] ** 2) / s[:keep]
        filled = np.where(gaps, mean + u[:, :keep] * shrunk @ vt[:keep], X)
    return s[:keep] ** 2 / (len(X) - 1)


def test_the_default_fit_is_the_fixed_point_of_the_textbook_iteration(examples):
    X = pd.read_csv(examples / "airquality.csv").to_numpy(float)
    fit = refpca.pca_with_gaps(X, 12)
    assert fit.converged
    assert np.allclose(np.array(fit.eigenvalues, float), by_copying(X, 2))
    assert sum(fit.eigenvalues) < np.nanvar(X, axis=0, ddof=1).sum()


@pytest.mark.parametrize(("name", "most"), [("iris", 0.6), ("usarrests", 0.85)])
def test_the_fill_beats_the_column_means_on_hidden_cells(name, most, examples):
    full = pd.read_csv(examples / f"{name}.csv").select_dtypes("number").to_numpy(float)
    hidden = np.random.default_rng(0).random(full.shape) < 0.15
    X = np.where(hidden, np.nan, full)
    fills = np.array(refpca.pca_with_gaps(X, 6, scale=True).fitted, float), np.nanmean(X, axis=0)
    ours, means = (np.linalg.norm(((fill - full) / full.std(axis=0))[hidden]) for fill in fills)
    assert ours < most * means


def test_a_plain_fit_that_runs_away_prints_no_numbers(cli, examples):
    options = ["--missing", "iterate", "--no-regularize", "--digits", 5, "--max-steps", 100]
    run = cli("fit", examples / "airquality.csv", *options)
    assert (run.status, run.out) == (3, "")
    assert "ran away" in run.err


def test_a_plain_fit_may_extrapolate_an_exact_relation():
    fit = refpca.pca_with_gaps([[1, 2], [2, 4], [3, 6], [9, None]], 8, keep=1, regularize=False)
    assert fit.fitted[3][1] == 18
