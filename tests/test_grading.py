"""The grader must pass what is right, and fail what is wrong for the right reason."""

import json
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from refpca.conformance.adapters.plain_numpy import analyse
from tables import CROSS

import refpca
from refpca.checking.cases import FEATURES
from refpca.checking.conventions import Conventions
from refpca.checking.judging import judge_case
from refpca.testing import assert_case, assert_pca, cases

SMALL = [case for case in cases() if case.cells < 2000]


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
    "swapped": (lambda X, w, V: {"components": V[::-1]}, ["unpaired"]),
    "scores of raw rows": (lambda X, w, V: {"scores": X @ V.T}, ["scores-not-centred"]),
    "complex": (lambda X, w, V: {"eigenvalues": w + 1e-3j}, []),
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


def test_a_general_eigensolver_and_a_mistyped_option():
    assert assert_pca(CROSS, np.array([8 / 3, 2 / 3], complex)).verdict == "pass"
    with pytest.raises(TypeError, match=r"no option 'keep'.* is k"):
        assert_pca(CROSS, [8 / 3], keep=1)


def test_noise_in_a_constant_table_is_not_read_as_singular_values():
    (case,) = cases("constant/only")
    verdict = judge_case(case, {"eigenvalues": [2.3e-18], "components": [[1]]}, Conventions())
    assert (verdict.verdict, list(verdict.findings)) == ("fail", ["cancellation"])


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


@pytest.mark.parametrize("name", ["whiten/2^-60", "whiten/2^60"])
def test_whitened_scores_are_held_as_tightly_in_any_unit(name):
    (case,) = cases(name, features=FEATURES)
    reply = analyse(json.loads(case.request()), "svd")
    assert judge_case(case, reply, Conventions()).verdict == "pass"
    reply["scores"] = np.array(reply["scores"]) * (1 + 1e-8)
    assert judge_case(case, reply, Conventions()).verdict == "fail"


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


@pytest.mark.parametrize(
    ("part", "allowed"),
    [("singular_values", 268), ("explained_variance_ratio", 3 * 268), ("mean", 8), ("scores", 0)],
)
def test_each_part_fails_just_beyond_its_tolerance(part, allowed):
    u, largest, trace = Fraction(1, 2**53), Fraction(16, 3), Fraction(20, 3)
    rows = [[2, 1], [2, -1], [-2, 1], [-2, -1]]
    drift = 4 * u * Fraction(float(trace) ** 0.5)

    def answer(share):
        error = share * allowed * u
        return {
            "singular_values": [Fraction(4) * (1 + error / 2)],
            "explained_variance_ratio": [largest * (1 - error) / trace],
            "mean": [0, error * 1],
            "scores": [[x + share * (2 * drift + 268 * u * 4)] for x, _ in rows],
        }[part]

    assert_pca(rows, [largest], [[1, 0]], **{part: answer(Fraction(99, 100))})
    with pytest.raises(AssertionError):
        assert_pca(rows, [largest], [[1, 0]], **{part: answer(Fraction(101, 100))})


@pytest.mark.parametrize(
    "parts",
    [
        {"components": [[1, 0]]},
        {"components": [[1, 0, 0], [0, 1, 0]]},
        {"components": [[1, 0], [0, 1], [0, 1]]},
        {"eigenvalues": [Fraction(8, 3), Fraction(2, 3), 0, 0, 0]},
        {"mean": [0]},
        {"scores": CROSS[:3]},
        {"scores": [[*row, 9] for row in CROSS[:2]] + [[0, 1, 9], [0, 9, 9]]},
        {"components": None, "scores": CROSS[::-1]},
        {"whiten": True},
        {"whiten": True, "scores": CROSS},
        {"explained_variance_ratio": [80, 20]},
    ],
    ids=str,
)
def test_incomplete_answers_fail(parts):
    right = {"eigenvalues": [Fraction(8, 3), Fraction(2, 3)], "components": [[1, 0], [0, 1]]}
    assert_pca(CROSS, **right, scores=CROSS)
    with pytest.raises(AssertionError):
        assert_pca(CROSS, **{**right, **parts})


def test_an_exact_zero_leaves_no_tolerance_and_null_axes_may_be_padded():
    assert_pca([[1, 1], [-1, -1]], [4, 0], [[0.5**0.5] * 2, [0, 0]])
    for parts in ({"eigenvalues": [1e-300]}, {"eigenvalues": [0], "explained_variance_ratio": [7]}):
        with pytest.raises(AssertionError):
            assert_pca([[0], [0]], **parts)


