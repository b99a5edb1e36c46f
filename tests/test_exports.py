"""What R, pandas, xarray, spreadsheets and papers write gives the table meant, or a clear stop."""

from datetime import timedelta
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from test_advice import DATA, NAMES, lines, remedies
from test_formats import FRAME, SHUFFLED, workbook
from test_summaries import stop

import refpca

CARS = ["Mazda RX4 Wag", "Datsun 710", *NAMES[2:]]
NAMED = FRAME.set_axis(NAMES)


def cells(path, **options):
    return np.array(refpca.read(path, **options).cells(), float)


def same(found, meant):
    return found.shape == np.shape(meant) and np.allclose(found, meant)


def last_column(form):
    return lines([[*row[:3], form.format(row[3])] for row in DATA], None, "a,b,c,d")


def printed(labels):
    rows = ["".join(f"{x:5.2f}" for x in row) for row in DATA]
    return lines(
        zip(rows), [f"{label:13}" for label in labels], f"{'a':>18}    b    c    d", separator=""
    )


TEXTS = {
    "a minus behind": last_column("{}-"),
    "a formula of text": last_column('="-{}"'),
    "NumPy's repr": last_column("np.float64(-{})"),
    "quoted row names": lines(DATA, [f'"{k}"' for k in SHUFFLED.index], separator=" "),
    "two unnamed levels": FRAME.set_axis([list("uuuvvvwww"), SHUFFLED.index]).to_csv(),
    "one unnamed level": FRAME.set_axis([pd.Index(NAMES, name="n"), SHUFFLED.index]).to_csv(),
    "readr's first column": SHUFFLED.to_csv(index_label="...1"),
    "times of day": FRAME.assign(at=[f"{h}:30" for h in range(8, 17)]).to_csv(),
    "printed cars": printed(CARS),
    "printed quarters": printed(f"{2000 + k // 4} Q{1 + k % 4}" for k in range(9)),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_gives_the_table(name, write):
    sign = -1 if name in list(TEXTS)[:3] else 1
    assert same(cells(write(TEXTS[name])), DATA * [1, 1, 1, sign])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FRAME.assign(t=pd.to_timedelta(DATA[:, 0], "h")).to_csv(), "durations"),
        ("a,b,t\n1,2,3:41.2\n4,3,3:52.0\n2,9,4:01.7\n", "durations"),
        ("a,b,t\n1,2,3-\n4,3,12-\n2,9,7-\n", "something attached"),
        ("A =\n\n   1.0e+03 *\n\n  0.05  0.23\n  0.03  0.21\n", "writematrix"),
        (FRAME.assign(at=[f"Plot {k}" for k in SHUFFLED.index]).to_string(), "--delimiter aligned"),
        (f"{DATA}\n", "savetxt"),
        (f"{DATA!r}\n", "savetxt"),
        (",a,b,c\na,1,,\nb,.5**,1,\nc,.3*,.2,1\n", "--covariance"),
    ],
)
def test_the_stop_names_the_cause(content, message, write):
    assert message in stop(write(content))


def test_a_header_of_years_below_titles_takes_one_step(write):
    path = write(lines(DATA, NAMES, "Source,WDI", "Updated,May", "Country,2018,2019,2020,2021"))
    assert remedies(stop(path))[0] == ["--skip-lines", "2", "--header-rows", "1"]
    assert same(cells(path, skip_lines=2, header_rows=1), DATA)


def test_a_workbook_has_notes_and_durations(tmp_path):
    path, (first, *rest) = tmp_path / "t.xlsx", DATA.tolist()
    workbook(path, list("abcd"), [*first, None, "rate", 0.2], *rest)
    assert same(cells(path), DATA)
    workbook(path, list("abcdt"), *([*row, timedelta(hours=2)] for row in DATA.tolist()))
    assert "durations" in stop(path)


