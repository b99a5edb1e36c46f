"""Grading beyond a whole PCA in doubles: eigh, SVD, precisions, partial answers and models."""

import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from mpmath import mp
from refpca.conformance.adapters import mp_math
from refpca.conformance.adapters.plain_numpy import analyse, held
from sklearn.decomposition import PCA
from tables import CROSS, random_rows

import refpca
from refpca.checking.conventions import Conventions
from refpca.checking.judging import judge_case
from refpca.testing import assert_case, assert_eigh, assert_estimator, assert_pca, assert_svd, cases

A = np.array([[2.0, 1, -3], [1, -8, 4], [-3, 4, 1]])
X = np.array(random_rows(7, 3, size=9), float) + 5
U = Fraction(1, 2**53)


def failure(check, *arguments, **options):
    with pytest.raises(AssertionError) as caught:
        check(*arguments, **options)
    return str(caught.value)


def request_of(case):
    return json.loads(case.request())


@pytest.mark.parametrize("problem", ["eigh", "svd"])
@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "bfloat16"])
def test_lapack_passes_every_decomposition(problem, dtype):
    for case in cases(problem=problem, dtype=dtype):
        assert assert_case(case, **analyse(request_of(case), "svd")).error_over_tolerance < 0.5


def test_faults_of_an_eigensolver_are_named():
    w, v = np.linalg.eigh(A)
    assert_eigh(A, w, v, preset="numpy-eigh")
    assert_eigh(A, w[:0:-1], v.T[:0:-1], k=2)
    text = failure(assert_eigh, A, w, v)
    assert "transposed" in text and "ascending" in text
    assert "absolute-values" in failure(assert_eigh, A, np.linalg.svd(A)[1])
    order = np.argsort(-abs(w))
    assert "unsorted" in failure(assert_eigh, A, w[order], v.T[order])
    assert "single-precision" in failure(assert_eigh, A, w[::-1].astype("f4"))
    assert "residuals" in failure(assert_eigh, A, w[::-1], v.T)
    assert "orthonormality" in failure(assert_eigh, np.eye(2), [1, 1], [[1, 0], [1, 0]])
    assert "3 are owed" in failure(assert_eigh, A, w[:0:-1], k=3)
    assert "neither" in failure(assert_eigh, A)
    assert "signs" in failure(assert_eigh, [[2]], [2], [[-1]], sign="first")
    with pytest.raises(refpca.InputError, match="not symmetric"):
        assert_eigh([[1, 2], [3, 4]], [5, 0])


def test_faults_of_an_svd_are_named():
    u, s, vt = np.linalg.svd(X, full_matrices=False)
    assert_svd(X, u, s, vt)
    assert_svd(X, u=u[:, :2])
    assert_svd(X, vt=vt)
    assert "transposed" in failure(assert_svd, X, u, s, vt.T)
    assert "not-thin" in failure(assert_svd, X, *np.linalg.svd(X))
    assert "residuals" in failure(assert_svd, X, u * [1, -1, 1], s, vt)
    assert "residuals" in failure(assert_svd, X, vt=vt[::-1])
    assert "residuals" in failure(assert_svd, X, u=u[:, ::-1])
    assert "negative" in failure(assert_svd, [[1, 0], [0, 0]], singular_values=[1, -1e-20])
    assert "orthonormality of u" in failure(
        assert_svd, [[1, 0], [0, 0]], [[1, 0], [0, 0]], [1, 0], np.eye(2)
    )
    for case in cases("svd/lauchli-2^-30", "svd/lauchli-wide", "svd/hilbert-10", problem="svd"):
        M = np.array(case.data)
        squared = np.sqrt(abs(np.linalg.eigvalsh(min(M.T @ M, M @ M.T, key=len))))[::-1]
        assert "squared" in failure(assert_svd, M, singular_values=sorted(squared)[::-1])


def test_the_tolerance_of_a_decomposition_is_the_documented_one():
    for share, passes in ((Fraction(99, 100), True), (Fraction(101, 100), False)):
        error = share * (2 + 4 * 2 + 256) * U * 4  # the norm is that of the negative eigenvalue
        for check, answer in (
            (assert_eigh, {"eigenvalues": [1 + error, -4]}),
            (assert_svd, {"singular_values": [4, 1 + error]}),
            (assert_eigh, {"eigenvectors": [[1, error / 5]]}),
        ):
            assert (
                check([[1, 0], [0, -4]], **answer)
                if passes
                else failure(check, [[1, 0], [0, -4]], **answer)
            )


def test_min_digits_is_a_gate():
    graded = [[1, 0], [0, 1e-20]]
    assert_eigh(graded, [1, 1.001e-20], min_digits=2)
    assert "too few correct digits" in failure(assert_eigh, graded, [1, 1.001e-20], min_digits=4)
    rows = [[1, 0], [-1, 0], [0, 2**-40], [0, -(2**-40)]]
    assert_pca(rows, [2 / 3], k=2)
    assert "too few" in failure(assert_pca, rows, [2 / 3], k=2, min_digits=3)
    with pytest.raises(refpca.InputError, match="precision=172"):
        assert_pca(rows, [2 / 3], min_digits=50)


