"""Checks for another implementation's own test suite.

@pytest.mark.parametrize("case", refpca.testing.cases(), ids=str)
def test_pca(case):
    refpca.testing.assert_case(case, *my_pca(case.data, case.k))
"""

import json
from collections.abc import Collection, Iterable, Sequence
from numbers import Integral
from typing import Any

from refpca.analysis.covariance import Scale
from refpca.analysis.options import whole_number
from refpca.checking import estimators
from refpca.checking.answer import PARTS
from refpca.checking.cases import Case
from refpca.checking.conventions import Conventions, read_conventions
from refpca.checking.failures import described
from refpca.checking.fuzzing.generator import generate
from refpca.checking.grading.arithmetic import Arithmetic
from refpca.checking.grading.decompositions import MatrixProblem
from refpca.checking.grading.truth import Problem
from refpca.checking.judging import judge, judge_case
from refpca.checking.own_tables import cases_of
from refpca.checking.report import Report
from refpca.checking.runner import Reply, Runner
from refpca.checking.selection import Selection, dtypes_for, select
from refpca.checking.suite import run_suite
from refpca.checking.verdict import Verdict
from refpca.data.cells import FLOAT_TYPES
from refpca.data.moments import Moments
from refpca.data.table import Data, Table, TableSource, check_aligned, float_type, whole_table
from refpca.errors import InputError
from refpca.extras import require

__all__ = [
    "Case",
    "Verdict",
    "assert_case",
    "assert_eigh",
    "assert_estimator",
    "assert_pca",
    "assert_svd",
    "cases",
    "generated_cases",
]

_CONVENTIONS = ("ddof", "scale_ddof", "rtol", "sign", "preset", "min_digits")
_POSITIONAL = {
    "pca": ("eigenvalues", "components"),
    "eigh": PARTS["eigh"],
    "svd": ("u", "singular_values", "vt"),
}


def _selection(
    problem: str, dtype: Any, features: Collection[str], precision: int | None, max_k: Any
) -> Selection:
    dtypes = [float_type(dtype)] if dtype else dtypes_for(precision)
    return Selection(problem, dtypes, features, precision, max_k)


def cases(
    *only: str,
    dtype: str | None = None,
    features: Collection[str] = (),
    problem: str = "pca",
    precision: int | None = None,
    max_k: int | str | None = None,
) -> Sequence[Case]:
    """The conformance vectors: all that need no other features, or those ids or families.

    The options are those of `refpca check`.
    """
    selection = _selection(problem, dtype, features, precision, max_k)
    chosen = [case for case in select(only, problem) if not selection.why_skipped(case)]
    if not chosen:
        raise InputError("no case has that dtype and only those features; ask for others")
    return list(map(selection.adapted, chosen))


def generated_cases(
    *,
    dtype: str | None = None,
    features: Collection[str] = (),
    problem: str = "pca",
    precision: int | None = None,
    max_k: int | str | None = None,
) -> Any:
    """A Hypothesis strategy for the cases of `refpca fuzz`. Pass each to `assert_case`."""
    selection = _selection(problem, dtype, features, precision, max_k)
    sources = require("hypothesis.strategies", "test").randoms(use_true_random=False)
    drawn = sources.map(lambda source: generate(source, "fuzz/drawn", selection)).filter(bool)
    return drawn.map(lambda case: case.changed(id=described(case)))


def _split(
    problem: str, answer: Sequence[Any], more: dict[str, Any]
) -> tuple[dict[str, Any], Conventions]:
    known = (*PARTS[problem], *_CONVENTIONS)
    if unknown := sorted(set(more) - set(known)):
        raise TypeError(
            f"there is no option {unknown[0]!r}; the count of components is k, and the others "
            f"include {', '.join(known)}"
        )
    if len(answer) > len(names := _POSITIONAL[problem]):
        raise TypeError(f"give at most {', '.join(names)} by position")
    given = dict(zip(names, answer, strict=False))
    given.update({key: more.pop(key) for key in PARTS[problem] if key in more})
    reply = {key: value for key, value in given.items() if value is not None}
    return reply, read_conventions(**more)


