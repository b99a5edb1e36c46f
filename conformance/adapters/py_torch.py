"""PyTorch's pca_lowrank, and its eigh and svd. Variances divide by n - 1."""

import torch
from refpca.conformance.adapters.serving import Reply, Request, eigh_reply, serve, svd_reply

OVERSAMPLING = 5  # the least that its notes advise


def analyse(request: Request) -> Reply:
    rows = [list(map(float, row)) for row in request["data"]]
    X, k = torch.tensor(rows, dtype=getattr(torch, request["dtype"])), request["k"]
    if request.get("problem") == "eigh":
        return eigh_reply(*torch.linalg.eigh(X))
    if request.get("problem") == "svd":
        return svd_reply(*torch.linalg.svd(X, full_matrices=False))
    torch.manual_seed(0)
    q = min(k + OVERSAMPLING, *X.shape)
    _, s, v = torch.pca_lowrank(X, q)
    values = s[:k] ** 2 / (len(X) - 1)
    return {"eigenvalues": values, "components": v.T[:k], "approximate": q < min(X.shape)}


if __name__ == "__main__":
    serve(analyse, f"PyTorch {torch.__version__}")
