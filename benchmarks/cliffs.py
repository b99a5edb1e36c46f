"""Times inputs that are ordinary but awkward, each in a process of its own.

python benchmarks/cliffs.py [NAME ...]
"""

import math
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from common import print_header, print_row

import refpca

PATIENCE_SECONDS = 300
Work = Callable[[], object]


def normal(n: int, p: int) -> list[list[float]]:
    return [[round(random.gauss(0, 1), 4) for _ in range(p)] for _ in range(n)]


def on(make: Callable[[], Any], work: Callable[[Any], object]) -> Callable[[], Work]:
    def prepare() -> Work:
        data = make()
        return lambda: work(data)

    return prepare


def decaying(lag: Callable[[int], int]) -> list[list[float]]:
    return [[math.exp(-lag(abs(i - j)) / 5) for j in range(100)] for i in range(100)]


def laplacian() -> list[list[int]]:
    """Of a 20 x 20 grid, which has some 200 irrational ties."""
    cells = [divmod(k, 20) for k in range(400)]
    return [[4 * (a == b) - (math.dist(a, b) == 1) for b in cells] for a in cells]


def distances() -> list[list[float]]:
    points = normal(1000, 4)
    return [[round(math.dist(a, b), 4) for b in points] for a in points]


def squared_distances() -> list[list[int]]:
    points = [[round(1000 * x) for x in row] for row in normal(1000, 4)]
    return [[round(math.dist(a, b) ** 2) for b in points] for a in points]


def gappy() -> list[list[float | None]]:
    rows = (
        [a * j + b * (j % 5) + random.gauss(0, 3) for j in range(28)] for a, b in normal(2800, 2)
    )
    return [[None if random.random() < 0.05 else round(x, 3) for x in row] for row in rows]


def tensor() -> list[list[list[float]]]:
    return [
        [
            [round(a * i * j + b * (i - 4) * (j % 3) + x, 3) for j, x in enumerate(row)]
            for i, row in enumerate(normal(10, 10))
        ]
        for a, b in normal(300, 2)
    ]


def fractions() -> list[list[Fraction]]:
    draw = random.randint
    return [[Fraction(draw(1, 10**6), draw(1, 10**5)) for _ in range(5)] for _ in range(10_000)]


def extremes() -> list[list[str]]:
    return [["1e99999", "1", "2"], ["3", "1e-99999", "5"], ["7", "2", "1"], ["4", "9", "8"]]


CASES = {
    "toeplitz-100": on(lambda: decaying(lambda lag: lag), lambda a: refpca.eigh(a, 50)),
    "circulant-100": on(
        lambda: decaying(lambda lag: min(lag, 100 - lag)), lambda a: refpca.eigh(a, 50)
    ),
    "laplacian-400": on(laplacian, lambda a: refpca.eigh(a, 50)),
    "scores-1000x4": on(lambda: normal(1000, 4), lambda a: refpca.pca(a).transform(a)),
    "linear-kernel-1000x4": on(lambda: normal(1000, 4), refpca.kernel_pca),
    "cubic-kernel-1000x4": on(
        lambda: normal(1000, 4), lambda a: refpca.kernel_pca(a, kernel="polynomial")
    ),
    "gaussian-kernel-1000x4": on(
        lambda: normal(1000, 4), lambda a: refpca.kernel_pca(a, kernel="gaussian", keep=2)
    ),
    "scaling-1000": on(distances, lambda a: refpca.classical_mds(a, keep=2)),
    "scaling-1000-rank-4": on(
        squared_distances, lambda a: refpca.classical_mds(a, keep=2, squared=True)
    ),
    "scaling-500-doubles": on(
        lambda: [[math.dist(a, b) for b in points] for points in [normal(500, 4)] for a in points],
        lambda a: refpca.classical_mds(a, keep=2),
    ),
    "ssa-200000": on(
        lambda: normal(1, 200_000)[0], lambda a: refpca.ssa(a, 50).reconstruct([[0, 1]])
    ),
    "fit-10x10000": on(lambda: normal(10, 10_000), lambda a: refpca.pca(a).to_json()),
    "closest-fit-10x10000": on(
        lambda: normal(10, 10_000), lambda a: refpca.closest_fit(a).to_json()
    ),
    "fit-10x100000": on(lambda: normal(10, 100_000), lambda a: refpca.pca(a, keep=2).to_json()),
    "fractions-10000x5": on(fractions, refpca.pca),
    "extremes-4x3": on(extremes, lambda a: refpca.pca(a).to_json()),
    "gaps-2800x28": on(gappy, lambda a: refpca.pca_with_gaps(a, keep=2)),
    "tensor-300x10x10": on(tensor, lambda a: refpca.tensor_pca(a, keep=2)),
    "ica-2000x10": on(lambda: normal(2000, 10), refpca.ica),
    "elastic-map-2000x10": on(lambda: normal(2000, 10), refpca.elastic_map),
    "tree-2000x10": on(lambda: normal(2000, 10), refpca.principal_tree),
    "som-100-nodes": on(lambda: normal(2000, 10), lambda a: refpca.som(a, shape=(10, 10))),
    "gas-2000x10": on(lambda: normal(2000, 10), refpca.neural_gas),
}


def measure(name: str) -> None:
    refpca.pca(normal(200, 60))  # so that no import is timed
    work, start = CASES[name](), time.process_time()
    work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print_row([name, f"{time.process_time() - start:.3g}", peak])


def main() -> None:
    print_header(["input", "CPU seconds", "MiB"])
    for name in sys.argv[1:] or CASES:
        try:
            subprocess.run([sys.executable, __file__, "--one", name], timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            print_row([name, f"over {PATIENCE_SECONDS}", ""])


if __name__ == "__main__":
    measure(sys.argv[2]) if "--one" in sys.argv else main()
