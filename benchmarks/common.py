"""What the benchmarks share. Import this before NumPy, so that it runs on one thread."""

import os
import platform
import random
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from operator import mul

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

Rows = list[list[int]]


def seconds(work: Callable[[], object], budget: float = 2.0) -> float:
    """The best of up to five runs, stopping early once the budget is spent."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < budget:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


@contextmanager
def back_end(fast: bool) -> Iterator[None]:
    os.environ["REFPCA_FAST"] = str(int(fast))
    try:
        yield
    finally:
        del os.environ["REFPCA_FAST"]


def correlated_rows(n: int, p: int) -> Rows:
    """Fresh random integers of five or six digits, mixed so that the columns correlate."""
    mixing = [[random.gauss(0, 1) for _ in range(min(p, 200))] for _ in range(p)]
    factors = ([random.gauss(0, 1000) for _ in mixing[0]] for _ in range(n))
    return [
        [round(sum(map(mul, row, weights)) + random.gauss(0, 1000)) for weights in mixing]
        for row in factors
    ]


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(titles: list[str]) -> None:
    print(f"Python {platform.python_version()} on {platform.machine()}, one thread\n")
    print_row(titles)
    print_row(["---"] * len(titles))
