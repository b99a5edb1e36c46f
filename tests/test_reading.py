"""Files as people save them give the clean result, or a message that names the cause."""

import gzip
import io
import json
import sys
from decimal import Decimal
from fractions import Fraction as F

import numpy
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import fuzzing

import refpca
from refpca.data.cells import as_stored, integer_column, ratio

ROWS = [["1.5", "20", "-3"], ["2.25", "1210", "4"], ["0.5", "35", "7"], ["4", "12", "0.125"]]
CLEAN = list(refpca.pca(ROWS, 12).text.eigenvalues)


def table(separator=",", header=("a", "b", "c"), labels=None, spell=str, end="\n"):
    rows = [[spell(cell) for cell in row] for row in ROWS]
    if labels:
        rows = [[label, *row] for label, row in zip(labels, rows, strict=True)]
    return "".join(separator.join(row) + end for row in ([header] if header else []) + rows)


def comma(cell):
    return cell.replace(".", ",")


SAME = {
    "plain": table(),
    "semicolons": table(";"),
    "tabs": table("\t"),
    "spaces": table("   "),
    "padded": table(" , "),
    "decimal commas": table(";", spell=comma),
    "decimal commas and spaces": table(" ", spell=comma),
    "quoted decimal commas": table(spell=lambda cell: f'"{comma(cell)}"'),
    "thousands": table(";").replace("1210", "1,210"),
    "thousands with points": table(";", spell=comma).replace("1210", "1.210"),
    "thousands with spaces": table().replace("1210", "1\u00a0210"),
    "bom and crlf": "\ufeff" + table(end="\r\n"),
    "old mac": table(end="\r"),
    "no header": table(header=None),
    "trailing delimiter": "a,b,c\n" + table(header=None, end=",\n"),
    "pandas labels": table(header=("", "a", "b", "c"), labels="0123"),
    "pandas defaults": table(header=("", "0", "1", "2"), labels="0123"),
    "R labels": table(" ", labels=['"7"', '"9"', '"11"', '"12"']),
    "labels with spaces": table(
        "  ", ("town", "a", "b", "c"), ["New York", "Rio", "San Remo", "Ur"]
    ),
    "labels with commas": table(header=("t", "a", "b", "c"), labels=['"x, 1"', "y", "z", "w"]),
    "title": "Survey of 2020\n\n" + table(),
    "padded title": "Survey,,\n,,\n" + table() + ",,\n",
    "comments": "# made today, in town, twice\n" + table().replace("0.5", "# half way\n0.5"),
    "savetxt header": "# " + table(" "),
    "exponents": table().replace("1.5", "0.15D+01").replace("2.25", "225e-2"),
    "fractions and hex": table().replace("1.5", "3/2").replace("0.125", "0x1p-3"),
    "utf-16": table("\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + table()).encode("utf-16-be"),
    "numbered labels in tabs": table(
        "\t", ("Sample ID", *"abc"), [f"Plot {k}" for k in (26, 862, 5, 75)]
    ),
    "numbered labels in commas": table(
        ",", ("", *"abc"), [f"otu {k} (A)" for k in (291, 3, 10, 4)]
    ),
    "numbered labels, aligned": table("   ", ("Sample", *"abc"), [f"Plot {k}" for k in "2857"]),
    "semicolons in labels": table(",", ("taxon", *"abc"), [f"k__B;{k};g" for k in "2857"]),
    "tabs that line up": table("\t").replace("4\t12", "4\t\t12"),
    "an identifier": table(header=("ID", *"abc"), labels=["805", "229", "329", "834"]),
    "row names": table(header=("rownames", *"abc"), labels="1234"),
    "a key": table(header=("patient_id", *"abc"), labels="9265"),
    "a quoted line break": table(header=("place", *"abc"), labels=['"Main St, 12\nTown"', *"xyz"]),
    "a class named ALL": table(header=("type", *"abc"), labels=["ALL", "AML", "AML", "ALL"]),
    "a class named Average": table(header=("grade", *"abc"), labels=["Average", "Good"] * 2),
    "a column of NaN": table(header=("land", *"abc"), labels=["NaN"] * 4),
    "money": table(
        spell=lambda cell: f'"(${cell[1:]})"' if cell[0] == "-" else f'"${cell}"'
    ).replace("1210", "1,210"),
    "euros": table(";", spell=lambda cell: comma(cell) + " \u20ac"),
    "percentages": table(spell=lambda cell: f"{Decimal(cell) * 100}%"),
    "classes and no header": table(header=None, labels=["cat", "dog", "cat", "cat"]),
    "unicode minus": table().replace("-", "\u2212"),
}


def fit(cli, path, *options):
    run = cli("fit", path, "--digits", 12, "--format", "json", *options)
    assert run.status == 0, run.err
    return json.loads(run.out), run.err


@pytest.mark.parametrize("name", SAME)
def test_variants_give_the_clean_result(name, cli, write):
    assert fit(cli, write(SAME[name]))[0]["eigenvalues"] == CLEAN


def spreadsheet():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active.title = "Data"
    for row in ROWS:
        book.active.append(list(map(float, row)))
    book.save(buffer)
    return buffer.getvalue()


def saved(array):
    buffer = io.BytesIO()
    numpy.save(buffer, array)
    return buffer.getvalue()


NUMBERS = [[float(cell) for cell in row] for row in ROWS]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("t.csv.gz", gzip.compress(table().encode()), []),
        ("t.npy", saved(numpy.array(NUMBERS)), []),
        ("t.npy", saved(numpy.array(NUMBERS, dtype=numpy.longdouble).T), ["--transpose"]),
        ("t.json", json.dumps(NUMBERS), []),
        ("t.json", json.dumps([dict(zip("abc", row, strict=True)) for row in NUMBERS]), []),
        ("t.json", json.dumps(dict(zip("123", zip(*NUMBERS, strict=True), strict=True))), []),
        ("t.xlsx", spreadsheet(), ["--sheet", "Data"]),
        ("t.csv", table().encode("utf-16"), ["--encoding", "utf-16"]),
        ("t.csv", "\n".join(map(",".join, zip("abc", *ROWS, strict=True))), ["--transpose"]),
        ("t.csv", table().replace("\n", "\nkg,m,s\n", 1), ["--header-rows", 2]),
        ("t.csv", table() + "Source: a survey\n", ["--skip-footer", 1]),
        ("t.csv", table(header=("i", "a", "b", "c"), labels="5678"), ["--labels", "i"]),
        ("t.csv", table(header=("i", "a", "b", "c"), labels="5678"), ["--columns", "a:c"]),
        ("t.csv", table(header=("i", "a", "b", "c"), labels="5678"), ["--exclude", "1"]),
        ("t.csv", table() + "NA,1,2\n", ["--missing", "drop"]),
        ("t.csv", table() + "#9,1,2\n", ["--comment", "#"]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 10 else "",
)
def test_kinds_of_file_and_options(name, content, options, cli, write):
    assert fit(cli, write(content, name), *options)[0]["eigenvalues"] == CLEAN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table().replace("35", "3S"), "line 4, column 2 (b): '3S' is not"),
        (table().replace("35", ""), "--missing drop"),
        (table().replace("1.5", "1.5.1"), "line 2, column 1 (a)"),
        ("a,b\n1,2\n3,x\n", "line 3, column 2 (b)"),
        (table().replace(",7", ""), "line 4, column 3 (c): the row has 2 cells"),
        (table().replace(",7", ",7,8"), "line 4: the row has 4 cells"),
        (table().replace("0.5", '"0.5'), "line 4: a quote is not closed"),
        (table().replace("0.5", "1e999999999"), "exponent"),
        (table().replace("0.5", "1" * 200_000), "longer than"),
        (table().replace("\n", "\nkg,m,s\n", 1), "row of units"),
        (table(header=("t", "a", "b", "c"), labels=["x", "y", "z", "Total"]), "totals row"),
        ("a,b\n1,2\n3,5\n2,9\n4,4\n8,1\n18,21\n", "totals row"),
        ("a;b\n1,234;5\n2,500;7\n", "could be 1234 or 1.234"),
        ("a;b\n1.234;5\n2.500;7\n", "could be 1.234 or 1234"),
        ("a;b\n1.5;5\n2.5;7\n3,5;1\n", "decimal mark"),
        ("x\n1,5\n2,25\n7,5\n", "decimal commas"),
        ("a,b\n5%,1\n7,3\n", "one way"),
        ("t,1990,2000\nx,1.5,2\ny,3,1\nz,4,4\n", "could be column names or data"),
        ("s,400,410,425\nx,0.15,0.25,0.31\ny,0.22,0.11,0.3\nz,0.55,0.12,0.99\n", "names or data"),
        ("a,b\n1,500,2\n3,250,4\n2,700,7\n", "3 cells, but the header"),
        ("n,a,b\nx,1,2\ny,4,5\nz,7,9\n,12,16\n", "totals row"),
        ('t\n4\n""\n7\n3\n', "line 3, column 1 (t): the value is missing"),
        (",0\n0", "no column of numbers"),
        (table() + "#9,1,2\n", "shape of data"),
        (table().encode() + b"\0\0", "--encoding"),
        ("a,b\n", "no rows of numbers"),
        ("", "no rows of numbers"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_trouble_is_named(content, message, cli, write):
    run = cli("fit", write(content))
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert run.err.count("\n") == 1
    assert "table.csv" in run.err


def test_pickled_arrays_are_never_loaded(cli, write):
    run = cli("fit", write(saved(numpy.array([[F(1)], [F(2)]])), "t.npy"))
    assert run.status == 2
    assert "not a table of real numbers" in run.err


def test_the_reading_is_reported(cli, write):
    rows = "".join(f"r{i},{i % 4},{i * i},k\n" for i in range(1, 7))
    answer, notices = fit(cli, write(b"name,n,caf\xe9,kind\n" + rows.encode()))
    assert answer["variables"] == ["n", "caf\\xe9"]
    for words in (
        "6 rows, 2 columns",
        "row labels: name",
        "as text: kind",
        "latin-1",
    ):
        assert words in notices


def test_a_bad_cell_far_down_is_found(cli, write):
    rows = [f"{i % 7},{i % 11}" for i in range(60_000)]
    rows[55_000] = "3,x"
    assert "line 55002, column 2 (b)" in cli("fit", write("a,b\n" + "\n".join(rows))).err


def test_files_jobs_and_standard_input_agree(cli, write, monkeypatch):
    rows = [f"{i % 7}.{i % 13},{i * i % 11}\n" for i in range(60_000)]
    whole = write("a,b\n" + "".join(rows))
    halves = [
        write("a,b\n" + "".join(part), f"{k}.csv") for k, part in enumerate((rows[:5], rows[5:]))
    ]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(whole.read_bytes())))
    outputs = {cli("fit", *a).out for a in ([whole], halves, [whole, "--jobs", 2], ["-"])}
    assert len(outputs) == 1
    assert "60,000 observations" in outputs.pop()


