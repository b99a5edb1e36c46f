"""An option has the same effect with each kind of input, or is refused."""

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import refpca
from refpca import InputError

FLOATS = [[0.1, 0.7, 1.3], [0.4, 0.2, 2.2], [1.9, 0.3, 0.6], [0.8, 1.1, 0.9], [2.3, 1.7, 0.1]]
TEXTS = [list(map(str, row)) for row in FLOATS]
FRAME = pd.DataFrame(FLOATS, list("pqrst"), list("abc"))
GAPPY = FRAME.mask(FRAME == 0.2)


@pytest.fixture
def saved(tmp_path):
    def read(frame, **options):
        frame.to_csv(path := tmp_path / f"{len(list(tmp_path.iterdir()))}.csv")
        return refpca.read(path, **options)

    return read


def test_labels_in_another_order_are_refused_beside_any_labelled_table(saved):
    import pyarrow

    scales = pd.Series({"c": 1, "a": 2, "b": 3})
    for rows in (saved(FRAME), pyarrow.table(FRAME.to_dict("list"))):
        with pytest.raises(InputError, match="another order"):
            refpca.pca(rows, scale=scales)
        assert refpca.pca(rows, scale=scales.sort_index()).scale == (2, 3, 1)
    classes = refpca.ClassWeights(pd.Series(list("uuvvv"), list("tsrqp")))
    with pytest.raises(InputError, match="another order"):
        refpca.pca(saved(FRAME), pair_weights=classes)
    with pytest.raises(InputError, match="another order"):
        refpca.pca_with_gaps(FRAME, cell_weights=saved(FRAME[["b", "a", "c"]]))


def test_a_matrix_is_not_paired_or_averaged_against_its_labels(saved):
    A = pd.DataFrame([[2.5, 1], [1, 5.5]], list("xy"), list("xy"))
    with pytest.raises(InputError, match="another order"):
        refpca.eigh(saved(A), b=saved(A.iloc[::-1, ::-1]))
    with pytest.raises(InputError, match="another order"):
        refpca.pca_from_covariance(A[::-1], symmetrize=True)
    # Read as a matrix, a file's rows are put in the order of its columns.
    assert refpca.eigh(A, b=saved(A[::-1], matrix="covariance")).eigenvalues == (1, 1)


@pytest.mark.parametrize("cell", [2, 2j])
def test_a_misspelt_symmetrize_does_not_average(cell):
    with pytest.raises(InputError, match="symmetrize must be"):
        refpca.eigh([[1, cell], [0, 4]], symmetrize="Mirror")


def test_decimals_reach_every_number_of_the_problem():
    C = [["2.1", "0.3"], ["0.3", "1.7"]]
    expected = refpca.pca_from_covariance(C, scale=["0.1", "0.3"])
    assert refpca.pca_from_covariance(C, scale=[0.1, 0.3], floats="decimal") == expected
    assert refpca.pca(FLOATS, ddof=0.1, floats="decimal") == refpca.pca(TEXTS, ddof="0.1")
    expected = refpca.pca(TEXTS, uncertainty="0.3").enclosures.mean
    for radius in (0.3, np.float32([0.3] * 3), [[0.3] * 3] * 5):
        assert refpca.pca(FLOATS, uncertainty=radius, floats="decimal").enclosures.mean == expected


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.longdouble])
def test_decimals_are_those_of_a_floats_own_type(dtype):
    array = np.array(TEXTS).astype(dtype)
    assert refpca.pca(array, floats="decimal") == refpca.pca(TEXTS)
    largest = np.finfo(dtype).max
    assert refpca.eigh(np.array([[largest]]), floats="decimal") == refpca.eigh([[str(largest)]])


def test_decimals_are_read_from_numpys_complex_scalars():
    rows = [[0.1, np.complex64(0.2j)], [np.complex64(-0.2j), 0.4]]
    assert refpca.eigh(rows, floats="decimal").rank == 1


def test_decimals_are_refused_where_the_floats_are_out_of_reach(tmp_path):
    np.save(path := tmp_path / "x.npy", FLOATS)
    for rows in (refpca.read(path), refpca.Moments.of(FLOATS)):
        with pytest.raises(InputError, match='floats="decimal"'):
            refpca.pca(rows, floats="decimal")