@pytest.mark.parametrize(
    ("problem", "only"), [("pca", "real/iris"), ("eigh", "eigh/random-5"), ("svd", "svd/5x5")]
)
@pytest.mark.parametrize("bits", [64, 166, 1000])
def test_a_leak_through_doubles_fails_at_any_precision(problem, only, bits):
    (case,) = cases(only, problem=problem, precision=bits)
    with mp.workprec(53):
        assert not judge_case(case, mp_math.analyse(request_of(case)), Conventions()).is_bad
        leaky = mp_math.analyse({**request_of(case), "precision": 53})
    assert list(judge_case(case, leaky, Conventions()).findings) == ["double-precision"]


def test_input_that_passes_through_a_double_fails():
    for case in cases("longdouble", precision=166):
        request = request_of(case)
        with mp.workprec(53):
            assert_case(case, **mp_math.analyse(request))
            rounded = [list(map(float, row)) for row in request["data"]]
            assert failure(assert_case, case, **mp_math.analyse({**request, "data": rounded}))


def test_an_array_is_graded_in_its_own_type():
    half = X.astype("f2")
    values = np.linalg.eigvalsh(np.cov(X.T))[::-1]
    assert assert_pca(half, values.astype("f2")).arithmetic.bits == 11
    assert failure(assert_pca, half, values * 1.02)
    assert assert_pca(X, held(values, "bfloat16"), dtype="bfloat16").arithmetic.bits == 8
    assert "divisor" in failure(assert_pca, X, values * 6 / 7, dtype="bfloat16")


def test_a_sum_in_half_precision_fails():
    (case,) = cases("float16/3000-rows", dtype="float16")
    rows = np.array(case.data, "f2")
    with np.errstate(over="ignore"):
        mean = sum(rows / np.float16(len(rows)))
    assert "mean" in failure(
        assert_case, case, **{**analyse(request_of(case), "svd"), "mean": mean}
    )


def test_verify_says_its_precision_and_can_grade_decimal_text(cli, examples, write):
    data = examples / "usarrests.csv"
    right = json.loads(cli("fit", data, "--digits", 50, "--format", "json").out)
    cut = {"eigenvalues": [x[:17].ljust(len(x), "0") for x in right["eigenvalues"]]}
    right, cut = write(json.dumps(right), "right.json"), write(json.dumps(cut), "cut.json")
    text = " ".join(cli("verify", data, cut).out.split())
    assert "PASS" in text and "at 53 bits" in text and "--precision 166" in text
    assert cli("verify", data, cut, "--precision", 166).status == 1
    assert cli("verify", data, right, "--precision", 166, "--min-digits", 49).status == 0
    assert cli("verify", data, right, "--min-digits", 49).status == 2


def test_a_solver_may_round_decimal_text_as_it_reads_it():
    rows = [[f"1000000.{x}", f"0.{y}"] for x, y in ((1, 3), (7, 1), (3, 9), (9, 7))]
    with mp.workprec(53):
        reply = mp_math.analyse({"data": rows, "dtype": "float64", "k": 2, "precision": 100})
    assert_pca(rows, **reply, precision=100)
    assert failure(assert_pca, rows, **reply, precision=130)


@pytest.mark.parametrize(
    "case",
    cases(
        "textbook",
        "ties/*-cut",
        "offset/1e9",
        "weights/zeros-6",
        "whiten/iris*",
        features=["scale", "whiten", "weights"],
    ),
    ids=str,
)
def test_partial_answers(case):
    whole = analyse(request_of(case), "svd")
    scores = np.array(whole["scores"])
    assert_case(case, scores=scores)
    assert failure(assert_case, case, scores=scores * (1 + 1e-3))
    assert failure(assert_case, case, scores=scores + 1e-3)
    if len(set(map(tuple, abs(scores).round(6)))) > 4:
        assert failure(assert_case, case, scores=scores[[1, 2, 0, *range(3, len(scores))]])
    if "whiten" not in case.options:
        parts = {key: whole[key] for key in ("components", "explained_variance_ratio")}
        assert assert_case(case, **parts).correct_digits[0] > 5
        assert "no eigenvalues" in failure(assert_case, case, components=whole["components"])
        assert "no components" in failure(assert_case, case, whole["eigenvalues"])


def test_scores_alone_must_be_uncorrelated_and_complete():
    square = [[1, 0], [-1, 0], [0, 1], [0, -1]]
    assert "covariance of scores" in failure(assert_pca, square, scores=[[x, x] for x, _ in square])
    assert "only 1" in failure(assert_pca, CROSS, scores=[[x] for x, _ in CROSS], k=2)