def test_numbered_categories_are_no_variable(tmp_path):
    FRAME.assign(k=pd.Categorical([1, 5, 2] * 3)).to_parquet(tmp_path / "t.parquet")
    assert same(cells(tmp_path / "t.parquet"), DATA)
    assert cells(tmp_path / "t.parquet", columns=["a", "k"]).shape == (9, 2)


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_an_object_of_objects_is_read_the_right_way_round(orient, write):
    assert same(cells(write(NAMED.assign(kind="x").to_json(orient=orient), "t.json")), DATA)
    path = write(NAMED.to_json(orient=orient), "t.json")
    assert ["--sheet", orient] in remedies(stop(path))
    assert same(cells(path, sheet=orient), DATA)


@pytest.mark.parametrize("code", ["-99.9", "1e20", "9.96921e36"])
def test_a_code_matches_its_float32(code, tmp_path):
    data = np.array([*DATA, [1, float(code), 2, 3]], "float32")
    np.save(tmp_path / "t.npy", data)
    np.savetxt(tmp_path / "t.txt", data)
    pd.DataFrame(data.astype(float), columns=list("abcd")).to_csv(tmp_path / "t.csv")
    for path in tmp_path.iterdir():
        assert same(cells(path, na=code, missing="drop"), DATA), path.name


@pytest.mark.parametrize(
    ("content", "matrix", "diagonal"),
    [
        ("a b c\n.5\n.3 .2\n", "covariance", 1),
        ("a b c\n.5 .3\n.2\n", "covariance", 1),
        (",a,b,c\na,1,,\nb,.5**,1,\nc,.3*,.2,1\n", "covariance", 1),
        (".5\n.3 .2\n", "distances", 0),
    ],
)
def test_a_triangle_has_its_full_size(content, matrix, diagonal, write):
    table, _ = refpca.read(write(content), matrix=matrix).rows_and_weights()
    meant = [[diagonal, 0.5, 0.3], [0.5, diagonal, 0.2], [0.3, 0.2, diagonal]]
    assert same(np.array(table.fractions(), float), meant)


def test_a_bare_triangle_must_show_if_it_has_a_diagonal(write):
    assert "2 names for covariances, 3 for" in stop(write(".5\n.3 .2\n"), matrix="covariance")
    assert refpca.read(write("a b\n.5\n.3 .2\n"), matrix="covariance").cells()[1][1] == Fraction(
        1, 5
    )
    assert same(cells(write("5\n3 2\n"), matrix="covariance"), [[5, 3], [3, 2]])


def test_xarray_weights_and_scales_keep_their_labels():
    xarray = pytest.importorskip("xarray")
    rows = xarray.DataArray(DATA, {"t": range(9), "v": list("abcd")})
    weights, scale = rows[:, 0], rows.std("t")
    plain = refpca.pca(DATA, 5, weights=weights.values, scale=scale.values)
    assert refpca.pca(rows, 5, weights=weights, scale=scale).eigenvalues == plain.eigenvalues
    for options in ({"weights": weights[::-1]}, {"scale": scale[::-1]}):
        with pytest.raises(refpca.InputError, match="another order"):
            refpca.pca(rows, **options)


def test_dask_weights_that_cannot_be_paired_are_refused():
    dask, frames = pytest.importorskip("dask"), pytest.importorskip("dask.dataframe")
    frame = frames.concat([frames.from_pandas(FRAME * k, 1) for k in (1, 2)])
    with dask.config.set(scheduler="sync"), pytest.raises(refpca.InputError, match="one frame"):
        refpca.pca(frame.sort_values("a"), weights=frame.d)


def test_chunked_weights_in_another_order_are_refused():
    xr = pytest.importorskip("xarray")
    rows = xr.DataArray([[1, 2], [3, 5], [4, 4]], {"t": [0, 1, 2]}, ("t", "x")).chunk({"t": 2})
    weights = xr.DataArray([1, 2, 3], {"t": [2, 1, 0]}, "t")
    with pytest.raises(refpca.InputError, match="another order"):
        refpca.pca(rows, weights=weights.chunk({"t": 2}))
    aligned = weights.sortby("t").chunk({"t": 2})
    assert refpca.pca(rows, weights=aligned) == refpca.pca(rows.compute(), weights=[3, 2, 1])
