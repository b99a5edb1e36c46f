import json
import re
import subprocess
import sys
from decimal import Context, Decimal
from fractions import Fraction
from pathlib import Path

import flint
import jsonschema
import pytest
from oracle import expected
from refpca.conformance.adapters.plain_numpy import held

from refpca.checking.builder import build_vectors
from refpca.checking.cases import all_cases, vector_files

HOME = Path(__file__).parent.parent / "conformance"
ANSWERED = [case for case in all_cases() if case.result != "invalid"]


@pytest.mark.slow
def test_the_committed_vectors_are_what_the_builder_makes():
    assert build_vectors() == vector_files()


def test_the_vectors_follow_their_schema_and_are_many_and_small():
    validator = jsonschema.Draft202012Validator(json.loads((HOME / "schema.json").read_text()))
    for text in vector_files().values():
        family = json.loads(text)
        validator.validate(family)
        assert family["count"] == len(family["cases"])
    assert len({case.id for case in all_cases()}) == len(all_cases()) >= 300
    assert sum(case.dtype == "float64" and not case.features for case in all_cases()) >= 200
    assert sum(map(len, vector_files().values())) < 10**7


def test_inputs_read_the_same_as_text_and_as_floats():
    for case in (case for case in ANSWERED if case.dtype != "longdouble"):
        cells = {cell for row in case.block for cell in row}
        assert all(Fraction(float(held(float(x), case.dtype))) == Fraction(x) for x in cells), case


def test_requests_hold_no_answers():
    for case in all_cases():
        if case.cells < 5000:
            request = json.loads(case.request())
            assert set(request) == {"id", "dtype", "k", "data", *case.options}
            assert case.result == "invalid" or request["data"] == case.data


def _roots(matrix):
    roots = [root.real for root, count in matrix.charpoly().complex_roots() for _ in range(count)]
    return sorted((Decimal(root.mid().str(60, radius=False)) for root in roots), reverse=True)


def certified_by_arb(case):
    """Eigenvalues from FLINT's exact characteristic polynomial and Arb's certified roots."""
    weights = [
        Fraction(w) * case.repeat for w in case.options.get("weights", [1] * len(case.block))
    ]
    rational = lambda x: flint.fmpq(*Fraction(x).as_integer_ratio())  # noqa: E731
    X = flint.fmpq_mat([list(map(rational, row)) for row in case.block])
    n, w = X.nrows(), flint.fmpq_mat([list(map(rational, weights))])
    if case.problem != "pca":
        roots = _roots(X if case.problem == "eigh" else X.transpose() * X)
        return roots if case.problem == "eigh" else [Context(60).sqrt(root) for root in roots]
    X -= flint.fmpq_mat(n, 1, [1] * n) * (w * X) / rational(sum(weights))
    weighted = flint.fmpq_mat([[x * w[0, i] for x in row] for i, row in enumerate(X.tolist())])
    if "scale" in case.options:
        C = weighted.transpose() * X
        matrix = flint.fmpq_mat(
            [[x / (row[i] or 1) for x in row] for i, row in enumerate(C.tolist())]
        )
    else:
        matrix = weighted * X.transpose() if n < X.ncols() else weighted.transpose() * X
        matrix /= rational(sum(weights) - 1)
    return _roots(matrix)


@pytest.mark.parametrize("family", sorted({case.family for case in ANSWERED}))
def test_independent_tools_agree(family, monkeypatch):

    monkeypatch.setattr(flint.ctx, "prec", 256)
    for case in (case for case in ANSWERED if case.family == family):
        ours = case.record["expected"]
        theirs = [Context(40).plus(value) for value in certified_by_arb(case)[: case.k]]
        values = ours["singular_values" if case.problem == "svd" else "eigenvalues"]
        assert list(map(Decimal, values)) == theirs, case
        within_oracle = (
            case.problem == "pca"
            and case.record["p"] <= 8
            and case.record["n"] <= 200
            and family not in ("magnitude", "graded")
        )
        if within_oracle and "2^200" not in case.id:
            options = {
                key: case.options[key] for key in ("scale", "weights") if key in case.options
            }
            if answer := expected(case.block, 40, ddof=1, **options):
                assert [list(map(Decimal, row)) for row in ours["components"]] == answer[
                    "components"
                ][: case.k], case


def test_the_guide_needs_only_a_json_parser(cli, tmp_path):
    assert cli("vectors", tmp_path).status == 0
    (script,) = re.findall(r"```python\n(.*?)```", (tmp_path / "README.md").read_text(), re.S)
    assert "refpca" not in script
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
