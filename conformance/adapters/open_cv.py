"""OpenCV's PCACompute2. Variances divide by n. Components are rows."""

import cv2
import numpy as np
from refpca.conformance.adapters.serving import Reply, Request, serve


def analyse(request: Request) -> Reply:
    X = np.array(request["data"], dtype=request["dtype"])
    mean, axes, values = cv2.PCACompute2(X, None, maxComponents=request["k"])
    reply = {"eigenvalues": values.ravel(), "components": axes, "mean": mean.ravel()}
    if "new_rows" in request:
        scores = cv2.PCAProject(np.array(request["new_rows"], dtype=X.dtype), mean, axes)
        reply.update(new_scores=scores, new_reconstructed=cv2.PCABackProject(scores, mean, axes))
    return reply


if __name__ == "__main__":
    serve(analyse, f"OpenCV {cv2.__version__}")
