import os
import signal
import tracemalloc
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import sympy
from mpmath import mp
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from tables import CROSS, random_rows

import refpca
from refpca import extras, plots
from refpca.testing import assert_pca

ROWS = random_rows(7, 3)


@pytest.mark.parametrize(
    "convert",
    [
        *(
            np.array,
            np.asmatrix,
            pd.DataFrame,
            scipy.sparse.coo_matrix,
            scipy.sparse.csr_array,
            mp.matrix,
            sympy.Matrix,
        ),
        lambda rows: np.array(rows, dtype=np.float16),
        lambda rows: np.array(rows, dtype=np.longdouble),
        lambda rows: pl.DataFrame(rows, orient="row"),
        lambda rows: (iter(row) for row in rows),
        lambda rows: [[F(np.int16(x)) for x in row] for row in rows],
    ],
)
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_containers_are_read_exactly(convert):
    assert refpca.pca(convert(ROWS)).text.components == refpca.pca(ROWS).text.components


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_keep_their_names_and_their_large_integers(frame):
    data = frame({"id": [2**62 + 1, 2**62 + 3], "x": [0.5, 0.5]})
    fit = refpca.pca(data, 3)
    assert (fit.variables, fit.text.eigenvalues) == (("id", "x"), ("2.00", "0"))
    assert fit.transform(data[["x", "id"]]) == fit.transform(data)
    with pytest.raises(refpca.InputError, match="add id"):
        fit.transform(data[["x"]])
    assert refpca.pca(frame({"a": [1.0, None, 2.0]}), missing="drop").n_observations == 2


def test_labels_in_another_order_are_refused():
    frame = pd.DataFrame(ROWS, columns=list("abc"))
    numbered = pd.DataFrame(ROWS, columns=["x1", "x2", "x3"])
    assert refpca.pca(ROWS).transform(frame) == refpca.pca(numbered).transform(ROWS)
    fit = refpca.pca(numbered)
    assert fit.transform(numbered[["x2", "x1", "x3"]]) == fit.transform(ROWS)
    cells = frame.abs() + 1
    pairs = cells @ cells.T
    assert refpca.pca(frame, pair_weights=pairs).eigenvalues == (
        refpca.pca(ROWS, pair_weights=pairs.to_numpy()).eigenvalues
    )
    per_column, per_row = pd.Series({"c": 1, "b": 2, "a": 3}), frame["a"].abs()[::-1]
    for call in (
        lambda: refpca.pca(frame, scale=per_column),
        lambda: refpca.pca(frame, weights=per_row),
        lambda: refpca.Moments.of(frame, per_row),
        lambda: refpca.pca_from_covariance(frame.T @ frame, scale=per_column),
        lambda: refpca.pca_with_gaps(frame, scale=per_column),
        lambda: refpca.pca_with_gaps(frame, cell_weights=cells[::-1]),
        lambda: refpca.pca_with_gaps(frame, cell_weights=cells[list("cba")]),
        lambda: refpca.pca(frame, pair_weights=pairs.iloc[::-1, ::-1]),
        lambda: refpca.pca(frame, pair_weights=pairs.iloc[:, ::-1]),
        lambda: refpca.explain(frame, scale=per_column),
        lambda: refpca.pod(frame, volumes=per_column),
        lambda: assert_pca(frame, [1], scale=per_column),
        lambda: assert_pca(frame, [1], weights=per_row),
        lambda: refpca.pca(frame, pair_weights=refpca.ClassWeights(per_row)),
        lambda: plots.scores(refpca.pca(frame), frame.set_axis(list("cbd"), axis=1)),
        lambda: plots.scores(refpca.pca(frame), frame, per_row),
        lambda: refpca.kernel_pca(frame).transform(frame.set_axis(list("cbd"), axis=1)),
    ):
        with pytest.raises(refpca.InputError, match=r"another order|differ from those"):
            call()


def test_masked_cells_and_dates_are_not_numbers():
    for data in (np.ma.masked_equal(ROWS, ROWS[1][1]), np.array(ROWS, dtype="datetime64[ns]")):
        with pytest.raises(refpca.InputError):
            refpca.pca(data)


