"""Weights for the items of a test, from their correlations alone.

FILE is a CSV correlation matrix with a header and row labels. Weighted by the first component,
the total score has more variance than under any other weights of the same length.
"""

from fractions import Fraction
from pathlib import Path

from matplotlib.figure import Figure
from support import Findings, read_csv, run

import refpca
from refpca import formulas


def main(file: Path | None, figure: Figure) -> Findings:
    # One ability, which each item reflects a little less than the one before.
    loadings = [Fraction(9 - item, 10) for item in range(8)]
    names = [f"item {item + 1}" for item in range(8)]
    matrix: list[list[object]] = [[1 if a == b else a * b for b in loadings] for a in loadings]
    if file:
        header, rows = read_csv(file)
        names, matrix = header[1:], [list(row[1:]) for row in rows]
    fit = refpca.pca_from_covariance(matrix, digits=12, keep=1)
    weights = fit.to_numpy("components")[0]
    axes = figure.subplots()
    axes.bar(range(len(names)), weights)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", parse_math=False)
    axes.set(ylabel="weight", title="The first component")
    return {
        "variance with these weights": float(fit.decimals.eigenvalues[0]),
        "variance with equal weights": float(formulas.rayleigh_quotient(matrix, [1] * len(names))),
        "heaviest item": names[weights.argmax()],
        "factors by Kaiser's rule": fit.retained["kaiser"],
    }


if __name__ == "__main__":
    run(main, __doc__)
