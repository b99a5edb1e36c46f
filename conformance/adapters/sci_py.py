"""SciPy's dense eigh and svd ("dense"), or svds with the named solver.

For a PCA, svds gets the centred table, and variances divide by n - 1.
"""

import sys

import numpy as np
import scipy
from refpca.conformance.adapters.serving import Reply, Request, eigh_reply, serve, svd_reply
from scipy.linalg import eigh, svd
from scipy.sparse.linalg import svds


def analyse(request: Request, solver: str) -> Reply:
    X, problem = np.array(request["data"], dtype=request["dtype"]), request.get("problem", "pca")
    if solver == "dense":
        return (
            eigh_reply(*eigh(X)) if problem == "eigh" else svd_reply(*svd(X, full_matrices=False))
        )
    u, s, vt = svds(
        X - X.mean(axis=0) * (problem == "pca"), request["k"], solver=solver, random_state=0
    )
    order = np.argsort(-s)  # svds promises no order
    if problem == "svd":
        return svd_reply(u[:, order], s[order], vt[order])
    return {"eigenvalues": s[order] ** 2 / (len(X) - 1), "components": vt[order]}


if __name__ == "__main__":
    serve(lambda request: analyse(request, sys.argv[1]), f"SciPy {scipy.__version__}")
