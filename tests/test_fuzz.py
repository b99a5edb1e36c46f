"""The vectors and the fuzzer must find planted faults, and leave sound solvers alone."""

import json
import shlex
import sys
from functools import partial
from itertools import islice
from pathlib import Path

import planted
import pytest
from hypothesis import find, given, settings
from refpca.conformance.adapters.plain_numpy import analyse

from refpca.checking.cases import FEATURES
from refpca.checking.conventions import Conventions
from refpca.checking.fuzzing.hunt import Hunt, generated
from refpca.checking.judging import judge_case
from refpca.checking.runner import Runner
from refpca.checking.selection import Selection
from refpca.testing import assert_case, cases, generated_cases

PLANTED = [sys.executable, str(Path(planted.__file__))]


def runner_of(solve):
    return Runner(lambda case: solve(json.loads(case.request())), Conventions())


@pytest.mark.parametrize(
    ("fault", "only"),
    [
        ("sparse-mean", "sparse"),
        ("sparse-one-pass", "sparse"),
        ("one-copy-of-a-tie", "truncated/tie-[36w]*"),
        ("orthogonal-to-ones", "truncated/balanced-*"),
        ("halved-after-32", "many"),
        ("batches-centred-apart", "drift"),
        ("last-batch-lost", "drift"),
    ],
)
def test_three_vectors_or_more_catch_each_hidden_fault(fault, only):
    runner = runner_of(partial(planted.analyse, fault=fault))
    failed = (case for case in cases(only) if runner.run(case, explain=False).verdict.is_bad)
    assert len(list(islice(failed, 3))) == 3


@pytest.mark.parametrize(
    ("fault", "most_cells"),
    [
        ("one-pass", 2),
        ("sparse-mean", 4),
        ("absolute-floor", 2),
        ("one-copy-of-a-tie", 80),
        ("own-mean", 2),
    ],
)
def test_a_fault_is_found_and_shrunk(fault, most_cells):
    hunt = Hunt(fault, seed=1)
    selection = Selection(features=["new-rows"] * (fault == "own-mean"), max_k=3)
    hunt.run(runner_of(partial(planted.analyse, fault=fault)), selection, 300, 60, 60)
    assert hunt.shrunk.verdict.verdict == "fail"
    assert hunt.shrunk.case.cells <= most_cells < hunt.first.case.cells


@pytest.mark.parametrize("problem", ["pca", "eigh", "svd"])
def test_a_sound_solver_raises_no_alarm(problem):
    hunt = Hunt("numpy", seed=7)
    selection = Selection(problem, ["float64", "float32", "float16", "bfloat16"], FEATURES)
    hunt.run(runner_of(partial(analyse, method="svd")), selection, 60, 60, 1)
    assert (hunt.passed, hunt.shrunk) == (60, None)


def test_cases_follow_from_the_seed_and_hold_only_the_keys_asked_for():
    def requests(seed):
        return [case.request() for case in islice(generated(seed, Selection(max_k="-1")), 30)]

    assert requests(1) == requests(1) != requests(2)
    for request in map(json.loads, requests(1)):
        assert set(request) == {"id", "dtype", "k", "data"}
        assert 0 < request["k"] < min(len(request["data"]), len(request["data"][0]))
    assert not any(set(case.options) - {"order"} for case in cases())
    assert all("sparse" in case.options for case in cases("sparse", features=["sparse"]))


def test_the_failure_file_reproduces_the_failure(cli, tmp_path):
    path = tmp_path / "a failure.json"
    run = cli("fuzz", "--seed", 1, "--seconds", 60, "--failure", path, "--", *PLANTED, "one-pass")
    assert run.status == 1 and "cancellation" in run.out
    saved = json.loads(path.read_text())
    assert len(saved["request"]["data"]) == 2 and saved["expected"]["eigenvalues"]
    words = shlex.split(saved["reproduce"])[1:]
    assert cli(*words).status == 1
    assert cli(*words[:-1], "none").status == 0
    path.write_text('{"request": {"id": "x", "data": [[1], [2, 3]]}}')
    assert cli(*words).status == 2


def test_repeat_and_your_own_table(cli, examples, tmp_path):
    options = (
        "--data",
        examples / "iris.csv",
        "--features=new-rows,whiten",
        "--failure",
        tmp_path / "f",
    )
    run = cli("check", *options, "--format=json", "--", *PLANTED, "not-repeatable")
    assert [case["id"] for case in json.loads(run.out)["cases"]] == [
        f"data/iris{end}" for end in ("", "-two", "-whitened", "-new-rows")
    ]
    assert run.status == 0
    run = cli("check", *options, "--repeat", "--", *PLANTED, "not-repeatable")
    assert run.status == 1 and "not-repeatable" in run.out


@settings(max_examples=15)
@given(generated_cases(features=["scale"]))
def test_the_strategy_gives_cases_that_a_sound_solver_passes(case):
    assert_case(case, **analyse(json.loads(case.request()), "svd"))


def test_hypothesis_shrinks_a_failure():
    def fails(case):
        reply = planted.analyse(json.loads(case.request()), "none")
        reply["eigenvalues"] = [2 * x for x in reply["eigenvalues"]]
        return judge_case(case, reply, Conventions(), explain=False).is_bad

    assert find(generated_cases(), fails, settings=settings(max_examples=50)).cells <= 4
