"""scikit-learn's PCA with the named svd_solver, or on a "sparse" matrix, or "incremental".

Variances divide by n - 1; StandardScaler's scales divide by n. Components are rows.
"""

import sys

import sklearn
from refpca.conformance.adapters.serving import Reply, Request, serve
from scipy.sparse import csr_array
from sklearn.decomposition import PCA, IncrementalPCA
from sklearn.preprocessing import StandardScaler

from refpca.checking.estimators import fitted_reply, tables_of


def analyse(request: Request, solver: str) -> Reply:
    X, new_rows = tables_of(request)
    scaler = StandardScaler(with_mean=solver != "sparse")
    if request.get("scale"):
        X = scaler.fit_transform(X)
        new_rows = None if new_rows is None else scaler.transform(new_rows)
    k, whiten = request.get("threshold", request["k"]), request.get("whiten", False)
    if solver == "incremental":
        model = IncrementalPCA(k, whiten=whiten, batch_size=None if len(X) <= 1000 else 1000)
    else:
        named = "auto" if solver == "sparse" else solver
        model = PCA(k, whiten=whiten, svd_solver=named, random_state=0)
    reply = fitted_reply(model, csr_array(X) if solver == "sparse" else X, new_rows)
    if request.get("scale"):
        del reply["mean"]  # that of the scaled table
        if new_rows is not None:
            reply["new_reconstructed"] = scaler.inverse_transform(reply["new_reconstructed"])
    if (X == X[0]).all():  # equal rows have no shares
        del reply["explained_variance_ratio"]
    truncates = solver == "incremental" and k < min(X.shape) and len(X) > model.batch_size_
    return {
        "approximate": truncates or getattr(model, "_fit_svd_solver", "") == "randomized",
        **reply,
    }


if __name__ == "__main__":
    serve(lambda request: analyse(request, sys.argv[1]), f"scikit-learn {sklearn.__version__}")
