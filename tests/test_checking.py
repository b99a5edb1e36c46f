"""The checker must pass what is right, and fail what is wrong for the right reason."""

import json
import os
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from refpca.conformance.adapters.plain_numpy import analyse
from tables import CROSS

import refpca
from refpca.checking.adapters import ADAPTERS
from refpca.checking.cases import FEATURES
from refpca.checking.conventions import Conventions
from refpca.checking.process import NoReply, read_reply
from refpca.checking.verdict import judge_case
from refpca.testing import assert_case, assert_pca, cases

SMALL = [case for case in cases() if case.cells < 2000]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """`check` writes its bug report to the working folder, and looks there for ml-pca."""
    if (modules := Path("node_modules").resolve()).exists():
        (tmp_path / "node_modules").symlink_to(modules)
    monkeypatch.chdir(tmp_path)


def svd(X, k, centre=True):
    X = np.array(X)
    _, s, vt = np.linalg.svd(X - X.mean(axis=0) * centre, full_matrices=False)
    return s[:k] ** 2 / (len(X) - 1), vt[:k]


def one_pass(X, k):
    mean = X.mean(axis=0)
    values, vectors = np.linalg.eigh((X.T @ X - len(X) * np.outer(mean, mean)) / (len(X) - 1))
    return values[::-1][:k], vectors.T[::-1][:k]


@pytest.mark.parametrize("case", cases("textbook"), ids=str)
def test_the_three_line_recipe(case):
    assert_case(case, *svd(case.data, case.k))


def test_flipped_signs_rotated_ties_and_omitted_null_axes_pass():
    generator = np.random.default_rng(0)
    for case in SMALL:
        values, axes = svd(case.data, None)
        counts = refpca.pca(case.block, 1).multiplicities
        start = 0
        while start < len(values):
            span = slice(start, min(len(values), start + counts[start]))
            axes[span] = (
                np.linalg.qr(generator.normal(size=(len(axes[span]),) * 2))[0] @ -axes[span]
            )
            start = span.stop
        k = min(case.k, case.record["expected"]["rank"])
        assert_case(case, values[:k], axes[:k])


def turned(axes, angle):
    return np.vstack([axes[0] + angle * axes[1], axes[1] - angle * axes[0], *axes[2:]])


# Each gives the parts of a right answer (w, V) that it spoils, and the diagnosis that it earns.
FAULTS = {
    "divides by n": (lambda X, w, V: {"eigenvalues": w * (len(X) - 1) / len(X)}, ["divisor"]),
    "no divisor": (lambda X, w, V: {"eigenvalues": w * (len(X) - 1)}, ["divisor"]),
    "divides by p": (lambda X, w, V: {"eigenvalues": w * (len(X) - 1) / X.shape[1]}, ["divisor"]),
    "columns": (lambda X, w, V: {"components": V.T}, ["transposed"]),
    "ascending": (lambda X, w, V: {"eigenvalues": w[::-1], "components": V[::-1]}, ["ascending"]),
    "raw eigh": (
        lambda X, w, V: {"eigenvalues": w[::-1], "components": V[::-1].T},
        ["transposed", "ascending"],
    ),
    "uncentred": (
        lambda X, w, V: dict(zip(KEYS, svd(X, len(w), False), strict=True)),
        ["not-centred"],
    ),
    "correlation": (
        lambda X, w, V: dict(zip(KEYS, svd(X / X.std(axis=0), len(w)), strict=True)),
        ["standardised"],
    ),
    "singular values": (
        lambda X, w, V: {"eigenvalues": np.sqrt(w * (len(X) - 1))},
        ["singular-values"],
    ),
    "deviations": (lambda X, w, V: {"eigenvalues": np.sqrt(w)}, ["standard-deviations"]),
    "loadings": (lambda X, w, V: {"components": V * np.sqrt(w)[:, None]}, ["scaled-loadings"]),
    "shares of kept": (
        lambda X, w, V: {"explained_variance_ratio": w / w.sum()},
        ["share-of-kept"],
    ),
    "float32": (
        lambda X, w, V: dict(zip(KEYS, svd(X.astype("f4"), len(w)), strict=True)),
        ["single-precision"],
    ),
    "1e-9 in values": (lambda X, w, V: {"eigenvalues": w * (1 + 1e-9)}, []),
    "1e-9 in angle": (lambda X, w, V: {"components": turned(V, 1e-9)}, []),
    "1e-9 in length": (lambda X, w, V: {"components": V * (1 - 1e-9)}, []),
    "1e-9 in mean": (lambda X, w, V: {"mean": X.mean(axis=0) * (1 + 1e-9)}, []),
    "1e-9 in scores": (lambda X, w, V: {"scores": (X - X.mean(axis=0)) @ V.T * (1 + 1e-9)}, []),
    "1e-9 in transform": (
        lambda X, w, V: {"transformed": (X - X.mean(axis=0)) @ V.T + 1e-9 * w[0] ** 0.5},
        [],
    ),
    "negative singular values": (
        lambda X, w, V: {"singular_values": -np.sqrt(w * (len(X) - 1))},
        [],
    ),
    "six digits": (
        lambda X, w, V: {"eigenvalues": w.round(6), "components": V.round(6)},
        ["rounded"],
    ),
    "no shares": (lambda X, w, V: {"explained_variance_ratio": []}, []),
    "swapped": (lambda X, w, V: {"components": V[::-1]}, []),
    "repeated": (lambda X, w, V: {"eigenvalues": w[[0, 0]], "components": V[[0, 0]]}, []),
    "dropped": (lambda X, w, V: {"eigenvalues": w[:1], "components": V[:1]}, []),
    "zero vector": (lambda X, w, V: {"components": V * [[1], [0]]}, []),
    "nothing": (lambda X, w, V: {"eigenvalues": [], "components": []}, []),
    "nan": (lambda X, w, V: {"eigenvalues": w * np.nan}, []),
    "null": (lambda X, w, V: {"components": None}, []),
}
KEYS = "eigenvalues", "components"


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.parametrize("case", cases("real/iris-two", "textbook/mixed-10-two"), ids=str)
def test_planted_faults_fail_with_their_diagnosis(name, case):
    spoil, diagnosis = FAULTS[name]
    X = np.array(case.data)
    w, V = svd(X, case.k)
    verdict = judge_case(case, {"eigenvalues": w, "components": V, **spoil(X, w, V)}, Conventions())
    assert (verdict.verdict, list(verdict.findings)) == ("fail", diagnosis)


