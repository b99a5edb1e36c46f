"""Diagnostics, models, gaps filled with means, frames, summaries and pictures."""

import csv
import io
import json
import pickle
from fractions import Fraction

import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from mpmath import mp
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA

import refpca
from refpca import InputError, formulas, plots
from refpca.engine.bounds.enclosure import Enclosure


def floats(rows):
    return np.array(rows, dtype=float)


@pytest.fixture
def iris(examples):
    return pd.read_csv(examples / "iris.csv")


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("shape", [(9, 4), (4, 7)])
def test_diagnostics_agree_with_mpmath_and_the_formulas(scale, shape):
    cells = np.random.default_rng(1).integers(-99, 99, shape) * 10 ** np.arange(shape[1])
    rows, n = cells.tolist(), shape[0]
    fit = refpca.pca(rows, 40, scale=scale, keep=2)
    with mp.workdps(90):
        Z = mp.matrix(rows) - mp.ones(n) * mp.matrix(rows) / n
        if scale:
            Z *= mp.diag([mp.sqrt(n - 1) / mp.norm(Z[:, j]) for j in range(Z.cols)])
        values, vectors = mp.eigsy(Z.T * Z / (n - 1))
        V = formulas.Dense.of([row[-1], row[-2]] for row in vectors.tolist())
        lams = formulas.Dense.column([values[Z.cols - 1], values[Z.cols - 2]])
        xs = list(map(formulas.Dense.column, Z.tolist()))
        for found, true, unit in [
            (fit.contributions, formulas.contributions(V).rows, 1),
            (fit.cos2(rows), [formulas.squared_cosines(x, V).entries for x in xs], 1),
            (fit.t2(rows), [formulas.hotelling_t2(x, V, lams) for x in xs], 10),
            (fit.q(rows), [formulas.residual_q(x, V) for x in xs], 10 * values[Z.cols - 3]),
        ]:
            assert max(map(abs, mp.matrix(found) - mp.matrix(true))) < unit * mp.mpf("0.51e-40")


def test_diagnostics_at_the_edges():
    fit = refpca.pca(formulas.CROSS, 3, keep=1).text
    assert fit.cos2([[0, 0], ["3e-300", "4e-300"]]) == (("0.000",), ("0.360",))
    assert floats(refpca.pca(formulas.CROSS).q([[5, 7]])) == 0
    assert floats(refpca.pca([[1, 0], [-1, 0], [0, 1], [0, -1]], keep="kaiser").q([[3, 4]])) == 25
    with pytest.raises(InputError, match="T2 is undefined for component 2"):
        refpca.pca([[1, 1], [2, 2], [3, 3]]).t2([[1, 2]])
    assert fit.t2([[1, 0], [0, 0]]) == ("0.38", "0.00")
    flat = refpca.pca([[-30, 0], [30, 0]], 6, keep=1).text  # the total variance is 1800
    assert flat.q([[5, "1/3"]]) == ("0.11",)
    none = refpca.pca([[1, 0], [-1, 0], [0, 1], [0, -1]], 2, keep="kaiser").text
    assert none.t2([[1, 2], [3, 4]]) == ("0.0", "0.0")
    scaled = refpca.pca([[0, 0], [3, 1], [1, 7], [0, 0]], 3, scale=True, center=False, keep=1).text
    assert len(set(scaled.cos2([[0, 0], ["1e-90", "2e-90"], [1, 2]])[1:])) == 1


def test_a_square_encloses_the_squares_of_both_ends():
    for centre in (-7, 0, 7):
        entry = Enclosure([[centre]], 3, Fraction(1, 2)).squared().entry(0, 0)
        assert all(entry.low <= Fraction(centre + e, 2) ** 2 <= entry.high for e in range(-3, 4))


def test_supplementary_correlations(iris, cli, examples):
    rows, more, weights = iris.iloc[:, :3], iris.iloc[:, 3], 1 + np.arange(150) % 4
    fit = refpca.pca(rows, scale=True, weights=weights)
    both = np.cov(np.c_[more, floats(fit.transform(rows))].T, fweights=weights)
    expected = both[0, 1:] / np.sqrt(both[0, 0] * np.diag(both)[1:])
    assert np.allclose(floats(fit.correlations(rows, more, weights)), expected, 0, 1e-13)
    with pytest.raises(InputError, match="very rows and weights"):
        fit.correlations(rows, more)
    with pytest.raises(InputError, match="one entry per row"):
        fit.correlations(rows, more[:9].to_numpy(), weights)
    with pytest.raises(InputError, match="column 2 is constant"):
        fit.correlations(rows, np.c_[more, np.ones(150)], weights)
    run = cli("fit", examples / "iris.csv", "--supplementary", more.name, "--format", "json")
    plain = refpca.pca(rows).correlations(rows, more)
    assert np.allclose(floats(json.loads(run.out)["correlations"]), floats(plain), 0, 1e-13)


