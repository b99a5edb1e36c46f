"""Writes the pickles in this folder, and what each printed. Run it with refpca 0.1.0 installed."""

import gzip
import json
import pickle
from pathlib import Path

import refpca

TALL = [["2.5", 1, 7], [-2, "0.5", 3], [0, 3, 3], [1, -1, "1/3"], [4, 4, 0.1]]
WIDE = [list(row) for row in zip(*TALL, strict=True)]
TIED = [[1, 0], [-1, 0], [0, 1], [0, -1]]


def results():
    return {
        "pca": refpca.pca(TALL, 12),
        "scaled": refpca.pca(TALL, 40, scale=True, keep="90%", weights=[1, 2, 0, "0.5", 1]),
        "wide": refpca.pca(WIDE, 12, scale=True),
        "cut": refpca.pca([*TIED, [None, 1]], 12, keep=1, missing="drop"),
        "pairs": refpca.pca(TALL, 12, pair_weights=refpca.RobustWeights(5)),
        "covariance": refpca.pca_from_covariance([[2, 3], [3, 1]], 12),
        "view": refpca.pca(TALL, 12).text,
        "eigh": refpca.eigh([[0, 1], [1, 1]], 12),
        "svd": refpca.svd(TALL, 12),
        "wide svd": refpca.svd(WIDE, 12),
        "correspondence": refpca.correspondence(
            [[3, 1, 2], [1, 3, "0.5"], [2, 2, 9], [1, 0, 1]], 12, labels="abcd"
        ),
        "scaling": refpca.classical_mds([[0, 3, 9], [3, 0, 5], [9, 5, 0]], 12, keep=2),
        "kernel": refpca.kernel_pca(TALL, 12, kernel="gaussian", gamma="0.1", keep=2),
        "polynomial": refpca.kernel_pca(TALL, 12, kernel="polynomial"),
        "pod": refpca.pod(TALL, [1, 2, "0.5"], 12, keep=2),
        "plane": refpca.closest_fit(TALL, 12),
        "ssa": refpca.ssa([3, 1, 4, 1, 5, 9, "2.6"], 3, 12, keep=2),
        "gaps": refpca.pca_with_gaps([[1, 2], [2, 4], [3, None], [4, 8]], 8, keep=1),
        "tensor": refpca.tensor_pca([[[1, 2], [2, 4]], [[2, 4], [4, 9]]], 8),
        "moments": refpca.Moments.of(TALL, [1, 2, 0, "0.5", 1]),
        "wide moments": refpca.Moments.of(WIDE),
    }


def printed(result):
    """All that a user could have asked of it."""
    if isinstance(result, refpca.Moments):
        result = refpca.pca(result + result, 12)
    if isinstance(getattr(result, "eigenvalues", [0])[0], str):
        return [result.eigenvalues, result.transform(TALL)]
    found = [result.to_json(), repr(result), getattr(result, "notices", None)]
    if hasattr(result, "transform"):
        width = len(getattr(result, "variables", TALL[0]))
        found.append(result.text.transform([[7] * width]))
    if hasattr(result, "remainder"):
        found.append(result.text.remainder([[0]]))
    return found


if __name__ == "__main__":
    import pandas

    folder, made = Path(__file__).parent, results()
    model = refpca.PCA(2, whiten=True).fit(
        pandas.DataFrame([[1, 2, 7], [4, 3, 3], [2, 9, 1], [0, 0, 5]], columns=list("abc"))
    )
    for name, value, protocol in [
        ("0", made, 0),
        ("2", made, 2),
        ("5", made, 5),
        ("estimator", model, 4),
    ]:
        (folder / f"{name}.pickle.gz").write_bytes(
            gzip.compress(pickle.dumps(value, protocol), mtime=0)
        )
    texts = {name: printed(result) for name, result in made.items()}
    texts["estimator"] = model.components_.tolist()
    (folder / "printed.json").write_text(json.dumps(texts, indent=1) + "\n")
