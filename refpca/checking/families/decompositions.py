"""Families for the symmetric eigenproblem and the singular value decomposition."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from refpca.checking.families.tables import (
    TWO,
    Rows,
    Specs,
    along,
    case,
    diagonal,
    hadamard,
    lapack_spectra,
    mixed,
    plain,
    reflection,
    table,
    times,
    with_lengths,
)
from refpca.data.cells import FLOAT_TYPES


def _built(size: int, entry: Callable[[int, int], Any]) -> Rows:
    return [[entry(i, j) for j in range(size)] for i in range(size)]


def _symmetric(size: int, seed: int = 1) -> Rows:
    rows = plain(size, size, seed)
    return _built(size, lambda i, j: rows[min(i, j)][max(i, j)])


def _rotated(values: Sequence[Any]) -> Rows:
    axes = reflection(range(1, len(values) + 1))
    return times(times(axes, diagonal(values)), axes)


def _tridiagonal(middle: Sequence[Any], side: Callable[[int], Any] = lambda _: 1) -> Rows:
    return _built(
        len(middle), lambda i, j: middle[i] if i == j else side(min(i, j)) * (abs(i - j) == 1)
    )


def _scaled(rows: Rows, factor: Any) -> Rows:
    return [[x * factor for x in row] for row in rows]


def _hilbert(size: int) -> Rows:
    return _built(size, lambda i, j: Fraction(1, i + j + 1))


def _in_other_types(specs: Callable[[int], Specs]) -> Specs:
    """`specs` takes the bits of the type."""
    for dtype, (bits, _, _) in FLOAT_TYPES.items():
        if dtype != "float64":
            yield from ({**s, "id": f"{dtype}-{s['id']}", "dtype": dtype} for s in specs(bits))


def _small_eigh(bits: int) -> Specs:
    yield case("5", "a mistake of set-up in this type", _symmetric(5))
    yield case("hadamard", "a repeated vector within a tie", hadamard(4))
    yield case("hilbert", "a matrix that passes through a narrower type", _hilbert(6))
    near: Rows = [[1, TWO ** (3 - bits)], [TWO ** (3 - bits), 1]]
    yield case("near-tie", "lost orthogonality at a near tie", near)


def _eigh() -> Specs:
    hunts = "a mistake of set-up: the order, the layout or the signs of the eigenvalues"
    yield case("one", hunts, [[-3]])
    yield case("fibonacci", hunts, [[0, 1], [1, 1]])
    yield case("diagonal", hunts, diagonal([2, -7, 0, 5]))
    for size in (2, 3, 5, 10, 20, 35):
        yield case(f"random-{size}", hunts, _symmetric(size, size))
    hunts = "an SVD or a power method in place of an eigensolver"
    yield case("swap", hunts, [[0, 1], [1, 0]])
    yield case("opposite-pairs", hunts, _rotated([3, 1, 0, -1, -3]))
    yield case("negative-definite", hunts, _rotated([-1, -2, -4, -8]))
    yield case("negative-largest", hunts, _rotated([2, 1, -50]))
    hunts = "a stall, a repeated vector or lost orthogonality within a tie"
    yield case("zero", hunts, diagonal([0] * 3))
    yield case("hadamard-8", hunts, hadamard(8))
    yield case("2211", hunts, _rotated([2, 2, 1, 1]))
    yield case("ones-6", hunts, [[1] * 6] * 6)
    yield case("cycle-7", hunts, _built(7, lambda i, j: int((i - j) % 7 in (1, 6))))
    hunts = "lost orthogonality between eigenvalues that agree to many digits"
    yield case("wilkinson-21", hunts, _tridiagonal([abs(i - 10) for i in range(21)]))
    glued = _tridiagonal([2, 1, 0, 1, 2] * 4, lambda i: TWO**-26 if i % 5 == 4 else 1)
    yield case("glued-wilkinson-20", hunts, glued)
    yield case("second-difference-12", hunts, _tridiagonal([2] * 12, lambda _: -1))
    hunts = "lost orthogonality or convergence on clustered and graded spectra"
    for size in (3, 8):
        for name, values in lapack_spectra(size, 52).items():
            signed = [x * (-1) ** j for j, x in enumerate(values)]
            yield case(f"{name}-{size}", hunts, _rotated(values))
            yield case(f"{name}-signed-{size}", hunts, _rotated(signed))
    hunts = "small eigenvalues lost beside large ones; see the correct digits"
    for size in (6, 12):
        yield case(f"hilbert-{size}", hunts, _hilbert(size))
    graded = _built(5, lambda i, j: TWO ** (-8 * (i + j)) * (1 + 3 * (i == j)))
    yield case("graded-down", hunts, graded)
    yield case("graded-up", hunts, [row[::-1] for row in graded[::-1]])
    for bits in (-500, -60, 60, 500):
        hunts = "overflow, underflow or an absolute cut-off"
        yield case(f"2^{bits}", hunts, _scaled(_symmetric(4), TWO**bits))
    yield from _in_other_types(_small_eigh)


def eigh() -> Specs:
    return ({**spec, "problem": "eigh"} for spec in _eigh())


def _lauchli(size: int, bits: int) -> Rows:
    return [[1] * size, *diagonal([TWO**-bits] * size)]


def _small_svd(bits: int) -> Specs:
    yield case("5x3", "a mistake of set-up in this type", plain(5, 3))
    yield case("3x5", "a mistake of set-up in this type", plain(3, 5))
    yield case("hilbert", "a matrix that passes through a narrower type", _hilbert(6))
    yield case("lauchli", "singular values by way of A'A", _lauchli(3, bits // 2 + 1))


def _svd() -> Specs:
    hunts = "a mistake of set-up: the order, the layout, or u and vt that do not pair up"
    yield case("one", hunts, [[-3]])
    yield case("three-four-five", hunts, [[3, 0], [4, 5]])
    yield case("diagonal", hunts, diagonal([2, -7, 0, 5]))
    for n, p in ((1, 4), (4, 1), (2, 3), (3, 2), (5, 5), (20, 6), (6, 20), (40, 34)):
        yield case(f"{n}x{p}", hunts, plain(n, p, n + p))
    yield case("longley", hunts, table("longley"))
    yield case("offset", "columns that are centred first", mixed(10, [10**6] * 3))
    hunts = "singular values by way of A'A, which loses those below the root of the precision"
    for bits in (20, 30, 45):
        yield case(f"lauchli-2^-{bits}", hunts, _lauchli(3, bits))
    yield case("lauchli-wide", hunts, list(zip(*_lauchli(4, 30), strict=True)))
    yield case("hilbert-10", hunts, _hilbert(10))
    kahan = _built(
        12, lambda i, j: Fraction(3, 5) ** i * (1 if i == j else Fraction(-4, 5) * (j > i))
    )
    yield case("kahan-12", hunts, kahan)
    for size in (3, 7):
        for name, values in lapack_spectra(size, 40).items():
            yield case(f"{name}-{size}", hunts, with_lengths(values))
    yield case("bidiagonal", hunts, _built(6, lambda i, j: TWO ** (-10 * i) * (j - i in (0, 1))))
    hunts = "NaN, or vectors that are not orthonormal, where a singular value is 0 or repeated"
    yield case("zero", hunts, [[0] * 3] * 4)
    yield case("rank-1", hunts, [[-1, 1, -1], [0, 0, 0], [-1, 1, -1]])
    yield case("rank-2-of-6", hunts, times(plain(9, 2), plain(2, 6, 7)))
    yield case("rank-2-wide", hunts, times(plain(4, 2), plain(2, 9, 7)))
    yield case("hadamard-8", hunts, hadamard(8))
    yield case("tie-32x32", hunts, along(hadamard(32), [50, 50, 50, *range(45, 17, -1)]))
    for bits in (-500, -60, 60, 500):
        hunts = "overflow, underflow or an absolute cut-off"
        yield case(f"2^{bits}", hunts, _scaled(plain(5, 3), TWO**bits))
    yield from _in_other_types(_small_svd)


def svd() -> Specs:
    return ({**spec, "problem": "svd"} for spec in _svd())