def _held(X: Data, dtype: Any, precision: int | None) -> tuple[Table, Arithmetic]:
    """The table and its arithmetic. With `precision`, cells are exact unless a dtype is named."""
    parts = X if isinstance(X, list | tuple) else [X]  # a list of rows that are arrays
    kinds = (getattr(part, "dtypes", [getattr(part, "dtype", "")]) for part in parts)
    own = {float_type(kind) for listed in kinds for kind in listed}
    if not dtype and len(own) == 1 and own <= set(FLOAT_TYPES):
        return whole_table(X), Arithmetic.of(own.pop(), precision)
    default = None if precision else "float64"
    dtype = float_type(dtype) if dtype else default
    if dtype not in (None, *FLOAT_TYPES):
        raise InputError(f"dtype must be one of {', '.join(FLOAT_TYPES)}")
    return whole_table(X, dtype), Arithmetic.of(dtype, precision)


def _asserted(verdict: Verdict) -> Verdict:
    __tracebackhide__ = True
    if verdict.is_bad:
        raise AssertionError(f"{verdict.id}: {verdict.summary}\n\n{verdict!r}")
    return verdict


def _for_estimator(rows: Data) -> Data:
    """Another library cannot read what `refpca.read` gives."""
    if isinstance(rows, TableSource):
        return [list(map(float, row)) for row in whole_table(rows).fractions()]
    return rows


def assert_pca(
    X: Data,
    eigenvalues: Any = None,
    components: Any = None,
    *,
    dtype: str | None = None,
    precision: int | None = None,
    scale: Scale = False,
    center: bool = True,
    whiten: bool | None = None,
    weights: Iterable[Any] | None = None,
    k: int | None = None,
    new_rows: Data = None,
    **more: Any,
) -> Verdict:
    """Raise AssertionError, with a diagnosis, unless this is X's PCA to within rounding.

    eigenvalues: or, in their place, a fitted estimator with scikit-learn's interface.
    dtype: that of X if it is an array of floats, and otherwise float64.
    precision: the bits at which to grade, against X exactly as it is given.
    more: the rest of the answer (mean, explained_variance_ratio, singular_values, scores,
        new_scores, new_reconstructed), and ddof, scale_ddof, rtol, sign, preset and min_digits.

    >>> assert_pca([[2, 0], [-2, 0], [0, 1], [0, -1]], [8 / 3, 2 / 3], [[-1, 0], [0, 1]]).verdict
    'pass'
    """
    __tracebackhide__ = True
    check_aligned(scale, X, "columns", "scale")
    check_aligned(weights, X, "index", "weights")
    table, arithmetic = _held(X, dtype, precision)
    masses = None
    if weights is not None:
        weights = list(weights)
        Moments.of([[0]] * table.height, weights)  # refuses what a fit would
        masses = Table.from_cells([weights])
    if estimators.is_fitted(model := eigenvalues):
        given = (_for_estimator(rows) for rows in (X, new_rows))
        eigenvalues, more = None, {**estimators.reply_of(model, *given), **more}
        whiten = bool(getattr(model, "whiten", False)) if whiten is None else whiten
        if k is None and isinstance(asked := getattr(model, "n_components", None), Integral):
            k = min(int(asked), table.height, table.width)
    elif hasattr(model, "fit"):
        raise InputError(
            "the estimator has no components_ or explained_variance_; fit it, or for a pipeline "
            "pass its PCA step with that step's input"
        )
    reply, conventions = _split("pca", (eigenvalues, components), more)
    new = None if new_rows is None else whole_table(new_rows, arithmetic.dtype)
    if new and new.width != table.width:
        raise InputError(f"new_rows has {new.width} columns, and X {table.width}; give the same")
    problem = Problem.of(
        table,
        masses,
        arithmetic=arithmetic,
        k=None if k is None else whole_number(k, "k", 1, table.width),
        scale=tuple(scale) if isinstance(scale, Iterable) else scale,
        center=center,
        whiten=bool(whiten),
        new_rows=new,
    )
    return _asserted(judge("the PCA is wrong", reply, problem, conventions))


