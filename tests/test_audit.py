import json
import re
import shutil
import subprocess
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from refpca.proofs import audit
from tables import fuzzing

import refpca
from refpca.symbolic.language.reader import read_claims
from refpca.symbolic.search.refuter import instances
from refpca.symbolic.showing import Proof

SCALARS = "x = scalar()\ny = scalar()\n"


def claims(text, timeout=4):
    return audit(text, timeout).to_dict()["claims"]


def test_a_proved_claim_is_not_likened_to_a_refuted_one():
    text = "a = vector(p)\nb = vector(p)\nclaim(a.T @ b == 0)\nassume(a == 0)\nclaim(a.T @ b == 0)"
    refuted, proved = (c["matches"] for c in audit(text).to_dict()["claims"])
    assert proved == [match for match in refuted if "refuted" not in match] != refuted


@pytest.mark.slow
def test_textbook_claims_get_their_true_verdicts(examples):
    text = (examples / "claims/multivariate.claims").read_text()
    found = claims(text, 60)
    wanted = [
        "proved" if text.splitlines()[c["line"] - 1].endswith("true") else "refuted" for c in found
    ]
    assert [claim["verdict"] for claim in found] == wanted
    assert (len(found), wanted.count("proved")) == (40, 20)
    assert all(claim["witness"] for claim in found)


def test_a_chain_points_at_its_broken_link(cli, examples):
    run = cli(
        "audit", examples / "claims/residual_variance.claims", "--format", "json", "--timeout", 60
    )
    printed, corrected = json.loads(run.out)["claims"]
    assert run.status == 1
    assert [link["verdict"] for link in printed["links"]] == ["proved", "refuted"]
    example, n = printed["counterexample"], printed["counterexample"]["sizes"]["n"]
    assert Fraction(example["left"]) * n == Fraction(example["right"]) * (n - 1)
    assert (corrected["verdict"], corrected["matches"]) == ("proved", ["residual-variance"])
    assert corrected["conditions"] == ["n - 1 != 0"]
    assert cli("audit", examples / "claims/lagrange.claims").status == 0


def test_contradictory_assumptions_are_flagged(cli, write):
    text = SCALARS + "assume(x == 1, x == 2)\nclaim(1 == 2)"
    (claim,) = claims(text, 1)
    assert (claim["verdict"] != "refuted", claim["witness"]) == (True, None)
    assert "no witness" in cli("audit", write(text + "\nclaim(x == 3)", "c"), "--timeout", 1).out


def test_a_lemma_brings_no_hidden_condition():
    text = (
        "u = dot(ones(n), ones(n))\nassume((n - 7)**2 * x >= 0)\nclaim(x >= 0 / (u - "
        "7)**2)\nclaim(x >= 0)"
    )
    lemma, claim = claims(SCALARS + text)
    assert (lemma["conditions"], claim["verdict"]) == (["(u - 7)**2 != 0"], "refuted")


def test_a_hint_adds_no_condition():
    (claim,) = claims(SCALARS + "assume(x * y == 0)\nclaim(y**2 <= 0, squares=[y / x, x * y / x])")
    assert claim["verdict"] == "refuted"


def test_a_literal_shape_is_that_size():
    text = (
        "A = matrix({0}, {0})\nB = matrix({0}, {0})\nclaim(trace(A@A@B@B@A@B) == "
        "trace(A@A@B@A@B@B))"
    )
    assert [claims(text.format(size), 20)[0]["verdict"] for size in (2, 3, "p")] == [
        "proved",
        "refuted",
        "refuted",
    ]


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("claim(0.1 + 0.2 == 0.3)\nclaim(0.1 == 0.1000000000000000000001)", ["proved", "refuted"]),
        ("claim(x >= 0)\nassume(x >= 1)\nclaim(x > 0)", ["refuted", "proved"]),
        ("assume(x**2 == 2)\nclaim(x >= 0)\nclaim(x**4 == 4)", ["undecided", "proved"]),
        ("claim(x**2 - x + 1 > 0)\nclaim(x**2 > 0)", ["proved", "refuted"]),
        (
            "claim(x != 5)\nclaim(1 != 2)\nassume(x < 0)\nclaim(x != 0)",
            ["refuted", "proved", "proved"],
        ),
        (
            "v = vector(p)\nassume(v != 0)\nclaim(sumsq(v) > 0 and sum(v - mean(v)) == 0)",
            ["proved"],
        ),
        ("claim(x / x == 1)\nclaim(x != 0)", ["proved", "refuted"]),
        ("X = matrix(n, p)\na = vector(p)\nclaim(a.T @ X.T @ X @ a >= 0)", ["proved"]),
        (
            "v = vector(p)\nclaim(v[1] * v[1] <= sumsq(v) + v[1]**2)\nclaim(p >= 2)",
            ["proved", "refuted"],
        ),
    ],
)
def test_small_claims(text, verdicts):
    assert [claim["verdict"] for claim in claims(SCALARS + text, 2)] == verdicts


