"""The reference proves what the engine prints, and rejects every change to it."""

import json
import random
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp
from oracle import expected, seeded_case
from tables import CROSS, ISO, changed, fuzzing, places, random_rows, with_axes, with_spectrum

import refpca
from refpca import formulas, reference, textbook
from refpca.checking.cases import all_cases
from refpca.reference.certificate import WORDS

ROWS = random_rows(7, 3, size=50)
CYCLE = [[1, 0, 2, 5, 3][k:] + [1, 0, 2, 5, 3][:k] for k in range(5)]
GOLDEN = [[2, 1, 0], [1, 1, 0], [0, 0, F(1, 3)]]  # the outer two are conjugate, and add up to 3
CERTIFICATES = {
    "plain": lambda: refpca.pca(ROWS, 8).certificate(scores=True),
    "scaled, weighted": lambda: refpca.pca(
        ROWS, 8, scale=True, weights=[1, 0, "0.5", 2, 2, 1, 7]
    ).certificate(whiten=True),
    "own scales": lambda: refpca.pca(
        ROWS, 8, scale=[1, "0.3", 7], center=False, ddof="0.5"
    ).certificate(),
    "wide": lambda: refpca.pca(random_rows(3, 7), 6, scale=True).certificate(scores=True),
    "a cut tie": lambda: refpca.pca(with_axes([3, 3, 3, 1]), 6, keep=2).certificate(),
    "irrational ties": lambda: refpca.pca(CYCLE, 10).certificate(),
    "a rounding boundary": lambda: refpca.eigh(
        with_spectrum(["2.5", "0.15", "-0.95"]), 1
    ).certificate(),
    "a root on a boundary": lambda: refpca.svd([["2.5", 0], [0, "0.35"]], 1).certificate(),
    "a share on its threshold": lambda: refpca.pca(CROSS, 5, keep="80%").certificate(),
    "conjugates on a threshold": lambda: refpca.pca_from_covariance(
        GOLDEN, 5, keep="90%"
    ).certificate(),
    "on Kaiser's bar": lambda: refpca.pca_from_covariance(
        with_spectrum([3, 2, 1]), 5, keep="kaiser"
    ).certificate(),
    "on the stick": lambda: refpca.pca_from_covariance(
        with_spectrum([3, 1]), 5, keep="broken-stick"
    ).certificate(),
    "indefinite": lambda: refpca.pca_from_covariance([[2, 3], [3, 1]], 5, scale=True).certificate(),
    "no variance": lambda: refpca.pca([[1, 2]] * 3, 5).certificate(scores=True),
    "graded": lambda: refpca.eigh(with_spectrum([10**50, 1, F(1, 10**200), 0]), 20).certificate(),
    "tiny": lambda: refpca.pca([[x * 1e-200 for x in row] for row in ROWS], 8).certificate(),
    "svd of rank 1": lambda: refpca.svd(
        [[1, 2, 3], [2, 4, 6], [0, 0, 0], [3, 6, 9]], 6
    ).certificate(),
    "wide svd": lambda: refpca.svd(random_rows(2, 5), 6).certificate(),
}


def other_digit(text, pick):
    at = pick.choice([found.start() for found in re.finditer("[0-9]", text)])
    return f"{text[:at]}{(int(text[at]) + pick.choice((1, 9))) % 10}{text[at + 1 :]}"


@pytest.mark.parametrize("name", CERTIFICATES)
def test_a_certificate_is_accepted_and_any_change_to_its_claim_is_not(name):
    certificate, pick = json.loads(json.dumps(CERTIFICATES[name]())), random.Random(0)
    claim = {key: value for key, value in certificate["result"].items() if key not in WORDS}
    assert refpca.recheck(certificate) == claim
    for path, value in places(claim, ("result",)):
        wrong = other_digit(value, pick) if isinstance(value, str) else (value or 0) + 1
        with pytest.raises(refpca.Rejected):
            refpca.recheck(changed(certificate, path, wrong))
    for key in claim:
        with pytest.raises(refpca.Rejected):
            refpca.recheck({**certificate, "result": {k: claim[k] for k in claim if k != key}})
    with pytest.raises(refpca.Rejected):
        refpca.recheck(changed(certificate, ("result", "more"), ["1.0"]))


