"""Opens pickles without running them, and migrates those of refpca 0.1.0.

A name in a pickle resolves only if it is on the list below, and then to a stand-in that merely
records its state. The exact problem is read from those records and solved again.
"""

import pickle
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from io import BytesIO
from types import SimpleNamespace
from typing import Any

from refpca.analysis.retention import Rule
from refpca.errors import InputError
from refpca.storage.saved import KINDS, from_json, restored, written

_RELEASED = {
    "analysis.covariance": "Covariance SquaredScales",
    "analysis.eigh": "AllEigenpairs EighNumbers EighResult",
    "analysis.options": "Precision",
    "analysis.quantities": "Quantities",
    "analysis.relatives.correspondence": "CorrespondenceNumbers CorrespondenceResult Inertias",
    "analysis.relatives.embeddings": (
        "KernelAxes KernelNumbers KernelResult Scaling ScalingNumbers ScalingResult"
    ),
    "analysis.relatives.fields": "Modes PODNumbers PODResult",
    "analysis.relatives.kernels": "CentredGaussian Kernel",
    "analysis.relatives.planes": "PlaneNumbers PlaneResult Planes",
    "analysis.relatives.series": "SSANumbers SSAResult Windows",
    "analysis.result": "PCANumbers PCAResult",
    "analysis.svd": "SVDNumbers SVDResult Triples",
    "analysis.uncertified": "GapFit TensorFit",
    "analysis.views": "as_bounds as_decimal as_text",
    "estimator": "PCA",
    "exact.enclosure": "Enclosure",
    "exact.interval": "Interval",
    "exact.moments": "Moments Rows Sums",
    "exact.proved": "Flipped Proved ProvedRow as_mpf",
    "exact.table": "Table",
    "spectrum.certify": "Cluster Spectrum",
    "spectrum.eigensystem": "Eigensystem",
    "spectrum.matrices": "Gram Pencil",
    "spectrum.solver": "Solver",
}
_ALLOWED = {
    *(f"refpca.{home}.{name}" for home, names in _RELEASED.items() for name in names.split()),
    *(
        f"{home}.{name}"
        for home in ("builtins", "__builtin__")
        for name in ("range", "xrange", "object", "tuple", "set", "frozenset", "bytes")
    ),
    *(
        f"numpy.{core}.{name}"
        for core in ("core", "_core")
        for name in ("multiarray._reconstruct", "multiarray.scalar", "numeric._frombuffer")
    ),
    *("numpy.dtype", "numpy.ndarray", "_codecs.encode"),
}
_FORMS = {"as_mpf": "mpf", "as_bounds": "enclosures", "as_decimal": "decimals", "as_text": "text"}


class _StandIn:
    """Whatever a pickle does with one, it only gains attributes."""

    def __new__(cls, *arguments: Any) -> "_StandIn":
        new = super().__new__(cls)
        vars(new)["arguments"] = arguments
        return new

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state if isinstance(state, dict) else {"state": state})


def _fraction(top: Any, bottom: Any = 1) -> Fraction:
    if isinstance(top, str):  # as some versions of Python write them
        top, _, below = top.partition("/")
        top, bottom = (
            int(Decimal(part)) for part in (top, below or "1") if part.lstrip("-").isdigit()
        )
    return Fraction(top, bottom)


class _Current:
    """A result of this version, whose pickle is its saved form."""

    def __init__(self, text: str) -> None:
        self.text = text


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        # Each is made afresh, so that a pickle which sets attributes on it changes nothing of ours.
        makers: dict[str, Callable[..., Any]] = {
            "fractions.Fraction": lambda *parts: _fraction(*parts),
            "decimal.Decimal": lambda text: Decimal(text),
            "refpca.storage.from_json": lambda text: _Current(text),
            "copyreg._reconstructor": lambda kind, *_: kind(),
            "copy_reg._reconstructor": lambda kind, *_: kind(),
        }
        if (full := f"{module}.{name}") in makers:
            return makers[full]
        if full not in _ALLOWED:
            raise InputError(
                f"holds {full[:80]!r}, which is not part of a result; pickle the results alone"
            )
        return type(name, (_StandIn,), {})


def _matrix(source: Any) -> Any:
    return source.system._solver.matrix


def _rule(source: Any) -> Rule:
    """The released results kept only the count that their rule gave."""
    size = len(source.covariance.variables)
    usual = min(source.covariance.n_observations or size, size)
    return Rule() if source.count == usual else Rule(source.count)


def _table(columns: list[list[int]], bottom: int = 1) -> Any:
    return SimpleNamespace(columns=columns, denominators=[bottom] * len(columns), names=None)


