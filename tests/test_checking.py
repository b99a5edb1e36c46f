"""The commands check and verify, the adapter runner, and the bundled adapters."""

import json
import os
import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import fuzzing, random_rows

import refpca
from refpca.checking.adapters import ADAPTERS
from refpca.checking.conventions import Conventions
from refpca.checking.judging import judge_case
from refpca.checking.process import NoReply, read_reply
from refpca.testing import cases


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """`check` writes its bug report to the working folder, and looks there for ml-pca."""
    if (modules := Path("node_modules").resolve()).exists():
        (tmp_path / "node_modules").symlink_to(modules)
    monkeypatch.chdir(tmp_path)


KEYS = "eigenvalues", "components"


def test_verify(cli, examples, write):
    data = examples / "usarrests.csv"
    options = "--scale", "--dtype", "float64"
    answer = write(cli("fit", data, *options, "--scores", "--format", "json").out, "a.json")
    run = cli("verify", data, answer, "--scale", "--format", "json")
    assert (run.status, json.loads(run.out)["verdict"]) == (0, "pass")
    assert min(json.loads(run.out)["correct_digits"]) > 28
    run = cli("verify", data, answer)
    assert run.status == 1
    assert "standardised" in run.out
    assert cli("verify", data, write("[1,", "b.json")).status == 2


def test_verify_reads_a_long_table_once(cli, write, monkeypatch):
    rows = random_rows(5000, 5)
    data = write("".join(",".join(map(str, row)) + "\n" for row in rows))
    values, vectors = numpy.linalg.eigh(numpy.cov(rows, rowvar=False))
    monkeypatch.delattr("refpca.data.files.tables.FileTable.parts")
    for factor, status, word in ((1, 0, "PASS"), (4999 / 5000, 1, "divisor")):
        answer = {
            "eigenvalues": list(factor * values[::-1]),
            "components": vectors.T[::-1].tolist(),
        }
        run = cli("verify", data, write(json.dumps(answer), "a.json"))
        assert (run.status, word in run.out) == (status, True)


ADAPTER = """
import json, sys, time
from refpca.conformance.adapters.plain_numpy import analyse
for line in sys.stdin:
    request = json.loads(line)
    reply = {{"id": request["id"], **analyse(request, "svd")}}
    if request["id"] == "textbook/cross-moved":
        {}
    print(json.dumps(reply), flush=True)
"""


def check(cli, script, *options):
    run = cli(
        "check",
        "--only",
        "textbook",
        "--format",
        "json",
        *options,
        "--",
        sys.executable,
        "-c",
        script,
    )
    report = json.loads(run.out)
    return run.status, Counter(case["verdict"] for case in report["cases"]), report


@pytest.mark.parametrize(
    ("mischief", "verdict"),
    [
        ("sys.stderr.write('x' * 10**6); sys.stdout.buffer.write(b'\\xff{[ 1\\n{}\\n')", "pass"),
        (
            "print(json.dumps({'id': reply['id'], 'status': 'busy'})); print(json.dumps(reply))",
            "pass",
        ),
        ("sys.exit(3)", "crashed"),
        ("time.sleep(99)", "timeout"),
        ("while True: print('chatter')", "timeout"),
        ("reply['id'] = 'other'", "fail"),
        ("reply['eigenvalues'][0] = float('nan')", "fail"),
        ("print(json.dumps(reply)[:-9], flush=True); continue", "fail"),
        ("reply = {'id': reply['id'], 'error': 'no'}", "refused"),
    ],
)
def test_the_runner_survives(mischief, verdict, cli):
    status, tally, _ = check(
        cli, ADAPTER.format(mischief), "--timeout", 3 if verdict == "timeout" else 60
    )
    assert (status, tally) == (verdict != "pass", Counter({"pass": 11}) + Counter([verdict]))


def test_empty_cut_off_and_all_refusing_runs_fail(cli):
    status, _, report = check(cli, "pass")
    assert status == 1
    assert "no reply" in report["stopped"]
    assert check(cli, ADAPTER.format("pass"), "--dtype", "float32")[:2] == (1, {"skipped": 12})
    refuser = ADAPTER.format("pass").replace('**analyse(request, "svd")', '"error": "no"')
    assert check(cli, refuser)[:2] == (1, {"refused": 12})
    assert cli("check", "--", "no-such-program").status == 2


