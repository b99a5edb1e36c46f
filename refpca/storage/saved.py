"""Version 1 of the saved form: the exact problem and the options of each kind of result.

The names here are the format. The classes that they stand for are free to change.
"""

import json
from collections.abc import Callable
from dataclasses import fields
from hashlib import sha256
from importlib import import_module
from typing import Any, NamedTuple

from refpca.analysis.base import Result
from refpca.analysis.covariance import Covariance
from refpca.analysis.general.snapshot import SavedArray
from refpca.analysis.nets.energy import Net
from refpca.analysis.options import Precision
from refpca.analysis.relatives.kernels import Kernel
from refpca.analysis.retention import Rule
from refpca.analysis.stored import StoredRounding
from refpca.data.moments import Rows, Sums
from refpca.data.table import Table
from refpca.engine.bounds.matrices import Gram, Pencil
from refpca.engine.bounds.rounded import Flipped, RoundedNumber, RoundedRow, Withheld
from refpca.errors import InputError
from refpca.storage.spelling import (
    COUNT,
    DECIMAL,
    DECIMAL_ROWS,
    DECIMALS,
    FLAG,
    INTEGER,
    INTEGERS,
    MATRIX,
    NAMES,
    RATIONAL,
    RATIONALS,
    TEXT,
    TEXTS,
    Codec,
    either,
    optional,
    record,
    sequence,
)

FORMAT_VERSION = 1
_SIGNS_OF_DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    StopIteration,
)

_TABLE = record(Table, columns=MATRIX, denominators=INTEGERS, names=NAMES)
_SYMMETRIC = either(
    "core",
    record(Pencil, core=MATRIX, weights=RATIONALS),
    record(Gram, data=MATRIX, row_weights=RATIONALS, column_weights=RATIONALS),
)


def _covariance(**fields: Any) -> Covariance:
    """Where a file does not say whether the rows were centred, a mean other than 0 shows it."""
    fields.setdefault("is_centred", any(fields["mean"] or ()))
    return Covariance(**fields)


_COVARIANCE = record(
    _covariance,
    matrix=_SYMMETRIC,
    variables=TEXTS,
    variances=RATIONALS,
    squared_scales=optional(RATIONALS),
    mean=optional(RATIONALS),
    divisor=optional(RATIONAL),
    n_observations=optional(COUNT),
    whitens=FLAG,
    is_centred=FLAG,
)
_PRECISION = record(Precision.checked, digits=COUNT, max_bits=COUNT)
_RULE = record(Rule, count=optional(COUNT), share=optional(RATIONAL), name=optional(TEXT))
_KERNEL = record(Kernel, name=TEXT, gamma=RATIONAL, degree=COUNT, coef0=RATIONAL)
_NET = record(
    Net,
    size=COUNT,
    edges=sequence(sequence(COUNT)),
    stars=sequence(sequence(COUNT)),
    stretch=RATIONAL,
    bend=RATIONAL,
    decay=RATIONAL,
    width=COUNT,
    is_ranked=FLAG,
)
_DIGITS = COUNT._replace(read=lambda digits: Precision.checked(digits).digits)
_HELD = either(
    "first",
    record(
        Sums,
        weight=INTEGER,
        first=INTEGERS,
        second=MATRIX,
        denominators=INTEGERS,
        weight_denominator=INTEGER,
    ),
    record(Rows, table=_TABLE, weights=_TABLE),
)
_ROW = record(
    RoundedRow, mantissas=INTEGERS, exponent=COUNT, centres=INTEGERS, radius=INTEGER, unit=RATIONAL
)
_RECORDED = record(Flipped, columns=sequence(_ROW), height=COUNT)
_NUMBER = record(
    lambda withheld, **parts: (Withheld if withheld else RoundedNumber)(**parts),
    mantissa=INTEGER,
    exponent=COUNT,
    lower=INTEGER,
    upper=INTEGER,
    unit=RATIONAL,
    withheld=FLAG,
)
_ARRAY = record(
    SavedArray,
    name=TEXT,
    dimensions=COUNT,
    rows=optional(sequence(sequence(_NUMBER))),
    is_complex=FLAG,
    is_flipped=FLAG,
    labels=sequence(NAMES, tuple),
)
_STORED = optional(record(StoredRounding, reach=RATIONAL, is_table=FLAG))
_ITERATION = {
    "digits": COUNT,
    "objective": DECIMAL,
    "stationarity": DECIMAL,
    "converged": FLAG,
    "steps": COUNT,
}


