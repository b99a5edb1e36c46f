"""The Karhunen-Loeve expansion of Brownian motion, whose covariance is min(s, t).

FILE lists times, one per line. On the default grid t = 1/n, ..., 1, the eigenvalues are
1 / (4 n sin^2((2k - 1) pi / (4n + 2))), which checks all 100 digits.
"""

from fractions import Fraction
from pathlib import Path

from matplotlib.figure import Figure
from mpmath import mp
from support import Findings, run

import refpca

DIGITS = 100


def closed_form(k: int, n: int) -> str:
    with mp.workdps(2 * DIGITS):
        value = 1 / (4 * n * mp.sinpi(mp.mpf(2 * k - 1) / (4 * n + 2)) ** 2)
        return str(mp.nstr(value, DIGITS, strip_zeros=False))


def main(file: Path | None, figure: Figure) -> Findings:
    times = [Fraction(i, 60) for i in range(1, 61)]
    if file:
        times = sorted(map(Fraction, file.read_text().split()))
    result = refpca.eigh([[min(s, t) for t in times] for s in times], digits=DIGITS)
    modes, values = figure.subplots(1, 2)
    modes.plot(list(map(float, times)), result.to_numpy("eigenvectors")[:4].T)
    modes.set(title="The first modes", xlabel="t")
    values.loglog(range(1, len(times) + 1), result.to_numpy("eigenvalues"), ".")
    values.set(title="Eigenvalues", xlabel="k")
    findings: Findings = {"largest eigenvalue": result.text.eigenvalues[0]}
    if not file:
        exact = (Fraction(closed_form(k + 1, len(times))) for k in range(len(times)))
        pairs = zip(map(Fraction, result.decimals.eigenvalues), exact, strict=True)
        findings["eigenvalues equal to the closed form in every digit"] = sum(
            a == b for a, b in pairs
        )
    return findings


if __name__ == "__main__":
    run(main, __doc__)
