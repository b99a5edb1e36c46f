"""Look-up by the nearest neighbour in component space, as in eigenfaces and video indexing.

FILE is a CSV table with a header, a row per item, and its class in the last column. The default
is the handwritten digits that scikit-learn bundles (Alpaydin and Kaynak, 1998).
"""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from support import Findings, read_csv, run

import refpca


def accuracy(keys: Any, classes: Any) -> float:
    """Odd rows are looked up among the even ones."""
    nearest = [np.linalg.norm(keys[::2] - key, axis=1).argmin() for key in keys[1::2]]
    return float((classes[::2][nearest] == classes[1::2]).mean())


def main(file: Path | None, figure: Figure) -> Findings:
    if file:
        table = np.array(read_csv(file)[1])
        items, classes = table[:, :-1], table[:, -1]
    else:
        from sklearn.datasets import load_digits

        items, classes = load_digits(return_X_y=True)
    fit = refpca.pca(items[::2], digits=10, keep="90%")
    keys = np.array(fit.text.transform(items), dtype=float)
    counts = range(1, fit.n_components + 1)
    accuracies = [accuracy(keys[:, :count], classes) for count in counts]
    with_all = accuracy(items.astype(float), classes)
    scatter, curve = figure.subplots(1, 2)
    colours = np.unique(classes, return_inverse=True)[1]
    scatter.scatter(keys[:, 0], keys[:, min(1, len(counts) - 1)], c=colours, cmap="tab10", s=6)
    scatter.set(xlabel="PC1", ylabel="PC2", title="Items, by class")
    curve.plot(counts, accuracies, "o-")
    curve.axhline(with_all, color="gray", ls="--", label="all the variables")
    curve.set(xlabel="components in the key", ylabel="look-ups of the right class")
    curve.legend()
    return {
        "components": fit.n_components,
        "accuracy": accuracies[-1],
        "accuracy with all variables": with_all,
    }


if __name__ == "__main__":
    run(main, __doc__)