@pytest.mark.parametrize("name", CERTIFICATES)
def test_other_data_are_rejected_by_the_proof_and_not_only_by_the_fingerprint(name):
    certificate = CERTIFICATES[name]()
    rows = certificate["data"]
    with pytest.raises(refpca.Rejected):
        refpca.recheck(changed(certificate, ("data", 0, 0), f"{F(rows[0][0]) + F(1, 10**400)}"))
    del certificate["witness"]["sha256"]
    with pytest.raises(refpca.Rejected):
        refpca.recheck(
            changed(
                certificate,
                ("data", 0, 0),
                f"{F(rows[0][0]) + 7 * max(abs(F(x)) for x in rows[0])}",
            )
        )


@pytest.mark.parametrize("name", CERTIFICATES)
def test_no_witness_proves_another_result(name):
    """A damaged witness may still do, but then the reference computes the same numbers."""
    certificate, pick = CERTIFICATES[name](), random.Random(1)
    true = refpca.recheck(certificate)
    del certificate["witness"]["sha256"]
    found = list(places(certificate["witness"], ("witness",)))
    for path, value in pick.choices(found, k=25):
        wrong = pick.choice([other_digit(value, pick), "0", str(-int(value)), str(int(value) + 1)])
        try:
            assert refpca.recheck(changed(certificate, path, wrong)) == true
        except refpca.Rejected as reason:
            assert "the claim under" not in str(reason)


def test_a_near_tie_cannot_pass_for_a_tie():
    """The numbers agree far beyond the witness's digits, so only the null vectors can object."""
    for values in ([2, 2, 1], [2, 1, 0]):
        certificate = refpca.eigh(with_spectrum(values), 5).certificate()
        del certificate["witness"]["sha256"]
        near = with_spectrum([values[0], values[1] - F(1, 10**99), values[2] + F(1, 10**99)])
        certificate["data"] = [list(map(str, row)) for row in near]
        certificate["witness"]["common"] += "0" * 99
        witness = certificate["witness"]
        witness["polynomials"] = [[own[0] + "0" * 99] for own in witness["polynomials"]]
        with pytest.raises(refpca.Rejected, match="the proof fails"):
            refpca.recheck(certificate)


def test_another_basis_or_sign_is_rejected():
    certificate = refpca.pca(ISO, 5).certificate()
    first, second = certificate["witness"]["vectors"]
    negated = [str(-int(x)) for x in first]
    for vectors in ([second, first], [negated, second]):
        with pytest.raises(refpca.Rejected, match="the proof fails"):
            refpca.recheck(changed(certificate, ("witness", "vectors"), vectors))


@pytest.mark.parametrize("block", range(4))
def test_seeded_tables_with_ties_and_zeros_are_rechecked(block):
    for seed in range(30 * block, 30 * block + 30):
        rows, digits, options = seeded_case(seed)
        try:
            fit = refpca.pca(rows, digits, keep=(None, "50%", "kaiser")[seed % 3], **options)
        except refpca.InputError:
            continue
        assert refpca.recheck(fit.certificate(scores=True))["eigenvalues"] == list(
            fit.text.eigenvalues
        )


def test_it_runs_on_a_hint_from_the_textbook_with_no_engine(monkeypatch):
    monkeypatch.delattr("refpca.engine.solver.Solver.__init__")
    numbers = reference.pca(
        formulas.matrix(ROWS), textbook.lagrange_hints(40), 20, scale=True, scores="plain"
    )
    true = expected(ROWS, 20, scale=True)
    for key in ("eigenvalues", "singular_values", "components", "scores"):
        assert formulas.matrix(numbers[key]) == formulas.matrix(true[key])
    with pytest.raises(refpca.Rejected):
        reference.pca(formulas.matrix(ROWS), textbook.lagrange_hints(10), 20)


