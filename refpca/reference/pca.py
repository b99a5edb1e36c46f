"""Principal component analysis, top to bottom. Each number is exact, or an interval that holds it.

Data are matrices of Fractions, as `formulas.matrix` makes them. Results are what refpca prints as
JSON, rounded as `docs/numbers.md` says.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any

from refpca import formulas as f
from refpca.formulas import Dense, whole_numbers
from refpca.reference.eigenpairs import Axes, Eigenpairs, Guesser, completed
from refpca.reference.intervals import ZONE, Interval, decade, require, root, to_digits, to_places
from refpca.reference.spectrum import Pencil, Table

Numbers = dict[str, Any]
Scale = bool | Sequence[Fraction]
Keep = int | Fraction | str | None  # a count, a share, "kaiser" or "broken-stick"
ZERO = Interval.of(0)


def pca(
    X: Dense,
    guesser: Guesser,
    digits: int,
    center: bool = True,
    scale: Scale = False,
    weights: Sequence[Fraction] | None = None,
    ddof: Fraction | None = None,  # 1 without weights, and 0 with them
    keep: Keep = None,
    scores: str | None = None,  # "plain" or "whitened"
) -> Numbers:
    n, p = X.shape
    w = X.ones(n, 1) if weights is None else Dense.column(weights)
    ddof = Fraction(weights is None) if ddof is None else ddof
    divisor = f.total(w) - ddof
    require(min(w.entries) >= 0 and f.total(w) > 0 and divisor > 0, "the weights leave no divisor")

    # 1. Centre the rows, and form their covariance matrix.
    mean = f.weighted_mean(X, w) * int(center)
    centred = f.relative_to(X, mean)
    C = f.second_moments(centred, w) / divisor

    # 2. Choose each column's scale. A standard deviation is irrational, so we keep its square.
    squares = squared_scales_of(C, scale)

    # 3. Find the eigenpairs. The checker starts again from the cells, in whole numbers.
    pairs = Eigenpairs(_table(X, w, ddof, center, scale), guesser)

    # 4. Decide how many components to keep, and give their shares of the variance.
    numbers = summary_of(C, squares, pairs, min(n, p) if keep is None else keep, digits)
    kept, one = pairs.values[: len(numbers["eigenvalues"])], pairs.one
    numbers["n_observations"], numbers["mean"] = n, [to_digits(m, digits) for m in mean.entries]
    numbers["scale"] = roots_of(squares.entries, one, digits) if scale else None
    numbers["singular_values"] = roots_of([x * divisor for x in kept], one, digits)

    # 5. Project the rows on the components. A score has the digits of its standard deviation.
    if scores:
        columns = scores_of(centred, squares, pairs.vectors(len(kept)), one)
        places = [digits - 1 - _root_decade(kept[0] if x == ZERO else x) for x in kept]
        if scores == "whitened":
            columns = [[t / root(kept[k], one) for t in own] for k, own in enumerate(columns)]
            places = [digits - 1] * len(kept)
        both = list(zip(columns, places, strict=True))
        numbers["scores"] = [[to_places(own[i], k, digits) for own, k in both] for i in range(n)]
        numbers["whitened"] = scores == "whitened"
    return numbers


def pca_from_covariance(
    C: Dense, guesser: Guesser, digits: int, scale: Scale = False, keep: Keep = None
) -> Numbers:
    squares = squared_scales_of(C, scale)
    pairs = Eigenpairs(pencil_of(C, squares), guesser)
    numbers = summary_of(C, squares, pairs, pairs.size if keep is None else keep, digits)
    numbers["scale"] = roots_of(squares.entries, pairs.one, digits) if scale else None
    return numbers | dict.fromkeys(["n_observations", "mean", "singular_values"])


def eigh(S: Dense, guesser: Guesser, digits: int) -> Numbers:
    pairs = Eigenpairs(pencil_of(S, squared_scales_of(S, False)), guesser)
    pairs.confirm(digits, shown=pairs.size, count=pairs.size)
    values, vectors = [to_digits(x, digits) for x in pairs.values], pairs.vectors(pairs.size)
    numbers = {"eigenvalues": values, "eigenvectors": entries_of(vectors, digits)}
    return facts_of(pairs, pairs.size, digits) | numbers


def svd(A: Dense, guesser: Guesser, digits: int) -> Numbers:
    """The right vectors are the eigenvectors of A'A, and u = A v / sigma."""
    (n, p), count = A.shape, min(A.shape)
    pairs = Eigenpairs(pencil_of(A.T @ A, A.ones(p, 1)), guesser)
    pairs.confirm(digits, shown=0, count=count)
    right, one = pairs.vectors(count), pairs.one
    images = enumerate(scores_of(A, A.ones(p, 1), right[: pairs.rank], one))
    left = [[(x / root(pairs.values[k], one)).on_grid(one) for x in Av] for k, Av in images]
    return facts_of(pairs, count, digits) | {
        "singular_values": roots_of(pairs.values[:count], one, digits),
        "u": entries_of(list(zip(*completed(left, n, count, one), strict=True)), digits),
        "vt": entries_of(right, digits),
    }


