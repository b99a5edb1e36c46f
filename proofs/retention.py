"""The rules for how many components to keep."""

from fractions import Fraction
from itertools import combinations_with_replacement, islice
from math import comb, factorial

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import Expr, eye, matrix, ones
from refpca.symbolic.proof_language import Script

from .notation import (
    PAIR,
    C,
    Q,
    X,
    diagonalise,
    orthonormal,
    p,
    spectrum,
    squares_of,
    t,
    theorem,
)

SPECTRA = [
    values[::-1]
    for size in (1, 2, 3, 4)
    for values in combinations_with_replacement(range(5), size)
    if any(values)
]


times = Expr.multiply_elementwise
ONES = ones(p)
LOWER = Expr("lower", ("p", "p"))


def across(column: Expr) -> Expr:
    """The matrix whose entry (i, j) is entry i of the column."""
    return column @ ONES.T


def named(name: str, value: Expr) -> Expr:
    return value.labelled("=", [name])


@theorem(
    "threshold-rule",
    "Keep the least k whose cumulative share reaches the threshold, for a threshold in (0, 1].",
    "conditional",
)
def threshold_rule(proof: Script) -> None:
    def is_least(values: tuple[int, ...], share: Fraction) -> bool:
        count = f.threshold_rule(values, share)
        return bool(sum(values[: count - 1]) < share * sum(values) <= sum(values[:count]))

    lack = named("lack", ONES * t * f.total(spectrum) - f.partial_sums(spectrum))
    short = named("short", f.positives(lack))
    proof.assume(spectrum >= 0)
    proof.use("positives", v=lack)
    proof.show(
        f.threshold_rule(spectrum, t) == 1 + f.total(short),
        "The rule goes one past the number of sums that fall short.",
    )
    proof.use("rising-sums", v=spectrum)
    proof.show(
        times(LOWER, across(lack).T - across(lack)) >= 0,
        "A later sum lacks no more than an earlier one, so those that fall short come first.",
    )
    proof.cross_check(
        "it is the least such k on every small spectrum.",
        lambda: all(is_least(v, Fraction(j, 5)) for v in SPECTRA for j in range(1, 6)),
    )
    proof.check(
        "at the tie 4/5 of (4, 1) it keeps 1; above 100% no k will do.",
        lambda: (f.threshold_rule([4, 1], "4/5"), f.threshold_rule([4, 1], 2)) == (1, 3),
    )


@theorem(
    "kaiser-rule",
    "Keep the eigenvalues above their mean, tr C / p, provided that keeping none is allowed.",
    "conditional",
)
def kaiser_rule(proof: Script) -> None:
    excess = named("excess", spectrum - f.kaiser_threshold(f.total(spectrum), p))
    kept = named("kept", f.positives(excess))
    diagonalise(proof, f.spectral_sum(Q, spectrum) == C, orthonormal(Q))
    proof.show(f.kaiser_threshold(C.trace(), p) == f.mean(spectrum))
    proof.part("Mark each eigenvalue that is above the mean.")
    proof.use("positives", v=excess)
    proof.show(f.kaiser_rule(spectrum) == f.total(kept), "The rule counts exactly those.")
    proof.show(
        times(across(kept), times(across(1 - kept).T, across(spectrum) - across(spectrum).T)) >= 0,
        "No eigenvalue that is kept is below one that is not, so they are the leading ones.",
        squares=[across(kept), across(1 - kept).T],
    )
    proof.cross_check(
        "the rule counts those strictly above the mean on every small spectrum.",
        lambda: all(
            f.kaiser_rule(v) == sum(len(v) * value > sum(v) for value in v) for v in SPECTRA
        ),
    )
    proof.check(
        "equal eigenvalues, or a single one, keep nothing.",
        lambda: f.kaiser_rule([2, 2]) == f.kaiser_rule([7]) == 0,
    )


@theorem(
    "kaiser-standardised",
    "With unit variances the threshold is 1, provided that scales and C share a divisor.",
    "conditional",
)
def kaiser_standardised(proof: Script) -> None:
    scales = matrix("scales", p)
    threshold = f.kaiser_threshold(f.covariance(f.standardize(X, scales)).trace(), p)
    proof.assume(squares_of(scales, C.multiply_elementwise(eye(p)) @ ones(p)))
    proof.show(f.kaiser_threshold(f.correlation(C, scales).trace(), p) == 1)
    by_n = f.covariance(X, ddof=0) == scales @ scales.T
    proof.counterexample(
        "With scales that divide by n, this fails:", threshold == 1, [by_n], X=PAIR, scales=1
    )


def integrated_lengths(pieces: int) -> list[Fraction]:
    """SymPy integrates each length over the region where the lengths descend, one of p! alike."""
    import sympy

    free = sympy.symbols(f"y2:{pieces + 1}")  # all but the longest
    means = []
    for length in (1 - sum(free), *free):
        for j, y in enumerate(free):
            shorter = free[j + 1 :]
            length = sympy.integrate(
                length, (y, shorter[0] if shorter else 0, (1 - sum(shorter)) / sympy.Integer(j + 2))
            )
        means.append(Fraction(str(length)) * factorial(pieces) * factorial(pieces - 1))
    return means


