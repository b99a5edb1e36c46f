"""statsmodels' PCA.

Eigenvalues are sums of squares, with no divisor; scales divide by n. Components are columns.
"""

import numpy as np
import statsmodels
from refpca.conformance.adapters.serving import Reply, Request, serve
from statsmodels.multivariate.pca import PCA


def analyse(request: Request) -> Reply:
    X = np.array(request["data"], dtype=float)
    fit = PCA(X, ncomp=request["k"], standardize=request.get("scale", False))
    return {"eigenvalues": fit.eigenvals, "components": fit.loadings}


if __name__ == "__main__":
    serve(analyse, f"statsmodels {statsmodels.__version__}")
