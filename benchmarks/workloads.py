"""Times the product on awkward and on large inputs, each beside a yardstick from the same run.

python benchmarks/workloads.py [WORD ...]      only the rows whose names hold a word
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from operator import mul
from pathlib import Path
from typing import Any

from common import back_end, correlated_rows, print_header, print_row, seconds

import refpca

Work = Callable[[], object]
FOLDER = tempfile.TemporaryDirectory()
rows = cache(correlated_rows)


def fitting(table: Callable[[], object], digits: int = 50, **options: object) -> Callable[[], Work]:
    return lambda: partial(refpca.pca, table(), digits, **options)  # type: ignore[arg-type]


def floats(n: int, p: int) -> list[list[float]]:
    return [[x + random.random() for x in row] for row in rows(n, p)]


def graded(n: int, p: int) -> list[list[Fraction]]:
    """Each column's variance is about a tenth of the one before."""
    return [
        [Fraction(x * 3 ** (j % 2), 10 ** ((j + 1) // 2)) for j, x in enumerate(row)]
        for row in rows(n, p)
    ]


def graded_floats(n: int, p: int) -> list[list[float]]:
    return [[x * 10 ** (-45 * j / p) for j, x in enumerate(row)] for row in floats(n, p)]


def rounded_rank_5(n: int, p: int) -> list[list[float]]:
    return [
        [sum(map(mul, row, axis)) for axis in axes]
        for axes in [floats(p, 5)]
        for row in floats(n, 5)
    ]


def with_spectrum(values: list[Fraction]) -> Callable[[], Work]:
    """A reflection of a diagonal matrix."""

    def prepare() -> Work:
        v = [random.randint(-9, 9) for _ in values]
        square, Dv = sum(map(mul, v, v)), list(map(mul, values, v))
        u = [
            (2 * x - Fraction(2 * sum(map(mul, v, Dv)) * y, square)) / square
            for x, y in zip(Dv, v, strict=True)
        ]
        matrix = [
            [d * (i == j) - u[i] * v[j] - v[i] * u[j] for j in range(len(v))]
            for i, d in enumerate(values)
        ]
        return partial(refpca.eigh, matrix, 50)

    return prepare


@cache
def csv_file(n: int, p: int = 20) -> str:
    path = Path(FOLDER.name, f"{n}x{p}.csv")
    with path.open("w") as file:
        print(",".join(f"c{j}" for j in range(p)), file=file)
        for _ in range(n):
            print(",".join(f"{random.gauss(j, 1 + j):.6f}" for j in range(p)), file=file)
    return str(path)


def run(*arguments: str) -> float:
    """Returns the peak memory in MiB."""
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(
        [sys.executable, *arguments], stdout=quiet, stderr=quiet, cwd=FOLDER.name
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise RuntimeError(f"{arguments} failed")
    return usage.ru_maxrss / 1024


def command(*arguments: str | int) -> Callable[[], Work]:
    """An integer stands for a file of so many rows."""
    return lambda: partial(
        run, "-m", "refpca", *(csv_file(a) if isinstance(a, int) else a for a in arguments)
    )


def fitting_wide_file() -> Work:
    return command("fit", csv_file(1000, 500), "--digits", "50", "--format", "json")()


def fitting_widest_file() -> Work:
    return command("fit", csv_file(10, 100_000), "--keep", "2")()


def with_numpy() -> Work:
    script = (
        "import numpy as n, sys; n.linalg.eigh(n.cov(n.loadtxt(sys.argv[1], delimiter=',', "
        "skiprows=1).T))"
    )
    return partial(run, "-c", script, csv_file(100_000))


def verifying() -> Work:
    answer = str(Path(FOLDER.name, "answer.json"))
    command("fit", 100_000, "--format", "json", "-o", answer)()()
    return command("verify", 100_000, answer)()


def workloads() -> Iterator[tuple[str, Callable[[], Work], str | None]]:
    """Each with the name of its yardstick."""
    # Commands go first, since a child's peak memory counts its parent's at the start.
    numpy, tall = "NumPy: loadtxt, cov, eigh on 100,000 x 20", "fit 100,000 x 20"
    yield numpy, with_numpy, None
    yield tall, command("fit", 100_000), numpy
    yield "fit 100,000 x 20 --jobs 2", command("fit", 100_000, "--jobs", "2"), tall
    yield "fit 1,000,000 x 20", command("fit", 1_000_000), tall
    scores = "--scores", "--keep", "2", "--format", "csv"
    yield "scores: 100,000 x 2", command("fit", 100_000, *scores), tall
    yield "scores: 1,000,000 x 2", command("fit", 1_000_000, *scores), "scores: 100,000 x 2"
    yield "verify 100,000 x 20", verifying, tall
    yield "check --adapter numpy", command("check", "--adapter", "numpy"), None
    yield "prove", command("prove"), None
    yield "fit 1,000 x 500, 50 digits", fitting_wide_file, None
    yield "fit 10 x 100,000 --keep 2", fitting_widest_file, None
    example = str(Path(__file__).resolve().parent.parent / "examples/usarrests.csv")
    yield "the README's example", command("fit", example, "--scale", "--digits", "50"), None
    yield "--help", command("--help"), None
    generic, spread = "400 x 100", [Fraction(random.randrange(10**9)) for _ in range(98)]
    yield generic, fitting(lambda: rows(400, 100)), None
    yield "scaled", fitting(lambda: rows(400, 100), scale=True), generic
    yield "full mantissas", fitting(lambda: floats(400, 100)), generic
    yield "p = 100 with a tie", with_spectrum([*spread, Fraction(7), Fraction(7)]), generic
    yield (
        "p = 100 with a near tie at 1e-120",
        with_spectrum([*spread, Fraction(7), 7 + Fraction(1, 10**120)]),
        generic,
    )
    yield "p = 100 of rank 50", fitting(lambda: rows(51, 100) * 8), generic
    yield (
        "p = 100 graded over 100 decades",
        with_spectrum([Fraction(1, 10**k) for k in range(100)]),
        generic,
    )
    yield "p = 100 with columns over 50 decades", fitting(lambda: graded(400, 100)), generic
    yield "doubles over 45 decades", fitting(lambda: graded_floats(400, 100)), "full mantissas"
    yield (
        "doubles, rounded from rank 5",
        fitting(lambda: rounded_rank_5(400, 100)),
        "full mantissas",
    )
    yield "64 x 6,830", fitting(lambda: rows(64, 6830)), None
    yield "64 x 6,830, scaled", fitting(lambda: rows(64, 6830), scale=True), "64 x 6,830"
    yield "1,000 x 500", fitting(lambda: rows(1000, 500)), None
    yield "1,000 x 500, keep=2", fitting(lambda: rows(1000, 500), keep=2), "1,000 x 500"
    yield from research_workloads(generic)
    labels = [random.randrange(5) for _ in range(2000)]
    yield (
        "2,000 x 10, class weights",
        fitting(lambda: rows(2000, 10), pair_weights=refpca.ClassWeights(labels)),
        None,
    )
    yield (
        "2,000 x 10, robust weights",
        fitting(lambda: rows(2000, 10), pair_weights=refpca.RobustWeights()),
        None,
    )


def solving(prepare: Callable[[], Any], **options: Any) -> Callable[[], Work]:
    return lambda: partial(refpca.eigh, prepare(), 50, **options)


def prolate(size: int) -> Any:
    from sympy import Matrix, Rational, pi, sin

    def entry(i: int, j: int) -> Any:
        return sin(pi * (i - j) / 5) / (pi * (i - j)) if i != j else Rational(1, 5)

    return Matrix(size, size, entry)


def research_workloads(generic: str) -> Iterator[tuple[str, Callable[[], Work], str | None]]:
    import numpy as np

    square, wide = np.array(floats(100, 100)), np.array(floats(200, 100))
    real, b, plain = square + square.T, wide.T @ wide, "eigh, p = 100"
    yield plain, solving(lambda: real), None
    yield "eigh, keep=3", solving(lambda: real, keep=3), plain
    yield "eigh with b", solving(lambda: real, b=b + b.T), plain
    yield "eigh, Hermitian", solving(lambda: real + 1j * (square - square.T)), plain
    yield "eigh, prolate 64 x 64 in SymPy", solving(lambda: prolate(64)), None
    for name, scale in (("uncertain", False), ("uncertain and scaled", True)):
        yield name, fitting(lambda: rows(400, 100), uncertainty="1e-6", scale=scale), generic


def measured(work: Work, fast: bool) -> tuple[float, float]:
    """Seconds, and the peak memory if the work is a command."""
    peaks: list[float] = []
    with back_end(fast):
        time = seconds(lambda: peaks.append(x if isinstance(x := work(), float) else 0), 1.0)
    return time, peaks[-1]


def main() -> None:
    print_header(
        [
            "workload",
            "plain, s",
            "fast, s",
            "MiB, fast",
            "yardstick",
            "plain over it",
            "fast over it",
        ]
    )
    times: dict[str, list[float]] = {}
    for name, prepare, yardstick in workloads():
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        work = prepare()
        (plain, _), (fast, peak) = (measured(work, fast) for fast in (False, True))
        times[name] = [plain, fast]
        ratios = [
            f"{a / b:.2g}x"
            for a, b in zip(times[name], times.get(yardstick or "", []), strict=False)
        ]
        memory = f"{peak:.0f}" if peak else ""
        print_row(
            [
                name,
                *(f"{t:.3g}" for t in times[name]),
                memory,
                *([yardstick, *ratios] if ratios else [""] * 3),
            ]
        )


if __name__ == "__main__":
    main()
