"""Families for the paths that a library takes only on some shapes, or only after the fit."""

from math import isqrt

from refpca.checking.families.tables import (
    CROSS,
    Rows,
    Specs,
    along,
    case,
    hadamard,
    mixed,
    plain,
    recipe,
    reflection,
    table,
    times,
    with_lengths,
)


def scattered(n: int, p: int, one_in: int, offset: int = 0) -> list[list[int]]:
    """About one cell in so many is not 0."""
    marks, values = plain(n, p, 3), plain(n, p, 5)
    return [
        [(offset + 11 + x) * (one_in * (mark + 10) < 21) for mark, x in zip(*pair, strict=True)]
        for pair in zip(marks, values, strict=True)
    ]


def stamped(n: int, p: int, offset: int, one_in: int = 10) -> list[list[int]]:
    """Mostly zeros, beside one full column far from 0."""
    pairs = zip(scattered(n, p - 1, one_in), plain(n, 1, 7), strict=True)
    return [[*row, offset + x] for row, (x,) in pairs]


def _sparse() -> Specs:
    hunts = "a mean over the stored entries only, or no centring of sparse input"
    for n, p, one_in in ((6, 5, 4), (30, 8, 7), (8, 30, 7), (120, 40, 21)):
        yield case(f"{n}x{p}", hunts, scattered(n, p, one_in), k=3)
    yield case("all-components", hunts, scattered(20, 6, 7))
    yield case("large-entries", hunts, scattered(30, 8, 7, 10**6), k=2)
    yield case(
        "one-hot", hunts, [[int(i * i % 23 == j) for j in range(23)] for i in range(40)], k=4
    )
    hunts = "a one-pass covariance that only mostly empty tables reach"
    yield case("timestamps-6x5", hunts, stamped(6, 5, 1_700_000_000, 7), k=2)
    for n, p, power, one_in in (
        (30, 12, 6, 10),
        (8, 30, 9, 10),
        (120, 40, 9, 21),
        (400, 20, 12, 21),
    ):
        yield case(f"offset-1e{power}-{n}x{p}", hunts, stamped(n, p, 10**power, one_in), k=3)


def sparse() -> Specs:
    return ({**spec, "sparse": True} for spec in _sparse())


def _small_reflection(p: int) -> Rows:
    return reflection([x % 3 + 1 for x in plain(1, p, p)[0]])


def _balanced_axes(p: int) -> Rows:
    """For a square p: the last axis is the ones vector, so the others are orthogonal to it."""
    return reflection([1] * (p - 1) + [1 - isqrt(p)])


def truncated() -> Specs:
    hunts = "a Krylov or power method that finds only one copy of a repeated eigenvalue"
    for p, top, k in ((24, [9, 9], 3), (40, [9, 8, 8, 8], 5), (100, [10, 10, 10], 3)):
        # The rest fall evenly from nine tenths of the last of these, to a fifth.
        rest = [top[-1] * (9 * p - 7 * j) for j in range(p - len(top))]
        rows = along(_small_reflection(p), [10 * p * x for x in top] + rest)
        yield case(f"tie-{len(rows)}x{p}", hunts, rows, k=k)
    yield case(
        "tie-cut-32x30",
        hunts,
        along(_small_reflection(30), [7, 5, 5, 5, 5, *[2, 1] * 6, *[1] * 13]),
        k=3,
    )
    yield case("tie-wide-8x64", hunts, along(hadamard(64)[5:], [4, 4, 4, 3, 2, 2, 1]), k=3)
    hunts = "a start from the ones vector, which never reaches an axis orthogonal to it"
    yield case("balanced-32x25", hunts, along(_balanced_axes(25), range(40, 15, -1)), k=3)
    yield case(
        "balanced-64x49", hunts, along(_balanced_axes(49), [200, 150, *range(60, 13, -1)]), k=2
    )
    yield case("balanced-32x32", hunts, along(hadamard(32)[::-1], range(40, 9, -1)), k=4)
    yield case(
        "second-balanced-32x64", hunts, along(hadamard(64), [50, 40, *range(29, 0, -1)]), k=3
    )
    shares = [[*row, 500 - sum(row)] for row in plain(60, 23)]
    yield case("compositions-60x24", hunts, shares, k=3)
    hunts = "an iteration that stops early, or restarts wrongly"
    for n, p, k in ((60, 24, 5), (150, 64, 6), (40, 100, 4)):
        yield case(f"flat-{n}x{p}", hunts, recipe(n, p, p), k=k)
    yield case("rank-2-of-30", hunts, times(plain(40, 2), plain(2, 30, 7)), k=5)


