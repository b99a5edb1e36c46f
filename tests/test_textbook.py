import json
import shutil
import subprocess
from decimal import Context, Decimal
from fractions import Fraction as F
from itertools import pairwise

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from tables import CROSS, ISO, orthogonal, random_rows, small_tables, with_axes, with_spectrum

import refpca
from refpca import formulas as f
from refpca import textbook

METHODS = ["lagrange", "deflation", "als"]


def frame(p, k, seed):
    return f.matrix(orthogonal(p, seed)[:k]).T


@given(small_tables(), st.data())
def test_identities_hold_exactly(rows, data):
    X = f.matrix(rows)
    n, p = X.shape
    V = frame(p, data.draw(st.integers(1, p)), data.draw(st.integers(0, 9)))
    C, a = f.covariance(X), frame(p, 1, 3)
    assert f.explained_variance(X, V) + f.residual_variance(X, V) == C.trace()
    assert f.explained_variance(X, V) == f.variance_along(C, V)
    assert f.directional_variance(X, a) == f.rayleigh_quotient(C, a * 3)
    assert f.covariance(f.scores(X, V)) == V.T @ C @ V
    assert f.mean_pairwise_distance(X) == f.total(f.pairwise_distances(X)) / (n * (n - 1))
    assert (
        f.fit_error(X, f.mean(X), V) == f.centroid_distortion(X, V) == f.pair_distortion(X, V) / n
    )
    assert f.pair_weighted_covariance(X, X.ones(n, n)) == C * (n * (n - 1))
    assert f.weighted_covariance(X, [1] * n) == f.covariance(X, ddof=0)
    assert f.inertia_tensor(X) == (X.eye(p) * C.trace() - C) * (n - 1)
    assert sympy.Matrix(C.rows) == f.covariance(sympy.Matrix(rows))


@given(small_tables(), st.data())
def test_the_engine_agrees_with_the_formulas(rows, data):
    fit = refpca.pca(rows, 40, keep=data.draw(st.integers(1, len(rows[0]))))
    V, kept, close = f.matrix(fit.text.loadings), f.matrix(fit.text.eigenvalues), F(1, 10**35)
    assert abs(f.residual_variance(rows, V) + f.total(kept) - fit.total_variance) < close
    assert f.squared_norm(f.covariance(rows) @ V - V @ f.diag(kept)) < close**2
    assert f.squared_norm(f.scores(rows, V) - f.matrix(fit.text.transform(rows))) < close**2
    assert f.squared_norm(f.residuals(rows, V) - f.matrix(fit.text.residuals(rows))) < close**2


@pytest.mark.parametrize("nudge", [-1, 0, 1])
def test_rules_at_and_beside_a_tie(nudge):
    tiny = F(nudge, 10**90)
    assert f.kaiser_rule([3, 2 + tiny, 1 - tiny]) == 1 + (nudge > 0)
    assert f.broken_stick_rule([12, 5 + tiny, 1 - tiny]) == 1 + (nudge > 0)
    assert f.threshold_rule([5, 3 + tiny, 1, 1 - tiny], "0.8") == 2 + (nudge < 0)


def test_each_algorithm_finds_known_axes_and_keeps_its_history():
    rows = with_axes([9, 3, 1])
    for found, values, direction in [
        (textbook.lagrange_components(f.covariance(rows), 60), [F(162, 5), F(18, 5), F(2, 5)], 1),
        (textbook.best_fit_manifolds(rows, 60), [162, 18, 2], -1),
        (textbook.alternating_svd(rows, 60), None, -1),
    ]:
        for k, (component, axis) in enumerate(zip(found, orthogonal(3), strict=True)):
            entries = list(map(F, component.axis.entries))
            sign = 1 if f.dot(entries, axis) > 0 else -1
            assert max(abs(sign * x - y) for x, y in zip(entries, axis, strict=True)) < 1e-60
            assert abs(F(component.value) - values[k]) < 1e-59 if values else component.converged
            objectives = [F(step.objective) for step in component.history]
            assert all(direction * (b - a) > -1e-130 for a, b in pairwise(objectives))
    assert textbook.alternating_svd(rows, 10, seed=4) == textbook.alternating_svd(rows, 10, seed=4)
    assert not textbook.alternating_svd(with_axes([1000, 999]), max_steps=5)[0].converged


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "rows",
    [
        random_rows(9, 4),
        random_rows(3, 6),
        ISO,
        [[1, 2]] * 2,
        with_axes([1, 1 + F(1, 10**40), F(1, 10**30)]),
        with_axes([1000, 999]),
    ],
)
def test_every_method_prints_the_same(method, rows):
    assert refpca.pca(rows, 40, method=method).to_json() == refpca.pca(rows, 40).to_json()


@pytest.mark.parametrize("method", METHODS)
def test_methods_cope_with_negative_eigenvalues_and_say_when_they_stall(method):
    matrix = with_spectrum([2, 1, -2])
    assert refpca.pca_from_covariance(matrix, method=method) == refpca.pca_from_covariance(matrix)
    assert "not converged" in refpca.pca(with_axes([10000, 9999]), method=method).notices[0]