def test_dask_weights_are_joined_by_their_index_or_refused():
    import dask.array as da
    import dask.dataframe as dd

    frame, weights = pd.DataFrame(FLOATS), pd.Series([0.1, 0.2, 0.3, 0.7, 0.9])
    expected = refpca.pca(TEXTS, weights=list(map(str, weights))).eigenvalues
    rows, backwards = dd.from_pandas(frame, 1), dd.from_pandas(weights[::-1], 1, sort=False)
    assert refpca.pca(rows, weights=backwards, floats="decimal").eigenvalues == expected
    array, masses = (da.from_array(own.to_numpy(), 3) for own in (frame, weights))
    assert refpca.pca(array, weights=masses, floats="decimal").eigenvalues == expected
    for options in ({"uncertainty": "0.1"}, {"missing": "mean", "floats": "decimal"}):
        with pytest.raises(InputError, match="compute the weights"):
            refpca.pca(rows, weights=backwards, **options)


def test_every_kind_of_fit_tells_what_it_left_out(saved):
    for options in ({"uncertainty": "0.01"}, {"pair_weights": refpca.RobustWeights()}):
        fit = refpca.pca(saved(GAPPY, missing="drop"), **options)
        assert fit.to_dict()["notices"] == ("dropped 1 row with missing values",)
    fit = refpca.pca(FRAME.assign(note=list("vwxyz")), uncertainty="0.01")
    assert fit.notices == ("set aside as text: note",)


def test_options_that_cannot_take_effect_are_refused(saved):
    with pytest.raises(InputError, match="no method"):
        refpca.pca_from_covariance([[sp.sqrt(2)]], method="als")
    # The range would lie around the rounded cells, and might miss the written ones.
    with pytest.raises(InputError, match="not analysed as written"):
        refpca.pca(saved(FRAME, dtype="float16"), uncertainty="last-digit")


def test_a_loaded_fit_reads_the_rows_of_its_certificate_as_it_reads_later_rows(tmp_path):
    fit = refpca.pca(GAPPY, 8, missing="mean")
    fit.save(path := tmp_path / "fit.json")
    assert refpca.load(path).certificate(GAPPY[["c", "a", "b"]]) == fit.certificate()


@pytest.mark.parametrize(
    "option", [{"header_rows": -1}, {"skip_lines": "1"}, {"delimiter": ",,"}, {"colums": "a"}]
)
def test_read_checks_its_options_as_the_command_does(saved, option):
    with pytest.raises(InputError, match=next(iter(option))):
        saved(FRAME, **option)


def test_none_leaves_an_option_of_read_unset(saved):
    assert saved(FRAME, columns=None, missing=None).variables == ("a", "b", "c")


def test_a_sparse_archive_has_no_sheets(tmp_path):
    from scipy import sparse

    sparse.save_npz(path := tmp_path / "x.npz", sparse.csr_array(FLOATS))
    with pytest.raises(InputError, match="no sheets"):
        refpca.read(path, sheet="data")


def test_a_missing_weight_is_told_only_the_remedy_that_works(saved):
    with pytest.raises(InputError, match=r"--missing drop to leave out the rows without a weight$"):
        saved(GAPPY, weights="b", missing="mean")


@pytest.mark.parametrize("fit", [refpca.pca_with_gaps, refpca.tensor_pca])
def test_iterations_check_their_options(fit):
    for name, value in (("center", 2), ("max_steps", 1.5)):
        with pytest.raises(InputError, match=name):
            fit(FLOATS, 5, **{name: value})


@pytest.mark.parametrize("ddof", [None, 0, 2])
def test_scales_around_gaps_have_the_divisor_of_the_variances(ddof):
    expected = refpca.pca(TEXTS, 8, scale=True, ddof=ddof, keep=2).decimals
    fit = refpca.pca_with_gaps(TEXTS, 8, scale=True, ddof=ddof)
    assert (fit.eigenvalues, fit.scale) == (expected.eigenvalues, expected.scale)
    assert fit.to_dict()["stationarity"] == "0"


def test_an_estimator_is_graded_on_a_file(saved):
    from sklearn.decomposition import PCA

    from refpca.testing import assert_pca

    assert assert_pca(saved(FRAME), PCA().fit(FLOATS), new_rows=saved(FRAME)).verdict == "pass"
