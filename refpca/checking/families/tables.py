"""The tables that the families of vectors are made from."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from importlib.resources import files
from operator import mul
from typing import Any

from refpca.checking.cases import expand, stored

Spec = dict[str, Any]
Specs = Iterator[Spec]
Rows = Sequence[Sequence[Any]]

TWO = Fraction(2)
MIXING = [[3, 1, 0], [0, 2, 1], [1, 0, 1]]
CROSS, ISO = [[2, 0], [-2, 0], [0, 1], [0, -1]], [[1, 0], [-1, 0], [0, 1], [0, -1]]


def case(name: str, hunts: str, rows: Rows | Spec, **options: Any) -> Spec:
    return {
        "id": name,
        "hunts": hunts,
        "recipe" if isinstance(rows, dict) else "data": rows,
        **options,
    }


def recipe(n: int, p: int, seed: int = 1, **parts: Any) -> Spec:
    if "offsets" in parts:
        parts["offsets"] = list(map(stored, parts["offsets"]))
    return {"rows": n, "columns": p, "seed": seed, **parts}


def plain(n: int, p: int, seed: int = 1) -> list[list[Any]]:
    return expand(recipe(n, p, seed))


def mixed(
    n: int, offsets: Sequence[Any] = (0, 0, 0), units: Sequence[Any] = (1, 1, 1)
) -> list[list[Any]]:
    """Three correlated columns; for n = 100 the eigenvalues are near 448, 158 and 38."""
    rows = expand(recipe(n, 3, mixing=MIXING))
    return [[x * a + b for x, a, b in zip(row, units, offsets, strict=True)] for row in rows]


def reflection(v: Sequence[int]) -> list[list[int]]:
    """An orthogonal symmetric matrix, times v'v so that it is whole."""
    square = sum(x * x for x in v)
    return [[square * (i == j) - 2 * a * b for j, b in enumerate(v)] for i, a in enumerate(v)]


def hadamard(size: int) -> list[list[int]]:
    """For a power of two. Each row but the first sums to 0."""
    return [[(-1) ** (i & j).bit_count() for j in range(size)] for i in range(size)]


def times(left: Rows, right: Rows) -> list[list[Any]]:
    return [[sum(map(mul, row, column)) for column in zip(*right, strict=True)] for row in left]


def along(axes: Rows, lengths: Sequence[Any]) -> list[list[Any]]:
    """Centred rows with these principal axes, if they are orthogonal and equally long."""
    count = len(lengths)
    contrasts = [list(map(mul, row[1:], lengths)) for row in hadamard(1 << count.bit_length())]
    return times(contrasts, axes[:count])


def diagonal(entries: Sequence[Any]) -> list[list[Any]]:
    return [[x * (i == j) for j in range(len(entries))] for i, x in enumerate(entries)]


def with_lengths(lengths: Sequence[Any], rotate: bool = True) -> list[list[Any]]:
    """Singular values in these proportions."""
    p = len(lengths)
    return along(reflection(range(1, p + 1)) if rotate else diagonal([1] * p), lengths)


def table(name: str) -> Rows:
    text = (files("refpca.conformance") / "tables" / f"{name}.csv").read_text()
    return [line.split(",") for line in text.splitlines()[1:]]


def beside(rows: Rows, *constants: Any) -> Rows:
    return [[*row, *constants] for row in rows]


def lapack_spectra(p: int, bits: int) -> dict[str, list[Any]]:
    """LAPACK's test spectra, as singular values: the least eigenvalue is one ulp of the largest."""
    tiny = TWO**-bits
    return {
        "identity": [1] * p,
        "even": [1 - (1 - tiny) * Fraction(j, p - 1) for j in range(p)],
        "geometric": [TWO ** -(bits * j // (p - 1)) for j in range(p)],
        "one-large": [1] + [tiny] * (p - 1),
        "one-small": [1] * (p - 1) + [tiny],
    }
