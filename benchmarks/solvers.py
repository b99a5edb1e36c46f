"""Times refpca.eigh beside other high-precision solvers, in one run, on fresh covariances.

    python benchmarks/solvers.py [P,DIGITS ...]

Every solver finds all the eigenpairs. Our time includes reading the Fractions, the
certificate, rounding and making every mpf; the others' conversion of the input is not counted.
"""

import shutil
import subprocess
import sys
import tempfile
from fractions import Fraction
from functools import cache
from operator import mul
from pathlib import Path

from common import back_end, correlated_rows, print_header, print_row, seconds

import refpca

Matrix = list[list[Fraction]]
QUAD_DOUBLE_DIGITS = 62
BUILT = tempfile.TemporaryDirectory()
SIZES = [
    "10,50",
    "30,50",
    "100,50",
    "200,50",
    "30,1000",
    "5,5000",
    "20,300",
    "50,50",
    "100,15",
    "100,300",
]


def covariance(p: int) -> Matrix:
    n = 4 * p
    columns = [(c, sum(c)) for c in zip(*correlated_rows(n, p), strict=True)]
    return [
        [Fraction(n * sum(map(mul, a, b)) - s * t, n * (n - 1)) for b, t in columns]
        for a, s in columns
    ]


def ours(matrix: Matrix, digits: int, fast: bool) -> float:
    def work() -> object:
        result = refpca.eigh(matrix, digits=digits)
        return result.eigenvalues, result.eigenvectors

    with back_end(fast):
        return seconds(work)


def arb(matrix: Matrix, digits: int, algorithm: str | None) -> float:
    import flint

    flint.ctx.dps = digits
    rationals = flint.fmpq_mat([[flint.fmpq(*x.as_integer_ratio()) for x in r] for r in matrix])
    balls = flint.acb_mat(rationals)
    return seconds(lambda: balls.eig(right=True, algorithm=algorithm))


def flamp_eigh(matrix: Matrix, digits: int) -> float:
    import flamp
    import gmpy2
    import numpy

    flamp.set_dps(digits)
    array = numpy.array([[gmpy2.mpfr(x.numerator) / x.denominator for x in r] for r in matrix])
    return seconds(lambda: flamp.eigh(array.copy()))


def pari(matrix: Matrix, digits: int) -> float | None:
    if not shutil.which("gp"):
        return None
    entries = ";".join(",".join(map(str, row)) for row in matrix)
    script = f"\\p {digits}\nA=[{entries}]*1.;\ngettime();qfjacobi(A);print(gettime())\n"
    command = ["gp", "-q", "-s", "2G"]
    reply = subprocess.run(command, input=script, capture_output=True, text=True, check=True)
    return max(1, int(reply.stdout.split()[-1])) / 1000


@cache
def compiled(library: str) -> Path | None:
    """None without g++ and Debian's libeigen3-dev, libqd-dev and libmpfrc++-dev."""
    program, source = Path(BUILT.name, library), Path(__file__).with_name("eigen.cpp")
    command = ["g++", "-O3", "-march=native", "-DNDEBUG", "-I/usr/include/eigen3", str(source)]
    # QD needs each operation rounded by itself, and uses the fused one where it means to.
    more = (
        ["-DQUAD_DOUBLE", "-ffp-contract=off", "-lqd"] if library == "qd" else ["-lmpfr", "-lgmp"]
    )
    if shutil.which("g++"):
        subprocess.run([*command, *more, "-o", str(program)], capture_output=True)
    return program if program.exists() else None


def eigen(matrix: Matrix, digits: int, library: str) -> float | None:
    if (library == "qd" and digits > QUAD_DOUBLE_DIGITS) or not (program := compiled(library)):
        return None
    entries = " ".join(f"{x.numerator} {x.denominator}" for row in matrix for x in row)
    given = f"{len(matrix)} {digits * 3322 // 1000 + 1} {entries}"
    reply = subprocess.run([program], input=given, capture_output=True, text=True, check=True)
    time, largest = map(float, reply.stdout.split())
    assert abs(largest / float(refpca.eigh(matrix, 8, keep=1).eigenvalues[0]) - 1) < 1e-4
    return time


def main() -> None:
    rivals = ["Arb", "Arb approx", "flamp", "PARI", "Eigen QD", "Eigen MPFR"]
    print_header(["p, digits", *rivals, "plain", "fast", "plain lead", "fast lead"])
    for size in sys.argv[1:] or SIZES:
        p, digits = map(int, size.split(","))
        matrix = covariance(p)
        theirs = [
            arb(matrix, digits, None),
            arb(matrix, digits, "approx"),
            flamp_eigh(matrix, digits),
            pari(matrix, digits),
            eigen(matrix, digits, "qd"),
            eigen(matrix, digits, "mpfr"),
        ]
        best = min(time for time in theirs if time)
        own = [ours(matrix, digits, fast) for fast in (False, True)]
        times = [f"{time:.3g}" if time else "" for time in [*theirs, *own]]
        print_row([f"{p}, {digits}", *times, *(f"{best / time:.1f}x" for time in own)])


if __name__ == "__main__":
    main()