class Kind(NamedTuple):
    home: str
    """The class, below `refpca`."""
    arguments: dict[str, Codec]
    arguments_of: Callable[[Any], tuple[Any, ...]]
    needs_table: str | None = None
    """An array that is itself saved when the table behind it is not held."""


def _fields(value: Any) -> tuple[Any, ...]:
    return tuple(getattr(value, field.name) for field in fields(value))


KINDS = {
    "pca": Kind(
        "analysis.result.PCAResult",
        {"covariance": _COVARIANCE, "precision": _PRECISION, "keep": _RULE},
        lambda r: (r._covariance, r._pairs.precision, r._rule),
    ),
    "eigh": Kind(
        "analysis.eigh.EighResult",
        {
            "matrix": _SYMMETRIC,
            "precision": _PRECISION,
            "keep": optional(COUNT),
            "negated": optional(FLAG),
        },
        lambda r: (r._pairs.system.matrix, r._pairs.precision, r._pairs.count, r._smallest),
    ),
    "svd": Kind(
        "analysis.svd.SVDResult",
        {"matrix": _SYMMETRIC, "precision": _PRECISION, "height": COUNT, "table": optional(_TABLE)},
        lambda r: (r._pairs.system.matrix, r._pairs.precision, r._height, r._table),
        "u",
    ),
    "correspondence": Kind(
        "analysis.relatives.correspondence.CorrespondenceResult",
        {"table": _TABLE, "names": sequence(NAMES, tuple), "precision": _PRECISION, "keep": COUNT},
        lambda r: (r._table, r._names, r._pairs.precision, r._pairs.count),
    ),
    "classical_mds": Kind(
        "analysis.relatives.embeddings.ScalingResult",
        {"matrix": _SYMMETRIC, "precision": _PRECISION, "keep": COUNT, "names": NAMES},
        lambda r: (r._pairs.system.matrix, r._pairs.precision, r._pairs.count, r._names),
    ),
    "kernel_pca": Kind(
        "analysis.relatives.embeddings.KernelResult",
        {
            "kernel": _KERNEL,
            "table": _TABLE,
            "precision": _PRECISION,
            "keep": COUNT,
            "names": NAMES,
        },
        lambda r: (r._kernel, r._table, r._pairs.precision, r._pairs.count, r._names),
    ),
    "pod": Kind(
        "analysis.relatives.fields.PODResult",
        {
            "covariance": _COVARIANCE,
            "precision": _PRECISION,
            "keep": _RULE,
            "table": optional(_TABLE),
        },
        lambda r: (r._pca._covariance, r._pairs.precision, r._pca._rule, r._table),
        "coefficients",
    ),
    "closest_fit": Kind(
        "analysis.relatives.planes.PlaneResult",
        {"covariance": _COVARIANCE, "precision": _PRECISION},
        lambda r: (r._covariance, r._pairs.precision),
    ),
    "ssa": Kind(
        "analysis.relatives.series.SSAResult",
        {"series": _TABLE, "window": COUNT, "precision": _PRECISION, "keep": COUNT},
        lambda r: (r._series, r._window, r._pairs.precision, r._pairs.count),
    ),
    "net": Kind(
        "analysis.nets.result.NetResult",
        {
            "name": TEXT,
            "table": _TABLE,
            "metric": RATIONALS,
            "net": _NET,
            "nodes": sequence(RATIONALS),
            "digits": _DIGITS,
        },
        lambda r: r._problem,
    ),
    "ica": Kind(
        "analysis.general.ica.ICAResult",
        {
            "moments": sequence(sequence(RATIONALS)),
            "mean": RATIONALS,
            "names": NAMES,
            "height": COUNT,
            "precision": _PRECISION,
        },
        lambda r: r._problem,
    ),
    "frechet_mean": Kind(
        "analysis.relatives.frechet.FrechetResult",
        {"costs": RATIONALS, "names": NAMES, "digits": _DIGITS},
        lambda r: (r._costs, r._names, r.digits),
    ),
    "numbers": Kind(
        "analysis.general.snapshot.Snapshot",
        {"arrays": sequence(_ARRAY), "fields": TEXT, "facts": TEXT, "text": TEXT},
        lambda r: (r._saved.values(), *r._texts),
    ),
    "pca_with_gaps": Kind(
        "analysis.uncertified.GapFit",
        _ITERATION
        | {
            "variables": TEXTS,
            "mean": DECIMALS,
            "scale": optional(DECIMALS),
            "eigenvalues": DECIMALS,
        }
        | dict.fromkeys(["components", "scores", "fitted"], DECIMAL_ROWS),
        _fields,
    ),
    "tensor_pca": Kind(
        "analysis.uncertified.TensorFit",
        _ITERATION
        | {"shape": sequence(COUNT, tuple), "mean": DECIMALS, "weights": DECIMALS}
        | {"factors": sequence(DECIMAL_ROWS, tuple)},
        _fields,
    ),
    "moments": Kind(
        "data.moments.Moments",
        {
            "held": _HELD,
            "n_observations": COUNT,
            "weighted": FLAG,
            "variables": NAMES,
            "dropped": COUNT,
        },
        _fields,
    ),
}
_NAMES = {f"refpca.{kind.home}": name for name, kind in KINDS.items()}