def test_it_rechecks_where_nothing_is_installed(tmp_path):
    home, package = Path(refpca.__file__).parent, tmp_path / "refpca"
    shutil.copytree(home / "reference", package / "reference")
    shutil.copy(home / "formulas.py", package)
    (tmp_path / "all.json").write_text(json.dumps([make() for make in CERTIFICATES.values()]))
    script = (
        "import json, sys; sys.path.insert(0, '.'); from refpca.reference import recheck;"
        "print(len([recheck(own) for own in json.load(open('all.json'))]))"
    )
    run = subprocess.run(
        [sys.executable, "-I", "-S", "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.stdout == f"{len(CERTIFICATES)}\n", run.stderr


def check_new_rows(case, proved, claim):
    with mp.workdps(60):
        new, axes = mp.matrix(case.options["new_rows"]), mp.matrix(proved["components"])
        centre = mp.ones(new.rows, 1) * mp.matrix([proved["mean"]])
        scale = mp.diag(list(map(mp.mpf, proved["scale"] or [1] * new.cols)))
        scores = (new - centre) * scale**-1 * axes.T
        expected = {"new_scores": scores, "new_reconstructed": centre + scores * axes * scale}
        if case.options.get("whiten"):
            expected["new_scores"] *= mp.diag([mp.mpf(x) ** -0.5 for x in proved["eigenvalues"]])
        for key, true in expected.items():
            assert mp.norm(mp.matrix(claim.pop(key)) - true) < 1e-35 * mp.norm(true)


def recheck_vector(case):
    """The claim comes from the shipped file, and only the evidence from the engine."""
    options, rows, claim = case.options, case.block, dict(case.record["expected"])
    if case.family in ("eigh", "svd"):
        certificate = getattr(refpca, case.family)(rows, 40).certificate()
        certificate["result"].update(claim)
        refpca.recheck(certificate)
        return
    if options.get("scale"):  # the vectors leave a constant column unscaled, so it adds a zero
        varying = [j for j, column in enumerate(zip(*rows, strict=True)) if len(set(column)) > 1]
        if len(varying) < len(rows[0]):
            rows = [[row[j] for j in varying] for row in rows]
            claim = {"eigenvalues": claim["eigenvalues"][: len(varying)], "rank": claim["rank"]}
    weights = options.get("weights") or [case.repeat] * len(rows)
    fit = refpca.pca(
        rows,
        40,
        scale=options.get("scale", False),
        weights=weights,
        ddof=1,
        keep=min(case.k, len(rows[0])),
    )
    certificate = fit.certificate(rows, weights, whiten="scores" in claim)
    if "scores" in claim:
        claim["scores"] = claim["scores"] + certificate["result"]["scores"][len(claim["scores"]) :]
    if "new_scores" in claim:  # a certificate has no new rows, so these follow from its numbers
        check_new_rows(case, certificate["result"], claim)
    if (count := claim.pop("count", None)) is not None:
        keep = f"{options['threshold']}e2%" if "threshold" in options else options["rule"]
        ruled = refpca.pca(
            rows, 5, weights=weights, ddof=1, keep=keep, scale=options.get("scale", False)
        )
        assert len(refpca.recheck(ruled.certificate(rows, weights))["eigenvalues"]) == count
    certificate["result"].update(claim)
    refpca.recheck(certificate)


VECTORS = [case for case in all_cases() if case.record["expected"] and case.record["p"] <= 12]


@pytest.mark.parametrize("family", sorted({case.family for case in VECTORS}))
def test_the_conformance_vectors_are_rechecked(family):
    for case in VECTORS:
        if case.family == family and len(case.block) <= 200:
            recheck_vector(case)


def test_the_command_writes_and_rechecks(cli, examples, tmp_path, write):
    path = tmp_path / "c.json"
    fit = cli(
        "fit",
        examples / "usarrests.csv",
        "--scale",
        "--scores",
        "--format",
        "json",
        "--certificate",
        path,
    )
    certificate, printed = json.loads(path.read_text()), json.loads(fit.out)
    del printed["row_labels"]
    assert certificate["result"] == printed
    assert certificate["data"][0] == ["13.2", "236", "58", "21.2"]
    assert cli("recheck", path).out.startswith("Proved")
    wrong = write(json.dumps(changed(certificate, ("result", "rank"), 3)), "wrong.json")
    run = cli("recheck", wrong)
    assert (run.status, "'rank'" in run.out) == (1, True)
    huge = {**certificate, "data": [["1"] * 501]}
    for content in ("", "[]", "{}", path.read_text()[:-9], "[" * 10**5, json.dumps(huge), fit.out):
        run = cli("recheck", write(content, "bad.json"))
        assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)


def test_a_fit_without_its_rows_asks_for_them():
    fit = refpca.pca(refpca.Moments.of(ROWS))
    with pytest.raises(refpca.InputError, match="certificate\\(rows"):
        fit.certificate()
    assert fit.certificate(ROWS) == refpca.pca(iter(ROWS)).certificate()
    with pytest.raises(refpca.RefpcaError, match="that were fitted"):
        fit.certificate(random_rows(7, 3, seed=9))


JUNK = st.sampled_from(
    [None, True, 0, -1, 10**30, 0.5, "", "0", "-1", "1/0", "1e9", "9" * 999, [], [[]], {}, ["1"]]
)
WHOLE = CERTIFICATES["a cut tie"]()
SPOTS = sorted({path[:k] for path, _ in places(WHOLE) for k in range(1, len(path) + 1)}, key=str)


@fuzzing(300)
@given(st.sampled_from(SPOTS), JUNK)
def test_no_certificate_crashes_the_recheck(path, junk):
    with suppress(refpca.Rejected):
        assert refpca.recheck(changed(WHOLE, path, junk))["rank"] == 4


@pytest.mark.parametrize(
    "result",
    [
        lambda: refpca.pca_from_covariance([[1, -1, -1], [-1, 4, 1], [-1, 1, 4]], 2, keep="50%"),
        lambda: refpca.pca([[1, 1], [-1, 1], [1, -1], [-1, -1]], 3, center=False, ddof="0.5"),
        lambda: refpca.eigh([[0, "9.5"], ["9.5", 0]], 1),
        lambda: refpca.pca_from_covariance([[3, "1e-3000"], ["1e-3000", 1]]),
    ],
)
def test_an_equality_that_the_search_hit_by_luck_or_a_deep_gap_has_a_certificate(result):
    assert refpca.recheck(result().certificate())


@pytest.mark.parametrize(
    "witness",
    [
        {"polynomials": [["-1001"]], "null_vectors": [[["1"]]], "centres": ["1001"]},
        {"centres": ["1000.5"]},
    ],
)
def test_a_false_root_or_a_fraction_in_the_witness_is_rejected(witness):
    plain = {"one": "1000", "common": "1", "vectors": [["1000"]]}
    certificate = refpca.pca_from_covariance([[1]], 1).certificate()
    certificate["witness"] = plain | {"polynomials": [], "null_vectors": []} | witness
    with pytest.raises(reference.Rejected, match=r"proof fails|not whole"):
        reference.recheck(certificate)


def test_a_witness_that_would_take_hours_is_refused():
    certificate = refpca.eigh(
        [[int(i == j) * i for i in range(12)] for j in range(12)]
    ).certificate()
    certificate["witness"]["common"] += "0" * 240_000
    certificate["witness"] |= {"polynomials": [["1"] * 12], "null_vectors": [[["1"] * 12]]}
    with pytest.raises(reference.Malformed, match="too long"):
        reference.recheck(certificate)


@pytest.mark.parametrize("weights", [None, [1, 2, 3]])
def test_the_divisor_has_the_documented_default(weights):
    certificate = refpca.pca([[1, 2], [3, 3], [2, 7]], 8, weights=weights).certificate()
    del certificate["options"]["ddof"], certificate["witness"]["sha256"]
    assert refpca.recheck(certificate)