def test_gaps_take_the_exact_weighted_mean(cli, write, tmp_path):
    gappy, weights = [[1, None], [None, 2], [4, 7], [3, 1]], [1, 2, 3, 1]
    filled = [[1, "26/6"], ["16/5", 2], [4, 7], [3, 1]]
    fit, true = (
        refpca.pca(gappy, weights=weights, missing="mean"),
        refpca.pca(filled, weights=weights),
    )
    assert fit.text.eigenvalues == true.text.eigenvalues
    assert pickle.loads(pickle.dumps(fit)).transform(gappy) == true.transform(filled)
    path, model = write("a,b,w\n1,,1\nNA,2,2\n4,7,3\n3,1,1\n"), tmp_path / "model.json"
    assert cli("fit", path, "--weights", "w", "--missing", "mean", "--save", model).status == 0
    scores = json.loads(cli("transform", model, path, "--format", "json").out)["scores"]
    assert tuple(map(tuple, scores)) == true.text.transform(filled)
    with pytest.raises(InputError, match="no value"):
        refpca.pca([[1, None], [2, None]], missing="mean")


def test_a_saved_model_scores_shuffled_columns(cli, examples, iris, write, tmp_path):
    model = tmp_path / "model.json"
    assert cli("fit", examples / "iris.csv", "--keep", 2, "--save", model).status == 0
    new = write(
        iris.iloc[[0, 60, 120], [3, 4, 0, 2, 1]].assign(more=[7.5, 1, 2]).to_csv(index=False)
    )
    run = cli("transform", model, new, "--diagnostics", "--reconstruct", "--format", "csv")
    found = list(csv.DictReader(io.StringIO(run.out)))
    assert [row["Species"] for row in found] == ["setosa", "versicolor", "virginica"]
    peer, rows = PCA(2).fit(iris.values[:, :4]), floats(iris.values[::60, :4])
    lost = ((rows - peer.inverse_transform(peer.transform(rows))) ** 2).sum(axis=1)
    assert np.allclose(floats([row["q"] for row in found]), lost)
    assert np.allclose(floats([row["PC1"] for row in found]), peer.transform(rows)[:, 0])
    lacking = cli("transform", model, write(iris.iloc[:, 1:].to_csv(index=False)))
    assert lacking.status == 2 and iris.columns[0] in lacking.err and not lacking.out
    assert cli("transform", model, new, "-o", model).status == 2


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas, pa.table])
def test_frames_keep_their_text_and_match_by_name(iris, kind):
    fit = refpca.pca(kind(iris), 8)
    assert "set aside as text: Species" in fit.notices
    frame = fit.transform(kind(iris.iloc[:, ::-1]), frame=True)
    assert list(frame["Species"]) == list(iris["Species"])
    assert (frame.values[:, 1:] == floats(fit.text.transform(iris.values[:, :4]))).all()


@pytest.mark.parametrize("cells", [["1", "2", "x3", "4"], ["1 kg", "2 kg", "4 kg", "8 kg"]])
def test_spoilt_numbers_are_not_set_aside(cells):
    with pytest.raises(InputError):
        refpca.pca(pd.DataFrame({"a": [1, 2, 3, 5], "b": cells}))


@pytest.mark.parametrize("count", [0, 2, 4])
def test_the_probabilistic_model(iris, count):
    rows = floats(iris.values[:, :4])
    ours, peer = refpca.PCA(count).fit(rows), PCA(count).fit(rows)
    assert np.allclose(ours.get_covariance(), peer.get_covariance())
    assert np.allclose(ours.get_precision(), peer.get_precision())
    assert np.isclose(ours.score(rows), peer.score(rows))
    scaled = refpca.PCA(count, scale=True).fit(rows)
    density = multivariate_normal(scaled.mean_, scaled.get_covariance())
    assert np.allclose(scaled.score_samples(rows), density.logpdf(rows))


def test_a_large_fit_prints_a_summary(cli, write):
    rows = np.random.default_rng(0).normal(size=(50, 30)).round(2)
    fit = refpca.pca(rows, 10)
    assert len(repr(fit).splitlines()) < 100 < len(fit.to_text().splitlines())
    assert "20 of 30 rows and 25 of 30 columns" in fit._repr_html_()
    path = write("\n".join(",".join(map(str, row)) for row in rows))
    assert "--full" in cli("fit", path).out and "PC30" in cli("fit", path, "--full").out