def same_axes(fit, matrix):
    other = refpca.pca_from_covariance(matrix, fit.digits, keep=fit.n_components)
    return (fit.eigenvalues, fit.components) == (other.eigenvalues, other.components)


@given(small_tables(), st.data())
def test_pair_weights_match_the_formula(rows, data):
    n = len(rows)
    labels = data.draw(st.lists(st.sampled_from("abc"), min_size=n, max_size=n))
    weights = f.class_weights([[int(a != b) for a in labels] for b in labels], "1/2", 3)
    by_rule = refpca.pca(rows, pair_weights=refpca.ClassWeights(labels, "1/2", 3))
    assert same_axes(by_rule, f.pair_weighted_covariance(rows, weights).rows)
    assert by_rule == refpca.pca(rows, pair_weights=weights.rows)
    assert refpca.pca(rows, pair_weights=[[1] * n] * n).components == refpca.pca(rows).components


@pytest.mark.parametrize("digits", [1, 2, 25])
@pytest.mark.parametrize("scale", [False, ["0.003", 7]])
def test_robust_weights_are_rounded_reciprocal_distances(digits, scale):

    rows = [*random_rows(30, 2, size=9), [0, 0], [0, 4], [0, 4], [4000, 0], ["0.008", 0]]
    X = f.standardize(rows, scale or [1, 1])
    fine = Context(99)

    def weight(square):
        return (
            Context(digits).plus(fine.sqrt(fine.divide(square.denominator, square.numerator)))
            if square
            else 0
        )

    weights = f.matrix(f.pairwise_distances(X).applyfunc(weight))
    fit = refpca.pca(rows, scale=scale, pair_weights=refpca.RobustWeights(digits))
    assert same_axes(fit, f.pair_weighted_covariance(X, weights).rows)


def test_bad_pair_weights_are_refused():
    for weights, message in [
        ([[0, 1], [1, 0]], "4 x 4"),
        ([[-1] * 4] * 4, "negative"),
        ([[i] * 4 for i in range(4)], "not symmetric"),
        (refpca.ClassWeights(["a", None, "b", "b"]), "no class"),
    ]:
        with pytest.raises(refpca.InputError, match=message):
            refpca.pca(CROSS, pair_weights=weights)


def test_gaps_in_a_low_rank_table_are_recovered():
    full = (f.matrix(random_rows(12, 2, 1, 9)) @ f.matrix(random_rows(2, 6, 2, 9))).applyfunc(
        lambda x: x + 5
    )
    rows = [
        [None if (i + 2 * j) % 9 == 0 else x for j, x in enumerate(r)]
        for i, r in enumerate(full.rows)
    ]
    fit = refpca.pca_with_gaps(rows, 20)
    assert fit.converged and isinstance(fit, refpca.UncertifiedFit) and "Not certified" in repr(fit)
    assert f.squared_norm(f.matrix(fit.fitted) - full) < 1e-32


def test_without_gaps_the_alternating_fit_is_pca():
    rows = random_rows(8, 3)
    fit, exact = (
        refpca.pca_with_gaps(rows, 15, scale=True),
        refpca.pca(rows, 15, scale=True, keep=2),
    )
    assert (fit.eigenvalues, fit.components) == (
        exact.decimals.eigenvalues,
        exact.decimals.components,
    )
    weighted = refpca.pca_with_gaps(
        rows, 15, keep=1, cell_weights=[[1, 2, 3 + i] for i in range(8)]
    )
    assert weighted.converged and weighted.stationarity < 1e-15
    assert not refpca.pca_with_gaps([*rows, [None, 1, 2]], max_steps=2).converged


