"""Rows that sum up others stop the reader, and rows that only look like them do not."""

import numpy as np
import pytest
from test_advice import DATA, NAMES, lines, remedies

import refpca

HEADER = "tree,a,b,c,d"
MEAN, SD = DATA.mean(0).round(2), DATA.std(0, ddof=1).round(2)


def footed(footer):
    return lines([*DATA, *footer.values()], [*NAMES, *footer], HEADER)


def stop(path, **options):
    with pytest.raises(refpca.InputError) as error:
        refpca.pca(refpca.read(path, **options))
    return str(error.value)


@pytest.mark.parametrize(
    "content",
    [
        footed({"": MEAN}),
        footed({"Keskiarvo": MEAN}),
        footed({"Keskiarvo": MEAN, "Hajonta": SD}),
        footed({"Mittelwert": MEAN, "SD": SD}) + "\nSource: a survey\n",
        footed({"Std. Dev.": SD}),
        footed({"Min": DATA.min(0), "Max": DATA.max(0)}),
        footed({"n": [9] * 4, "Mean": MEAN}),
        footed({"__no_feature": [900] * 4, "__ambiguous": [40] * 4}),
        lines([*DATA, DATA.mean(0)], None, "a,b,c,d"),
    ],
)
def test_the_advice_leaves_out_the_whole_footer(content, write):
    path = write(content)
    (option, count), way_through = remedies(stop(path))
    assert (option, way_through[0]) == ("--skip-footer", "--keep-totals")
    moments = refpca.read(path, skip_footer=int(count)).moments
    assert moments.n_observations == len(DATA)


@pytest.mark.parametrize(
    "content",
    [
        "n,a,b\nA,1,20\nB,3,11\nNorth Total,4,31\nC,2,17\nD,5,13\nSouth Total,7,30\n",
        "n,a,b\nSumme Nord,4,31\nA,1,20\nB,3,11\nSumme Ost,7,30\nC,2,17\nD,5,13\n",
        "n,g,a,b\nA,u,1,20\nB,u,3,11\nx,u Average,2,15.5\nC,v,2,17\nD,v,5,13\n",
    ],
)
def test_subtotals_stop_it(content, write):
    path = write(content)
    assert "delete every such" in stop(path)
    assert refpca.read(path, keep_totals=True).moments.width == 2


def test_a_summary_is_found_across_batches(write, monkeypatch):
    monkeypatch.setattr("refpca.data.table.CELLS_PER_CHUNK", 15)
    assert "--skip-footer 2" in stop(write(footed({"Keskiarvo": MEAN, "Hajonta": SD})))


def test_unassigned_reads_are_no_variable_either(write):
    path = write(footed({"__no_feature": [900, 700, 800, 650]}))
    assert "--exclude __no_feature" in stop(path, transpose=True)


def test_real_rows_are_not_taken_for_summaries(write):
    labels = ["ND", "SE", "Ann", "Total SA", "", "Bob", "Eve", "SD", "Max"]
    generator = np.random.default_rng(0)
    ratings = generator.choice(["Poor", "Average", "Good"], 90)
    for content in (
        lines(DATA, labels, HEADER),
        lines(generator.integers(1, 4, (90, 2)), ratings, "rating,a,b"),
        lines([*np.eye(30, dtype=int) * 9, [0] * 30], None, ",".join(["g"] * 30)),
        "t,p\n150,1\n200,1\n150,3\n200,3\n175,2\n",  # a design's centre point
    ):
        assert refpca.read(write(content)).moments
