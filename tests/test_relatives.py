import json
import pickle
import shutil
import subprocess
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from mpmath import mp
from sklearn.decomposition import KernelPCA
from tables import ISO, orthogonal, random_rows, small_tables

import refpca
from refpca import formulas as f


def from_r(expression):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    script = f"cat(jsonlite::toJSON({expression}, digits = NA))"
    return json.loads(
        subprocess.run(["Rscript", "-e", script], capture_output=True, check=True).stdout
    )


def same_up_to_sign(ours, theirs):
    ours, theirs = np.array(ours, dtype=float), np.array(theirs, dtype=float)
    return np.allclose(
        ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=1e-9 * abs(theirs).max()
    )


@pytest.mark.parametrize("table", ["MASS::caith", "t(MASS::caith)"])
def test_correspondence_matches_mass(table):
    counts, roots, rows, columns = from_r(
        f"with(MASS::corresp({table}, nf = 3), list(unname(as.matrix({table})), cor, "
        "rscore, cscore))"
    )
    fit = refpca.correspondence(counts)
    assert np.allclose(fit.to_numpy("eigenvalues"), np.square(roots), rtol=1e-12)
    assert same_up_to_sign(fit.text.row_coordinates, np.multiply(rows, roots))
    assert same_up_to_sign(fit.text.column_coordinates, np.multiply(columns, roots))


def test_correspondence_of_independent_and_of_separate_tables():
    independent = refpca.correspondence([[1, 2, 3], [2, 4, 6], [3, 6, 9]], 3)
    assert (independent.rank, independent.text.eigenvalues, independent.total_inertia) == (
        0,
        ("0", "0"),
        0,
    )
    assert refpca.correspondence([[2, 0, 0], [0, 3, 0], [0, 0, 7], [0, 0, 1]], 3).eigenvalues == (
        1,
        1,
    )
    for counts, message in (([[1, 0], [2, 0]], "column 1"), ([[1, -1], [2, 3]], "negative")):
        with pytest.raises(refpca.InputError, match=message):
            refpca.correspondence(counts)


def test_classical_scaling_matches_cmdscale():
    distances, values, points = from_r(
        "with(cmdscale(eurodist, eig = TRUE), list(unname(as.matrix(eurodist)), eig, points))"
    )
    fit = refpca.classical_mds(distances, keep=2)
    assert np.allclose(fit.to_numpy("eigenvalues"), values, atol=1e-6)
    assert same_up_to_sign(fit.text.coordinates, points)
    assert (fit.is_euclidean, fit.rank, fit.eigenvalues.count(0)) == (False, 20, 1)


@given(small_tables())
def test_scaling_and_the_linear_kernel_are_pca(rows):
    plain = refpca.pca(rows, ddof=len(rows) - 1)
    squares = f.pairwise_distances(rows)
    scaled, linear = refpca.classical_mds(squares.rows, squared=True), refpca.kernel_pca(rows)
    assert scaled.is_euclidean
    assert scaled.eigenvalues[: plain.rank] == linear.eigenvalues == plain.eigenvalues[: plain.rank]
    assert linear.text.transform(rows) == linear.text.coordinates == scaled.text.coordinates
    if plain.rank:
        assert f.squared_norm(f.pairwise_distances(scaled.text.coordinates) - squares) < 1e-50


@pytest.mark.parametrize(("nudge", "euclidean"), [(-1, True), (0, True), (1, False)])
def test_the_triangle_inequality_is_decided_exactly(nudge, euclidean):
    far = 3 + F(nudge, 10**100)
    assert refpca.classical_mds([[0, 1, far], [1, 0, 2], [far, 2, 0]], 5).is_euclidean == euclidean


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "precomputed"])
def test_kernel_pca_matches_scikit_learn(kernel):
    rows, new = np.array(random_rows(14, 3, 1, 9)) / 4, np.array(random_rows(4, 3, 2, 9)) / 4
    if kernel == "precomputed":
        rows, new = (rows @ rows.T) ** 2, (new @ rows.T) ** 2
    theirs = KernelPCA(3, kernel=kernel, gamma=0.25, coef0=2).fit(rows)
    ours = refpca.kernel_pca(rows, kernel=kernel, gamma=0.25, coef0=2, keep=3)
    assert np.allclose(ours.to_numpy("eigenvalues"), theirs.eigenvalues_)
    assert same_up_to_sign(ours.text.transform(new), theirs.transform(new))
    assert pickle.loads(pickle.dumps(ours)).transform(rows) == ours.coordinates


@pytest.mark.parametrize("gamma", ["1e-30", "0.01", "3"])
def test_a_gaussian_kernel_has_every_digit_however_graded(gamma):
    points = [0, 1, 1, 3, 4, 7]
    fit = refpca.kernel_pca([[x] for x in points], 40, kernel="gaussian", gamma=gamma)
    with mp.workdps(400):
        H = mp.eye(6) - mp.ones(6) / 6
        K = mp.matrix([[mp.exp(-mp.mpf(gamma) * (x - y) ** 2) for x in points] for y in points])
        true = sorted(mp.eigsy(H * K * H)[0], reverse=True)[:4]
        assert fit.decimals.eigenvalues == tuple(Decimal(mp.nstr(x, 40)) for x in true)