def test_undecided_says_what_was_tried_and_keeps_to_its_time(cli, write):
    text = "A = matrix(p, p)\nB = (A + A.T + eye(p))**12\nclaim(trace(B @ B.T) >= 0 * trace(B)**3)"
    run = cli("audit", write(text, "c"), "--timeout", 0.5)
    assert run.status == 3
    assert "squares=[" in " ".join(run.out.split())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("claim(X @ X == X)", "line 2, column 7: cannot multiply n x p by n x p"),
        ("claim(X == X.T)", "line 2, column 12: cannot compare"),
        ("claim(X == )", "line 2, column 12"),
        ("claim(Y == X)", "Y is not declared"),
        ("claim(inv(X) == X)", "needs a square matrix"),
        ("claim(X[:, p] == 0)", "outside the size p"),
        ("claim(all(X[:i, 0] == 0 for i in range(n)))", "cannot depend on i"),
        ("claim(psd(X.T @ X) + 1 == 1)", "is a statement"),
        ("claim(sum(2**p for p in range(3)) == 7)", "an exponent is"),
        ("x = random_vector(p)\nclaim(cov(E(x)) == 0)", "ambiguous"),
        ("claim(grad(rank(X), X) == 0)", "does not go through rank"),
        ("claim(X.T @ X >= 0)", "ambiguous"),
        ("claim(n**999999 == 1)", "exponent"),
        ("claim(((((10**32)**32)**32)**32)**32 == 1)", "too high a degree"),
        ("claim(1e999999999 == 1)", "exponent"),
        ("claim(" + "-" * 5000 + "n == n)", "deep"),
        ("X = vector(p)", "already has a meaning"),
        ("claim(sum(X[i * i, 0] for i in range(n)) == 0)", "a sum such as"),
        ("import os", "expected"),
        ("claim(open('made', 'w') == 1)", "no function open"),
        ("claim(__import__('os').mkdir('made') == 1)", "not part of the claim language"),
        ("claim(X.__class__ == 1)", "not part of the claim language"),
        ("", "nothing to audit"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_are_located_and_nothing_is_run(line, message, cli, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("audit", write(f"X = matrix(n, p)\n{line}\n", "c"))
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert not (tmp_path / "made").exists()


ATOMS = st.sampled_from(
    [
        "X",
        "v",
        "n",
        "i",
        "2",
        "0",
        "1.5",
        "1j",
        "'s'",
        "True",
        "eye(p)",
        "ones(n, 2)",
        "()",
        "é",
        "*v",
    ]
)
FORMS = [
    "({} @ {})",
    "({} + {})",
    "({} * {})",
    "({} / {})",
    "({} ** {})",
    "{}[{}]",
    "X[{}, {}]",
    "grad({}, {})",
    "dot({}, {})",
]
FORMS += [
    "sum({} for i in range({}))",
    "({} < {})",
    "diag({}).T{:.0}",
    "cov({}){:.0}",
    "trace({}){:.0}",
    "ones({}, {})",
    "{} {}",
    "inv({}){:.0}",
    "sqrt({}) * det({})",
    "norm({}) + rank({})",
    "E({}){:.0}",
    "v[{}:{}]",
]
EXPRESSIONS = st.recursive(
    ATOMS, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=5
)


@pytest.mark.slow
@fuzzing(250)
@given(
    EXPRESSIONS,
    st.sampled_from(
        ["claim({0} == {0})", "claim({0} >= 0, squares=[{0}])", "Z = {0}\nclaim(Z != Z)"]
    ),
)
def test_no_text_crashes_the_auditor(expression, form):
    text = "X = matrix(n, p)\nv = vector(p)\n" + form.format(expression)
    try:
        read_claims(text)
    except refpca.InputError as error:
        assert "line" in str(error)
        return
    result = audit(text, 0.3)
    assert repr(result)
    assert result.verdicts[0] != ("refuted" if " == " in form else "proved" if "!=" in form else "")


TIED = "A = matrix(p, p)\nB = matrix(p, p)\nM = matrix(p, p)\nx = vector(p)\ns = scalar()\n"


@pytest.mark.parametrize(
    ("assumption", "gradient", "held"),
    [
        ("A @ B == eye(p)", "trace(B), A", "B"),
        ("A @ M == eye(p), B == 2 * M", "trace(B), A", "B"),
        ("trace(B) == trace(A)", "trace(B), A", "B"),
        ("s**2 == sumsq(x)", "s, x", "s"),
        ("A @ B == eye(p), trace(A) == p", "trace(B) + 0 * s * (trace(A) - p), A", "B"),
    ],
)
def test_a_gradient_through_a_tied_variable_has_no_verdict(assumption, gradient, held):
    result = audit(f"{TIED}assume({assumption})\nclaim(grad({gradient}) == 0)")
    assert result.verdicts == ["undecided"]
    assert f"fixed=[{held}]" in repr(result)
    said = audit(f"{TIED}assume({assumption})\nclaim(grad({gradient}, fixed=[{held}]) == 0)")
    assert said.verdicts == ["proved"]


@pytest.mark.parametrize(
    "derivation",
    [
        "assume(v.T @ w == 0, grad(f - lam * (w.T @ w - 1) - mu * v.T @ w, w) == 0)\n"
        "claim(2 * C @ w == 2 * lam * w + mu * v)",
        "assume(C @ w == lam * w)\nclaim(grad(f - lam * (w.T @ w - 1), w) == 0)",
        "assume(C @ w == lam * w)\nclaim(grad(f, w) == lam * grad(w.T @ w, w))",
        "assume(grad(f, w) == lam * grad(w.T @ w, w))\nclaim(f == lam)",
    ],
)
def test_lagranges_method_needs_no_remark(derivation):
    names = "C = symmetric(p)\nw = vector(p)\nv = vector(p)\nlam = scalar()\nmu = scalar()\n"
    start = "f = w.T @ C @ w\nassume(w.T @ w == 1)\n"
    assert audit(names + start + derivation).verdicts == ["proved"]


def test_a_proof_without_a_witness_is_not_a_success(cli, write):
    run = cli("audit", write("x = scalar()\nassume(x == 1, x == 2)\nclaim(x == 3)"), "--timeout", 1)
    assert (run.status, "no witness" in run.out) == (3, True)


def test_an_optimum_is_tied_to_its_data():
    text = """
X = matrix(n, p)
w = vector(p)
lam = scalar()
assume(w.T @ w == 1, grad(sumsq(X @ w) - lam * (w.T @ w - 1), w) == 0)
claim(grad(lam, X) == 0)
"""
    assert audit(text).verdicts == ["undecided"]


def blocks_of(path):
    """A file of claims that each start afresh, under a line "## name true"."""
    parts = re.split(r"^## (\S+) (true|false)\n", path.read_text(), flags=re.M)[1:]
    return {
        name: (truth, text)
        for name, truth, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    }


MARKED = blocks_of(Path(__file__).parent.parent / "benchmarks/claims/pca.txt")


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "rayleigh",
        "next-pc",
        "ky-fan-axes",
        "ky-fan-reversed",
        "ey-factors",
        "spectral-root",
        "triangle",
        "triangle-equal",
        "hat-rank",
        "leverage",
        "ridge-pd",
        "woodbury",
        "det-lemma",
        "det-power",
        "logdet-inverse",
        "logdet-sum",
        "rank-invertible",
        "fisher",
        "root-sum",
        "psd-product",
        "grad-gauss",
        "population-quadratic",
        "population-product",
    ],
)
def test_claims_as_textbooks_write_them(name):
    truth, text = MARKED[name]
    result = audit(text, 60)
    assert result.verdicts == [{"true": "proved", "false": "refuted"}[truth]]
    assert result.is_settled == (truth == "true")