def squared_scales_of(C: Dense, scale: Scale) -> Dense:
    if isinstance(scale, bool):
        squares = [C[j, j] if scale else Fraction(1) for j in range(C.shape[0])]
    else:
        squares = [s * abs(s) for s in scale]
    require(min(squares) > 0, "a scale is not positive")
    return Dense.column(squares)


def summary_of(C: Dense, squares: Dense, pairs: Eigenpairs, keep: Keep, digits: int) -> Numbers:
    similar = C @ f.inverse_diag(squares)  # rational, with the eigenvalues of the scaled matrix
    values, p, trace = pairs.values, pairs.size, similar.trace()
    is_definite = not ZERO.exceeds(values[-1])

    # Each rule has a bar for each eigenvalue, and keeps those before the first that falls short.
    bars = {"kaiser": [f.kaiser_threshold(trace, p)] * p}
    if is_definite:
        bars["broken-stick"] = [trace * length for length in f.broken_stick_lengths(p)]
    counts = {
        rule: next((k for k in range(p) if not values[k].exceeds(own[k])), p)
        for rule, own in bars.items()
    }
    count: Any = counts.get(keep) if isinstance(keep, str) else keep
    if isinstance(keep, Fraction) and is_definite:
        count = _count_reaching(pairs, trace, keep)
    require(isinstance(count, int) and 0 <= count <= p, "that rule gives no count")
    pairs.confirm(digits, shown=count, count=count, kept=list(counts.values()))

    shares = cumulative = relative_error = None
    if is_definite and trace:
        kept = Dense.column([*values[:count], ZERO])  # a matrix cannot be empty
        ratios = f.variance_shares(similar, kept).entries[:count]
        lost = f.squared_relative_error(similar, kept) if count < pairs.rank else ZERO
        shares = [to_digits(ratio, digits) for ratio in ratios]
        cumulative = [to_places(total, digits, digits) for total in accumulate(ratios)]
        relative_error = to_digits(root(lost, pairs.one), digits, ZONE)
    return facts_of(pairs, count, digits) | {
        "eigenvalues": [to_digits(x, digits) for x in values[:count]],
        "components": entries_of(pairs.vectors(count), digits),
        "explained_variance_ratio": shares,
        "cumulative_variance_ratio": cumulative,
        "relative_error": relative_error,
        "retained": {"kaiser": counts["kaiser"], "broken_stick": counts.get("broken-stick")},
    }


def _count_reaching(pairs: Eigenpairs, trace: Fraction, share: Fraction) -> int:
    """The fewest eigenvalues that make up the share. They, or the rest, may have an exact sum."""
    for k in range(pairs.rank):
        head, rest = pairs.sum_of(range(k)), trace - pairs.sum_of(range(k, pairs.rank))
        total = Interval(max(head.low, rest.low), min(head.high, rest.high))
        if not Interval.of(share * trace).exceeds(total):
            return k
    return pairs.rank


def scores_of(centred: Dense, squares: Dense, components: Axes, one: int) -> Axes:
    """T = Xc diag(scales)^-1 V, a list per component. Middles and radii multiply as Fractions."""
    if not components:
        return []
    factors = [root(1 / square, one) for square in squares.entries]
    V = Dense.of([x * s for x, s in zip(v, factors, strict=True)] for v in components).T
    middles = centred @ V.applyfunc(lambda x: (x.low + x.high) / 2)
    radii = centred.applyfunc(abs) @ V.applyfunc(lambda x: (x.high - x.low) / 2)
    return list(map(list, (radii.applyfunc(lambda r: Interval(-r, r)) + middles).T.rows))


def _root_decade(variance: Interval) -> int:
    require(decade(variance.low) // 2 == decade(variance.high) // 2, "a decade is not settled")
    return decade(variance.low) // 2 if variance.low else 0


def facts_of(pairs: Eigenpairs, count: int, digits: int) -> Numbers:
    multiplicities = [pairs.values.count(x) for x in pairs.values[:count]]
    return {"digits": digits, "rank": pairs.rank, "multiplicities": multiplicities}


def roots_of(squares: Sequence[Interval], one: int, digits: int) -> list[str]:
    return [to_digits(root(square, one), digits) for square in squares]


def entries_of(rows: Sequence[Sequence[Interval]], digits: int) -> list[list[str]]:
    return [[to_places(x, digits, digits) for x in row] for row in rows]


def _whole(rows: Sequence[Sequence[Fraction]]) -> list[list[int]]:
    """The rows times their common denominator."""
    entries = iter(whole_numbers(x for row in rows for x in row)[0])
    return [[next(entries) for _ in row] for row in rows]


def pencil_of(C: Dense, squares: Dense) -> Pencil:
    *core, divisors = _whole([*C.rows, squares.entries])
    return Pencil(core, divisors)


def _table(X: Dense, w: Dense, ddof: Fraction, center: bool, scale: Scale) -> Table:
    if isinstance(scale, bool):  # to the checker, no scales means the standard deviations
        scale = [] if scale else [Fraction(1)] * X.shape[1]
    *columns, scales = _whole([*X.T.rows, scale])
    weights, (whole_ddof,) = _whole([w.entries, [ddof]])
    return Table(columns, weights, whole_ddof, center, scales)
