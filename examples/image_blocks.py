"""Compression and denoising of an image by PCA of its 8 x 8 blocks. FILE is a picture.

The measured error of the compression equals the sum of the discarded eigenvalues.
"""

from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from support import Findings, run

import refpca

SIDE, KEEP, NOISE = 8, 8, 25


def invented_image() -> Any:
    y, x = np.mgrid[:192, :192]
    return (90 + x / 3 + 40 * np.sin(x * y / 900) + 60 * (np.hypot(x - 70, y - 90) < 40)).astype(
        int
    )


def to_blocks(image: Any) -> Any:
    return image.reshape(len(image) // SIDE, SIDE, -1, SIDE).swapaxes(1, 2).reshape(-1, SIDE**2)


def rendered(fit: refpca.PCAResult, image: Any) -> Any:
    blocks = np.array(fit.text.reconstruct(to_blocks(image)), dtype=float)
    return blocks.reshape(len(image) // SIDE, -1, SIDE, SIDE).swapaxes(1, 2).reshape(image.shape)


def main(file: Path | None, figure: Figure) -> Findings:
    image = invented_image()
    if file:
        picture = Image.open(file).convert("L")
        picture.thumbnail((1024, 1024))
        image = np.array(picture, dtype=int)[
            : picture.height // SIDE * SIDE, : picture.width // SIDE * SIDE
        ]
    blocks = to_blocks(image)
    fit = refpca.pca(blocks, digits=25, keep=KEEP, ddof=0)
    measured = sum(Fraction(x) ** 2 for row in fit.decimals.residuals(blocks) for x in row) / len(
        blocks
    )
    discarded = fit.total_variance - sum(map(Fraction, fit.decimals.eigenvalues))

    noisy = image + np.random.default_rng(0).normal(0, NOISE, image.shape).round().astype(int)
    denoised = rendered(refpca.pca(to_blocks(noisy), digits=6, keep=KEEP), noisy)
    panels = {
        "original": image,
        f"{KEEP} of 64 numbers per block": rendered(fit, image),
        "noisy": noisy,
        "denoised": denoised,
    }
    for axes, (title, pixels) in zip(figure.subplots(1, 4), panels.items(), strict=True):
        axes.imshow(pixels, cmap="gray", vmin=0, vmax=255)
        axes.set(title=title, xticks=[], yticks=[])
    return {
        "squared error per block": float(measured),
        "its difference from the discarded eigenvalues": float(measured - discarded),
        "root mean square error, noisy": float(np.std(noisy - image)),
        "root mean square error, denoised": float(np.std(denoised - image)),
    }


if __name__ == "__main__":
    run(main, __doc__)
