"""Textbook PCA in NumPy: centre, then an SVD ("svd") or a covariance matrix and eigh ("eigh").

Variances and scales divide by the total weight minus 1. Components are rows. For a half-precision
type, each step is worked in float32 and its result is rounded to that type.
"""

import sys
from typing import Any

import numpy as np
from refpca.conformance.adapters.serving import Request, eigh_reply, serve, svd_reply

_HALF = ("float16", "bfloat16")


def held(values: Any, dtype: str) -> Any:
    if dtype == "bfloat16":
        mantissas, exponents = np.frexp(np.float32(values))
        return np.ldexp(np.round(mantissas * 256) / 256, exponents)
    return np.asarray(values, dtype).astype("float32" if dtype in _HALF else dtype, copy=False)


def _count(request: Request, values: Any, p: int) -> int:
    k, total = request["k"], values.sum()
    if "threshold" in request:
        k = min(k, 1 + int((np.cumsum(values) < request["threshold"] * total).sum()))
    if "rule" in request:
        stick = np.cumsum(1 / np.arange(p, 0, -1))[::-1][: len(values)] / p
        k = np.cumprod(values > total * (1 / p if request["rule"] == "kaiser" else stick)).sum()
    return int(k)


def _pca(request: Request, X: Any, method: str) -> dict[str, Any]:
    dtype, (n, p) = request["dtype"], X.shape
    w = np.array(request.get("weights", np.ones(n)), dtype=X.dtype)[:, None]
    if w.min() < 0 or w.sum() <= 1 or request["k"] > p:
        raise ValueError("not a valid problem")
    divisor, mean = w.sum() - 1, held((w * X).sum(axis=0) / w.sum(), dtype)
    Z, scales = held(X - mean, dtype), np.ones(p, X.dtype)
    if request.get("scale"):
        if (X.min(axis=0) == X.max(axis=0)).any():
            raise ValueError("cannot scale a constant column")
        scales = held(np.sqrt((w * Z * Z).sum(axis=0) / divisor), dtype)
        Z = held(Z / scales, dtype)
    if method == "svd":
        _, singular, axes = np.linalg.svd(np.sqrt(w) * Z, full_matrices=False)
        values, floor = singular**2 / divisor, (n * np.finfo(X.dtype).eps) ** 2
    else:
        values, columns = np.linalg.eigh(held((w * Z).T @ Z / divisor, dtype))
        values, axes, floor = values[::-1], columns.T[::-1], n * np.finfo(X.dtype).eps
    total, k = values.sum(), _count(request, values, p)
    values, axes = held(values[:k], dtype), held(axes[:k], dtype)
    reply = {"eigenvalues": values, "components": axes, "mean": mean}
    if total > 0:
        reply["explained_variance_ratio"] = values / total
    if request.get("whiten") and values[-1] <= floor * values[0]:
        raise ValueError("cannot whiten a component without variance")
    deviations = np.sqrt(values) if request.get("whiten") else 1
    if request.get("whiten") or n <= 1000:
        reply["scores"] = Z @ axes.T / deviations
    if "new_rows" in request:
        scores = (held(request["new_rows"], dtype) - mean) / scales @ axes.T / deviations
        reply.update(
            new_scores=scores, new_reconstructed=scores * deviations @ axes * scales + mean
        )
    return reply


def analyse(request: Request, method: str) -> dict[str, Any]:
    dtype, problem = request["dtype"], request.get("problem")
    X = held(np.array(request["data"], float, order=request.get("order", "C")), dtype)
    if not np.isfinite(X).all():
        raise ValueError("a cell is not finite")
    if problem == "eigh":
        reply = eigh_reply(*np.linalg.eigh(X))
    elif problem == "svd":
        reply = svd_reply(*np.linalg.svd(X, full_matrices=False))
    else:
        reply = _pca(request, X, method)
    return {key: held(value, dtype).tolist() for key, value in reply.items()}


if __name__ == "__main__":
    serve(lambda request: analyse(request, sys.argv[1]), f"NumPy {np.__version__}")