def _assert_matrix(kind: str, A: Data, answer: Sequence[Any], more: dict[str, Any]) -> Verdict:
    __tracebackhide__ = True
    table, arithmetic = _held(A, more.pop("dtype", None), more.pop("precision", None))
    if (k := more.pop("k", None)) is not None:
        k = whole_number(k, "k", 1, min(table.height, table.width))
    reply, conventions = _split(kind, answer, more)
    problem = MatrixProblem(kind, table, arithmetic, k)
    return _asserted(judge(f"the {kind} is wrong", reply, problem, conventions))


def assert_eigh(A: Data, eigenvalues: Any = None, eigenvectors: Any = None, **more: Any) -> Verdict:
    """Raise AssertionError unless these are the leading eigenpairs of the symmetric matrix A.

    Eigenvalues descend and eigenvectors are rows; `preset="numpy-eigh"` takes NumPy's layout.
    `more` is k, dtype, precision, min_digits, rtol and sign, as for `assert_pca`.

    >>> assert_eigh([[0, 2], [2, 3]], [4, -1]).verdict
    'pass'
    """
    __tracebackhide__ = True
    return _assert_matrix("eigh", A, (eigenvalues, eigenvectors), more)


def assert_svd(
    A: Data, u: Any = None, singular_values: Any = None, vt: Any = None, **more: Any
) -> Verdict:
    """Raise AssertionError unless this is A's thin SVD, or its leading part, in NumPy's layout.

    >>> assert_svd([[0, -2], [1, 0]], singular_values=[2, 1]).verdict
    'pass'
    """
    __tracebackhide__ = True
    return _assert_matrix("svd", A, (u, singular_values, vt), more)


def assert_case(case: Case, *answer: Any, **more: Any) -> Verdict:
    """As `assert_pca`, `assert_eigh` or `assert_svd`, for one of `cases()`.

    Pass `error="why"` for a refusal.
    """
    __tracebackhide__ = True
    error = more.pop("error", None)
    reply, conventions = _split(case.problem, answer, more)
    return _asserted(judge_case(case, {**reply, "error": error}, conventions))


def assert_estimator(estimator: Any, *only: str, data: Data = None, **conventions: Any) -> Report:
    """Raise AssertionError unless copies of this estimator fit, project and map back rightly.

    It is tried with and without whitening if it has that option, and must answer alike twice.
    only: ids or families in place of the family "model"; "*" is every vector that it can be sent.
    data: your own table, in place of the vectors.
    """
    __tracebackhide__ = True
    if isinstance(estimator, type):
        raise InputError(f"pass an instance, as in {estimator.__name__}(), and not the class")
    features = ["new-rows"] * hasattr(estimator, "inverse_transform")
    features += ["whiten"] * hasattr(estimator, "whiten")
    own = getattr(estimator, "n_components", None)
    selection = Selection(features=features)

    def limited(case: Case) -> Case:
        k = min(case.k, int(own)) if isinstance(own, Integral) else case.k
        case = case.changed(k=k)
        return case if "new-rows" in features else case.changed(new_rows=None)

    def ask(case: Case) -> Reply:
        request = json.loads(case.request())
        model = estimators.configured(estimator, case.k, "whiten" in request)
        try:
            return estimators.fitted_reply(model, *estimators.tables_of(request))
        except (ValueError, ArithmeticError, RuntimeError) as error:
            return {"error": str(error) or type(error).__name__}

    if data is None:
        chosen = select(only or ["model"])
    else:
        chosen = list(cases_of(whole_table(data), "table", selection))
    report = Report(type(estimator).__name__, {})
    runner = Runner(ask, read_conventions(**conventions), twice=True)
    run_suite(runner, list(map(limited, chosen)), selection, report)
    if not report.ok:
        raise AssertionError(repr(report))
    return report
