"""What was stored opens whole, and opening it runs nothing."""

import gzip
import json
import os
import pickle
from contextlib import suppress
from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from released.make import TALL, printed, results
from tables import changed, fuzzing, places

import refpca
from refpca import storage
from refpca.estimator import PCA
from refpca.storage.saved import _digest

RELEASED = Path(__file__).parent / "released"
PRINTED = json.loads((RELEASED / "printed.json").read_text())
made = cache(results)


def released(name):
    return gzip.decompress((RELEASED / f"{name}.pickle.gz").read_bytes())


def as_json(value):
    return json.loads(json.dumps(value))


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_released_pickles_open_whole_and_can_be_saved_again(protocol, write, tmp_path):
    opened = refpca.load(write(released(protocol), "old.pickle"))
    assert opened.keys() == made().keys()
    for name, result in opened.items():
        result.save(tmp_path / "new.json")
        for own in (result, refpca.load(tmp_path / "new.json")):
            assert as_json(printed(own)) == PRINTED[name], name
    assert refpca.recheck(opened["pca"].certificate(TALL)) and refpca.recheck(
        opened["svd"].certificate(TALL)
    )


def test_a_released_estimator_opens(write):
    model = refpca.load(write(released("estimator"), "old.pickle"))
    assert model.components_.tolist() == PRINTED["estimator"]
    assert model.whiten and model.transform(
        pd.DataFrame([[1, 2, 7]], columns=list("abc"))
    ).shape == (1, 2)


@pytest.mark.parametrize("name", [name for name in PRINTED if name != "estimator"])
def test_saving_and_pickling_lose_nothing(name, tmp_path, write):
    result, path = made()[name], tmp_path / "r.json"
    result.save(path)
    stored = pickle.dumps(result)
    assert path.read_bytes().strip() in stored
    for copy in (refpca.load(path), pickle.loads(stored), refpca.load(write(stored, "p"))):
        assert (type(copy), printed(copy)) == (type(result), printed(result))


def test_the_first_saved_form_still_opens():
    for name, text in json.loads(
        gzip.decompress((RELEASED / "saved-1.json.gz").read_bytes())
    ).items():
        assert printed(storage.from_json(text))[0] == printed(made()[name])[0]


def test_a_saved_fit_does_not_hold_the_rows(tmp_path):
    rows = [[0x1234567, 1], [2, 3], [5, 9], [7, 7]]
    assert b"1234567" not in pickle.dumps(refpca.pca(rows))


class Harmful:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_a_pickle_cannot_run_code(write, tmp_path):
    with pytest.raises(refpca.InputError, match="not part of a result"):
        refpca.load(write(pickle.dumps([Harmful(tmp_path / "made")]), "p"))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"digits": 12', '"digits": 13'), "edited"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "later refpca"),
        (lambda text: text[:99], "damaged"),
        (lambda _: made()["pca"].to_json(), "fit.save"),
        (lambda _: "a,b\n1,2\n", "neither"),
    ],
)
def test_a_bad_file_is_named(change, message, write, tmp_path):
    made()["pca"].save(tmp_path / "r.json")
    with pytest.raises(refpca.InputError, match=message):
        refpca.load(write(change((tmp_path / "r.json").read_text()), "bad.json"))


@fuzzing(60)
@given(st.integers(0, 2000), st.binary(max_size=3))
def test_no_cut_pickle_crashes_the_loader(write, at, junk):
    with pytest.raises(refpca.InputError):
        refpca.load(write(released(5)[:at] + junk.replace(b".", b""), "p"))


@cache
def saved_spots():
    rows = [[1, 2, 0], [3, 1, 1], [0, 5, 2], [4, 4, 7]]
    more = refpca.som(rows, shape=(1, 2)), refpca.principal_curve(rows, nodes=3), refpca.ica(rows)
    return [
        (saved, sorted({path[:k] for path, _ in places(saved) for k in range(1, 5)}, key=str))
        for saved in (
            json.loads(storage.to_json(own._saved_as())) for own in [*made().values(), *more]
        )
    ]


@fuzzing(200)
@given(
    st.data(),
    st.sampled_from([None, True, 0, -1, 7, 0.5, "", "0", "-1", "1/0", [], [[]], {}, ["1"]]),
)
def test_no_saved_result_crashes_the_loader(data, junk):
    saved, spots = data.draw(st.sampled_from(saved_spots()))
    edited = changed(saved, data.draw(st.sampled_from(spots)), junk)
    # The digest is made again, or it would stop every one.
    with suppress(refpca.InputError, refpca.Undecided):
        assert storage.from_json(json.dumps(edited | {"sha256": _digest(edited)})) is not None


def test_python_reads_files_as_the_command_does(cli, examples, write):
    air, options = examples / "airquality.csv", {"missing": "drop", "weights": "Wind"}
    table = refpca.read(air, **options)
    run = cli("fit", air, "--missing", "drop", "--weights", "Wind", "--format", "json")
    assert (refpca.pca(table).to_json(), table.notices[0]) == (
        run.out.strip(),
        run.err.splitlines()[0].removeprefix("refpca: "),
    )
    frame = pd.read_csv(air, dtype=str)
    assert refpca.pca(frame.drop(columns="Wind"), weights=frame.Wind, missing="drop") == refpca.pca(
        table
    )
    assert refpca.pca_with_gaps(refpca.read(air, missing="iterate"), 5) == refpca.pca_with_gaps(
        frame, 5
    )
    triangle = refpca.read(write("1\n0.5 1\n"), matrix="covariance")
    assert refpca.eigh(triangle, 2).text.eigenvalues == ("1.5", "0.50")
    for call in (
        lambda: refpca.svd(table),
        lambda: refpca.pca(refpca.read(air, missing="iterate")),
    ):
        with pytest.raises(refpca.InputError):
            call()


@pytest.mark.parametrize("protocol", [0, 5])
def test_an_estimator_keeps_numpy_options_and_its_kind_of_output(protocol, write):
    model = PCA(np.int64(2), whiten=np.True_).set_output(transform="pandas")
    opened = refpca.load(write(pickle.dumps(model, protocol), "model.pickle"))
    assert opened.get_params() == model.get_params()
    assert isinstance(opened.fit_transform(np.eye(3)), pd.DataFrame)


def test_what_a_pickle_shares_is_opened_once(write):
    nested = []
    for _ in range(60):
        nested = [nested, nested]
    left, right = refpca.load(write(pickle.dumps(nested), "nested.pickle"))
    assert left is right


def test_a_copy_can_still_be_certified():
    assert refpca.recheck(deepcopy(refpca.pca(TALL, 5)).certificate())
