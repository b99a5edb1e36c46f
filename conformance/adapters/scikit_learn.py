"""scikit-learn's PCA with the named svd_solver, or IncrementalPCA ("incremental").

Variances divide by n - 1; StandardScaler's scales divide by n. Components are rows.
"""

import json
import sys
from typing import Any

import numpy as np
import sklearn
from sklearn.decomposition import PCA, IncrementalPCA
from sklearn.preprocessing import StandardScaler


def analyse(request: dict[str, Any], solver: str) -> dict[str, Any]:
    X = np.array(request["data"], dtype=request["dtype"], order=request.get("order", "C"))
    if request.get("scale"):
        X = StandardScaler().fit_transform(X)
    k, whiten = request.get("threshold", request["k"]), request.get("whiten", False)
    if solver == "incremental":
        model = IncrementalPCA(k, whiten=whiten, batch_size=None if len(X) <= 1000 else 1000)
    else:
        model = PCA(k, whiten=whiten, svd_solver=solver, random_state=0)
    scores = model.fit_transform(X)
    reply = {
        "eigenvalues": model.explained_variance_,
        "components": model.components_,
        "singular_values": model.singular_values_,
    }
    if np.ptp(X, axis=0).any():  # equal rows have no shares
        reply["explained_variance_ratio"] = model.explained_variance_ratio_
    if not request.get("scale"):
        reply["mean"] = model.mean_
    if len(X) <= 1000:
        reply.update(scores=scores, transformed=model.transform(X))
    truncates = solver == "incremental" and k < min(X.shape) and len(X) > model.batch_size_
    approximate = truncates or getattr(model, "_fit_svd_solver", "") == "randomized"
    return {"approximate": approximate, **{key: value.tolist() for key, value in reply.items()}}


def main() -> None:
    if "version" in sys.argv:
        print("scikit-learn", sklearn.__version__)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = analyse(request, sys.argv[1])
        except (ValueError, RuntimeError) as error:
            reply = {"error": str(error)}
        print(json.dumps({"id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
