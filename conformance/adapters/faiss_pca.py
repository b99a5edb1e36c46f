"""faiss's PCAMatrix, which works in float32. Eigenvalues are sums of squares, with no divisor."""

import faiss
import numpy as np
from refpca.conformance.adapters.serving import Reply, Request, serve


def analyse(request: Request) -> Reply:
    X, k = np.array(request["data"], dtype="float32"), request["k"]
    model = faiss.PCAMatrix(X.shape[1], k)
    model.train(X)
    return {
        "eigenvalues": faiss.vector_to_array(model.eigenvalues)[:k],
        "components": faiss.vector_to_array(model.A).reshape(k, -1),
        "mean": faiss.vector_to_array(model.mean),
    }


if __name__ == "__main__":
    serve(analyse, f"faiss {faiss.__version__}")
