"""mpmath's eigsy and svd_r, at the precision of the request. A PCA is eigsy of the covariance."""

from typing import Any

import mpmath
from mpmath import mp
from refpca.conformance.adapters.serving import Reply, Request, serve, svd_reply


def written(numbers: Any) -> Any:
    """As strings, with enough digits to name each number."""
    if isinstance(numbers, list):
        return list(map(written, numbers))
    return mp.nstr(numbers, mp.dps + 3)


def analyse(request: Request) -> Reply:
    mp.prec = request.get("precision", 64 if request["dtype"] == "longdouble" else 53)
    X, problem, k = mp.matrix(request["data"]), request.get("problem", "pca"), request["k"]
    if problem == "svd":
        u, s, vt = mp.svd_r(X)
        return svd_reply(written(u.tolist()), written(list(s)), written(vt.tolist()))
    if problem == "pca":
        ones = mp.ones(X.rows, 1)
        Z = X - ones * (ones.T * X / X.rows)
        X = Z.T * Z / (X.rows - 1)
    values, columns = mp.eigsy(X)
    key = "components" if problem == "pca" else "eigenvectors"
    return {
        "eigenvalues": written(list(values)[::-1][:k]),
        key: written(columns.T.tolist()[::-1][:k]),
    }


if __name__ == "__main__":
    serve(analyse, f"mpmath {mpmath.__version__}")