def test_a_gaussian_tie_is_undecided():
    with pytest.raises(refpca.Undecided, match="eigenvalues 1 to 2 are equal"):
        refpca.kernel_pca(ISO, kernel="gaussian")
    assert refpca.kernel_pca([[1], [1]], kernel="gaussian").eigenvalues == ()


@pytest.mark.parametrize("window", [1, 4, 12, 17, 20])
def test_ssa_sums_back_to_the_series(window):
    series = [row[0] for row in random_rows(20, 1)]
    fit = refpca.ssa(series, window, 30)
    for parts in (
        fit.enclosures.reconstruct(),
        [*fit.enclosures.reconstruct([[0]]), fit.enclosures.remainder([[0]])],
    ):
        for value, bounds in zip(series, zip(*parts, strict=True), strict=True):
            low, high = map(sum, zip(*bounds, strict=True))
            assert low <= value <= high < low + F(1, 10**25)


def test_ssa_separates_a_level_from_a_cycle():
    cycle = [2, 1, -1, -2, -1, 1] * 4
    fit = refpca.ssa([10 + x for x in cycle[:23]], 12, 20)
    assert (fit.rank, fit.multiplicities[1]) == (3, 2)
    assert fit.decimals.reconstruct([[0], [1, 2]]) == ((10,) * 23, tuple(cycle[:23]))


def test_pod_finds_known_modes():
    roots = [1, 2, F(1, 3), 5, 1]
    modes = [[x / root for x, root in zip(axis, roots, strict=True)] for axis in orthogonal(5)[:2]]
    signs = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
    snapshots = [[9 + 3 * a * x + b * y for x, y in zip(*modes, strict=True)] for a, b in signs]
    fit = refpca.pod(snapshots, [root**2 for root in roots], keep=2)
    assert (fit.eigenvalues, fit.rank, set(fit.mean)) == ((9, 1), 2, {9})
    assert [[abs(x) for x in row] for row in fit.coefficients] == [[3, 1]] * 4
    for found, mode in zip(fit.enclosures.modes, modes, strict=True):
        assert any(
            all(low <= s * x <= high for x, (low, high) in zip(mode, found, strict=True))
            for s in (1, -1)
        )


PEARSON = (
    "x,y\n0,5.9\n0.9,5.4\n1.8,4.4\n2.6,4.6\n3.3,3.5\n4.4,3.7\n5.2,2.8\n6.1,2.8\n6.5,2.4\n7.4,1.5\n"
)


def test_closest_fit(cli, write):
    line = json.loads(cli("closest-fit", write(PEARSON), "--digits", 12, "--format", "json").out)
    assert (line["slopes"], line["intercept"][:12]) == (["-0.545561197521"], "5.7840437745")
    plane = refpca.closest_fit([[x, y, 2 * x - F(y, 4) + 7] for x, y in random_rows(6, 2)])
    assert (plane.slopes, plane.intercept, plane.mean_squared_distance) == ((2, -0.25), 7, 0)
    assert refpca.closest_fit([[1, 0], [1, 5], [1, 7]]).slopes is None
    assert "not unique" in refpca.closest_fit(ISO).notices[0]
    assert refpca.closest_fit([[1, 10**80], [2, 2 * 10**80]]).slopes == (10**80,)


def test_closest_fit_never_loses_or_misplaces_weights():
    rows, weights = [[0, 1], [1, 3], [2, 4]], [1, 1, 9]
    repeated = refpca.closest_fit(rows + rows[-1:] * 8).slopes
    assert refpca.closest_fit(rows, weights=weights).slopes == repeated
    assert refpca.closest_fit(refpca.Moments.of(rows, weights)).slopes == repeated
    with pytest.raises(refpca.InputError, match="already hold their weights"):
        refpca.closest_fit(refpca.Moments.of(rows), weights=weights)
    with pytest.raises(refpca.InputError, match="weights"):
        refpca.closest_fit(pd.DataFrame(rows), weights=pd.Series(weights, index=[2, 1, 0]))


def test_commands_refuse_what_would_mislead(cli, write):
    for command, content, message in [
        (["ssa", "--window", 2, "--columns", "y"], "x,y\n5,4\n,\n1,7\n2,3\n", "line 3"),
        (["correspondence"], "t,a,b,Total\nx,1,2,3\ny,4,1,5\n", "looks like totals"),
        (["kernel-pca", "--gamma", 5], "x\n1\n2\n", "linear kernel has no --gamma"),
    ]:
        assert message in cli(*command, write(content)).err


@pytest.mark.parametrize("form", ["text", "json", "csv", "markdown", "latex"])
def test_each_command_prints_in_each_format(form, cli, write):
    table, square = write("t,a,b\nx,3,1\ny,1,4\nz,2,2\n"), write(",a,b\na,0,2\nb,2,0\n", "d.csv")
    for command, digits in [
        (["correspondence", table], "0.579"),
        (["classical-mds", square], "1.00"),
        (["kernel-pca", table, "--kernel", "gaussian", "--project", table], "0.8"),
        (["ssa", table, "--columns", "a", "--window", 2, "--groups", "1-2"], "3.00"),
        (["pod", table, "--volumes", "1,4"], "0."),
        (["closest-fit", table], "-1.54"),
    ]:
        run = cli(*command, "--digits", 3, "--format", form)
        assert run.status == 0, run.err
        assert digits in run.out, command
