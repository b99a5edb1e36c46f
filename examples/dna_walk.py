"""A walk along a genome in the space of triplet frequencies. FILE is a FASTA sequence.

Genes use triplets unevenly, so windows cluster by reading frame and strand.
"""

import random
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from support import Findings, run

import refpca

WINDOW, STEP = 300, 100
TRIPLETS = ["".join(bases) for bases in product("ACGT", repeat=3)]


def invented_genome() -> tuple[str, list[int]]:
    """Genes on both strands, and for each base its gene's strand and frame, from 0 to 5."""
    pick, genome = random.Random(0), ""
    frames: list[int] = []
    usage = [pick.expovariate(1) ** 2 for _ in TRIPLETS]
    for _ in range(40):
        gene = "".join(pick.choices(TRIPLETS, usage, k=900)) + "A" * pick.randrange(3)
        backwards = pick.randrange(2)
        start = len(genome) + backwards * len(gene)
        genome += gene[::-1].translate(str.maketrans("ACGT", "TGCA")) if backwards else gene
        frames += [3 * backwards + start % 3] * len(gene)
    return genome, frames


def main(file: Path | None, figure: Figure) -> Findings:
    genome, frames = invented_genome()
    if file:
        lines = file.read_text(errors="replace").upper().splitlines()
        genome = "".join(line.strip() for line in lines if not line.startswith(">"))
    starts = range(0, len(genome) - WINDOW + 1, STEP * (1 + len(genome) // 1_000_000 * 3))
    counts = (Counter(genome[at : at + 3] for at in range(s, s + WINDOW, 3)) for s in starts)
    rows = [[Fraction(count[triplet], WINDOW // 3) for triplet in TRIPLETS] for count in counts]
    fit = refpca.pca(rows, digits=10, keep=3)
    scores = np.array(fit.text.transform(rows), dtype=float)
    findings: Findings = {"windows": len(rows), "shares": fit.text.explained_variance_ratio}
    colour = ["C0"] * len(rows)
    if not file:
        kinds = np.array([frames[s + 150] // 3 * 3 + (frames[s + 150] - s) % 3 for s in starts])
        centres = np.array([scores[kinds == kind].mean(axis=0) for kind in range(6)])
        nearest = np.linalg.norm(scores[:, None] - centres, axis=2).argmin(axis=1)
        findings["nearest to their own frame and strand"] = float((nearest == kinds).mean())
        colour = [f"C{kind}" for kind in kinds]
    flat, solid = figure.add_subplot(121), figure.add_subplot(122, projection="3d")
    flat.scatter(scores[:, 0], scores[:, 1], c=colour, s=4, alpha=0.5)
    flat.set(xlabel="PC1", ylabel="PC2", title="Windows of 300 bases")
    solid.scatter(*scores.T, c=colour, s=3, alpha=0.4)
    solid.set(xlabel="PC1", ylabel="PC2", zlabel="PC3")
    return findings


if __name__ == "__main__":
    run(main, __doc__)