def _digest(saved: dict[str, Any]) -> str:
    content = {key: value for key, value in saved.items() if key != "sha256"}
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def written(
    name: str,
    arguments: tuple[Any, ...],
    notices: Any = None,
    form: str = "mpf",
    recorded: Any = None,
) -> dict[str, Any]:
    pairs = zip(KINDS[name].arguments.items(), arguments, strict=True)
    saved: dict[str, Any] = {"format_version": FORMAT_VERSION, "saved": name}
    saved["problem"] = {key: codec.write(value) for (key, codec), value in pairs}
    if notices is not None:
        saved |= {"notices": list(map(list, notices)), "form": form}
    if recorded is not None:
        saved["recorded"] = _RECORDED.write(recorded)
    return saved


def restored(saved: dict[str, Any]) -> Any:
    kind = KINDS[saved["saved"]]
    module, _, name = kind.home.rpartition(".")
    arguments = [codec.read(saved["problem"].get(key)) for key, codec in kind.arguments.items()]
    value = getattr(import_module(f"refpca.{module}"), name)(*arguments)
    if not isinstance(value, Result):
        return value
    value._notices, value._method_notices = map(TEXTS.read, saved["notices"])
    value._stored = _STORED.read(saved.get("rounding"))
    value._floats = TEXT.read(saved.get("floats", "exact"))
    if "fills" in saved:
        value._fills = RATIONALS.read(saved["fills"])
    if kind.needs_table and saved["problem"]["table"] is None:
        value._known[kind.needs_table] = _RECORDED.read(saved["recorded"])
    return value._in_form(saved["form"])


def to_json(value: Any) -> str:
    name = _NAMES[f"{type(value).__module__}.{type(value).__name__}"]
    kind = KINDS[name]
    arguments = kind.arguments_of(value)
    if isinstance(value, Result):
        recorded = None
        if kind.needs_table and arguments[-1] is None:
            recorded = value._known[kind.needs_table]
        notices = value._notices, value._method_notices
        saved = written(name, arguments, notices, value._form, recorded)
        saved |= {"rounding": _STORED.write(value._stored), "floats": value._floats}
        if fills := getattr(value, "_fills", None):
            saved["fills"] = RATIONALS.write(fills)
    else:
        saved = written(name, arguments)
    return json.dumps(saved | {"sha256": _digest(saved)})


def from_json(text: str | bytes) -> Any:
    """Pickles name this function as `refpca.storage.from_json`, so it must stay there."""
    try:
        saved = json.loads(text)
        if "saved" not in saved:
            raise InputError("is not a saved result; write one with fit.save(path)")
        if saved["format_version"] != FORMAT_VERSION:
            raise InputError("was saved by a later refpca; upgrade to open it")
        if saved["sha256"] != _digest(saved):
            raise InputError("is damaged or has been edited; save the result again")
        return restored(saved)
    except InputError:
        raise
    except _SIGNS_OF_DAMAGE:
        raise InputError("is damaged; save the result again") from None


from_json.__module__ = "refpca.storage"