PIECES = [*'0159,,;;\t  \n\n\n.-e"#/x%', "NA", "1.5", "2,5", "Total", "\r", "\0", "é", "1e400"]


@fuzzing(400)
@given(
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.sampled_from(
        [
            [],
            [],
            ["--transpose"],
            ["--header-rows", 1],
            ["--missing", "drop"],
            ["--decimal", ","],
            ["--scores"],
        ]
    ),
)
def test_no_text_crashes_the_reader(cli, write, text, options):
    run = cli("fit", write(text), "--digits", 3, *options)
    assert run.status == 0 or (run.status, run.out) == (2, "")


def test_every_kind_of_number_is_exact():
    import mpmath
    import sympy

    tenth = F(1, 10)
    for value, true in [
        ("0.1", tenth),
        (Decimal("0.1"), tenth),
        (sympy.Rational(1, 10), tenth),
        (0.1, F(3602879701896397, 2**55)),
        (mpmath.mpf(0.1), F(0.1)),
        (sympy.Float(0.1), F(0.1)),
        (numpy.float32(0.1), F(13421773, 2**27)),
        (numpy.uint64(2**64 - 1), 2**64 - 1),
        (numpy.True_, 1),
        ("1" + "0" * 5000, 10**5000),
    ]:
        assert F(*ratio(value)) == true
    for value in (
        sympy.pi,
        sympy.sqrt(2),
        mpmath.pi,
        mpmath.inf,
        mpmath.nan,
        1j,
        "1_0",
        Decimal("nan"),
        [1],
    ):
        with pytest.raises(refpca.InputError):
            ratio(value)


@given(st.fractions(-(10**30), 10**30), st.integers(-330, 0))
def test_dtype_rounds_as_the_hardware_does(value, exponent):
    value *= F(10) ** exponent
    assert as_stored(value, "float64") == F(float(value))
    assert as_stored(F(float(value)), "float32") == F(float(numpy.float32(float(value))))


@pytest.mark.parametrize("length", range(16, 22))
@pytest.mark.parametrize("decimals", [0, 1, 15])
def test_cells_about_as_long_as_a_machine_word_are_exact(length, decimals, back_end):
    nines = "9" * (length - decimals) + ("." + "9" * decimals) * bool(decimals)
    alike = [nines, "-" + nines, "0" + nines[1:].replace("9", "1")]
    for cells in (alike, [*alike, "-0.010"], [*alike, "0010e-3"]):
        tops, bottom = integer_column(cells)
        assert [F(top, bottom) for top in tops] == list(map(F, cells))