def test_small_components_and_padding_are_not_overlooked():
    far = (np.random.default_rng(0).normal(size=(1000, 2)) * [3, 1] + 1e5).astype("f4")
    assert "lost variance" in failure(assert_pca, far, [0, 0])
    graded = (np.random.default_rng(0).normal(size=(200, 3)) * [300, 1, 0.5]).astype("f4")
    white = PCA(whiten=True, svd_solver="full").fit_transform(graded)
    assert_pca(graded, scores=white, whiten=True)
    assert "correlation" in failure(assert_pca, graded, scores=white[:, [0, 1, 1]], whiten=True)
    flat = [[*row, 0] for row in CROSS]
    assert_pca(flat, components=np.diag([1, 1, 0]), scores=flat)
    assert "padding" in failure(
        assert_pca, flat, components=np.diag([1, 1, 0]), scores=[[*row, 1e-6] for row in CROSS]
    )
    noise = assert_pca([[0.1]] * 3, components=[[1]], explained_variance_ratio=[1])
    assert not noise.has_note("precision")


def test_a_negative_variance_is_noted():
    verdict = assert_pca([[1, 1], [-1, -1]], [4, -1e-17])
    assert [note.partition(":")[0] for note in verdict.notes] == ["negative"]


class OwnMean(PCA):
    def transform(self, X):
        return super().transform(X - X.mean(axis=0) + self.mean_)


class NoMean(PCA):
    def inverse_transform(self, X):
        return super().inverse_transform(X) - self.mean_


class StaysWhite(PCA):
    def inverse_transform(self, X):
        return X @ self.components_ + self.mean_


class Restless(PCA):
    calls = iter(range(10**6))

    def fit_transform(self, X):
        self.fit(X)
        self.components_ *= (-1) ** next(Restless.calls)
        return self.transform(X)


def test_estimators_are_graded_as_models():
    assert assert_estimator(PCA()).ok
    assert assert_estimator(PCA(1, svd_solver="arpack", random_state=0), data=X).ok
    assert assert_estimator(refpca.PCA(), "model/moved-two*").ok
    assert "cancellation" in failure(assert_estimator, PCA(), "offset/1e9")
    for faulty, code in (
        (OwnMean, "own-mean"),
        (NoMean, "mean-not-restored"),
        (StaysWhite, "whitening-not-undone"),
        (Restless, "not-repeatable"),
    ):
        assert code in failure(assert_estimator, faulty(), "model/moved*")
    assert_pca(X, PCA(2, whiten=True).fit(X), new_rows=X[:2] * 3)
    assert "own-mean" in failure(assert_pca, X, OwnMean().fit(X), new_rows=X[:2] * 3)


def test_verify_takes_answers_as_people_save_them(cli, write, tmp_path):
    frame, model = pd.DataFrame(X, columns=["a", "b", "c"]), PCA().fit(X)
    data, names = write(frame.to_csv(index=False)), ["PC1", "PC2", "PC3"]
    values = pd.Series(model.explained_variance_, [1, 2, 3])
    rotation = pd.DataFrame(model.components_.T, frame.columns, names)
    np.savez(
        tmp_path / "a.npz",
        components_=model.components_,
        explained_variance=model.explained_variance_,
    )
    np.savetxt(tmp_path / "w.csv", model.explained_variance_)
    np.save(tmp_path / "v.npy", model.components_)
    for answer in (
        [tmp_path / "a.npz"],
        [f"eigenvalues={write(values.to_csv(index=False), 'pw.csv')}"],
        [f"eigenvalues={write(values.to_csv(quoting=2, header=['x']), 'rw.csv')}"],
        [f"components={write(pd.DataFrame(model.components_).to_csv(index=False), 'pv.csv')}"],
        [f"components={write(pd.DataFrame(model.components_).to_csv(), 'pvi.csv')}"],
        [f"eigenvalues={tmp_path / 'w.csv'}", f"components={tmp_path / 'v.npy'}"],
        [write(rotation.iloc[::-1].to_csv(), "rotation.csv")],
        [write(rotation.to_csv(), "r.csv"), "--preset=prcomp"],
        [write(rotation.T[["c", "a", "b"]].to_csv(), "rows.csv")],
        [write(pd.DataFrame(model.transform(X), columns=names).to_csv(index=False), "scores.csv")],
        [write(cli("fit", data, "--format", "csv").out, "fit.csv")],
    ):
        assert cli("verify", data, *answer).status == 0, answer
        assert cli("verify", data, *answer, "--scale").status == 1, answer
    assert "name the part" in cli("verify", data, tmp_path / "w.csv").err
    assert "never opened" in cli("verify", data, write("", "model.pkl")).err
    assert "second time" in cli("verify", data, tmp_path / "a.npz", tmp_path / "fit.csv").err


@pytest.mark.parametrize("problem", ["eigh", "svd"])
@pytest.mark.parametrize("form", ["json", "csv"])
def test_verify_grades_decompositions(problem, form, cli, write):
    data = write("\n".join(",".join(map(str, row)) for row in A))
    answer = write(cli(problem, data, "--format", form).out, f"answer.{form}")
    assert cli("verify", data, answer, "--problem", problem, "--precision", 90).status == 0
    assert cli("verify", data, answer, "--problem", problem, "--precision", 166).status == 1