def test_known_failures_junit_and_the_bug_report(cli, write, tmp_path):
    script, failure = ADAPTER.format("reply['eigenvalues'][0] = 1"), tmp_path / "failure.json"
    run = cli(
        "check",
        "--only",
        "textbook",
        "--format",
        "junit",
        "--failure",
        failure,
        "--",
        sys.executable,
        "-c",
        script,
    )
    assert ElementTree.fromstring(run.out).find("testsuite").get("failures") == "1"
    assert json.loads(failure.read_text())["request"]["id"] == "textbook/cross-moved"
    known = write("textbook/cross-moved # why\ntextbook/cross # mended\ngone/1 # old\n", "known")
    status, _, report = check(cli, script, "--expect", known)
    assert (status, report["unexpected_passes"], report["stale_expectations"]) == (
        0,
        ["textbook/cross"],
        ["gone/1"],
    )
    assert cli("check", "--adapter", "numpy", "--expect", write("textbook/cross\n")).status == 2


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.integers()
    | st.sampled_from(["1", "0", "x", "1e999999", "1e-99999"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.just("a"), inner),
)
ANSWER_KEYS = [
    *KEYS,
    "mean",
    "scores",
    "transformed",
    "singular_values",
    "explained_variance_ratio",
    "error",
]


@fuzzing(300)
@given(st.dictionaries(st.sampled_from(ANSWER_KEYS), VALUES, max_size=2), st.integers(0, 999))
def test_no_reply_crashes_the_checker(parts, cut):
    (case,) = cases("textbook/cross")
    right = {"id": case.id, "eigenvalues": [8 / 3, 2 / 3], "components": [[1, 0], [0, 1]]}
    try:
        reply = read_reply(json.dumps({**right, **parts}).encode()[: cut + 1], case.id)
    except NoReply as miss:
        assert miss.verdict == "fail"
        return
    if reply is not None:
        verdict = judge_case(case, reply, Conventions())
        assert repr(verdict)
        assert verdict.is_bad or not set(parts) & set(KEYS)


def run_adapter(cli, name, *options):
    try:
        ADAPTERS[name].version()
    except refpca.InputError as reason:
        pytest.skip(str(reason))
    run = cli("check", "--adapter", name, "--format", "json", "--failure", os.devnull, *options)
    return run.status, {case["id"]: case for case in json.loads(run.out)["cases"]}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["numpy", "numpy-eigh"])
def test_sound_methods_pass_everything(name, cli):
    status, found = run_adapter(cli, name, "--features", "--dtype", "all")
    assert status == 0
    assert {case["verdict"] for case in found.values()} == {"pass"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ADAPTERS)
def test_each_adapter_declares_its_conventions_rightly(name, cli):
    adapter, only = ADAPTERS[name], "textbook/mixed-10-two,scale/iris,model/moved,model/float32"
    options = ["--only", only] if "pca" in adapter.problems else ["--problem=svd", "--only=svd/5x5"]
    options += ["--max-k=-1"] * (name == "r-rspectra")  # it does not centre at the full k
    _, found = run_adapter(cli, name, "--features", "--rtol=1e-6", *options)
    assert {case["verdict"] for case in found.values()} - {"skipped"} == {"pass"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "case", "diagnosis"),
    [
        ("sklearn", "offset/1e9", "cancellation"),
        ("statsmodels", "scale/constant-0.1", "invented-variance"),
    ],
)
def test_real_faults_are_found(name, case, diagnosis, cli):
    assert run_adapter(cli, name, "--features", "--only", case)[1][case]["diagnosis"] == [diagnosis]


def test_a_known_inaccuracy_does_not_excuse_a_crash(cli, write, tmp_path):
    command = [
        "--only",
        "textbook/cross",
        "--failure",
        tmp_path / "f",
        "--",
        sys.executable,
        "-c",
        "",
    ]
    run = cli("check", "--expect", write("textbook/cross  # inexact\n"), *command)
    assert run.status == 1
    (line,) = re.findall(r"write '(.*?)'", " ".join(run.out.split()))
    assert cli("check", "--expect", write(line), *command).status == 0
