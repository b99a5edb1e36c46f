"""Checks for another implementation's own test suite.

@pytest.mark.parametrize("case", refpca.testing.cases(), ids=str)
def test_pca(case):
    refpca.testing.assert_case(case, *my_pca(case.data, case.k))
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from refpca.analysis.covariance import Scale
from refpca.analysis.options import whole_number
from refpca.checking.cases import Case
from refpca.checking.conventions import Conventions, read_conventions
from refpca.checking.suite import select, why_skipped
from refpca.checking.truth import Problem
from refpca.checking.verdict import Verdict, judge, judge_case
from refpca.data.cells import FLOAT_TYPES
from refpca.data.moments import Moments
from refpca.data.table import Data, Table, check_aligned, float_type, whole_table
from refpca.errors import InputError

__all__ = ["Case", "Verdict", "assert_case", "assert_pca", "cases"]

_OPTIONAL = ("mean", "explained_variance_ratio", "singular_values", "scores", "transformed")
_CONVENTIONS = ("ddof", "scale_ddof", "rtol", "sign", "preset")


def cases(*only: str, dtype: str = "float64", features: Collection[str] = ()) -> Sequence[Case]:
    """The conformance vectors: all that need no other features, or those ids or families."""
    chosen = [case for case in select(only) if not why_skipped(case, [dtype], features)]
    if not chosen:
        raise InputError("no case has that dtype and only those features; ask for others")
    return chosen


def _split(
    eigenvalues: Any, components: Any, more: dict[str, Any]
) -> tuple[dict[str, Any], Conventions]:
    if unknown := sorted(set(more) - {*_OPTIONAL, *_CONVENTIONS}):
        raise TypeError(
            f"there is no option {unknown[0]!r}; the count of components is k, and the others "
            f"include {', '.join((*_OPTIONAL, *_CONVENTIONS))}"
        )
    given = {"eigenvalues": eigenvalues, "components": components}
    given.update({key: more.pop(key, None) for key in _OPTIONAL})
    reply = {key: value for key, value in given.items() if value is not None}
    return reply, read_conventions(**more)


def _is_float32(X: Data) -> bool:
    parts = X if isinstance(X, list | tuple) else [X]  # a list of rows that are arrays
    held = (getattr(part, "dtypes", [getattr(part, "dtype", "")]) for part in parts)
    return {float_type(kind) for kinds in held for kind in kinds} == {"float32"}


def _asserted(verdict: Verdict) -> Verdict:
    __tracebackhide__ = True
    if verdict.is_bad:
        raise AssertionError(f"{verdict.id}: {verdict.summary}\n\n{verdict!r}")
    return verdict


def assert_pca(
    X: Data,
    eigenvalues: Any = None,
    components: Any = None,
    *,
    dtype: str | None = None,
    scale: Scale = False,
    center: bool = True,
    whiten: bool = False,
    weights: Iterable[Any] | None = None,
    k: int | None = None,
    **more: Any,
) -> Verdict:
    """Raise AssertionError, with a diagnosis, unless this is X's PCA to within rounding.

    `dtype` defaults to float32 for such an array and to float64 otherwise. `more` takes the rest
    of the answer (mean, explained_variance_ratio, singular_values, scores) and the conventions
    (ddof, scale_ddof, rtol, sign, preset).

    >>> assert_pca([[2, 0], [-2, 0], [0, 1], [0, -1]], [8 / 3, 2 / 3], [[-1, 0], [0, 1]]).verdict
    'pass'
    """
    __tracebackhide__ = True
    dtype = float_type(dtype) if dtype else "float32" if _is_float32(X) else "float64"
    if dtype not in FLOAT_TYPES:
        raise InputError("dtype must be float64 or float32")
    check_aligned(scale, X, "columns", "scale")
    check_aligned(weights, X, "index", "weights")
    table, masses = whole_table(X, dtype), None
    if weights is not None:
        weights = list(weights)
        Moments.of([[0]] * table.height, weights)  # refuses what a fit would
        masses = Table.from_cells([weights])
    reply, conventions = _split(eigenvalues, components, more)
    k = None if k is None else whole_number(k, "k", 1, table.width)
    scale = tuple(scale) if isinstance(scale, Iterable) else scale
    problem = Problem.of(table, masses, dtype=dtype, k=k, scale=scale, center=center, whiten=whiten)
    return _asserted(judge("the PCA is wrong", reply, problem, conventions))


def assert_case(
    case: Case, eigenvalues: Any = None, components: Any = None, **more: Any
) -> Verdict:
    """As `assert_pca`, for one of `cases()`. Pass `error="why"` for a refusal."""
    __tracebackhide__ = True
    error = more.pop("error", None)
    reply, conventions = _split(eigenvalues, components, more)
    return _asserted(judge_case(case, {**reply, "error": error}, conventions))