def many() -> Specs:
    hunts = "a fixed limit or block size of 20 or 32 components"
    for n, p, k in ((50, 34, 34), (90, 48, 40), (36, 45, 33)):
        yield case(f"{k}-of-{n}x{p}", hunts, recipe(n, p, k), k=k)


def drift() -> Specs:
    hunts = "batches that are centred apart, or merged without the shift between their means"
    for n in (40, 300, 1100):
        rows = [[x + 50 * (5 * i // n), y] for i, (x, y) in enumerate(plain(n, 2, n))]
        yield case(f"step-{n}", hunts, rows)
    for n in (130, 2100, 4200):
        rows = [[x + i // 8, y - i // 32] for i, (x, y) in enumerate(plain(n, 2, n))]
        yield case(f"ramp-{n}", hunts, rows)
    hunts = "batches of unequal size given equal weight, or a last short batch left out"
    for n in (33, 257, 1025):
        yield case(f"last-row-{n}", hunts, [*plain(n - 1, 2, n), [0, 99]])
    hunts = "a basis that is fixed by the first batches"
    for n in (70, 600, 1500):
        rows = plain(n, 2, n)
        rows = [[3 * x, y] if 3 * i < 2 * n else [x, 9 * y] for i, (x, y) in enumerate(rows)]
        yield case(f"turn-{n}", hunts, rows)


def _model() -> Specs:
    yield case("cross", "", CROSS)
    yield case("moved", "", mixed(12, [30, -20, 5]))
    yield case("moved-two", "", mixed(25, [30, -20, 5]), k=2)
    yield case("iris-two", "", table("iris"), k=2)
    yield case("wide", "", plain(4, 6), k=3)
    yield case("tie-cut", "", [[x + 7 for x in row] for row in with_lengths([3, 2, 2, 1])], k=2)
    yield case("rank", "", [[a, b, a + b + 9] for a, b in plain(8, 2)], k=2)
    yield case("scaled", "", mixed(12, [30, -20, 5], [1, 8, 64]), k=2, scale=True)
    yield case("float32", "", mixed(12, [30, -20, 5]), k=2, dtype="float32")


def model() -> Specs:
    hunts = "new rows centred by their own mean, or a way back without the mean or the whitening"
    for position, spec in enumerate(_model()):
        count = 1 if position == 2 else 3  # one row, centred by itself, would vanish
        new = [[3 * x + 4 for x in row] for row in plain(count, len(spec["data"][0]), 11)]
        yield (spec := {**spec, "hunts": hunts, "new_rows": new})
        yield {**spec, "id": f"{spec['id']}-whitened", "whiten": True}


def degenerate() -> Specs:
    """Ties and rank, in whole numbers that every float type holds."""
    hunts = "one vector given twice, or vectors that are not orthogonal within a tie"
    yield case("tie-plane", hunts, [[1, 2, 2], [2, 1, -2], [-1, -2, -2], [-2, -1, 2]])
    yield case("tie-3331", hunts, along(hadamard(4), [3, 3, 3, 1]))
    yield case("tie-cut", hunts, along(hadamard(8), [3, 2, 2, 2, 1]), k=2)
    hunts = "a repeated vector or invented variance in a null space"
    yield case("rank-line", hunts, [[1, 1], [-1, -1], [0, 0]])
    yield case("rank-sum", hunts, [[a, b, a + b] for a, b in plain(20, 2)])
    yield case("rank-duplicate", hunts, [[a, b, a, -b] for a, b in plain(6, 2)])
