"""Certifies the expected values of every case and writes the vector files."""

from fractions import Fraction
from typing import Any

from refpca.analysis.covariance import covariance_of, divisor_of
from refpca.analysis.options import Precision
from refpca.analysis.result import PCAResult
from refpca.analysis.retention import Rule
from refpca.checking.cases import FORMAT_VERSION, Case, exact_json
from refpca.checking.families import FAMILIES, Spec, stored
from refpca.checking.truth import DIGITS
from refpca.data.cells import looks_numeric
from refpca.data.moments import Moments
from refpca.progress import track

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


def _expected(case: Case) -> dict[str, Any]:
    options = case.options
    moments = Moments.of(case.block, options.get("weights") or [case.repeat] * len(case.block))
    scale = options.get("scale", False)
    covariance = covariance_of(moments, scale, True, divisor_of(moments, 1), spare_constants=True)
    fit = PCAResult(covariance, Precision.checked(DIGITS), Rule(case.k))
    expected = {key: value for key, value in fit.to_dict().items() if key in _KEPT}
    if "threshold" in options:
        expected["count"] = fit.count_reaching(Fraction(options["threshold"]))
    if "rule" in options:
        expected["count"] = fit.retained[options["rule"].replace("-", "_")]
    if "whiten" in options and fit.rank >= case.k:
        expected["scores"] = fit.text.transform(case.block[:_SCORES_UP_TO], whiten=True)
    return expected


def _record(family: str, spec: Spec) -> Spec:
    dtype, recipe = spec.get("dtype", "float64"), spec.get("recipe")
    if recipe:
        n, p = recipe["rows"] * recipe.get("repeat", 1), recipe["columns"]
        source = {"recipe": recipe}
    else:
        n, p = len(spec["data"]), max(map(len, spec["data"]), default=0)
        rows = spec["data"]
        source = {
            "data": [
                [
                    x if isinstance(x, str) and not looks_numeric(x) else stored(x, dtype)
                    for x in row
                ]
                for row in rows
            ]
        }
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
    return {
        **record,
        "expected": None if record["result"] == "invalid" else _expected(Case(record)),
    }


def build_vectors() -> dict[str, bytes]:
    """The contents of each file, by name."""
    built = {}
    for specs in track(FAMILIES, "building"):
        family = specs.__name__
        cases = [
            " {"
            + ",\n  ".join(
                f'"{key}": {exact_json(value)}' for key, value in _record(family, spec).items()
            )
            + "}"
            for spec in specs()
        ]
        head = exact_json(
            {
                "format_version": FORMAT_VERSION,
                "family": family,
                "digits": DIGITS,
                "count": len(cases),
            }
        )
        body = ",\n".join(cases)
        built[f"{family}.json"] = f'{head[:-1]}, "cases": [\n{body}\n]}}\n'.encode()
    return built
