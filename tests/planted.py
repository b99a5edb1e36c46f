"""A sound PCA with one planted fault. As a script, it is an adapter: planted.py FAULT."""

import sys
from itertools import count

import numpy as np
from refpca.conformance.adapters.serving import serve

CALLS = count()


def _covariance(X, fault):
    n, is_sparse = len(X), (X == 0).mean() > 0.5
    if fault == "one-pass" or (fault == "sparse-one-pass" and is_sparse):
        return (X.T @ X - n * np.outer(X.mean(axis=0), X.mean(axis=0))) / (n - 1)
    Z = X - X.mean(axis=0)
    if fault == "sparse-mean" and is_sparse:
        Z = X - X.sum(axis=0) / np.maximum(1, (X != 0).sum(axis=0))
    if fault == "batches-centred-apart":
        Z = np.vstack([part - part.mean(axis=0) for part in np.split(X, range(256, n, 256))])
    if fault == "last-batch-lost" and n > 256 and n % 256:
        Z = X[: n - n % 256] - X[: n - n % 256].mean(axis=0)
    return Z.T @ Z / (len(Z) - 1)


def analyse(request, fault):
    X, k = np.array(request["data"], request["dtype"]), request["k"]
    p, mean = X.shape[1], X.mean(axis=0)
    values, axes = np.linalg.eigh(_covariance(X, fault))
    values, axes = values[::-1], axes.T[::-1]
    kept = np.ones(p, bool)
    if fault == "one-copy-of-a-tie" and p >= 20 and k < p / 2:
        kept[1:] = -np.diff(values) > 1e-9 * values[0]
    if fault == "orthogonal-to-ones" and p >= 20 and k < p / 2:
        kept = abs(axes.sum(axis=1)) > 1e-9
    order = np.argsort(~kept, kind="stable")[:k]
    values, axes = values[order], axes[order]
    if fault in ("halved-after-20", "halved-after-32"):
        values[int(fault[-2:]) :] /= 2
    if fault == "absolute-floor":
        values[values < 1e-12] = 0
    if fault == "not-repeatable":
        axes = axes * (-1) ** next(CALLS)
    reply = {"eigenvalues": values, "components": axes}
    deviations = np.sqrt(values) if request.get("whiten") else 1
    if request.get("whiten"):
        reply["scores"] = (X - mean) @ axes.T / deviations
    if "new_rows" in request:
        new = np.array(request["new_rows"], X.dtype)
        scores = (new - (new.mean(axis=0) if fault == "own-mean" else mean)) @ axes.T / deviations
        back = (scores if fault == "whitening-not-undone" else scores * deviations) @ axes
        reply |= {
            "new_scores": scores,
            "new_reconstructed": back + mean * (fault != "mean-not-restored"),
        }
    return {key: value.tolist() for key, value in reply.items()}


if __name__ == "__main__":
    serve(lambda request: analyse(request, sys.argv[1]), "planted")
