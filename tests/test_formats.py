"""Each kind of file, written by the library that people write it with, gives NumPy's answer."""

import bz2
import json
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from test_advice import DATA, eigenvalues, lines, variances

FRAME = pd.DataFrame(DATA, columns=list("abcd"))
SHUFFLED = FRAME.set_axis([70, 3, 18, 5, 44, 9, 1, 62, 8])
CORRELATIONS = np.array([[1, 0.82, 0.78], [0.82, 1, -0.3], [0.78, -0.3, 1]])


def zipped(path, **members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def workbook(path, *rows, prepare=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows or [list("abcd"), *DATA.tolist()]:
        book.active.append(row)
    prepare(book)
    book.save(path)


def hide_a_sheet_first(book):
    sheet = book.create_sheet("lists", 0)
    sheet.append([1, 2])
    sheet.append([9, 4])
    sheet.sheet_state = "hidden"


def put_a_chart_first(book):
    book.create_chartsheet("chart", 0).add_chart(openpyxl.chart.BarChart())


WRITERS = {
    "t.parquet": FRAME.to_parquet,
    "index.parquet": SHUFFLED.to_parquet,
    "two-level.parquet": SHUFFLED.assign(k=range(9)).set_index("k", append=True).to_parquet,
    "t.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "lists.jsonl": lambda path: path.write_text("\n".join(map(json.dumps, DATA.tolist()))),
    "schema.json": lambda path: SHUFFLED.to_json(path, orient="table"),
    "t.mat": lambda path: scipy.io.savemat(path, {"X": DATA, "n": 9, "note": "text"}),
    "sparse.mat": lambda path: scipy.io.savemat(path, {"X": scipy.sparse.csc_matrix(DATA)}),
    "t.npz": lambda path: np.savez_compressed(path, DATA),
    "sparse.npz": lambda path: scipy.sparse.save_npz(path, scipy.sparse.csc_array(DATA)),
    "dense.mtx": lambda path: scipy.io.mmwrite(path, DATA),
    "sparse.mtx": lambda path: scipy.io.mmwrite(path, scipy.sparse.coo_array(DATA)),
    "t.csv.zip": lambda path: FRAME.to_csv(path, index=False),
    "mac.zip": lambda path: zipped(path, **{"t.json": FRAME.to_json(), "__MACOSX/._t.json": "x"}),
    "t.csv.bz2": lambda path: path.write_bytes(bz2.compress(FRAME.to_csv().encode())),
    "t.csv.xz": FRAME.to_csv,
    "t.xlsx": SHUFFLED.to_excel,
    "hidden.xlsx": lambda path: workbook(path, prepare=hide_a_sheet_first),
    "chart.xlsx": lambda path: workbook(path, prepare=put_a_chart_first),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_table(name, cli, tmp_path):
    WRITERS[name](tmp_path / name)
    run = cli("fit", tmp_path / name, "--format", "json")
    assert np.allclose(eigenvalues(run), variances(DATA))
    assert not name.endswith("xlsx") or "(sheet Sheet" in run.err


@pytest.mark.parametrize("name", [*WRITERS, "t.npy"])
def test_a_damaged_file_gets_one_message(name, cli, tmp_path):
    path = tmp_path / name
    WRITERS.get(name, lambda path: np.save(path, DATA))(path)
    whole = path.read_bytes()
    for content in (b"", whole[:20], whole[:12] + b"(((" + whole[15:], whole[:60] + whole[90:]):
        path.write_bytes(content)
        run = cli("fit", path)
        assert run.status == 0 or (run.status, run.out, run.err.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("name", ["t.npz", "t.mat", "t.zip"])
def test_one_of_several_tables_must_be_named(name, cli, tmp_path):
    path, tables = tmp_path / name, {"X": DATA, "Y": DATA[::2]}
    {
        "t.npz": lambda: np.savez(path, **tables),
        "t.mat": lambda: scipy.io.savemat(path, tables),
        "t.zip": lambda: zipped(path, **{key: lines(data) for key, data in tables.items()}),
    }[name]()
    assert "choose one with --sheet X" in cli("fit", path).err
    run = cli("fit", path, "--sheet", "Y", "--format", "json")
    assert np.allclose(eigenvalues(run), variances(DATA[::2]))


def test_typed_numbers_ignore_the_decimal_mark_of_text(cli, tmp_path, write):
    rows = [[1.234, 7], [2.125, "2,5"], [3, 4], [4.875, 3]]
    workbook(tmp_path / "t.xlsx", ["a", "b"], *rows)
    for path in (tmp_path / "t.xlsx", write(json.dumps(rows), "t.json")):
        for options in ([], ["--decimal", ","]):
            found = eigenvalues(cli("fit", path, "--format", "json", *options))
            assert np.allclose(found, variances([[1.234, 7], [2.125, 2.5], [3, 4], [4.875, 3]]))


@pytest.mark.parametrize(
    ("row", "message"),
    [(["#DIV/0!"] * 2, "row 3, column 1 (a): '#DIV/0!'"), (["=A2", "=B2"], "formula has no value")],
)
def test_a_row_without_values_is_not_blank(row, message, cli, tmp_path):
    workbook(tmp_path / "t.xlsx", ["a", "b"], [1, 2], row, [4, 3], [2, 9])
    assert message in cli("fit", tmp_path / "t.xlsx").err


def test_a_stray_cell_far_away_costs_little(cli, tmp_path):
    workbook(tmp_path / "t.xlsx", prepare=lambda book: book.active.cell(200_000, 26, "x"))
    tracemalloc.start()
    assert "row 200000" in cli("fit", tmp_path / "t.xlsx").err
    assert tracemalloc.get_traced_memory()[1] < 20e6
    tracemalloc.stop()


def test_a_repeated_key_is_an_error(cli, write):
    assert "'a' is repeated" in cli("fit", write('{"a":[1,2],"b":[3,5],"a":[7,9]}', "t.json")).err


def test_matrix_market_keeps_decimals_exact(cli, write):
    content = (
        "%%MatrixMarket matrix coordinate real symmetric\n%\n2 2 3\n1 1 0.1\n2 1 .1\n2 2 1e-1\n"
    )
    run = cli("fit", write(content, "t.txt"), "--covariance", "--format", "json")
    assert json.loads(run.out)["eigenvalues"] == ["0.2" + "0" * 29, "0"]
    for wrong in (content.replace("2 2 3", "2 2 4"), content.replace("2 2 1e", "1 2 1e")):
        assert cli("fit", write(wrong, "t.mtx"), "--covariance").status == 2


@pytest.mark.parametrize(
    "content",
    [
        ",a,b,c\na,1,,\nb,0.82,1,\nc,0.78,-0.3,1\n",
        ",a,b,c\na,1,0.82,0.78\nb,,1,-0.3\nc,,,1\n",
        "Table 2\nVariable,1,2,3\n1. a,-,,\n2. b,.82,-,\n3. c,.78,-.3,-\n",
        ",1,2,3\n1,1\n2,0.82,1\n3,0.78,-0.3,1\n",
        "1\n0.82 1\n0.78 -0.3 1\n",
        "1 0.82 0.78\n1 -0.3\n1\n",
        "a,b,c\n1,,\n0.82,1,\n0.78,-0.3,1\n",
        ";a;b\nb;0,82;\nc;0,78;-0,3\n",
    ],
)
def test_a_triangle_of_correlations_is_filled_in(content, cli, write):
    run = cli("fit", write(content), "--covariance", "--format", "json")
    assert np.allclose(eigenvalues(run), np.linalg.eigvalsh(CORRELATIONS)[::-1])


@pytest.mark.parametrize("triangle", [np.tril, np.triu])
def test_a_triangle_of_zeros_is_mirrored_on_request(triangle, cli, write):
    command = ["fit", write(lines(triangle(CORRELATIONS))), "--covariance", "--format", "json"]
    stop = cli(*command).err
    assert "--mirror" in stop and "--symmetrize" not in stop
    found = eigenvalues(cli(*command, "--mirror"))
    assert np.allclose(found, np.linalg.eigvalsh(CORRELATIONS)[::-1])


@pytest.mark.parametrize(
    "content",
    [
        "   3\nWren      \nFinch     3.0\nHeron     4.0  5.0\n",
        "3\nWren 0 3 4\nFinch 3 0\n  5\nHeron 4 5 0\n",
        "3\nWren 3 4\nFinch 5\nHeron\n",
        "      Wren Finch\nFinch    3\nHeron    4     5\n",
    ],
)
def test_distances_as_phylip_and_r_write_them(content, cli, write):
    run = cli("classical-mds", write(content, "t.dist"), "--format", "json")
    expected = 2 * variances([[0, 0], [3, 0], [0, 4]])
    assert np.allclose(eigenvalues(run), [*expected, 0])
    assert "Heron" in cli("classical-mds", write(content, "t.dist")).out
