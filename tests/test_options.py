"""An option has the same effect with each kind of input, or is refused."""

import pandas as pd
import pytest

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
