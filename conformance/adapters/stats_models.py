"""statsmodels' PCA.

Eigenvalues are sums of squares, with no divisor; scales divide by n. Components are columns.
"""

import json
import sys

import numpy as np
import statsmodels
from statsmodels.multivariate.pca import PCA

if __name__ == "__main__":
    if "version" in sys.argv:
        print("statsmodels", statsmodels.__version__)
    for line in sys.stdin:
        request = json.loads(line)
        try:
            X = np.array(request["data"], dtype=float)
            fit = PCA(X, ncomp=request["k"], standardize=request.get("scale", False))
            reply = {"eigenvalues": fit.eigenvals.tolist(), "components": fit.loadings.tolist()}
        except (ValueError, IndexError) as error:
            reply = {"error": str(error)}
        print(json.dumps({"id": request["id"], **reply}), flush=True)