@pytest.mark.parametrize(
    ("claim", "conditions"),
    [
        ("inv(A) @ A == eye(p)", ["A is invertible"]),
        ("logdet(A.T) == logdet(A)", ["det(A.T) > 0", "det(A) > 0"]),
        ("sqrt(A) @ sqrt(A) == A", ["psd(A)"]),
        ("sqrt(x)**2 == x", ["x >= 0"]),
        ("sum(v[:k]) + sum(v[k:]) == sum(v)", ["p >= k", "k >= 1", "p - k >= 1"]),
        ("norm(v) >= 0", []),
    ],
)
def test_side_conditions_are_printed_and_witnessed(claim, conditions):
    (found,) = claims(f"A = matrix(p, p)\nv = vector(p)\nx = scalar()\nclaim({claim})", 30)
    assert (found["verdict"], found["conditions"], bool(found["witness"])) == (
        "proved",
        conditions,
        True,
    )


def test_a_claim_has_one_meaning_throughout(monkeypatch):
    both = "S = symmetric(n)\nG = grad(sumsq(S), S)\n"
    both += "claim(G == 2 * S and G == 4 * S - 2 * diag(diag(S)))"
    population = "x = random_vector(p)\nclaim(E(center(x)) == 0)\nclaim(x[:-1] >= x[1:])"
    assert audit(both).verdicts + audit(population).verdicts == ["refuted", "proved", "refuted"]
    heedless = lambda _, *rest: instances([], *rest)  # noqa: E731
    monkeypatch.setattr("refpca.symbolic.audit.instances", heedless)
    assert audit(SCALARS + "assume(x > 0)\nclaim(x > 0)").verdicts == ["proved"]