def test_an_orthogonal_tensor_is_taken_apart():
    axes = orthogonal(3)
    tensor = [
        [
            [
                [
                    sum(w * v[i] * v[j] * v[k] * v[m] for w, v in zip((7, 2), axes, strict=False))
                    for m in range(3)
                ]
                for k in range(3)
            ]
            for j in range(3)
        ]
        for i in range(3)
    ]
    fit = refpca.tensor_pca(tensor, 20, keep=5, center=False)
    assert sorted(fit.weights) == [2, 7]
    assert fit.converged and fit.stationarity < 1e-20 and fit.objective < 1e-40


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize(
    "rows",
    [
        CROSS,
        ISO,
        random_rows(5, 2, 1, 5),
        random_rows(6, 3, 1, 5),
        random_rows(3, 4, 2, 5),
        [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    ],
)
def test_closed_forms_evaluate_to_the_certified_digits(rows, scale):
    fit = refpca.pca(rows, 25, scale=scale, keep=len(rows[0]))
    forms = fit.exact()
    values = {sympy.Symbol(f"lambda_{k}"): v.evalf(120) for k, v in enumerate(forms.eigenvalues, 1)}
    for value, printed in zip(forms.eigenvalues, fit.text.eigenvalues, strict=True):
        assert abs(value.evalf(40) - sympy.Rational(printed)) < 1e-22
    for row, printed in zip(forms.components, fit.text.components, strict=True):
        for entry, text in zip(row, printed, strict=True):
            assert abs(entry.subs(values).evalf(40) - sympy.Rational(text)) < 1e-25


def test_closed_forms_on_the_command_line(cli, write):
    run = cli("fit", write("2,1\n1,1\n"), "--covariance", "--exact", "--format", "json")
    assert json.loads(run.out)["exact"]["eigenvalues"][0]["closed_form"] == "sqrt(5)/2 + 3/2"
    wide = write("\n".join(",".join(map(str, row)) for row in random_rows(12, 9)))
    assert "limited to 8" in cli("fit", wide, "--exact").err


@pytest.mark.parametrize(
    "options",
    [
        ["--scale"],
        ["--no-center", "--keep", 4],
        ["--weights", 4, "--keep", 0],
        ["--accuracy", "1,2,3,0.5"],
    ],
)
def test_both_sides_of_the_residual_identity_agree(options, cli, examples):
    run = cli("explain", examples / "usarrests.csv", "--digits", 30, "--format", "json", *options)
    (sides,) = (
        s["rows"] for s in json.loads(run.out)["steps"] if s.get("header") == ["side", "value"]
    )
    assert sides[0][1] == sides[1][1]


def test_explain_shows_small_variances_beside_large_ones():
    rows = [[250000, 3, 1], [480000, 4, 2], [910000, 6, 3], [330000, 2, 1]]
    tables = [step["rows"] for step in refpca.explain(rows).to_dict()["steps"] if "rows" in step]
    covariance, deflated = (
        np.array([row[1:] for row in table], float) for table in tables if table[0][0] == "x1"
    )
    assert np.allclose(covariance, np.cov(rows, rowvar=False), rtol=1e-7, atol=0)
    second = refpca.pca(rows).to_numpy("eigenvalues")[1]
    assert np.isclose(np.linalg.eigvalsh(deflated)[-1], second, rtol=1e-6)


def test_explain_abbreviates_and_copes_with_degenerate_tables():
    assert len(repr(refpca.explain(random_rows(5, 40))).splitlines()) < 160
    assert "undefined" in repr(refpca.explain([[1, 2], [1, 2]]))
    assert "x**2 - 10*x/3 + 16/9" in repr(refpca.explain(CROSS))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("command", [["explain"], ["fit", "--exact", "--scores", "--digits", 200]])
def test_latex_compiles(command, cli, write, tmp_path):
    path = write('n,a_%$#&,"\\x{~^}é",[中]\n*r,1,2,4\n[s,3,1,1\nt,2,7,5\nu,0,0,1\n')
    assert (
        cli(command[0], path, *command[1:], "--format", "latex", "-o", tmp_path / "x.tex").status
        == 0
    )
    compiled = subprocess.run(
        ["pdflatex", "-halt-on-error", "x.tex"],
        cwd=tmp_path,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert compiled.returncode == 0, compiled.stdout[-600:]


def test_variants_on_the_command_line(cli, examples, write):
    def fit(path, *options):
        run = cli("fit", path, "--digits", 8, "--format", "json", *options)
        assert run.status == 0, run.err
        return json.loads(run.out)

    air, iris = examples / "airquality.csv", examples / "iris.csv"
    assert all(mode in cli("fit", air).err for mode in ("--missing drop", "--missing iterate"))
    assert fit(air, "--missing", "drop")["notices"] == ["dropped 42 rows with missing values"]
    gaps = fit(air, "--missing", "iterate", "--scale", "--keep", 1)
    assert (gaps["certified"], gaps["converged"], len(gaps["scores"])) == (False, True, 153)
    plain = fit(iris)
    assert (
        fit(iris, "--classes", "Species", "--class-weights", "1,1")["components"]
        == plain["components"]
    )
    assert fit(iris, "--tolerance", "2,2,2,2")["components"] == plain["components"]
    assert Decimal(fit(iris, "--robust")["components"][0][2]) > Decimal("0.8")
    assert fit(iris, "--tensor", "2,2", "--keep", 2)["shape"] == [150, 2, 2]
    table, ones = write("a,b\n1,2\n3,1\n0,0\n"), write("1,1,1\n" * 3, "e.csv")
    assert fit(table, "--pair-weights", ones)["components"] == fit(table)["components"]
    assert (
        fit(table, "--cell-weights", write("1,1\n" * 3, "w.csv"))["eigenvalues"]
        == fit(table)["eigenvalues"][:1]
    )


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        (["--seed", 0], "--seed needs --tensor"),
        (["--seed", 1, "--missing", "iterate"], "--seed needs --tensor"),
        (["--max-steps", 5], "--max-steps needs --missing iterate"),
        (["--weight-digits", 5, "--tensor", "2,2"], "--weight-digits needs --robust"),
    ],
)
def test_an_option_of_another_fit_is_refused(cli, examples, options, remedy):
    run = cli("fit", examples / "iris.csv", *options)
    assert (run.status, run.out) == (2, "")
    assert remedy in run.err


def test_the_step_limit_reaches_the_alternating_fit(cli, examples):
    run = cli("fit", examples / "iris.csv", "--tensor", "2,2", "--seed", 3, "--max-steps", 1)
    assert "did not converge" in run.err
