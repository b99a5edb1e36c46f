"""Where a file has two readings the command stops, and each remedy that it offers works."""

import json
import re
import shlex

import numpy as np
import pytest

DATA = np.random.default_rng(5).uniform(1, 9, (9, 4)).round(2)
COUNTS = np.random.default_rng(6).integers(1, 6, (9, 4))
NAMES = ["Oak", "Elm", "Ash", "Fir", "Yew", "Box", "Bay", "Fig", "Lime"]
DATES = [f"2020-05-{day}" for day in range(11, 20)]
OPTION = r"--[a-z-]+(?: (?:[0-9][0-9,-]*(?<!,)|'[^']*'|[\w.,-]+(?<!,)(?=\s|,|$)))"


def lines(data, first=None, *top, separator=","):
    rows = [[*map(str, row)] for row in data]
    if first is not None:
        rows = [[str(label), *row] for label, row in zip(first, rows, strict=True)]
    return "\n".join([*top, *map(separator.join, rows)]) + "\n"


def variances(data):
    return np.linalg.eigvalsh(np.cov(np.array(data, float).T))[::-1]


def eigenvalues(run):
    assert run.status == 0, run.err
    return np.array(json.loads(run.out)["eigenvalues"], float)


def remedies(message):
    """Each run of options in a message, as arguments."""
    return [shlex.split(run) for run in re.findall(rf"{OPTION}(?: {OPTION})*", message)]


def beside(name, cells):
    return lines(DATA, cells, f"{name},a,b,c,d"), DATA


AMBIGUOUS = {
    "years": (lines(COUNTS * 999, NAMES, "country,2021,2020,2019,2018"), COUNTS * 999),
    "years alone": (lines(COUNTS * 999, None, "2021,2019,2020,2015"), COUNTS * 999),
    "doses": (lines(DATA, [f"g{i}" for i in range(9)], "gene,0,0.5,1,2"), DATA),
    "doses above names": (lines(DATA, NAMES, "tree,0,0.5,1,2"), DATA),
    "doses alone": (lines(DATA, None, "0,0.5,1,2"), DATA),
    "items": (lines(COUNTS, NAMES, "respondent,1,2,3,4"), COUNTS),
    "items alone": (lines(COUNTS, None, "1,2,3,4"), COUNTS),
    "identifiers above": (lines(COUNTS, NAMES, "sample,4479944,228054,190,77"), COUNTS),
    "pandas' two columns": (lines(DATA[:, :2], None, "0,1"), DATA[:, :2]),
    "pandas' one column": (lines(DATA[:, :1], None, "0"), DATA[:, :1]),
    "a title and years": (lines(DATA, NAMES, "Growth", "tree,1990,2000,2010,2020"), DATA),
    "two axes": (
        lines(DATA, NAMES, "nm,1100.2,1137.9,1175.3,1212.1", "1/cm,9089.1,8788.4,8508.2,8250.4"),
        DATA,
    ),
    "names and an axis": (lines(DATA, NAMES, "tree,a,b,c,d", "nm,400,450,520,610"), DATA),
    "codes below names": (lines(DATA, DATES, "date,a,b,c,d", "Transform:,5,5,6,2"), DATA),
    "codes without a colon": (lines(DATA, DATES, "date,a,b,c,d", "tcode,5,5,6,2"), DATA),
    "a title and units": (lines(DATA, None, "Trial 7", "a,b,c,d", "kg,m,s,K"), DATA),
    "a block of headers": (
        lines(DATA, DATES, "Series,a,b,c,d", "Unit:,u,u,u,u", "Factor:,1,1,1,1", "Period,e,f,g,h"),
        DATA,
    ),
    "months": beside("month", [f"{m:02}/2020" for m in range(1, 10)]),
    "seasons": beside("season", [f"20{y}/{y + 1}" for y in range(11, 20)]),
    "days": beside("when", [f"202005{day}" for day in range(11, 20)]),
    "wells": beside("place", [f"1{row}{k}" for row in "DE" for k in range(1, 6)][:9]),
    "postcodes": beside("area", [f"0{k}139" for k in range(1, 10)]),
    "a running index": beside("X", range(1, 10)),
    "subjects": beside("Subject", [101, 101, 204, 204, 7, 7, 33, 33, 35]),
    "blood pressures": beside("bp", ["120/80", "131/85", "118/79"] * 3),
    "PLINK": (
        lines(
            COUNTS,
            [f"{i + 1} {i + 70} 0 0 {1 + i % 2} -9" for i in range(9)],
            "FID IID PAT MAT SEX PHENOTYPE a b c d",
            separator=" ",
        ),
        COUNTS,
    ),
    "gene positions": (
        lines(
            COUNTS, [f"G{i},chr2,{i * 991},{i * 997}" for i in range(9)], "g,Chr,Start,End,a,b,c,d"
        ),
        COUNTS,
    ),
    "labels or decimal commas": (
        lines(COUNTS[:, :1], [f"Plot {k}" for k in range(470, 479)]),
        COUNTS[:, :1],
    ),
}


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_it_stops_and_the_first_remedy_gives_the_table_meant(name, cli, write):
    content, meant = AMBIGUOUS[name]
    command = ["fit", write(content), "--format", "json"]
    stop = cli(*command)
    assert (stop.status, stop.out) == (2, "")
    first, *others = remedies(stop.err)
    assert np.allclose(
        eigenvalues(cli(*command, *first)),
        variances(meant) if meant.shape[1] > 1 else meant.var(ddof=1),
    )
    for other in others:
        if "--skip-lines" not in other or "--header-rows" in other:
            assert cli(*command, *other).status == 0, other


