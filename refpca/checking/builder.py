"""Certifies the expected values of a case, and writes the vector files."""

from decimal import ROUND_CEILING, Decimal
from fractions import Fraction
from typing import Any

from refpca.analysis.covariance import covariance_of, divisor_of
from refpca.analysis.eigh import eigh
from refpca.analysis.options import Precision
from refpca.analysis.result import PCAResult
from refpca.analysis.retention import Rule
from refpca.analysis.svd import svd
from refpca.checking.cases import FORMAT_VERSION, Case, exact_json, stored
from refpca.checking.conventions import Conventions
from refpca.checking.families import FAMILIES, MORE_FAMILIES
from refpca.checking.families.tables import Spec, Specs
from refpca.checking.grading.decompositions import MatrixTruth
from refpca.checking.grading.pca import mean_tolerances
from refpca.checking.grading.truth import Problem, Tolerance, Truth
from refpca.data.cells import looks_numeric
from refpca.data.moments import Moments
from refpca.engine.bounds.rounded import decimal_text, rounded_towards
from refpca.progress import track

DIGITS = 40
_KEPT = (
    "rank",
    "multiplicities",
    "mean",
    "scale",
    "eigenvalues",
    "explained_variance_ratio",
    "singular_values",
    "components",
    "retained",
)
_SCORES_UP_TO = 100  # rows


def expected_of(case: Case) -> dict[str, Any] | None:
    if case.result == "invalid":
        return None
    digits = max(DIGITS, case.arithmetic.digits)
    if case.problem == "pca":
        return _expected_pca(case, digits)
    if case.problem == "eigh":
        own = eigh(case.block, digits, keep=case.k).to_dict()
        return {key: own[key] for key in ("rank", "multiplicities", "eigenvalues", "eigenvectors")}
    whole = svd(case.block, digits).to_dict()
    cut = {key: whole[key][: case.k] for key in ("multiplicities", "singular_values", "vt")}
    return {"rank": whole["rank"], **cut, "u": [row[: case.k] for row in whole["u"]]}


def _expected_pca(case: Case, digits: int) -> dict[str, Any]:
    options = case.options
    moments = Moments.of(case.block, options.get("weights") or [case.repeat] * len(case.block))
    scale = options.get("scale", False)
    covariance = covariance_of(moments, scale, True, divisor_of(moments, 1), spare_constants=True)
    fit = PCAResult(covariance, Precision.checked(digits), Rule(case.k))
    expected = {key: value for key, value in fit.to_dict().items() if key in _KEPT}
    if "threshold" in options:
        expected["count"] = fit.count_reaching(Fraction(options["threshold"]))
    if "rule" in options:
        expected["count"] = fit.retained[options["rule"].replace("-", "_")]
    if "whiten" in options and fit.rank >= case.k:
        expected["scores"] = fit.text.transform(case.block[:_SCORES_UP_TO], whiten=True)
    if "new_rows" in options and ("whiten" not in options or fit.rank >= case.k):
        expected["new_scores"] = fit.text.transform(options["new_rows"], "whiten" in options)
        expected["new_reconstructed"] = fit.text.reconstruct(options["new_rows"])
    return expected


def _rounded_up(tolerance: Decimal) -> str:
    return (
        decimal_text(rounded_towards(Fraction(tolerance), 3, ROUND_CEILING), 0)
        if tolerance
        else "0"
    )


def _tolerances(case: Case) -> dict[str, Any]:
    """What `check` allows under the default conventions."""
    problem = case.posed()
    with problem.arithmetic.working():
        if not isinstance(problem, Problem):
            value, orthogonality = MatrixTruth(problem, Conventions()).tolerances()
            return {"value": _rounded_up(value), "orthonormality": _rounded_up(orthogonality)}
        truth = Truth(problem, Conventions())
        own = Tolerance.of(truth)
        return {
            "value": _rounded_up(own.value),
            "orthonormality": _rounded_up(own.orthogonality),
            "share": _rounded_up((truth.p + 1) * own.value / truth.trace) if truth.trace else None,
            "score": _rounded_up(own.score),
            "mean": list(map(_rounded_up, mean_tolerances(truth, own))),
        }


def _cell(value: Any, dtype: str) -> Any:
    """A word such as NaN stays as it is."""
    return value if isinstance(value, str) and not looks_numeric(value) else stored(value, dtype)


def _record(family: str, spec: Spec) -> Spec:
    dtype = spec.get("dtype", "float64")
    if recipe := spec.get("recipe"):
        n, p = recipe["rows"] * recipe.get("repeat", 1), recipe["columns"]
        source = {"recipe": recipe}
    else:
        n, p = len(spec["data"]), max(map(len, spec["data"]), default=0)
        source = {"data": [[_cell(x, dtype) for x in row] for row in spec["data"]]}
    head = {
        "id": "",
        "hunts": "",
        "result": "valid",
        "dtype": dtype,
        "n": n,
        "p": p,
        "k": min(n, p),
    }
    options = {key: value for key, value in spec.items() if key not in source}
    record = {**head, **options, "id": f"{family}/{spec['id']}", **source}
    case = Case(record)
    tolerances = None if case.result == "invalid" else _tolerances(case)
    return {**record, "tolerances": tolerances, "expected": expected_of(case)}


def _case_text(record: Spec) -> str:
    """A line per key, so that a change shows in a diff."""
    lines = (f'"{key}": {exact_json(value)}' for key, value in record.items())
    return " {" + ",\n  ".join(lines) + "}"


def _family_text(family: str, specs: Specs) -> str:
    cases = [_case_text(_record(family, spec)) for spec in specs]
    head = {"format_version": FORMAT_VERSION, "family": family, "digits": DIGITS}
    opening = exact_json({**head, "count": len(cases)}).removesuffix("}")
    return f'{opening}, "cases": [\n' + ",\n".join(cases) + "\n]}\n"


def build_vectors() -> dict[str, bytes]:
    """The contents of each file, by name."""
    built = {}
    for specs in track((*FAMILIES, *MORE_FAMILIES), "building"):
        folder, family = "more/" if specs in MORE_FAMILIES else "", specs.__name__
        built[f"{folder}{family}.json"] = _family_text(family, specs()).encode()
    return built