@pytest.mark.parametrize(
    "case", cases("whiten", "retention", "weights", features=FEATURES), ids=str
)
def test_optional_features_pass_when_right_and_not_when_scaled(case):
    request = json.loads(case.request())
    try:
        reply = analyse(request, "svd")
    except ValueError:  # a null axis, which must not be given a variance
        reply = analyse({**request, "whiten": False}, "svd")
        scores = np.array(reply["scores"])
        assert judge_case(
            case, {**reply, "scores": scores / scores.std(axis=0, ddof=1)}, Conventions()
        ).is_bad
        return
    assert not judge_case(case, reply, Conventions()).is_bad
    if reply["eigenvalues"]:
        for scores in (np.array(reply["scores"]) * 1.02, -np.array(reply["scores"])):
            assert judge_case(case, {**reply, "scores": scores}, Conventions()).is_bad


def test_one_wrong_score_among_many_is_found():
    X = np.array([[-1.0], [1.0]] * 20_001)
    scores = X.copy()
    scores[1] += 1e-6
    with pytest.raises(AssertionError, match="scores off"):
        assert_pca(X, components=[[1]], scores=scores)


def test_whitened_scores_get_no_more_slack_than_rounding_explains():
    right = np.array(CROSS) / np.sqrt([8 / 3, 2 / 3])
    assert_pca(CROSS, components=np.eye(2), scores=right, whiten=True)
    with pytest.raises(AssertionError):
        assert_pca(CROSS, components=np.eye(2), scores=right * (1 + 1e-9), whiten=True)


def test_signs_follow_the_rule_that_is_asked_for():
    rows = [[-3, 4], [3, -4]]
    for rule, axis in (("largest", [-0.6, 0.8]), ("first", [0.6, -0.8]), ("sum", [-0.6, 0.8])):
        assert_pca(rows, components=[axis], sign=rule)
        with pytest.raises(AssertionError):
            assert_pca(rows, components=[np.negative(axis)], sign=rule)


@pytest.mark.parametrize(
    ("name", "notes"),
    [
        ("textbook/cross", []),
        ("ties/2211-cut", ["tie"]),
        ("offset/1e15", ["weak"]),
        ("retention/share-at", ["threshold"]),
        ("retention/share-below", []),
    ],
)
def test_a_pass_says_what_limits_it(name, notes):
    (case,) = cases(name, features=FEATURES)
    verdict = judge_case(case, analyse(json.loads(case.request()), "svd"), Conventions())
    assert [note.partition(":")[0] for note in verdict.notes] == notes


@pytest.mark.parametrize("steps", [1, 3, 10])
def test_a_solver_that_centres_first_is_not_blamed_for_cancellation(steps):
    for case in cases("switches/*x[15]0-1e9"):
        X = np.array(case.data)
        C = np.cov(X.T)
        basis = np.random.default_rng(0).normal(size=(len(C), case.k))
        for _ in range(steps):
            basis = np.linalg.qr(C @ basis)[0]
        w, turn = np.linalg.eigh(basis.T @ C @ basis)
        reply = {"eigenvalues": w[::-1], "components": (basis @ turn).T[::-1]}
        verdict = judge_case(case, reply, Conventions())
        assert (verdict.verdict, verdict.findings) == ("fail", {})


def test_shares_of_no_variance_are_undefined_or_zero():
    flat = [[1, 2]] * 3
    for shares in ([np.nan, np.nan], [None, None], [0, 0]):
        assert_pca(flat, [0, 0], explained_variance_ratio=shares)
    for shares in ([0.9, 0.9], [0.5, 0.5]):
        with pytest.raises(AssertionError):
            assert_pca(flat, [0, 0], explained_variance_ratio=shares)
    with pytest.raises(AssertionError):
        assert_pca(CROSS, [8 / 3, 2 / 3], explained_variance_ratio=[np.nan, np.nan])


def test_an_unknown_key_is_reported():
    (case,) = cases("textbook/cross")
    reply = dict(zip(KEYS, svd(case.data, case.k), strict=True))
    assert "not graded: socres" in repr(judge_case(case, {**reply, "socres": []}, Conventions()))
