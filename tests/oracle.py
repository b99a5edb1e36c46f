"""PCA by the definitions, sharing no code with refpca.

Multiplicities and rational eigenvalues come from FLINT's exact characteristic polynomial. The
rest is mpmath's `eigsy` at 150 digits, rounded by the decimal module.
"""

import random
from decimal import ROUND_HALF_EVEN, Context, Decimal, localcontext
from fractions import Fraction

import flint
from mpmath import mp

import refpca

CLOSE = "1e-100"


def real(value):
    return mp.mpf(value.numerator) / value.denominator


def decimal(value):
    """Cut to 110 digits, which puts a value that is exactly a midpoint on that midpoint."""
    return Decimal(0) if abs(value) < mp.mpf(CLOSE) else Decimal(mp.nstr(value, 110))


def significant(value, digits):
    return Context(digits, ROUND_HALF_EVEN).plus(decimal(value))


def places(value, count):
    with localcontext(Context(400)):
        return decimal(value).quantize(Decimal(1).scaleb(-count), ROUND_HALF_EVEN)


def exact_multiplicities(matrix):
    rows = [[flint.fmpq(x.numerator, x.denominator) for x in row] for row in matrix]
    polynomial = flint.fmpq_mat(rows).charpoly()
    nullity = next(k for k, coefficient in enumerate(polynomial.coeffs()) if coefficient)
    _, factors = polynomial.factor()
    return nullity, sorted(m for factor, m in factors for _ in range(factor.degree() * m))


def canonical(vectors):
    projector = sum((v * v.T for v in vectors), mp.zeros(len(vectors[0])))
    for _ in vectors:
        squares = [projector[j, j] for j in range(projector.rows)]
        j = next(j for j, s in enumerate(squares) if s >= max(squares) * (1 - mp.mpf(2) ** -64))
        vector = projector[:, j] / mp.sqrt(squares[j])
        projector -= vector * vector.T
        yield vector


def leading(flags):
    return next((k for k, flag in enumerate(flags) if not flag), len(flags))


def expected(rows, digits, scale=False, center=True, ddof=None, weights=None):
    """The answer with every component kept, or None if the input must be refused."""
    n, p = len(rows), len(rows[0])
    masses = [Fraction(w) for w in weights or [1] * n]
    divisor = sum(masses) - (ddof if ddof is not None else weights is None)
    if divisor <= 0 or not sum(masses):
        return None
    mean = [
        center * sum(w * Fraction(r[j]) for w, r in zip(masses, rows, strict=True)) / sum(masses)
        for j in range(p)
    ]
    centred = [[Fraction(x) - m for x, m in zip(row, mean, strict=True)] for row in rows]
    cov = [
        [
            sum(w * r[i] * r[j] for w, r in zip(masses, centred, strict=True)) / divisor
            for j in range(p)
        ]
        for i in range(p)
    ]
    squares = [cov[j][j] if scale else Fraction(1) for j in range(p)]
    if not all(squares):
        return None
    nullity, counts = exact_multiplicities(
        [[x / s for x in r] for r, s in zip(cov, squares, strict=True)]
    )
    with mp.workdps(150):
        close, scales = mp.mpf(CLOSE), [mp.sqrt(real(square)) for square in squares]
        matrix = [[real(cov[i][j]) / scales[i] / scales[j] for j in range(p)] for i in range(p)]
        found, columns = mp.eigsy(mp.matrix(matrix))
        order = sorted(range(p), key=lambda j: -found[j])
        values = [found[j] if found[j] > close else mp.mpf(0) for j in order]
        groups = [[j for j in order if abs(found[j] - value) < close] for value in values]
        assert sorted(map(len, groups)) == counts
        distinct = [g for k, g in enumerate(groups) if g not in groups[:k]]
        axes = [v for group in distinct for v in canonical([columns[:, j] for j in group])]
        total = sum(values)
        stick = [sum(mp.mpf(1) / i for i in range(j, p + 1)) / p for j in range(1, p + 1)]
        decades = [decimal(mp.sqrt(v or values[0] or 1)).adjusted() for v in values]
        standard = [[real(x) / s for x, s in zip(row, scales, strict=True)] for row in centred]
        sums = [sum(values[:k]) for k in range(p + 1)]
        return {
            "rank": p - nullity,
            "multiplicities": [len(group) for group in groups],
            "mean": [significant(real(m), digits) for m in mean],
            "scale": [significant(s, digits) for s in scales] if scale else None,
            "eigenvalues": [significant(v, digits) for v in values],
            "singular_values": [significant(mp.sqrt(v * real(divisor)), digits) for v in values],
            "shares": [significant(v / total, digits) for v in values] if total else None,
            "cumulative": [places(s / total, digits) for s in sums[1:]] if total else None,
            "components": [[places(x, digits) for x in axis] for axis in axes],
            "scores": [
                [
                    places(mp.fdot(row, axis), digits - 1 - d)
                    for axis, d in zip(axes, decades, strict=True)
                ]
                for row in standard
            ],
            "kaiser": leading([v > total / p + close for v in values]),
            "broken_stick": leading(
                [v > total * s + close for v, s in zip(values, stick, strict=True)]
            ),
            "reaching": [leading([s < total * t / 10 - close for s in sums]) for t in range(1, 11)],
        }


def computed(rows, digits, **options):
    try:
        fit = refpca.pca(rows, digits, keep=len(rows[0]), **options)
    except refpca.InputError:
        return None
    numbers = fit.decimals

    def listed(values):
        return None if values is None else list(values)

    return {
        "rank": fit.rank,
        "multiplicities": list(fit.multiplicities),
        "mean": list(numbers.mean),
        "scale": listed(numbers.scale),
        "eigenvalues": list(numbers.eigenvalues),
        "singular_values": list(numbers.singular_values),
        "shares": listed(numbers.explained_variance_ratio),
        "cumulative": listed(numbers.cumulative_variance_ratio),
        "components": list(map(list, numbers.components)),
        "scores": list(map(list, numbers.transform(rows))),
        **fit.retained,
        "reaching": [fit.count_reaching(Fraction(t, 10)) for t in range(1, 11)],
    }


def seeded_case(seed):
    """A small table, its digits and its options."""
    pick = random.Random(seed)
    n, p, size = pick.randint(1, 8), pick.randint(1, 6), pick.choice((1, 1, 2, 3, 9))
    rows = [[pick.randint(-size, size) for _ in range(p)] for _ in range(n)]
    shape = pick.randrange(8)
    if shape == 0:
        rows += [[-x for x in row] for row in rows]
    elif shape == 1:  # every cyclic shift, which gives irrational ties
        rows = [row[k:] + row[:k] for row in rows[:2] for k in range(p)]
    elif shape == 2:  # two copies of one block, likewise
        block = [[s * x for x in row[:3]] for row in rows[:3] for s in (1, -1)]
        rows = [r + [0] * len(r) for r in block] + [[0] * len(r) + r for r in block]
    elif shape == 3:
        units = [Fraction(10) ** pick.randint(-3, 3) / pick.choice((1, 2, 3)) for _ in range(p)]
        rows = [[x * unit for x, unit in zip(row, units, strict=True)] for row in rows]
    options = {
        "scale": pick.random() < 0.35,
        "center": pick.random() < 0.8,
        "ddof": pick.choice((None, None, 0, 1)),
        "weights": [Fraction(pick.randint(0, 4), 2) for _ in rows]
        if pick.random() < 0.25
        else None,
    }
    return rows, pick.choice((1, 1, 2, 2, 3, 5, 17, 30, 60)), options