def test_a_file_keeps_its_own_names():
    text = (
        "E = matrix(rank, rank)\ninv = vector(rank)\nnorm = inv.T @ E.T @ E @ inv\nclaim(norm >= 0)"
    )
    assert audit(text).verdicts == ["proved"]


def test_a_gradient_by_a_symmetric_matrix_is_refuted_only_under_both_readings():
    sides = "inv(S)", "2 * inv(S) - diag(diag(inv(S)))", "2 * inv(S)"
    found = claims(
        "S = symmetric(p)\n" + "".join(f"claim(grad(logdet(S), S) == {s})\n" for s in sides), 30
    )
    assert [claim["verdict"] for claim in found] == ["proved", "proved", "refuted"]
    assert found[0]["links"][0]["gradient"] != found[1]["links"][0]["gradient"]


def test_the_proof_is_shown_and_compiles(cli, write, tmp_path):
    path = write(MARKED["leverage"][1] + "α_b = vector(n)\nclaim(norm(y + α_b) == norm(y))", "c")
    text = cli("audit", path, "--timeout", 60).out
    for part in (
        "H = X @ inv(X.T @ X) @ X.T",
        "X.T @ X is invertible",
        "By the law inverse",
        "sumsq(",
    ):
        assert part in text
    markdown = cli("audit", path, "--format", "markdown").out
    assert r"^{-1}" in markdown and r"\left\|" in markdown and "@" not in markdown
    if shutil.which("pdflatex"):
        cli("audit", path, "--format", "latex", "-o", tmp_path / "x.tex")
        assert (
            subprocess.run(
                ["pdflatex", "-halt-on-error", "x.tex"],
                cwd=tmp_path,
                capture_output=True,
                stdin=subprocess.DEVNULL,
            ).returncode
            == 0
        )


def test_the_squares_that_are_shown_add_up_to_the_difference():
    for name in ("triangle", "ridge-best", "rayleigh-quotient", "population-mean-best"):
        ((_, (*_, link)),) = audit(MARKED[name][1], 60).claims
        proof, facts = Proof(link.prover), link.prover.kernel.facts
        shown = [pair for step in link.prover.steps for pair in proof.squares(step)]
        assert shown, name
        for (derivation, total), point in product(shown, link.tested[-3:]):
            assert point.value(total) == point.value(
                link.prover.reifier.expr(facts[derivation.number].poly)
            )


@pytest.mark.parametrize("entry", ["n[n]", "v[n + p]", "v[p:p + n]"])
def test_an_index_that_no_size_admits_is_an_error(entry):
    with pytest.raises(refpca.InputError, match="reaches outside"):
        audit(f"X = matrix(n, p)\nv = vector(p)\nclaim({entry} == 0)")
