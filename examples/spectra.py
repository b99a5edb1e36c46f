"""Signal and noise in spectra. FILE is a CSV table with a spectrum per row.

Its channels are the columns whose names start with a digit. Mixtures of a few substances lie
near a subspace of a few dimensions, and what is outside it is noise.
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from support import Findings, read_csv, run

import refpca


def main(file: Path | None, figure: Figure) -> Findings:
    generator, channels = np.random.default_rng(0), np.arange(150)
    peaks = np.exp(-(((channels - np.array([[35], [70], [110]])) / 12) ** 2))
    clean = generator.uniform(0, 1, (40, 3)) @ peaks
    spectra = (clean + generator.normal(0, 0.02, clean.shape)).round(4)
    if file:
        header, rows = read_csv(file)
        spectra = np.array(rows)[:, [name[:1].isdigit() for name in header]]
    whole = refpca.pca(spectra, digits=12)
    fit = refpca.pca(spectra, digits=12, keep="broken-stick")
    signal = np.array(fit.text.reconstruct(spectra), dtype=float)
    noise = np.array(fit.text.residuals(spectra), dtype=float)
    values, kept, left = figure.subplots(1, 3)
    values.semilogy(range(1, whole.rank + 1), whole.to_numpy("eigenvalues")[: whole.rank], ".")
    values.axvline(fit.n_components + 0.5, color="gray", ls="--")
    values.set(title="Eigenvalues", xlabel="component")
    for axes, title, part in ((kept, "Signal", signal), (left, "The rest", noise)):
        axes.plot(part[:12].T, lw=0.7)
        axes.set(title=title, xlabel="channel")
    findings: Findings = {"components": fit.n_components, "relative error": fit.text.relative_error}
    if not file:
        findings["noise left, of 0.02"] = float(np.std(signal - clean))
    return findings


if __name__ == "__main__":
    run(main, __doc__)