def lengths_by_inclusion_exclusion(pieces: int) -> list[Fraction]:
    """From P(r given pieces all exceed y) = (1 - ry)^(p - 1), whose integral is 1 / (rp)."""
    return [
        sum(
            (
                Fraction((-1) ** (r - j) * comb(r - 1, j - 1) * comb(pieces, r), r * pieces)
                for r in range(j, pieces + 1)
            ),
            Fraction(0),
        )
        for j in range(1, pieces + 1)
    ]


@theorem(
    "broken-stick-lengths",
    "For every p, the j-th longest piece has mean length (1/j + ... + 1/p) / p, and "
    "these sum to 1.",
)
def broken_stick_lengths(proof: Script) -> None:
    gaps, mean, ranks = matrix("gaps", p), matrix("mean", p), named("j", f.partial_sums(ONES))
    shares = times(ranks, gaps)
    proof.part(
        "Sorted lengths are the sums, from each place on, of gaps that are not negative. Weight "
        "the "
        "j-th gap by j. That is a linear map of the sorted lengths onto the whole simplex."
    )
    proof.use("partial-sums", n="p")
    proof.show(ranks > 0, using=[])
    proof.use("partial-sums", n="p")
    proof.show(times(ranks, ranks) > 0, squares=[ranks - 1], using=[])
    proof.use("reciprocals", v=ranks)
    proof.show(f.total(shares) == f.total(LOWER.T @ gaps), "It keeps the total.")
    proof.axiom("uniform", lengths=LOWER.T, weights=ranks, mean=mean)
    proof.example(mean=["1/2", "1/4"])
    undone = times(f.reciprocals(ranks), times(ranks, mean))
    both = [proof.show(undone == mean), proof.show(undone == f.reciprocals(ranks) / p)]
    proof.show(mean == f.reciprocals(ranks) / p, "These are the means of the gaps.", using=both)
    proof.show(LOWER.T @ mean == f.broken_stick_pieces(ONES))
    proof.show(f.total(LOWER.T @ mean) == 1)
    proof.cross_check(
        "SymPy's exact integrals agree for p up to 5.",
        lambda: all(integrated_lengths(q) == list(f.broken_stick_lengths(q)) for q in range(1, 6)),
    )
    proof.cross_check(
        "inclusion and exclusion agrees for p up to 30.",
        lambda: all(
            lengths_by_inclusion_exclusion(q) == list(f.broken_stick_lengths(q))
            for q in range(1, 31)
        ),
    )


@theorem(
    "broken-stick-rule",
    "Keep components while each share exceeds its piece, provided that keeping none is allowed.",
    "conditional",
)
def broken_stick_rule(proof: Script) -> None:
    def stops_rightly(values: tuple[int, ...]) -> bool:
        above = [
            value > sum(values) * length
            for value, length in zip(
                values, lengths_by_inclusion_exclusion(len(values)), strict=True
            )
        ]
        return bool(f.broken_stick_rule(values) == above.index(False))

    margin = named("margin", spectrum / f.total(spectrum) - f.broken_stick_pieces(ONES))
    failed = named("failed", ONES - f.positives(margin))
    so_far = named("so_far", f.partial_sums(failed))
    kept = named("kept", ONES - f.positives(so_far))
    proof.use("positives", v=margin)
    proof.use("positives", v=so_far)
    proof.use("partial-sums", n="p")
    proof.show(
        f.broken_stick_rule(spectrum) == f.total(kept),
        "The rule counts the places that are marked as kept.",
    )
    proof.show(failed >= 0, squares=[failed])
    proof.show(so_far >= 0, squares=[LOWER])
    proof.show(
        times(kept, so_far) <= 0,
        "Up to a place that is kept, no share has failed to exceed its piece.",
    )
    proof.show(times(1 - kept, so_far) + kept > 0, "Up to any other place, one has.")
    proof.cross_check(
        "it stops at the first share that is not above its piece, on every small spectrum.",
        lambda: all(map(stops_rightly, SPECTRA)),
    )
    proof.check(
        "the shares 1/2, 2/5, 1/10 keep nothing, though 2/5 exceeds 5/18.",
        lambda: (
            f.broken_stick_rule([5, 4, 1]) == 0
            and next(islice(f.broken_stick_lengths(3), 1, 2)) == Fraction(5, 18)
        ),
    )


@theorem(
    "broken-stick-example",
    "In five dimensions, the shares 0.5, 0.3, 0.1, 0.06 and 0.04 keep 2 components.",
)
def broken_stick_example(proof: Script) -> None:
    proof.check(
        "the pieces are (137, 77, 47, 27, 12) / 300.",
        lambda: [300 * y for y in f.broken_stick_lengths(5)] == [137, 77, 47, 27, 12],
    )
    proof.check(
        "the rule keeps 2.", lambda: f.broken_stick_rule(["0.5", "0.3", "0.1", "0.06", "0.04"]) == 2
    )