def texts(figure):
    figure._repr_png_()
    return {text.get_text() for text in figure.findobj(matplotlib.text.Text)}


def test_pictures_name_what_fits_and_say_the_rest():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 40))).add_prefix("v")
    few = rows.iloc[:12, :11].rename(index="row{}".format)
    with matplotlib.rc_context({"axes.formatter.use_mathtext": True}):
        fit = refpca.pca(few, 5)
        shown = texts(plots.biplot(fit, few, ["_ctl", "b"] * 6, axes=(2, 3), labels=True))
    assert {*few.columns, "_ctl", " row11 "} <= shown and "$" not in "".join(shown)
    assert {text[:3] for text in shown if text.startswith("PC")} == {"PC2", "PC3"}
    assert "of 40 variables are named" in "".join(
        texts(plots.correlation_circle(refpca.pca(rows, 5)))
    )
    points = plots.scores(fit, few, axes=(3, 1)).axes[0].collections[0].get_offsets()
    assert np.allclose(points, floats(fit.transform(few))[:, [2, 0]], atol=1e-4)
    with pytest.raises(InputError, match="axis"):
        plots.scores(fit, few, axes=(1, 12))


def test_correlations_hold_for_other_rows_with_the_same_margins():
    fit, rows = refpca.pca([[1, 1], [2, 2], [3, 4], [4, 3]]), [[1, 3], [2, 4], [3, 2], [4, 1]]
    expected = np.corrcoef([1, 2, 3, 5], floats(fit.transform(rows)).T)[0, 1:]
    assert np.allclose(floats(fit.correlations(rows, [[1], [2], [3], [5]])), expected)


def test_invented_names_match_nothing_and_new_files_get_the_fitted_means(cli, write, tmp_path):
    model = tmp_path / "model.json"
    assert cli("fit", write("1.5,2\n4,1\n2,9\n"), "--save", model).status == 0
    wider = write("0.5,1.5,2\n0.25,4,1\n")
    assert cli("transform", model, wider).status == 2
    with pytest.raises(InputError):
        refpca.load(model).transform(refpca.read(wider))
    fit = refpca.pca(pd.DataFrame({"a": [1, 2, 6], "b": [5, 1, 3]}))
    new = refpca.read(write("b,a\n1,NA\n2,10\n"), missing="mean")
    assert fit.transform(new) == fit.transform([[3, 1], [10, 2]])


@pytest.mark.parametrize("option", ["--no-center", "--covariance"])
def test_a_model_without_means_fills_no_gap(cli, write, tmp_path, option):
    model, new = tmp_path / "model.json", write("a,b\n1,NA\n2,10\n")
    assert cli("fit", write("a,b\n5,2\n2,9\n"), option, "--save", model).status == 0
    refusal = cli("transform", model, new, "--missing", "mean")
    assert refusal.status == 2 and "no means" in refusal.err and not refusal.out
    assert "--missing mean" not in cli("transform", model, new).err
    with pytest.raises(InputError, match="no means"):
        refpca.load(model).transform(refpca.read(new, missing="mean"))


def test_a_mean_of_zero_still_fills_gaps(write):
    fit = refpca.pca(pd.DataFrame({"a": [1, -1, 0], "b": [2, 1, -3]}))
    new = refpca.read(write("a,b\n1,NA\n2,10\n"), missing="mean")
    assert fit.transform(new) == fit.transform([[1, 0], [2, 10]])


@pytest.mark.parametrize("fitter,cell", [(refpca.kernel_pca, 4), (refpca.pca, 4 + 1j)])
def test_every_transform_finds_columns_by_name(fitter, cell, write):
    fit = fitter(pd.DataFrame({"a": [1, 2, cell], "b": [5, 1, 3]}))
    expected = fit.transform([[1, 7], [2, 3]])
    assert fit.transform(pd.DataFrame({"b": [7, 3], "c": [0, 0], "a": [1, 2]})) == expected
    assert fit.transform(refpca.read(write("b,c,a\n7,9,1\n3,4,2\n"))) == expected
    with pytest.raises(InputError, match="add a"):
        fit.transform(pd.DataFrame({"b": [7], "c": [0]}))


@pytest.mark.parametrize("fitter,cell", [(refpca.kernel_pca, 4), (refpca.pca, 1j), (refpca.ica, 4)])
def test_no_fit_scores_a_gap_by_the_means_of_the_new_file(fitter, cell, write):
    fit = fitter([[1, 5], [2, 1], [cell, 3], [0, 9]])
    with pytest.raises(InputError, match="no means"):
        fit.transform(refpca.read(write("a,b\n1,NA\n2,10\n"), missing="mean"))