def test_results_convert():
    fit = refpca.pca(pd.DataFrame(CROSS, columns=["<x>", "y"]), 40)
    assert fit.to_numpy()["components"].tolist() == [[1, 0], [0, 1]]
    assert fit.to_pandas().loc["PC2", "eigenvalue"] == 2 / 3
    assert fit.to_pandas("eigenvalues", Decimal).iloc[0, 0] == fit.decimals.eigenvalues[0]
    assert list(fit.to_pandas("loadings").index) == ["<x>", "y"]
    assert fit.to_mpmath()["eigenvalues"][0] == fit.eigenvalues[0] != mp.mpf(8) / 3
    assert "&lt;x&gt;" in fit._repr_html_()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", [{}, {"n_components": 1, "whiten": True}])
def test_the_estimator_passes_scikit_learns_checks(options):
    results = check_estimator(refpca.PCA(**options))
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize(
    "options", [{}, {"n_components": 2, "whiten": True}, {"n_components": 0.6}]
)
def test_the_estimator_agrees_with_scikit_learns(options):
    X = np.array(random_rows(20, 4), dtype=float)
    ours, theirs = refpca.PCA(**options).fit(X), PCA(**options).fit(X)
    for name in (
        "components",
        "explained_variance",
        "explained_variance_ratio",
        "singular_values",
        "mean",
        "noise_variance",
    ):
        assert np.allclose(getattr(ours, name + "_"), getattr(theirs, name + "_"))
    assert np.allclose(
        ours.inverse_transform(ours.transform(X)), theirs.inverse_transform(theirs.transform(X))
    )
    assert make_pipeline(refpca.PCA(), LinearRegression()).fit(X, X[:, 0]).score(
        X, X[:, 0]
    ) == pytest.approx(1)
    assert refpca.PCA(0.8).fit(CROSS).n_components_ == 1


def test_a_missing_extra_gives_its_install_command(cli, examples, monkeypatch):
    monkeypatch.setattr(extras, "_installed", lambda name: None)
    assert 'pip install ".[plot]"' in cli("fit", examples / "iris.csv", "--plot", "x.png").err


def test_pictures_show_the_right_numbers():
    rows = np.array(random_rows(30, 3))
    fit = refpca.pca(rows, scale=True)
    scores = np.array(fit.text.transform(rows), dtype=float)
    assert np.allclose(
        [bar.get_height() for bar in plots.scree(fit).axes[0].patches],
        100 * fit.to_numpy("explained_variance_ratio"),
    )
    assert np.allclose(
        plots.scores(fit, rows).axes[0].collections[0].get_offsets(), scores[:, :2], atol=1e-6
    )
    for figure in (plots.biplot(fit, rows), plots.correlation_circle(fit), plots.overview(fit)):
        assert {"x1", "x2", "x3"} <= {text.get_text() for text in figure.axes[-1].texts}
    assert np.allclose(plots.Scene(fit).correlations(), np.corrcoef(rows.T, scores.T)[:3, 3:5])


@pytest.mark.parametrize("kind", ["overview", "scores3d"])
@pytest.mark.parametrize(
    "content",
    ["$\\bad$,<script>,類,g\n1,2,4,_a\n3,1,1,$\n2,7,5,_a\n0,1,1,$\n", "x\n1e400\n3e400\n"],
)
def test_awkward_tables_are_drawn(content, kind, cli, write, tmp_path):
    page, picture = tmp_path / "r.html", tmp_path / "p.png"
    report = ["--report", page] * (kind == "overview")
    assert (
        cli(
            "fit", write(content), "--keep", 1, "--plot", picture, "--plot-kind", kind, *report
        ).status
        == 0
    )
    assert picture.read_bytes().startswith(b"\x89PNG")
    if report:
        assert "data:image/svg" in page.read_text()
        assert "<script" not in page.read_text()
        assert "http" not in page.read_text()


