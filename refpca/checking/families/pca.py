"""The families that every PCA must pass, and those for its options."""

from fractions import Fraction

from refpca.checking.cases import stored
from refpca.checking.families.paths import degenerate, stamped
from refpca.checking.families.tables import (
    CROSS,
    ISO,
    MIXING,
    TWO,
    Specs,
    beside,
    case,
    lapack_spectra,
    mixed,
    plain,
    recipe,
    table,
    times,
    with_lengths,
)

_TABLES = ("iris", "longley", "mtcars", "stackloss", "states", "swiss", "trees", "usarrests")


def textbook() -> Specs:
    hunts = "a mistake of set-up: the divisor, the order, the layout or the centring"
    yield case("cross", hunts, CROSS)
    yield case("cross-first", "shares taken of the kept variance only", CROSS, k=1)
    yield case("cross-swapped", "components left in column order", [row[::-1] for row in CROSS])
    yield case("cross-moved", "no centring", [[x + 5, y - 3] for x, y in CROSS])
    yield case("two-points", hunts, [[0, 0], [2, 4]])
    yield case("one-column", "a single column read as a row", [[1], [2], [6]])
    yield case("three-four", hunts, [[3, 4], [-3, -4], [-2, Fraction(3, 2)], [2, Fraction(-3, 2)]])
    x = ("0", "0.9", "1.8", "2.6", "3.3", "4.4", "5.2", "6.1", "6.5", "7.4")
    y = ("5.9", "5.4", "4.4", "4.6", "3.5", "3.7", "2.8", "2.8", "2.4", "1.5")
    yield case("pearson-line", hunts, list(zip(x, y, strict=True)))
    for n in (10, 100):
        yield case(f"mixed-{n}", "a wrong divisor, or correlations for covariances", mixed(n))
        yield case(f"mixed-{n}-two", "shares taken of the kept variance only", mixed(n), k=2)


def real() -> Specs:
    for name in _TABLES:
        yield case(name, "errors on real data in unequal units", table(name))
        yield case(f"{name}-two", "a cut along the wrong axis of an array", table(name), k=2)


def shapes() -> Specs:
    for n in (2, 3, 5, 11, 20, 50):
        for p in (1, 2, 3, 5, 10):
            yield case(
                f"{n}x{p}",
                "rows and columns confused; n or p as the divisor",
                plain(n, p, 100 * n + p),
            )