def test_cancellation_is_named_only_where_it_happened():
    tally = Counter()
    for case in cases("offset"):
        X = np.array(case.data)
        w, V = svd(X, 3)
        for name, answer in (
            ("one pass", one_pass(X, 3)),
            ("scaled", (w * 1.5, V)),
            ("swapped", (w, V[::-1])),
        ):
            verdict = judge_case(case, dict(zip(KEYS, answer, strict=True)), Conventions())
            tally[name, verdict.verdict, "cancellation" in verdict.findings] += 1
    assert tally["one pass", "fail", True] >= 15
    assert (
        not tally["one pass", "fail", False]
        + tally["scaled", "fail", True]
        + tally["swapped", "fail", True]
    )


@pytest.mark.parametrize(
    ("name", "change", "diagnosis"),
    [
        ("scale/iris", {"scale": False}, ["not-scaled"]),
        ("weights/counts-6", {"weights": [1] * 6}, ["weights-ignored"]),
        ("whiten/iris", {"whiten": False}, ["not-whitened"]),
        ("retention/share-below", {"threshold": 0.76}, []),
        ("retention/share-above", {"threshold": 0.74}, []),
        ("retention/stick-none", {"rule": "kaiser"}, []),
    ],
)
def test_faults_in_optional_features(name, change, diagnosis):
    (case,) = cases(name, features=FEATURES)
    verdict = judge_case(
        case, analyse({**json.loads(case.request()), **change}, "svd"), Conventions()
    )
    assert (verdict.verdict, list(verdict.findings)) == ("fail", diagnosis)


def test_assert_pca_takes_conventions_and_explains():
    X = np.random.default_rng(1).normal(size=(20, 3))
    w, V = svd(X, 3)
    assert min(assert_pca(X, w * 19 / 20, V.T, preset="princomp").correct_digits) > 13
    assert_pca(X.astype("f4"), *svd(X.astype("f4"), 2))
    assert_pca(X, w * 1.001, rtol=0.01)
    with pytest.raises(AssertionError, match="divisor: variances are divided by n"):
        assert_pca(X, eigenvalues=w * 19 / 20, components=V)
    with pytest.raises(AssertionError, match="scale-divisor"):
        assert_pca(X, *svd(X / X.std(axis=0), 3), scale=True)
    with pytest.raises(AssertionError, match="sign"):
        assert_pca(CROSS, [8 / 3], [[-1, 0]], sign="largest")
    with pytest.raises(AssertionError, match="neither"):
        assert_pca(X)


def test_the_tolerance_is_the_documented_one():
    n, p, u, largest = 4, 2, 2.0**-53, 8 / 3
    drift = (n / 2 + 2) * u * (1e24 + 10 / 3) ** 0.5
    bound = (n + 4 * p + 256) * u * largest + n / (n - 1) * drift**2
    rows = [[x + 1e12, y] for x, y in CROSS]
    assert assert_pca(rows, [largest + 0.99 * bound]).error_over_tolerance == pytest.approx(0.99)
    assert_pca(CROSS, [largest * (1 + 266 * u)], [[1 + 996 * u, 0]])
    for answer in ({"eigenvalues": [largest * (1 + 270 * u)]}, {"components": [[1 + 1004 * u, 0]]}):
        with pytest.raises(AssertionError):
            assert_pca(CROSS, **answer)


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


@settings(max_examples=300)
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


@pytest.mark.parametrize("name", ["numpy", "numpy-eigh"])
def test_sound_methods_pass_everything(name, cli):
    status, found = run_adapter(cli, name, "--features", "--dtype", "all")
    assert status == 0
    assert {case["verdict"] for case in found.values()} == {"pass"}


@pytest.mark.parametrize("name", ADAPTERS)
def test_each_adapter_declares_its_conventions_rightly(name, cli):
    _, found = run_adapter(cli, name, "--features", "--only", "textbook/mixed-10-two,scale/10x2")
    assert found["textbook/mixed-10-two"]["verdict"] == "pass"
    # ARPACK cannot find every component.
    assert found["scale/10x2"]["verdict"] == ("refused" if name == "sklearn-arpack" else "pass")


@pytest.mark.parametrize(
    ("name", "case", "diagnosis"),
    [
        ("sklearn", "offset/1e9", "cancellation"),
        ("statsmodels", "scale/constant-0.1", "invented-variance"),
    ],
)
def test_real_faults_are_found(name, case, diagnosis, cli):
    assert run_adapter(cli, name, "--features", "--only", case)[1][case]["diagnosis"] == [diagnosis]