def test_scores_stream_in_bounded_memory(cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr("refpca.data.table.CELLS_PER_CHUNK", 400)
    peaks = []
    for count in (100, 2000, 12_000):
        path = write("a,b\n" + "".join(f"{i % 97}.5,{i * i % 89}\n" for i in range(count)))
        tracemalloc.start()
        assert cli("fit", path, "--scores", "--format", "json", "-o", tmp_path / "out").status == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def dies_once(block, marker, parent):
    if block[0, 0] == 999_999 and os.getpid() != parent and not os.path.exists(marker):
        open(marker, "w").close()
        os.kill(os.getpid(), signal.SIGKILL)
    return block


@pytest.mark.slow
def test_any_dask_partitioning_prints_the_same_even_if_a_worker_dies(tmp_path):
    import dask.array as da
    import dask.dataframe as dd
    from distributed import Client, LocalCluster

    X = np.array(random_rows(200, 5)) / 8
    X[120, 0] = 999_999
    expected, marker = refpca.pca(X, scale=True).to_json(), str(tmp_path / "died")
    frame = pd.DataFrame(X, columns=[f"x{j + 1}" for j in range(5)])
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster),
    ):
        doomed = da.from_array(X, (20, 5)).map_blocks(dies_once, marker, os.getpid(), meta=X[:0])
        for data in (
            da.from_array(X, (3, 2)),
            da.from_array(X, ((0, 1, 199), 5)),
            dd.from_pandas(frame, 7),
            doomed,
        ):
            assert refpca.pca(data, scale=True).to_json() == expected
        weights = np.arange(200) % 3
        assert refpca.pca(da.from_array(X, 50), weights=da.from_array(weights, 50)) == refpca.pca(
            X, weights=weights
        )
    assert os.path.exists(marker)


def test_dask_weights_stay_with_their_rows(tmp_path):
    import dask.array as da
    import dask.dataframe as dd

    frame = pd.DataFrame(random_rows(300, 4, size=9), columns=list("abwk")).abs()
    expected = refpca.pca(frame[["a", "b"]], weights=frame.w)
    frame.to_parquet(tmp_path / "t.parquet")
    parts = dd.from_pandas(frame, 7)
    for data in (parts.set_index("k"), parts.shuffle("k"), dd.read_parquet(tmp_path / "t.parquet")):
        assert refpca.pca(data[["a", "b"]], weights=data.w) == expected
    array = da.from_array(frame.to_numpy(), (50, 3))
    unknown, known = array[array[:, 3] > 2], frame[frame.k > 2].to_numpy()
    assert refpca.pca(unknown, weights=unknown[:, 2]) == refpca.pca(known, weights=known[:, 2])
    assert refpca.pca(known).transform(unknown) == refpca.pca(known).transform(known)


def test_other_libraries_containers_are_read():
    import flint
    import pyarrow
    import xarray

    frame = pd.DataFrame(ROWS, columns=list("abc"))
    labelled = xarray.DataArray(frame)
    for data in (labelled, labelled.chunk(2), pyarrow.table(frame)):
        assert refpca.pca(data) == refpca.pca(frame)
    for data in (flint.fmpz_mat(ROWS), flint.fmpq_mat(ROWS), [map(flint.fmpz, r) for r in ROWS]):
        assert refpca.pca(data) == refpca.pca(ROWS)
    for cell in (np.timedelta64(3, "s"), mp.pi):
        with pytest.raises(refpca.InputError):
            refpca.pca([[cell], [1]])
    (variance,) = refpca.pca([[flint.arb(2).sqrt()], [0]]).text.eigenvalues
    assert 13 < len(variance) < 18 and float(variance) == 1  # a ball keeps its radius


def test_the_estimator_does_not_round_its_input():
    times = np.array([[17 * 10**17 + k, 0] for k in (0, 1, 2)])
    model = refpca.PCA(1).fit(times)
    assert model.explained_variance_.tolist() == [1]
    assert model.transform(times).tolist() == [[-1], [0], [1]]
    tenths = pd.DataFrame([[Decimal(k) / 10, Decimal(3 * k) / 10] for k in (1, 2, 7)])
    assert refpca.PCA().fit(tenths).result_.rank == 1
    with pytest.raises(refpca.InputError, match="missing"):
        refpca.PCA().fit(np.ma.masked_equal(ROWS, ROWS[1][1]))
    assert refpca.PCA(1).fit(np.array(CROSS) * 1e200).components_.tolist() == [[1, 0]]


def test_float32_is_graded_as_such_however_it_is_held(cli, tmp_path, write):
    X = (np.array(random_rows(30, 3)) / 7).astype("f4")
    values = np.linalg.eigvalsh(np.cov(X.T, dtype="f4"))[::-1]

    class Tensor:
        dtype, shape, __getitem__ = "torch.float32", X.shape, staticmethod(X.__getitem__)

    for data in (X.astype(">f4"), Tensor(), list(X), pl.DataFrame(X)):
        assert_pca(data, values)
    answer = write(f'{{"eigenvalues": {values.tolist()}}}', "answer.json")
    for dtype, status in (("f4", 0), ("f8", 1)):
        np.save(tmp_path / "t.npy", X.astype(dtype))
        assert cli("verify", tmp_path / "t.npy", answer).status == status