def _counts(gram: Any) -> Any:
    """The data are N n - r c, with the weights 1 / (N^2 r) and 1 / c, for margins r and c."""
    columns = [weight.denominator for weight in gram.column_weights]
    total = sum(columns)
    rows = [weight.denominator // total**2 for weight in gram.row_weights]
    return _table(
        [
            [(own[j] + r * c) // total for own, r in zip(gram.data, rows, strict=True)]
            for j, c in enumerate(columns)
        ]
    )


def _series(lagged: Any) -> Any:
    first, *others = lagged.columns
    return _table([first + [column[-1] for column in others]], lagged.denominators[0])


# For each released source of numbers: its kind, and that kind's arguments.
_MIGRATIONS: dict[str, tuple[str, Callable[[Any], tuple[Any, ...]]]] = {
    "Quantities": ("pca", lambda s: (s.covariance, s.precision, _rule(s))),
    "AllEigenpairs": ("eigh", lambda s: (_matrix(s), s.precision, None, False)),
    "Triples": ("svd", lambda s: (_matrix(s), s.precision, s.u.height, None)),
    "Inertias": ("correspondence", lambda s: (_counts(s.gram), s.names, s.precision, s.count)),
    "Scaling": ("classical_mds", lambda s: (_matrix(s), s.precision, s.count, s.names)),
    "KernelAxes": ("kernel_pca", lambda s: (s.kernel, s.table, s.precision, s.count, s.names)),
    "Modes": ("pod", lambda s: (s.covariance, s.precision, _rule(s), None)),
    "Planes": ("closest_fit", lambda s: (s.covariance, s.precision)),
    "Windows": ("ssa", lambda s: (_series(s.lagged), len(s.lagged.columns), s.precision, s.count)),
}
_RECORDS = {"GapFit": "pca_with_gaps", "TensorFit": "tensor_pca", "Moments": "moments"}


def _scalar(old: Any) -> int | float:
    """A NumPy number, which is pickled as its type and its bytes."""
    import numpy as np

    kind, content = old.arguments
    if not isinstance(content, bytes):  # the older protocols spell bytes as text
        content = content.arguments[0].encode("latin-1")
    if not re.fullmatch("[iuf][1248]|b1", code := kind.arguments[0]):
        raise InputError("holds a NumPy value that is not a number; pickle the results alone")
    number: int | float = np.frombuffer(content, np.dtype(code).newbyteorder(kind.state[1])).item()
    return number


def _estimator(old: Any, migrated: Callable[[Any], Any]) -> Any:
    from refpca.estimator import PCA

    model = PCA(**{key: migrated(getattr(old, key)) for key in PCA().get_params()})
    model.set_output(**migrated(getattr(old, "_sklearn_output_config", {})))
    if hasattr(old, "result_"):
        names = old.feature_names_in_.state[-1] if hasattr(old, "feature_names_in_") else None
        model._adopt(migrated(old.result_), migrated(names))
    return model


def _migrated(old: Any, done: dict[int, Any]) -> Any:
    """What a pickle shares stays shared, so a small file cannot unfold into a huge one."""
    if id(old) not in done:
        done[id(old)] = _counterpart(old, partial(_migrated, done=done))
    return done[id(old)]


def _counterpart(old: Any, migrated: Callable[[Any], Any]) -> Any:
    name = type(old).__name__
    if isinstance(old, _Current):
        return from_json(old.text)
    if isinstance(old, dict):
        return {migrated(key): migrated(value) for key, value in old.items()}
    if isinstance(old, list | tuple):
        return type(old)(map(migrated, old))
    if isinstance(old, str | bytes | int | float | Fraction | Decimal | None):
        return old
    if name == "scalar":
        return _scalar(old)
    if name == "PCA":
        return _estimator(old, migrated)
    if kind := _RECORDS.get(name):
        return restored(written(kind, tuple(getattr(old, key) for key in KINDS[kind].arguments)))
    if not hasattr(old, "_source"):
        raise InputError(f"holds a {name}, which is not a result; pickle the results alone")
    source = old._source
    kind, arguments = _MIGRATIONS[type(source).__name__]
    notices = [getattr(source, key, ()) for key in ("notices", "method_notices")]
    recorded = getattr(source, KINDS[kind].needs_table or "", None)
    return restored(written(kind, arguments(source), notices, _FORMS[old._form.__name__], recorded))


def from_pickle(content: bytes) -> Any:
    try:
        return _migrated(_Unpickler(BytesIO(content)).load(), {})
    except InputError:
        raise
    except Exception:  # a damaged pickle can raise anything
        raise InputError(
            "is neither a saved result nor a whole pickle of one; save it again"
        ) from None