def test_annotations_of_a_transposed_table_are_counted(cli, write):
    rows = [f"G{i}\tchr2\t{i * 9901}\t+\t{1000 + i * 731}" for i in range(9)]
    header = "Geneid\tChr\tStart\tStrand\tLength\tc1.bam\tc2.bam\tt1.bam\tt2.bam"
    command = ["fit", write(lines(COUNTS, rows, "# counts", header, separator="\t"), "g.txt")]
    command += ["--transpose", "--format", "json"]
    found = eigenvalues(cli(*command, *remedies(cli(*command).err)[0]))
    assert np.allclose(found, variances(COUNTS.T)[:4])


@pytest.mark.parametrize("seed", range(30))
def test_plain_measurements_need_no_option(seed, cli, write):
    generator = np.random.default_rng(seed)
    data = generator.lognormal(0, 1, (generator.integers(12, 40), generator.integers(1, 9))).round(
        3
    )
    header = ",".join("abcdefgh"[: data.shape[1]])
    for content in (lines(data), lines(data, None, header)):
        assert len(eigenvalues(cli("fit", write(content), "--format", "json"))) == data.shape[1]


@pytest.mark.parametrize(("code", "cell"), [("ND", "ND"), ("-200", "-200.0"), ("-99", "-9.9e+01")])
def test_a_code_marks_a_gap(code, cell, cli, write):
    path = write(lines([*DATA, [1, cell, 2, 3]], None, "a,b,c,d"))
    command = ["fit", path, "--format", "json"]
    options = remedies(cli(*command).err)[0] if code == "ND" else [f"--na={code}", "--missing=drop"]
    assert np.allclose(eigenvalues(cli(*command, *options)), variances(DATA))


def test_a_column_is_judged_by_more_than_its_top(cli, write):
    data = np.random.default_rng(1).uniform(1, 9, (900, 2)).round(1)
    for gap, options in (("", []), ("NA", []), ("ND", ["--na", "ND"])):
        path = write(
            lines([[a, gap if i < 300 else b] for i, (a, b) in enumerate(data)], None, "u,v")
        )
        command = ["fit", path, "--format", "json", "--missing", "drop"]
        assert np.allclose(eigenvalues(cli(*command, *options)), variances(data[300:]))
    assert "mostly numbers" in cli(*command).err


def test_constant_columns_are_dropped_on_request(cli, write):
    path = write(lines([[0, *row, 7] for row in DATA], None, "z,a,b,c,d,k"))
    assert "--drop-constant" in cli("fit", path, "--scale").err
    run = cli("fit", path, "--scale", "--drop-constant", "--scores", "--format", "json")
    assert np.allclose(eigenvalues(run), np.linalg.eigvalsh(np.corrcoef(DATA.T))[::-1])
    assert "as constant: z, k" in run.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('a,b\n"1.5"3,2\n2,7\n4,5\n', "line 2: a quote"),
        ('n,a,b\nx,1,5\n",2,7\n",4,5\ny,3,3\n', "line 3: a quote"),
        ("[2.7, 8.2, 4.6]\n[7.9, 7.2, 5.9]\n[2.6, 1.7, 5.5]\n", "something attached"),
        ("n,a,b\nx,1,2.5 kg\ny,4,3.1 kg\nz,2,7.7 kg\n", "something attached"),
        ("n,a,b\nx,1,2.5±0.1\ny,4,3.1±0.2\nz,2,7.7±0.1\n", "something attached"),
        ("a,b\n1,ND\n2,ND\n4,0.5\n3,ND\n9,0.7\n", "--na ND"),
        ("a,b\n$5,1\n€7,3\n$2,2\n", "one way"),
        ("g,a,b\nx,1,2\nx,3,6\nMean,2,4\ny,5,1\ny,7,3\nMean,6,2\n", "totals row"),
        ("g,a,b\nx,1,2\ny,3,6\nALL,4,8\n", "totals row"),
        ("@relation r\n@attribute a numeric\n@data\n1,2\n3,5\n", "ARFF"),
        ("1020119\n0012210\n2201001\n", "EIGENSTRAT"),
        ("1 1:0.5 2:0.3\n0 1:0.1 3:2\n1 2:4 3:1\n", "LIBSVM"),
        ("2 2 3\n1 1 15\n2 1 2\n2 2 8\n", "Matrix Market"),
    ],
)
def test_what_cannot_be_read_is_named(content, message, cli, write):
    run = cli("fit", write(content))
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


def test_a_file_that_changes_between_passes_is_an_error(cli, write, monkeypatch):
    path = write("a,b\n1,2\n4,3\n2,9\n")
    monkeypatch.setattr("refpca.cli.inputs.notify", lambda _: write("a,b\n7,2\n4,3\n2,90\n"))
    run = cli("fit", path, "--scores")
    assert (run.status, run.out) == (2, "")
    assert "changed while" in run.err
