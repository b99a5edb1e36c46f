"""Textbook PCA in NumPy: centre, then an SVD ("svd") or a covariance matrix and eigh ("eigh").

Variances and scales divide by the total weight minus 1. Components are rows.
"""

import json
import sys
from typing import Any

import numpy as np


def analyse(request: dict[str, Any], method: str) -> dict[str, Any]:
    X = np.array(request["data"], dtype=request["dtype"], order=request.get("order", "C"))
    w = np.array(request.get("weights", np.ones(len(X))), dtype=X.dtype)[:, None]
    if not np.isfinite(X).all() or w.min() < 0 or w.sum() <= 1 or request["k"] > X.shape[1]:
        raise ValueError("not a valid problem")
    divisor, mean = w.sum() - 1, (w * X).sum(axis=0) / w.sum()
    Z = X - mean
    if request.get("scale"):
        if (X.min(axis=0) == X.max(axis=0)).any():
            raise ValueError("cannot scale a constant column")
        Z /= np.sqrt((w * Z * Z).sum(axis=0) / divisor)
    if method == "svd":
        _, singular, axes = np.linalg.svd(np.sqrt(w) * Z, full_matrices=False)
        values, floor = singular**2 / divisor, (len(X) * np.finfo(X.dtype).eps) ** 2
    else:
        values, columns = np.linalg.eigh((w * Z).T @ Z / divisor)
        values, axes, floor = values[::-1], columns.T[::-1], len(X) * np.finfo(X.dtype).eps
    total, k, p = values.sum(), request["k"], X.shape[1]
    if "threshold" in request:
        k = min(k, 1 + int((np.cumsum(values) < request["threshold"] * total).sum()))
    if "rule" in request:
        stick = np.cumsum(1 / np.arange(p, 0, -1))[::-1] / p
        k = int(
            np.cumprod(values > total * (1 / p if request["rule"] == "kaiser" else stick)).sum()
        )
    reply = {"eigenvalues": values[:k], "components": axes[:k], "mean": mean}
    if total > 0:
        reply["explained_variance_ratio"] = values[:k] / total
    if request.get("whiten"):
        if values[k - 1] <= floor * values[0]:
            raise ValueError("cannot whiten a component without variance")
        reply["scores"] = Z @ axes[:k].T / np.sqrt(values[:k])
    elif len(X) <= 1000:
        reply["scores"] = Z @ axes[:k].T
    return {key: value.tolist() for key, value in reply.items()}


def main() -> None:
    if "version" in sys.argv:
        print("NumPy", np.__version__)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = analyse(request, sys.argv[1])
        except ValueError as error:
            reply = {"error": str(error)}
        print(json.dumps({"id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