def spectra() -> Specs:
    for p in (2, 3, 5, 20):
        yield case(f"zero-{p}", "division by a zero norm", [[0] * p] * (p + 1))
        for name, lengths in lapack_spectra(p, 26).items():
            hunts = "lost orthogonality or convergence on clustered and graded spectra"
            yield case(f"{name}-diagonal-{p}", hunts, with_lengths(lengths[::-1], rotate=False))
            yield case(f"{name}-rotated-{p}", hunts, with_lengths(lengths))
        band = [[TWO ** (-26 * i // p) * (j - i in (0, 1)) for j in range(p)] for i in range(p)]
        rows = band + [[-x for x in row] for row in band]
        yield case(f"tridiagonal-{p}", "early deflation in a graded tridiagonal covariance", rows)


def ties() -> Specs:
    hunts = "one vector given twice, or vectors that are not orthogonal within a tie"
    yield case("isotropic", hunts, ISO)
    yield case("plane", hunts, [[1, 2, 2], [2, 1, -2], [-1, -2, -2], [-2, -1, 2]])
    for lengths, cut in (
        ("2211", 1),
        ("4111", 2),
        ("3331", 2),
        ("53321", 2),
        ("22222222", 3),
        ("9955511", 4),
    ):
        yield case(lengths, hunts, with_lengths(list(map(int, lengths))))
        yield case(
            f"{lengths}-cut", "a cut through a tie", with_lengths(list(map(int, lengths))), k=cut
        )
    for p in (5, 7, 12):
        row = plain(1, p, p)[0]
        yield case(
            f"cyclic-{p}", hunts + ", irrational here", [row[j:] + row[:j] for j in range(p)]
        )
    for bits in (10, 20, 30, 40):
        rows = with_lengths([2, 1 + TWO**-bits, 1, Fraction(1, 2)])
        yield case(f"near-2^-{bits}", "slow convergence or lost orthogonality at a near tie", rows)


def order() -> Specs:
    first = [row[0] for row in plain(10, 1)]
    rows = [list(pair) for pair in zip(first, [*first[:7], *first[:6:-1]], strict=True)]
    for shift in range(0, 10, 2):
        hunts = "dependence on row order; the entries that decide each sign are tied"
        yield case(f"equal-variances-{shift}", hunts, rows[shift:] + rows[:shift])
    for name, backwards in (("ascending", False), ("descending", True)):
        hunts = "a running mean or a batch update that drifts on sorted rows"
        yield case(name, hunts, sorted(mixed(100), reverse=backwards))


def rank() -> Specs:
    hunts = "negative variances, NaN or a repeated vector in a null space"
    for n in (4, 100):
        rows = plain(n, 2)
        yield case(f"sum-{n}", hunts, [[a, b, a + b] for a, b in rows])
        yield case(f"duplicate-{n}", hunts, [[a, b, a, b] for a, b in rows])
        yield case(f"line-{n}", hunts, [[a, 2 * a, -3 * a, a] for a, _ in rows])
    for r, p in ((1, 8), (2, 8), (5, 8), (10, 20)):
        yield case(f"{r}-of-{p}", hunts, times(plain(30, r), plain(r, p, 7)))
    yield case("equal-rows", hunts, [[1, 2, 3]] * 5)
    yield case("indicators", hunts, [[int(i % 4 == j) for j in range(4)] for i in range(10)])
    yield case(
        "nearly",
        "a small variance cut off",
        [[a, a + b * TWO**-13, c] for a, b, c in plain(100, 3)],
    )


def wide() -> Specs:
    for n, p in ((2, 7), (3, 4), (4, 6), (5, 40), (10, 11), (10, 100), (20, 60)):
        hunts = "a wrong count, divisor or normalisation when columns outnumber rows"
        yield case(f"{n}x{p}", hunts, plain(n, p))
        yield case(f"{n}x{p}-first", hunts, plain(n, p), k=1)
    yield case("4x6-1e6", "a Gram matrix formed before centring", recipe(4, 6, offsets=[10**6] * 6))


def offset() -> Specs:
    hunts = "cancellation from forming X'X before centring"
    for power in range(1, 16):
        yield case(f"1e{power}", hunts, mixed(100, [10**power] * 3))
    for power in (3, 6, 9, 12):
        yield case(f"small-1e{power}", hunts, mixed(6, [10**power] * 3))
        yield case(f"one-column-1e{power}", hunts, mixed(40, [0, -(10**power), 0]))
    yield case("timestamps", hunts, mixed(100, [1_700_000_000, 48, 11], [1, TWO**-10, TWO**-10]))


def graded() -> Specs:
    hunts = "small eigenvalues dropped or lost beside large ones; see the correct digits"
    for bits in (4, 8, 12, 15, 20, 30, 60):
        units = [TWO**-bits, 1, TWO**bits]
        yield case(f"up-2^{bits}", hunts, mixed(100, units=units))
        yield case(f"down-2^{bits}", hunts, mixed(20, units=units[::-1]))


def magnitude() -> Specs:
    for bits in (18, 40, 100, 250, 480):
        yield case(f"2^{bits}", "overflow in a norm or a square", mixed(20, units=[TWO**bits] * 3))
        hunts = "an absolute cut-off, or underflow in a norm"
        yield case(f"2^-{bits}", hunts, mixed(20, units=[TWO**-bits] * 3))


def switches() -> Specs:
    for p in (3, 10, 50):
        for n in (10 * p - 1, 10 * p):
            hunts = "a change to a one-pass covariance at ten rows per column"
            yield case(f"{n}x{p}-1e9", hunts, recipe(n, p, offsets=[10**9] * p), k=3)
    for n, p in ((100, 30), (500, 60), (501, 60), (600, 100), (20, 500), (20, 501), (12, 1001)):
        hunts = "a silent change to an approximate solver, on a flat spectrum"
        yield case(f"{n}x{p}", hunts, recipe(n, p), k=2)
    for count, name in ((100, "10000"), (10_000, "1000000")):
        rows = recipe(100, 3, mixing=MIXING, offsets=[1000] * 3, repeat=count)
        yield case(f"{name}x3", "error that grows with the length of a sum", rows, k=1)


def constant() -> Specs:
    hunts = "NaN or invented variance from a constant column"
    for value in ("0", "1", "0.1", "14.62", "1e9"):
        yield case(value, hunts, beside(mixed(30), value))
    yield case("two", hunts, beside(mixed(10), "0.1", "0.3"))
    yield case("only", hunts, [["0.1"]] * 7)


def _float32() -> Specs:
    yield case("cross", "a mistake of set-up in single precision", CROSS)
    for name in ("iris", "longley", "usarrests"):
        yield case(name, "errors on real data in single precision", table(name))
    for n, p in ((3, 2), (5, 5), (4, 6), (20, 10), (50, 3)):
        yield case(f"{n}x{p}", "a wrong divisor, visible only on small tables", plain(n, p))
    for name, lengths in lapack_spectra(5, 12).items():
        yield case(
            name, "lost orthogonality on clustered and graded spectra", with_lengths(lengths)
        )
    hunts = "cancellation from forming X'X before centring"
    for power in range(1, 7):
        yield case(f"offset-1e{power}", hunts, mixed(100, [10**power] * 3))
    yield case("coordinates", hunts, [row[:2] for row in mixed(1000, [48, 11, 0], [TWO**-10] * 3)])
    for bits in (-50, -30, 30, 50):
        yield case(
            f"2^{bits}",
            "overflow, underflow or an absolute cut-off",
            mixed(20, units=[TWO**bits] * 3),
        )
    for layout in "CF":
        for count, name in ((100, "10000"), (10_000, "1000000")):
            rows = recipe(100, 3, mixing=MIXING, offsets=[1000] * 3, repeat=count)
            hunts = "a mean summed naively in one memory order; see the correct digits"
            yield case(f"{name}x3-{layout}", hunts, rows, order=layout, k=1)
    yield case("scale", "a wrong divisor in the scales", mixed(10), scale=True)
    yield case("whiten", "whitening in single precision", mixed(100), whiten=True)
    tiny = mixed(100, units=[TWO**-30] * 3)
    yield case("whiten-2^-30", "an absolute floor under the whitening scales", tiny, whiten=True)
    yield from degenerate()
    line = [[x * TWO**-14] * 2 for x in (1, -1, 0)]
    yield case("rank-line-2^-14", "an absolute threshold for the end of Jacobi's sweeps", line)
    yield case(
        "sparse-offset", "cancellation on a mostly empty table", stamped(40, 12, 10**5), sparse=True
    )


def float32() -> Specs:
    return ({**spec, "dtype": "float32"} for spec in _float32())


def _scale() -> Specs:
    for name in _TABLES:
        yield case(name, "a wrong divisor in the scales", table(name))
    for n, p in ((3, 2), (10, 2), (4, 6), (20, 10)):
        yield case(f"{n}x{p}", "divisors of scale and variance that disagree", plain(n, p))
    for power in (3, 6, 9):
        yield case(
            f"offset-1e{power}", "a one-pass variance in the scales", mixed(100, [10**power] * 3)
        )
    for bits in (30, 200):
        rows = mixed(30, units=[TWO**-bits, 1, TWO**bits])
        yield case(f"graded-2^{bits}", "a small column mistaken for a constant one", rows)
    hunts = "an eigenvalue invented by scaling the rounding error of a constant column"
    for value in ("1", "0.1", "14.62"):
        yield case(f"constant-{value}", hunts, beside(mixed(100), value), result="acceptable")
    for n in (6000, 8000, 10_000):
        mixing = [[*row, 0] for row in MIXING] + [[0] * 4]
        rows_of = recipe(n, 4, mixing=mixing, offsets=[0, 0, 0, "0.1"])
        yield case(f"constant-{n}-rows", hunts, rows_of, result="acceptable")


def scale() -> Specs:
    return ({**spec, "scale": True} for spec in _scale())


def _whiten() -> Specs:
    hunts = "whitened scores whose variance is not 1"
    for n in (5, 29, 100):
        yield case(f"mixed-{n}", hunts, mixed(n))
    yield case("iris", hunts, table("iris"))
    yield case("iris-two-scaled", hunts, table("iris"), k=2, scale=True)
    yield case("tie", hunts, with_lengths([2, 2, 1]))
    yield case("wide", "fit and transform that disagree", plain(4, 6), k=3)
    for bits in (-60, 60):
        yield case(
            f"2^{bits}", "an absolute floor under the scales", mixed(20, units=[TWO**bits] * 3)
        )
    yield case("small-2^-10", hunts, [[a, a + b * TWO**-10, c] for a, b, c in plain(100, 3)])
    hunts = "rounding error blown up to pass for a whitened score"
    rows = [[a, a + b * TWO**-26, c] for a, b, c in plain(100, 3)]
    yield case("small-2^-26", hunts, rows, result="acceptable")
    yield case("null", hunts, [[a, b, a + b] for a, b in plain(100, 2)], result="acceptable")
    yield case("wide-null", hunts, plain(4, 6), result="acceptable")


def whiten() -> Specs:
    return ({**spec, "whiten": True} for spec in _whiten())


def weights() -> Specs:
    yield case("two-points", "an unweighted mean", [[0], [4]], weights=[3, 1])
    for n in (6, 50):
        draws = [abs(row[0]) for row in plain(n, 1, 9)]
        for name, hunts, masses in (
            ("ones", "a divisor that differs from the unweighted one", [1] * n),
            ("counts", "weights ignored, squared or normalised", [1 + x for x in draws]),
            (
                "zeros",
                "rows of weight 0 that still count",
                [x % 3 + (i == 0) for i, x in enumerate(draws)],
            ),
            (
                "quarters",
                "weights rounded to whole numbers",
                [stored(Fraction(1 + x, 4)) for x in draws],
            ),
        ):
            yield case(f"{name}-{n}", hunts, mixed(n), weights=masses)
    counts = [1 + i % 4 for i in range(40)]
    yield case(
        "offset-1e6", "a one-pass weighted covariance", mixed(40, [10**6] * 3), weights=counts
    )
    yield case("wide", "weights applied to columns", plain(4, 6), weights=counts[:4])
    yield case("scaled", "unweighted scales", mixed(40), weights=counts, scale=True)
    yield case("whitened", "unweighted whitening", mixed(40), weights=counts, whiten=True)


def retention() -> Specs:
    quarter = [[1, 1], [-1, -1]] * 3 + [[1, -1], [-1, 1]]
    hunts = "a count that is wrong at or beside an exact threshold"
    for name, share in (("at", 0), ("below", -(TWO**-20)), ("above", TWO**-20)):
        yield case(f"share-{name}", hunts, quarter, threshold=stored(Fraction(3, 4) + share))
    yield case("share-at-stacked", hunts, quarter * 2, threshold=stored("0.75"))
    yield case("share-half", hunts, ISO, threshold=stored("0.5"))
    yield case(
        "share-almost-all",
        "more components than columns",
        plain(8, 4),
        threshold=stored(1 - TWO**-53),
    )
    yield case(
        "share-iris", "an off-by-one count", table("iris"), threshold=stored(Fraction(31, 32))
    )
    for name, third in (("at", 5), ("below", 5 - TWO**-20), ("above", 5 + TWO**-20)):
        yield case(f"kaiser-{name}", hunts, with_lengths([7, third, 1]), rule="kaiser")
    yield case(
        "kaiser-usarrests", "the threshold 1 on unscaled data", table("usarrests"), rule="kaiser"
    )
    yield case("stick-at", hunts, quarter, rule="broken-stick")
    yield case(
        "stick-none",
        "a later share kept after an earlier one fails",
        with_lengths([7, 6, 3]),
        rule="broken-stick",
    )
    yield case(
        "stick-two", "an off-by-one count", with_lengths([22, 17, 10, 8, 6]), rule="broken-stick"
    )


def _invalid() -> Specs:
    for name in ("NaN", "Infinity", "-Infinity"):
        yield case(
            name.lower().replace("-", "minus-"),
            "a non-finite cell passed over",
            [[1, 2], [3, name], [4, 0]],
        )
    yield case("no-rows", "an answer for no data", [], k=1)
    yield case("ragged", "a short row padded or recycled", [[1, 2], [3], [4, 0]])
    yield case("negative-weight", "a negative weight accepted", CROSS, weights=[3, -1, 1, 1])
    yield case("zero-weights", "division by a total weight of 0", CROSS, weights=[0] * 4)


def invalid() -> Specs:
    return ({**spec, "result": "invalid"} for spec in _invalid())
